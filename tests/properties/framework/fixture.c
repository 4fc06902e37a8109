/* The world under test: submits a test case's commands to it, and counts its allocations. */
#include "framework/property.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void *resize(void *context, void *block, size_t size)
{
    typedef union header {
        size_t size;
        max_align_t aligned;
    } header;

    alloc_counter *m = context;
    header *old = block ? (header *)block - 1 : NULL;
    if (size > 0 && ++m->allocations == m->fail_at)
        return NULL;
    m->bytes += size - (old ? old->size : 0);
    if (size == 0) {
        free(old);
        return NULL;
    }
    header *fresh = realloc(old, sizeof *fresh + size);
    if (!fresh)
        abort();
    fresh->size = size;
    return fresh + 1;
}

tl_allocator counting_allocator(alloc_counter *m)
{
    return (tl_allocator){resize, m};
}

static void ignore_line(void *context, const char *line)
{
    (void)context, (void)line;
}

void fixture_open(fixture *s, const test_case *input, tl_workers workers)
{
    *s = (fixture){.arena = tl_arena_create(NULL)};
    tl_world_def def = {.level = &input->world, .workers = workers, .log = ignore_line};
    if (!workers.run)
        def.allocator = counting_allocator(&s->alloc_counter);
    tl_error err;
    if (tl_world_create(&def, &s->world, &err) != TL_OK)
        fail_case("the world does not load: %s", err.message);
}

void fixture_close(fixture *s)
{
    tl_world_destroy(s->world);
    tl_arena_destroy(s->arena);
    if (s->alloc_counter.bytes != 0)
        fail_case("%" PRIu64 " bytes were not freed", s->alloc_counter.bytes);
}

void fixture_step(fixture *s)
{
    tl_arena_reset(s->arena);
    if (tl_world_step(s->world) != TL_OK)
        fail_case("a step failed");
}

bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool is_op(const tl_value *line, const char *op)
{
    return same(tl_as_text(tl_get(line, "op")), op);
}

tl_vec3 vector_of(const tl_value *list)
{
    return (tl_vec3){tl_as_number(&list->items[0], 0), tl_as_number(&list->items[1], 0),
                     tl_as_number(&list->items[2], 0)};
}

tl_value command_of(tl_arena *arena, const tl_value *line)
{
    tl_value command = tl_map();
    for (const tl_member *m = line->members; m < line->members + line->size; m++)
        if (!same(m->key.text, "player") && !same(m->key.text, "by_id"))
            tl_map_add(arena, &command, m->key.text, m->value);
    return command;
}

tl_status fixture_submit(fixture *s, const tl_value *line)
{
    const char *player = tl_as_text(tl_get(line, "player"));
    tl_sender sender = {.id = player ? tl_hash(player, strlen(player)) : 0};
    if (is_op(line, "disconnect"))
        return tl_world_disconnect(s->world, sender.id);

    if (is_op(line, "join") && tl_get(line, "as"))
        return tl_world_join(s->world, tl_get(line, "as"), sender.id, NULL);

    const tl_value *pos = tl_get(line, "pos"), *turn = tl_get(line, "yaw");
    if (tl_get(line, "by_id") && is_op(line, "move") && pos) {
        double yaw = tl_as_number(turn, 0);
        tl_entity_id id = tl_world_find(s->world, tl_as_text(tl_get(line, "entity")));
        return tl_world_move(s->world, id, vector_of(pos), turn ? &yaw : NULL, NULL);
    }
    /* A server spawns a player's entity for it, with a backend's rights. */
    sender.player = tl_get(line, "transient") ? NULL : player;
    tl_value command = command_of(s->arena, line);
    return tl_world_submit(s->world, &command, &sender, NULL);
}

uint64_t fixture_digest(fixture *s, bool (*wanted)(const tl_event *event, const tl_route *route))
{
    tl_buffer bytes = {0};
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(s->world, i)); i++) {
        if (wanted && !wanted(event, tl_world_route(s->world, i)))
            continue;
        tl_value value = tl_event_to_value(s->arena, event);
        tl_json_write(&bytes, &value);
    }
    uint64_t digest = bytes.size ? tl_hash(bytes.bytes, bytes.size) : 0;
    tl_buffer_release(&bytes);
    return digest;
}
