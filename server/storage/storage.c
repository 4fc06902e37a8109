#include "storage/storage.h"

#include "common/log.h"
#include <signal.h>
#include <sodium.h>

static void recall_copied(void *context, const tl_store_entry *note)
{
    tl_storage *self = context;
    self->last_copied_entry =
        (tl_store_entry_id)tl_record_read_varint(&(tl_record_reader){.rest = note->body});
}

static void note_copied(tl_storage *self)
{
    self->last_copied_entry = self->store->methods->newest(self->store, NULL);
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_record_write_varint(&body, (uint64_t)self->last_copied_entry);
    tl_store_entry note = {TL_ENTRY_METADATA, TL_LAST_COPIED_KEY, TL_NEVER_EXPIRES,
                           .body = tl_bytes_of(&body)};
    tl_journal_writer_submit(self->writer, &note, 1);
    tl_buffer_release(&body);
    tl_log(TL_LOG_WARNING,
           "the data folder is a copy, so each of its rooms goes on as a new incarnation");
}

static void recall_token(void *context, const tl_store_entry *note)
{
    const char *hex = note->name + strlen(TL_USED_TOKEN_KEY);
    tl_token_id id = {0};
    sodium_hex2bin(id.bytes, sizeof id.bytes, hex, strlen(hex), NULL, NULL, NULL);
    tl_used_tokens_add(context, id, (double)note->time / 1000, tl_unix_now(), NULL);
}

static void recall_expired(void *context, const tl_store_entry *note)
{
    tl_record_read_expiries(&(tl_record_reader){.rest = note->body}, context);
}

/* All of them, even if --max-tokens has been lowered. */
static tl_status recall_tokens(tl_store *store, tl_used_tokens *spent, tl_error *err)
{
    size_t limit = spent->limit;
    spent->limit = SIZE_MAX;
    tl_status status =
        store->methods->each_metadata(store, TL_USED_TOKEN_KEY, recall_token, spent, err);
    spent->limit = limit;
    if (status == TL_OK)
        status = store->methods->each_metadata(store, TL_EXPIRED_RANGES_KEY, recall_expired,
                                               &spent->forgotten, err);
    return status;
}

void tl_storage_record_used_token(tl_storage *self, const tl_token_use *ticket)
{
    if (!ticket->single_use || !self->store->methods->each_metadata)
        return;
    char name[sizeof TL_USED_TOKEN_KEY + 2 * sizeof ticket->id] = TL_USED_TOKEN_KEY;
    sodium_bin2hex(name + strlen(TL_USED_TOKEN_KEY), sizeof name - strlen(TL_USED_TOKEN_KEY),
                   ticket->id.bytes, sizeof ticket->id);
    tl_store_entry note = {TL_ENTRY_METADATA, name,
                           .time = tl_used_token_expiry_ms(ticket->expires)};
    tl_journal_writer_submit(self->writer, &note, 1);
}

static tl_status recover_first_room(tl_storage *self, const tl_config *config,
                                    const tl_world_def *def, const char *room, tl_error *err)
{
    tl_error why;
    tl_status status = tl_recover(self->store, config, def, room, &self->first_room, &why);
    if (status == TL_OK) {
        tl_level_blob today = tl_level_blob_encode(def->level);
        tl_world_def wanted = *def;
        if (self->first_room.playback.header.own_world)
            wanted.level = NULL;
        status = tl_recovery_update(&self->first_room, &wanted, today.hash, &why);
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

tl_storage *tl_storage_open_folder(const tl_config *config, const tl_world_def *def,
                                   const char *first_room, tl_access *access)
{
    /* A limit on the size of files is then a full disk, and not the end of the process. */
    (void)signal(SIGXFSZ, SIG_IGN);

    tl_storage *self = TL_NEW(tl_storage, 1);
    tl_error why;
    tl_status status = tl_sqlite_store_open(config->data, TL_STORE_EXCLUSIVE, &self->store, &why);
    if (status == TL_OK)
        status = self->store->methods->each_metadata(self->store, TL_LAST_COPIED_KEY, recall_copied,
                                                     self, &why);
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
    self->writer = tl_journal_writer_start(self->store, config->history);
    if (self->store->is_copy)
        note_copied(self);
    return self;
}

tl_storage *tl_storage_create(tl_store *store, const tl_config *config)
{
    tl_storage *self = TL_NEW(tl_storage, 1);
    self->store = store;
    store->clock = tl_journal_clock_starting_at(tl_wall_time_ms());
    self->writer = tl_journal_writer_start(store, config->history);
    return self;
}

bool tl_storage_close(tl_storage *self)
{
    bool all_stored = tl_journal_writer_stop(self->writer);
    if (!all_stored)
        tl_log(TL_LOG_ERROR,
               "the last ticks could not be stored; nobody was told of them, and the next start "
               "will be as after a crash");
    release(self);
    return all_stored;
}
