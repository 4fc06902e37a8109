#include "state/keeping.h"

test_case tell_a_keyed_tale(generator *a)
{
    test_case input = generate_any_commands(a);
    EACH_ITEM (tick, &input.ticks) {
        EACH_ITEM (line, tick) {
            if (tl_get(line, "player") || tl_get(line, "by_id") || !chance(a, 10))
                continue;
            tl_value keyed = command_of(a->arena, line);
            tl_map_add(a->arena, &keyed, "key", tl_int(pick(a, 20)));
            *(tl_value *)line = keyed;
        }
    }
    return input;
}

tl_value stored_state(fixture *s)
{
    tl_value saved, stored;
    tl_error err;
    if (tl_world_save(s->world, s->arena, &saved, &err) != TL_OK)
        fail_case("saving fails: %s", err.message);
    tl_buffer bytes = {0};
    tl_msgpack_write(&bytes, &saved);
    if (tl_msgpack_read(s->arena, bytes.bytes, bytes.size, &stored, &err) != TL_OK)
        fail_case("the state cannot be read back: %s", err.message);
    stored = tl_value_copy(s->arena, &stored);
    tl_buffer_release(&bytes);
    return stored;
}

void fixture_reopen(fixture *s, const tl_value *level)
{
    tl_value saved = stored_state(s);
    tl_world_destroy(s->world);
    tl_world_def def = {
        .level = level, .saved = &saved, .allocator = counting_allocator(&s->alloc_counter)};
    tl_error err;
    if (tl_world_create(&def, &s->world, &err) != TL_OK)
        fail_case("loading fails: %s", err.message);
    tl_arena_reset(s->arena); /* so that anything borrowed shows */
}

void fixture_ask_and_step(fixture *s)
{
    world_query_submit(s);
    fixture_step(s);
    if (tl_world_event(s->world, MOST_EVENTS))
        discard_case();
}

/* The order of a map's keys aside. */
static bool alike(const tl_value *one, const tl_value *other)
{
    if (!other || one->kind != TL_MAP || other->kind != TL_MAP || one->size != other->size)
        return tl_value_equal(one, other);
    for (uint32_t i = 0; i < one->size; i++)
        if (!alike(&one->members[i].value, tl_get(other, one->members[i].key.text)))
            return false;
    return true;
}

static const char *as_json(tl_arena *arena, const tl_value *value)
{
    tl_buffer json = {0};
    tl_json_write(&json, value ? value : &(tl_value){0});
    const char *text = tl_arena_text(arena, (const char *)json.bytes, json.size);
    tl_buffer_release(&json);
    return text;
}

static _Noreturn void complain_of(const tl_value *one, const tl_value *other, const char *key)
{
    uint32_t i = 0;
    if (other && one->kind == TL_LIST && other->kind == TL_LIST && one->size == other->size) {
        while (alike(&one->items[i], &other->items[i]) && i + 1 < one->size)
            i++;
        one = &one->items[i], other = &other->items[i];
    }
    tl_arena *arena = tl_arena_create(NULL);
    fail_case("in `%s`, one world has %s, and the other %s", key, as_json(arena, one),
              as_json(arena, other));
}

void compare_maps(const tl_value *one, const tl_value *other)
{
    for (const tl_member *m = one->members; one->size && m < one->members + one->size; m++)
        if (!alike(&m->value, tl_get(other, m->key.text)))
            complain_of(&m->value, tl_get(other, m->key.text), m->key.text);
    if (one->size != other->size)
        complain_of(one, other, "all");
}

void compare_states(fixture *one, fixture *other)
{
    tl_value states[] = {stored_state(one), stored_state(other)};
    compare_maps(&states[0], &states[1]);
    tl_value snapshots[] = {tl_world_snapshot(one->world, one->arena, "p", NULL, NULL),
                            tl_world_snapshot(other->world, other->arena, "p", NULL, NULL)};
    compare_maps(&snapshots[0], &snapshots[1]);
}

static const char *event_text(fixture *s, size_t index)
{
    const tl_event *event = tl_world_event(s->world, index);
    tl_value value = event ? tl_event_to_value(s->arena, event) : tl_null();
    return as_json(s->arena, &value);
}

void compare_events(fixture *one, fixture *other)
{
    if (fixture_digest(one, NULL) == fixture_digest(other, NULL))
        return;
    size_t i = 0;
    while (same(event_text(one, i), event_text(other, i)))
        i++;
    fail_case("one world says %s, and the other %s", event_text(one, i), event_text(other, i));
}
