#include "state/keeping.h"

story tell_a_keyed_tale(author *a)
{
    story told = tell_a_wild_tale(a);
    EACH_ITEM (tick, &told.ticks) {
        EACH_ITEM (line, tick) {
            if (tl_get(line, "player") || tl_get(line, "by_id") || !chance(a, 10))
                continue;
            tl_value keyed = command_of(a->arena, line);
            tl_map_add(a->arena, &keyed, "key", tl_int(pick(a, 20)));
            *(tl_value *)line = keyed;
        }
    }
    return told;
}

tl_value stored_state(stage *s)
{
    tl_value saved, stored;
    tl_error err;
    if (tl_world_save(s->world, s->arena, &saved, &err) != TL_OK)
        complain("saving fails: %s", err.message);
    tl_buffer bytes = {0};
    tl_msgpack_write(&bytes, &saved);
    if (tl_msgpack_read(s->arena, bytes.bytes, bytes.size, &stored, &err) != TL_OK)
        complain("the state cannot be read back: %s", err.message);
    stored = tl_value_copy(s->arena, &stored);
    tl_buffer_release(&bytes);
    return stored;
}

void stage_reopen(stage *s, const tl_value *level)
{
    tl_value saved = stored_state(s);
    tl_world_destroy(s->world);
    tl_world_def def = {.level = level, .saved = &saved, .allocator = metered(&s->meter)};
    tl_error err;
    if (tl_world_create(&def, &s->world, &err) != TL_OK)
        complain("loading fails: %s", err.message);
    tl_arena_reset(s->arena); /* so that anything borrowed shows */
}
