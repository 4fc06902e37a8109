/* A checkpoint is encoded as a map, so that later versions can add keys to it. */
#include "storage/checkpoint.h"

#include "base/limits.h"
#include "storage/record_codec.h"

#define LIMIT(name) #name, offsetof(tl_limits, name)

static const struct {
    const char *name;
    size_t offset;
} stored_limits[] = {{LIMIT(nesting)}, {LIMIT(entities)},   {LIMIT(timers)}, {LIMIT(layers)},
                     {LIMIT(points)},  {LIMIT(remembered)}, {LIMIT(denials)}};

static uint32_t limit_in(const tl_limits *limits, size_t index)
{
    return *(const uint32_t *)((const char *)limits + stored_limits[index].offset);
}

tl_value tl_limits_to_value(const tl_limits *limits, tl_arena *arena)
{
    tl_value map = tl_map();
    for (size_t i = 0; i < TL_COUNT(stored_limits); i++)
        tl_map_add(arena, &map, stored_limits[i].name, tl_int(limit_in(limits, i)));
    return map;
}

bool tl_limits_from_value(const tl_value *map, tl_limits *out)
{
    tl_limits given = {0};
    for (size_t i = 0; i < TL_COUNT(stored_limits); i++) {
        const tl_value *limit = tl_get(map, stored_limits[i].name);
        if (limit && limit->kind == TL_INT)
            *(uint32_t *)((char *)&given + stored_limits[i].offset) = (uint32_t)limit->integer;
    }
    bool is_valid = tl_limits_resolve(&given, out, NULL) == TL_OK;
    out->denials = given.denials; /* a journal without this limit has no denials */
    return is_valid;
}

bool tl_limits_differ(const tl_limits *a, const tl_limits *b)
{
    for (size_t i = 0; i < TL_COUNT(stored_limits); i++)
        if (limit_in(a, i) != limit_in(b, i))
            return true;
    return false;
}

tl_status tl_checkpoint_write(tl_buffer *out, const tl_checkpoint_header *header, tl_world *world,
                              tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value saved;
    tl_status status = tl_world_save(world, arena, &saved, err);
    if (status == TL_OK) {
        tl_value all = TL_MAP_OF(
            arena, {"incarnation", tl_text(header->incarnation)},
            {"has_reader", tl_bool(header->has_reader)}, {"keeps_all", tl_bool(header->keeps_all)},
            {"own_world", tl_bool(header->has_world_override)},
            {"clock_lead", tl_int((int64_t)header->clock_lead)},
            {"limits", tl_limits_to_value(&header->limits, arena)}, {"world", saved});
        tl_record_write_value(out, &all);
    }
    tl_arena_destroy(arena);
    return status;
}

bool tl_checkpoint_read(tl_bytes bytes, tl_arena *arena, tl_checkpoint_header *header,
                        tl_value *saved)
{
    tl_record_reader in = {.rest = bytes};
    tl_value all = tl_record_read_value(&in, arena);
    const char *incarnation = tl_get_text(&all, "incarnation");
    const tl_value *world = tl_get(&all, "world");
    if (in.failed || !incarnation || !world)
        return false;
    *header = (tl_checkpoint_header){.has_reader = tl_get_flag(&all, "has_reader"),
                                     .keeps_all = tl_get_flag(&all, "keeps_all"),
                                     .has_world_override = tl_get_flag(&all, "own_world"),
                                     .is_restored = tl_get_flag(&all, "restored")};
    const tl_value *lead = tl_get(&all, "clock_lead");
    header->clock_lead = lead && lead->kind == TL_INT ? (uint64_t)lead->integer : 0;
    tl_incarnation_copy(header->incarnation, incarnation);
    *saved = *world;
    return tl_limits_from_value(tl_get(&all, "limits"), &header->limits);
}

void tl_checkpoint_mark_restored(tl_buffer *out, tl_bytes checkpoint)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value stored = tl_record_read_value(&(tl_record_reader){.rest = checkpoint}, arena);
    tl_value all = tl_map_copy(arena, &stored);
    if (!tl_get_flag(&all, "restored"))
        tl_map_add(arena, &all, "restored", tl_bool(true));
    tl_record_write_value(out, &all);
    tl_arena_destroy(arena);
}

tl_level_blob tl_level_blob_encode(const tl_value *level)
{
    tl_level_blob blob = {.bytes.allocator = tl_aborting_allocator};
    tl_record_write_value(&blob.bytes, level);
    blob.hash = tl_store_entry_checksum(
        &(tl_store_entry){.kind = TL_ENTRY_LEVEL, .body = tl_bytes_of(&blob.bytes)});
    return blob;
}
