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

    alloc_counter *counter = context;
    header *old = block ? (header *)block - 1 : NULL;
    if (size > 0 && ++counter->allocations == counter->fail_at)
        return NULL;
    counter->bytes += size - (old ? old->size : 0);
    if (size == 0) {
        free(old);
        return NULL;
    }
    header *resized = realloc(old, sizeof *resized + size);
    if (!resized)
        abort();
    resized->size = size;
    return resized + 1;
}

tl_allocator counting_allocator(alloc_counter *counter)
{
    return (tl_allocator){resize, counter};
}

static void ignore_line(void *context, const char *line)
{
    (void)context, (void)line;
}

void fixture_update_time(fixture *fix)
{
    tl_world_set_unix_time(fix->world, 1e9 + (double)tl_world_tick(fix->world) / 30, NULL);
}

static void create_world(fixture *fix, tl_world_def def)
{
    fix->arena = tl_arena_create(NULL);
    def.log = ignore_line;
    if (!def.workers.run)
        def.allocator = counting_allocator(&fix->memory);
    tl_error err;
    if (tl_world_create(&def, &fix->world, &err) != TL_OK)
        fail_case("the world does not load: %s", err.message);
    fixture_update_time(fix);
}

void fixture_open(fixture *fix, const test_case *input, tl_workers workers)
{
    tl_world_def def = {.workers = workers};
    *fix = (fixture){.shared = read_only_template_create(&input->world, &def)};
    create_world(fix, def);
}

void fixture_open_unshared(fixture *fix, const test_case *input)
{
    *fix = (fixture){0};
    create_world(fix, (tl_world_def){.level = &input->world});
}

void fixture_close(fixture *fix)
{
    tl_world_destroy(fix->world);
    read_only_template_destroy(fix->shared);
    tl_arena_destroy(fix->arena);
    if (fix->memory.bytes != 0)
        fail_case("%" PRIu64 " bytes were not freed", fix->memory.bytes);
}

void fixture_step(fixture *fix)
{
    tl_arena_reset(fix->arena);
    if (tl_world_step(fix->world) != TL_OK)
        fail_case("a step failed");
    fixture_update_time(fix);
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

tl_quat quat_of(const tl_value *list)
{
    tl_vec3 axis = vector_of(list);
    return (tl_quat){axis.x, axis.y, axis.z, tl_as_number(&list->items[3], 0)};
}

tl_value command_of(tl_arena *arena, const tl_value *line)
{
    tl_value command = tl_map();
    for (const tl_member *member = line->members; member < line->members + line->size; member++)
        if (!same(member->key.text, "player") && !same(member->key.text, "by_id"))
            tl_map_add(arena, &command, member->key.text, member->value);
    return command;
}

/* Joins a player as a server with a secret does. */
static tl_status say_hello(fixture *fix, const tl_value *line, const char *player, uint64_t sender)
{
    const tl_value *given_pos = tl_get(line, "pos"), *given_yaw = tl_get(line, "yaw");
    tl_vec3 pos = given_pos ? vector_of(given_pos) : (tl_vec3){0};
    double yaw = tl_as_number(given_yaw, 0);
    tl_start_def def = {player, .requested_pos = given_pos ? &pos : NULL,
                        .requested_yaw = given_yaw ? &yaw : NULL};
    tl_start start;
    tl_status status = tl_world_choose_start(fix->world, &def, &start, NULL);
    if (status != TL_OK)
        return status;
    tl_value fields = tl_map();
    tl_map_add(fix->arena, &fields, "name", tl_text(player));
    tl_map_add(fix->arena, &fields, "account", tl_text(player));
    tl_map_add(fix->arena, &fields, "yaw", tl_float(start.yaw));
    if (start.source != TL_START_NOWHERE)
        tl_map_add(fix->arena, &fields, "pos", tl_vector(fix->arena, start.pos));
    return tl_world_join(fix->world, &fields, sender, NULL);
}

tl_status fixture_submit(fixture *fix, const tl_value *line)
{
    const char *player = tl_as_text(tl_get(line, "player"));
    tl_sender sender = {.id = player ? tl_hash(player, strlen(player)) : 0};
    if (is_op(line, "disconnect"))
        return tl_world_disconnect(fix->world, sender.id);

    if (is_op(line, "join") && tl_get(line, "as"))
        return tl_world_join(fix->world, tl_get(line, "as"), sender.id, NULL);

    if (is_op(line, "hello") && player)
        return say_hello(fix, line, player, sender.id);
    const tl_value *pos = tl_get(line, "pos"), *given_yaw = tl_get(line, "yaw");
    if (tl_get(line, "by_id") && is_op(line, "move") && pos) {
        double yaw = tl_as_number(given_yaw, 0);
        tl_entity_id id =
            tl_world_find(fix->world, player ? player : tl_as_text(tl_get(line, "entity")));
        return (player ? tl_world_move_player : tl_world_move)(fix->world, id, vector_of(pos),
                                                               given_yaw ? &yaw : NULL, NULL);
    }
    /* A server spawns a player's entity for it, with a backend's rights. */
    sender.player = tl_get(line, "transient") ? NULL : player;
    tl_value command = command_of(fix->arena, line);
    return tl_world_submit(fix->world, &command, &sender, NULL);
}

uint64_t fixture_digest(fixture *fix, bool (*wanted)(const tl_event *event, const tl_route *route))
{
    tl_buffer bytes = {0};
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(fix->world, i)); i++) {
        if (wanted && !wanted(event, tl_world_route(fix->world, i)))
            continue;
        tl_value value = tl_event_to_value(fix->arena, event);
        tl_json_write(&bytes, &value);
    }
    uint64_t digest = bytes.size ? tl_hash(bytes.bytes, bytes.size) : 0;
    tl_buffer_release(&bytes);
    return digest;
}
