#include "storage/storage.h"

#include "common/log.h"
#include "storage/metadata.h"
#include <sodium.h>

tl_storage *tl_storage_create(tl_store *store, const tl_config *config)
{
    tl_storage *self = TL_NEW(tl_storage, 1);
    self->store = store;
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
    tl_recovery_release(&self->first_room);
    self->store->methods->close(self->store);
    free(self);
    return all_stored;
}

void tl_storage_record_used_token(tl_storage *self, const tl_token_use *token)
{
    if (!token->single_use || !self->store->methods->each_metadata)
        return;
    char key[sizeof TL_USED_TOKEN_KEY + 2 * sizeof token->id] = TL_USED_TOKEN_KEY;
    sodium_bin2hex(key + strlen(key), sizeof key - strlen(key), token->id.bytes, sizeof token->id);
    tl_store_entry entry = {TL_ENTRY_METADATA, key,
                            .time = tl_used_token_expiry_ms(token->expires)};
    tl_journal_writer_submit(self->writer, &entry, 1);
}
