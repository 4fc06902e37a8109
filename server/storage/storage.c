#include "storage/storage.h"

#include "common/log.h"
#include <signal.h>
#include <sodium.h>

static void recall_copied(void *context, const tl_entry *note)
{
    tl_storage *self = context;
    self->copied = (tl_entry_id)tl_take_count(&(tl_taker){.rest = note->body});
}

static void note_copied(tl_storage *self)
{
    self->copied = self->store->methods->newest(self->store, NULL);
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_put_count(&body, (uint64_t)self->copied);
    tl_entry note = {TL_ENTRY_NOTE, TL_COPIED_NOTE, TL_FOR_EVER, .body = tl_bytes_of(&body)};
    tl_scribe_hand_in(self->scribe, &note, 1);
    tl_buffer_release(&body);
    tl_log(TL_LOG_WARNING,
           "the data folder is a copy, so each of its rooms goes on as a new incarnation");
}

static void recall_token(void *context, const tl_entry *note)
{
    const char *hex = note->name + strlen(TL_SPENT_NOTE);
    tl_token_id id = {0};
    sodium_hex2bin(id.bytes, sizeof id.bytes, hex, strlen(hex), NULL, NULL, NULL);
    tl_used_tokens_add(context, id, (double)note->time / 1000, tl_unix_now(), NULL);
}

static void recall_expired(void *context, const tl_entry *note)
{
    tl_take_expiries(&(tl_taker){.rest = note->body}, context);
}

/* All of them, even if --max-tokens has been lowered. */
static tl_status recall_tokens(tl_store *store, tl_used_tokens *spent, tl_error *err)
{
    size_t limit = spent->limit;
    spent->limit = SIZE_MAX;
    tl_status status = store->methods->each_note(store, TL_SPENT_NOTE, recall_token, spent, err);
    spent->limit = limit;
    if (status == TL_OK)
        status = store->methods->each_note(store, TL_EXPIRED_NOTE, recall_expired,
                                           &spent->forgotten, err);
    return status;
}

void tl_storage_spend(tl_storage *self, const tl_token_use *ticket)
{
    if (!ticket->single_use || !self->store->methods->each_note)
        return;
    char name[sizeof TL_SPENT_NOTE + 2 * sizeof ticket->id] = TL_SPENT_NOTE;
    sodium_bin2hex(name + strlen(TL_SPENT_NOTE), sizeof name - strlen(TL_SPENT_NOTE),
                   ticket->id.bytes, sizeof ticket->id);
    tl_entry note = {TL_ENTRY_NOTE, name, .time = tl_note_expiry(ticket->expires)};
    tl_scribe_hand_in(self->scribe, &note, 1);
}

static tl_status recover_first_room(tl_storage *self, const tl_config *config,
                                    const tl_world_def *def, const char *room, tl_error *err)
{
    tl_error why;
    tl_status status = tl_recover(self->store, config, def, room, &self->first_room, &why);
    if (status == TL_OK) {
        tl_edition today = tl_edition_of(def->level);
        tl_world_def wanted = *def;
        if (self->first_room.playback.heading.own_world)
            wanted.level = NULL;
        status = tl_recovery_update(&self->first_room, &wanted, today.number, &why);
        tl_buffer_release(&today.bytes);
    }
    if (status != TL_OK)
        return tl_fail(err, status, "room %s: %s", tl_quote(room).text, why.message);
    return TL_OK;
}

static void release(tl_storage *self)
{
    tl_recovery_release(&self->first_room);
    if (self->store)
        self->store->methods->close(self->store);
    free(self);
}

tl_storage *tl_storage_open(const tl_config *config, const tl_world_def *def,
                            const char *first_room, tl_access *access)
{
    /* A limit on the size of files is then a full disk, and not the end of the process. */
    (void)signal(SIGXFSZ, SIG_IGN);

    tl_storage *self = TL_NEW(tl_storage, 1);
    tl_error why;
    tl_status status = tl_sqlite_store_open(config->data, TL_STORE_SERVE, &self->store, &why);
    if (status == TL_OK)
        status =
            self->store->methods->each_note(self->store, TL_COPIED_NOTE, recall_copied, self, &why);
    if (status == TL_OK && access)
        status = recall_tokens(self->store, &access->used_tokens, &why);
    if (status == TL_OK)
        status = recover_first_room(self, config, def, first_room, &why);
    if (status == TL_OK)
        status = self->store->methods->begin_writing(self->store, &why);
    if (status != TL_OK) {
        tl_log(TL_LOG_ERROR, "cannot use the data folder %s: %s", tl_quote(config->data).text,
               why.message);
        release(self);
        return NULL;
    }
    self->scribe = tl_scribe_start(self->store, config->history);
    if (self->store->is_copy)
        note_copied(self);
    return self;
}

tl_storage *tl_storage_over(tl_store *store, const tl_config *config)
{
    tl_storage *self = TL_NEW(tl_storage, 1);
    self->store = store;
    store->clock = tl_clock_from(tl_wall_time());
    self->scribe = tl_scribe_start(store, config->history);
    return self;
}

bool tl_storage_close(tl_storage *self)
{
    bool all_stored = tl_scribe_stop(self->scribe);
    if (!all_stored)
        tl_log(TL_LOG_ERROR,
               "the last ticks could not be stored; nobody was told of them, and the next start "
               "will be as after a crash");
    release(self);
    return all_stored;
}
