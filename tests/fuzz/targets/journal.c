/* Replays the input as a journal batch, and also reads it as a checkpoint and as a value. */
#include "fuzz.h"

#include "storage/playback.h"
#include <string.h>

typedef struct one_page {
    tl_store store;
    tl_bytes body;
} one_page;

static tl_status read_page(tl_store *store, tl_store_entry_id id, tl_read_depth depth,
                           tl_buffer *memory, tl_store_entry *out, tl_error *err)
{
    (void)id, (void)depth, (void)memory, (void)err;
    tl_bytes body = ((one_page *)store)->body;
    *out = (tl_store_entry){TL_ENTRY_BATCH, "main", .body = body};
    return TL_OK;
}

static tl_status read_no_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    (void)store, (void)level, (void)out;
    return tl_fail(err, TL_ERR_STORAGE, "there is no such level");
}

static void check_value(tl_bytes bytes, tl_arena *arena)
{
    tl_buffer written[2] = {{.allocator = tl_aborting_allocator},
                            {.allocator = tl_aborting_allocator}};
    tl_record_reader in = {.rest = bytes};
    tl_value value = tl_record_read_value(&in, arena);
    if (in.failed)
        return;
    tl_record_write_value(&written[0], &value);
    in = (tl_record_reader){.rest = tl_bytes_of(&written[0])};
    value = tl_record_read_value(&in, arena);
    tl_record_write_value(&written[1], &value);
    REQUIRE(!in.failed && !tl_record_has_more(&in) && written[0].size == written[1].size);
    REQUIRE(memcmp(written[0].bytes, written[1].bytes, written[0].size) == 0);
    tl_buffer_release(&written[0]);
    tl_buffer_release(&written[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const tl_store_methods methods = {.read = read_page, .read_level = read_no_level};
    one_page page = {.store.methods = &methods, .body = {bytes, size}};
    tl_playback playback = {.store = &page.store, .world = fuzz_create_world()};
    tl_playback_open(&playback);
    tl_error err;
    if (tl_playback_play(&playback, 1, &err) != TL_OK)
        fuzz_check_message(err.message);

    check_value(page.body, playback.arena);
    tl_checkpoint_read(page.body, playback.arena, &playback.header, &(tl_value){0});
    tl_playback_close(&playback);
    return 0;
}
