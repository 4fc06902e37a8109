#include "state/saving.h"

#include "host/interest_api.h"

test_case generate_keyed_commands(generator *gen)
{
    test_case input = generate_any_commands(gen);
    EACH_ITEM (tick, &input.ticks) {
        EACH_ITEM (line, tick) {
            if (tl_get(line, "player") || tl_get(line, "by_id") || !chance(gen, 10))
                continue;
            tl_value keyed = command_of(gen->arena, line);
            tl_map_add(gen->arena, &keyed, "key", tl_int(pick(gen, 20)));
            *(tl_value *)line = keyed;
        }
    }
    return input;
}

tl_value stored_state(fixture *fix)
{
    tl_value saved, stored;
    tl_error err;
    if (tl_world_save(fix->world, fix->arena, &saved, &err) != TL_OK)
        fail_case("saving fails: %s", err.message);
    tl_buffer bytes = {0};
    tl_msgpack_write(&bytes, &saved);
    if (tl_msgpack_read(fix->arena, bytes.bytes, bytes.size, &stored, &err) != TL_OK)
        fail_case("the state cannot be read back: %s", err.message);
    stored = tl_value_copy(fix->arena, &stored);
    tl_buffer_release(&bytes);
    return stored;
}

void fixture_reopen(fixture *fix, const tl_value *level)
{
    tl_value saved = stored_state(fix);
    tl_world_destroy(fix->world);
    tl_world_def def = {
        .level = level, .saved = &saved, .allocator = counting_allocator(&fix->memory)};
    if (fix->shared) {
        read_only_template_destroy(fix->shared);
        fix->shared = read_only_template_create(level, &def);
    }
    tl_error err;
    if (tl_world_create(&def, &fix->world, &err) != TL_OK)
        fail_case("loading fails: %s", err.message);
    tl_arena_reset(fix->arena); /* exposes any memory that the new world only borrowed */
}

void fixture_query_and_step(fixture *fix)
{
    world_query_submit(fix);
    fixture_step(fix);
    if (tl_world_event(fix->world, MAX_TICK_EVENTS))
        discard_case();
}

/* Compares two values, ignoring the order of map keys. */
static bool equal_unordered(const tl_value *one, const tl_value *other)
{
    if (!other || one->kind != TL_MAP || other->kind != TL_MAP || one->size != other->size)
        return tl_value_equal(one, other);
    for (uint32_t i = 0; i < one->size; i++)
        if (!equal_unordered(&one->members[i].value, tl_get(other, one->members[i].key.text)))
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

static _Noreturn void fail_with_difference(const tl_value *one, const tl_value *other,
                                           const char *key)
{
    uint32_t i = 0;
    if (other && one->kind == TL_LIST && other->kind == TL_LIST && one->size == other->size) {
        while (equal_unordered(&one->items[i], &other->items[i]) && i + 1 < one->size)
            i++;
        one = &one->items[i], other = &other->items[i];
    }
    tl_arena *arena = tl_arena_create(NULL);
    fail_case("in `%s`, one world has %s, and the other %s", key, as_json(arena, one),
              as_json(arena, other));
}

void compare_maps(const tl_value *one, const tl_value *other)
{
    for (const tl_member *member = one->members; one->size && member < one->members + one->size;
         member++)
        if (!equal_unordered(&member->value, tl_get(other, member->key.text)))
            fail_with_difference(&member->value, tl_get(other, member->key.text), member->key.text);
    if (one->size != other->size)
        fail_with_difference(one, other, "all");
}

void compare_states(fixture *one, fixture *other)
{
    tl_value states[] = {stored_state(one), stored_state(other)};
    compare_maps(&states[0], &states[1]);
    tl_value snapshots[] = {tl_world_snapshot(one->world, one->arena, NULL),
                            tl_world_snapshot(other->world, other->arena, NULL)};
    compare_maps(&snapshots[0], &snapshots[1]);
}

static const char *event_text(fixture *fix, size_t index)
{
    const tl_event *event = tl_world_event(fix->world, index);
    tl_value value = event ? tl_event_to_value(fix->arena, event) : tl_null();
    return as_json(fix->arena, &value);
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
