#include "world/world.h"

#include <stdio.h>

/* A buffer that a burst has enlarged is shrunk after it has been mostly empty this many times. */
enum { SHRINK_AFTER_TICKS = 100, SMALL_BUFFER = 4096 };
enum { LOOK_AHEAD = 4 };

/* The route is written in place, because copying one that was just assembled would stall. */
void tl_append_event(tl_world *world, const tl_event *event, const tl_event_scope *scope)
{
    tl_routed_event *entry = &TL_APPEND(&world->heap, world->events->entries);
    /* This memory was last used two ticks ago, so it has left the cache. */
    if (world->events->entries.count + LOOK_AHEAD < world->events->entries.capacity)
        tl_prefetch(entry + LOOK_AHEAD, sizeof *entry);
    const tl_entity *located = !world->interest ? NULL
                               : scope->actor   ? scope->actor
                                                : scope->subject;
    tl_route *route = &entry->route;
    route->sender = scope->sender;
    route->subject = tl_id_of(world, scope->subject);
    route->actor = tl_id_of(world, scope->actor);
    route->source = tl_id_of(world, scope->source);
    route->where = located ? tl_position_now(world, located->object) : (tl_vec3){0};
    route->audience = scope->audience;
    route->placed = located && located->object->placed;
    route->uses_up = scope->uses_up;
    route->clears = scope->clears;
    entry->event = *event;
}

void tl_emit_event(tl_world *world, tl_event *event, tl_event_scope scope)
{
    event->tick = world->tick;
    event->seq = tl_is_reply(event->kind) && !scope.numbers_reply ? 0 : ++world->seq;
    event->unix_time = event->seq ? world->unix_time : 0;
    /* A client's ref is always a scalar, so a list is tl_idempotency_register's wrapper. */
    if (event->ref && event->ref->kind == TL_LIST && event->ref->size > 0) {
        tl_idempotency_store_reply(world, event, scope);
        return;
    }
    tl_append_event(world, event, &scope);
}

void tl_emit_entity_event(tl_world *world, const tl_entity *entity, tl_event *event)
{
    event->entity = entity ? entity->name : event->entity;
    tl_emit_event(world, event, (tl_event_scope){.subject = entity});
}

void tl_reply_ok(tl_world *world, tl_reply_target reply, const tl_value *details)
{
    if (!reply.ref)
        return;
    tl_event event = {
        .kind = TL_EVENT_OK, .ref = tl_event_copy_value(world, reply.ref), .details = details};
    tl_emit_event(world, &event, (tl_event_scope){.sender = reply.sender});
}

void tl_reply_error(tl_world *world, tl_reply_target reply, tl_status status, const char *message)
{
    tl_event event = {.kind = TL_EVENT_ERROR,
                      .code = status,
                      .message = tl_event_copy_text(world, message),
                      .ref = tl_event_copy_value(world, reply.ref)};
    tl_emit_event(world, &event, (tl_event_scope){.sender = reply.sender});
}

const char *tl_event_copy_text(tl_world *world, const char *text)
{
    return text ? tl_arena_strdup(world->events->arena, text) : NULL;
}

const tl_value *tl_event_copy_value(tl_world *world, const tl_value *value)
{
    if (!value)
        return NULL;
    tl_value *copy = tl_arena_alloc(world->events->arena, sizeof *copy);
    *copy = tl_value_copy(world->events->arena, value);
    return copy;
}

const tl_value *tl_event_detail(tl_world *world, const char *key, tl_value value)
{
    tl_member member = {tl_text(key), value};
    return tl_event_copy_value(world, &(tl_value){TL_MAP, 1, .members = &member});
}

void tl_debug_log(tl_world *world, const tl_component_state *state, const char *what,
                  const tl_entity *other, const char *why)
{
    if (!state->spec->base.debug || !world->log)
        return;
    char line[3 * sizeof(tl_quoted)];
    snprintf(line, sizeof line, "tick %llu: %s %s: %s%s%s%s%s", (unsigned long long)world->tick,
             tl_component_names[state->spec->component], tl_quote(state->entity->name).text, what,
             other ? " " : "", other ? tl_quote(other->name).text : "", why ? ": " : "",
             why ? why : "");
    world->log(world->log_context, line);
}

/* Moves unreferenced entities and specs to the buffer, which frees them when it is cleared. */
static void collect_unreferenced(tl_world *world, tl_event_buffer *buffer)
{
    tl_entities *entities = &world->entities.pending_release;
    while (entities->count > 0) {
        tl_entity *entity = entities->items[--entities->count];
        entity->release_pending = false;
        if (entity->ref_count > 0)
            continue;
        TL_APPEND(&world->heap, buffer->dead_entities) = entity;
        if (entity->object != entity)
            tl_entity_release(world, entity->object);
    }
    TL_EACH (pending, world->components.pending_release) {
        tl_component_spec *spec = *pending;
        spec->release_pending = false;
        if (spec->ref_count > 0)
            continue;
        tl_table_remove(&world->components.specs, spec->hash, spec);
        TL_APPEND(&world->heap, buffer->dead_specs) = spec;
    }
    world->components.pending_release.count = 0;
}

static void clear_buffer(tl_world *world, tl_event_buffer *buffer)
{
    TL_EACH (entity, buffer->dead_entities)
        tl_entity_free(world, *entity);
    TL_EACH (spec, buffer->dead_specs) {
        tl_arena_destroy((*spec)->arena);
        tl_heap_free(&world->heap, *spec);
    }
    while (buffer->dead_levels.count > 0)
        tl_arena_destroy(buffer->dead_levels.items[--buffer->dead_levels.count]);

    bool underused = buffer->entries.capacity > SMALL_BUFFER &&
                     buffer->entries.count < buffer->entries.capacity / 8;
    buffer->underused_ticks = underused ? buffer->underused_ticks + 1 : 0;
    buffer->entries.count = buffer->dead_entities.count = buffer->dead_specs.count = 0;
    buffer->kicks.count = 0;
    tl_arena_reset(buffer->arena);
    if (buffer->underused_ticks == SHRINK_AFTER_TICKS) {
        tl_heap_free(&world->heap, buffer->entries.items);
        buffer->entries.items = NULL;
        buffer->entries.capacity = 0;
        tl_arena_destroy(buffer->arena);
        buffer->arena = tl_arena_create(&world->heap_allocator);
    }
}

void tl_publish_events(tl_world *world)
{
    tl_event_buffer *finished = world->events, *read = world->published;
    collect_unreferenced(world, finished);
    clear_buffer(world, read);
    world->events = read;
    world->published = finished;
}
