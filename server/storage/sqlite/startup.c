/* Starts a server's storage on its data folder. */
#include "storage/sqlite/database.h"

#include "common/log.h"
#include <signal.h>
#include <sodium.h>

static void load_used_token(void *used, const tl_store_entry *entry)
{
    const char *hex = entry->name + strlen(TL_USED_TOKEN_KEY);
    tl_token_id id = {0};
    sodium_hex2bin(id.bytes, sizeof id.bytes, hex, strlen(hex), NULL, NULL, NULL);
    tl_used_tokens_add(used, id, (double)entry->time / 1000, tl_unix_now(), NULL);
}

static void load_expired(void *expired, const tl_store_entry *entry)
{
    tl_expired_ranges_decode(expired, entry->body);
}

/* Loads all the recorded tokens, even if --max-tokens has been lowered since. */
static tl_status load_used_tokens(tl_store *store, tl_used_tokens *used, tl_error *err)
{
    size_t limit = used->limit;
    used->limit = SIZE_MAX;
    tl_status status =
        store->methods->each_metadata(store, TL_USED_TOKEN_KEY, load_used_token, used, err);
    used->limit = limit;
    if (status != TL_OK)
        return status;
    return store->methods->each_metadata(store, TL_EXPIRED_RANGES_KEY, load_expired,
                                         &used->forgotten, err);
}

static tl_status recover_first_room(tl_store *store, const tl_config *config, tl_world_def def,
                                    const char *room, tl_recovery *out, tl_error *err)
{
    tl_error why;
    tl_level_blob current = tl_level_blob_encode(def.level);
    tl_buffer_release(&current.bytes);
    tl_status status = tl_recover(store, config, &def, current.hash, room, out, &why);
    if (status == TL_OK) {
        if (out->playback.header.has_world_override)
            def.level = NULL;
        status = tl_recovery_update(out, &def, current.hash, &why);
    }
    if (status != TL_OK)
        return tl_fail(err, status, "room %s: %s", tl_quote(room).text, why.message);
    return TL_OK;
}

tl_storage *tl_storage_open_folder(const tl_config *config, const tl_world_def *def,
                                   const char *first_room, tl_access *access)
{
    /* Make a file size limit fail the write, as a full disk does, and not kill the process. */
    (void)signal(SIGXFSZ, SIG_IGN);

    tl_store *store;
    tl_recovery recovery = {0};
    tl_error why;
    tl_status status = tl_sqlite_store_open(config->data, TL_STORE_EXCLUSIVE, &store, &why);
    if (status == TL_OK && access)
        status = load_used_tokens(store, &access->used_tokens, &why);
    if (status == TL_OK)
        status = recover_first_room(store, config, *def, first_room, &recovery, &why);
    if (status == TL_OK)
        status = store->methods->begin_writing(store, &why);
    if (status != TL_OK) {
        tl_log(TL_LOG_ERROR, "cannot use the data folder %s: %s", tl_quote(config->data).text,
               why.message);
        tl_recovery_release(&recovery);
        if (store)
            store->methods->close(store);
        return NULL;
    }
    if (((tl_database *)store)->is_copy)
        tl_log(TL_LOG_WARNING,
               "the data folder is a copy, so each of its rooms goes on as a new incarnation");
    tl_storage *storage = tl_storage_create(store, config);
    storage->first_room = recovery;
    return storage;
}
