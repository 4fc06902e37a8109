#include "sdk/subscriptions.h"

#include "schema/commands.h"
#include "schema/session.h"
#include <stdlib.h>

/* The kinds that tl_known_state follows. `moved` and `denied` arrive whatever the kinds are. */
static const uint64_t view_kinds =
    TL_EVENT_BIT(TL_EVENT_APPEARED) | TL_EVENT_BIT(TL_EVENT_DISAPPEARED) |
    TL_EVENT_BIT(TL_EVENT_SPAWNED) | TL_EVENT_BIT(TL_EVENT_DESPAWNED) |
    TL_EVENT_BIT(TL_EVENT_CONFIGURED) | TL_EVENT_BIT(TL_EVENT_TELEPORTED) |
    TL_EVENT_BIT(TL_EVENT_ENTER) | TL_EVENT_BIT(TL_EVENT_EXIT) | TL_EVENT_BIT(TL_EVENT_EMPTY) |
    TL_EVENT_BIT(TL_EVENT_FOCUS) | TL_EVENT_BIT(TL_EVENT_UNFOCUS) | TL_EVENT_BIT(TL_EVENT_HOLD) |
    TL_EVENT_BIT(TL_EVENT_HOLD_END) | TL_EVENT_BIT(TL_EVENT_INTERACT) |
    TL_EVENT_BIT(TL_EVENT_USED) | TL_EVENT_BIT(TL_EVENT_RESTARTED) |
    TL_EVENT_BIT(TL_EVENT_CHANGED) | TL_EVENT_BIT(TL_EVENT_TAGGED) |
    TL_EVENT_BIT(TL_EVENT_UNTAGGED) | TL_EVENT_BIT(TL_EVENT_ENABLED) |
    TL_EVENT_BIT(TL_EVENT_DISABLED) | TL_EVENT_BIT(TL_EVENT_ATTACHED) |
    TL_EVENT_BIT(TL_EVENT_DETACHED);

static const char **entity_names(const tl_subscriptions *subscriptions)
{
    return (const char **)subscriptions->entities.bytes;
}

static bool set_entities(tl_subscriptions *subscriptions, tl_texts entities)
{
    tl_buffer *storage = &subscriptions->entities;
    size_t index_size = entities.count * sizeof(char *), size = index_size;
    for (uint32_t i = 0; i < entities.count; i++)
        size += strlen(entities.items[i]) + 1;
    tl_buffer_clear(storage);
    subscriptions->entity_count = 0;
    if (entities.count == 0 || !tl_buffer_reserve(storage, size))
        return entities.count == 0;

    storage->size = index_size;
    for (uint32_t i = 0; i < entities.count; i++) {
        entity_names(subscriptions)[i] = (const char *)storage->bytes + storage->size;
        tl_buffer_append(storage, entities.items[i], strlen(entities.items[i]) + 1);
    }
    subscriptions->entity_count = entities.count;
    qsort(entity_names(subscriptions), entities.count, sizeof(char *), tl_compare_texts);
    return true;
}

static bool is_subscribe(const tl_value *command)
{
    const char *op = tl_get_text(command, "op");
    return op && strcmp(op, tl_op_name(TL_OP_SUBSCRIBE)) == 0;
}

bool tl_subscriptions_record(tl_subscriptions *subscriptions, const tl_value *command,
                             tl_arena *scratch)
{
    if (!is_subscribe(command))
        return true;
    tl_checker checker = {.arena = scratch};
    tl_subscribe request;
    if (!tl_subscribe_read(&checker, command, &request))
        return checker.status != TL_ERR_MEMORY;

    subscriptions->has_events |= request.has_events;
    if (request.has_events)
        subscriptions->events = request.events;
    if (request.has_positions)
        subscriptions->positions = request.positions;
    return !request.entities.items || set_entities(subscriptions, request.entities);
}

bool tl_subscriptions_match_kind(const tl_subscriptions *subscriptions, tl_event_kind kind)
{
    return !subscriptions->has_events || subscriptions->events & TL_EVENT_BIT(kind);
}

bool tl_subscriptions_match_entities(const tl_subscriptions *subscriptions, const tl_event *event)
{
    if (subscriptions->entity_count == 0)
        return true;
    const char *in_event[] = TL_EVENT_ENTITY_NAMES(event);
    for (size_t i = 0; i < TL_COUNT(in_event); i++)
        if (in_event[i] && bsearch(&in_event[i], entity_names(subscriptions),
                                   subscriptions->entity_count, sizeof(char *), tl_compare_texts))
            return true;
    return false;
}

bool tl_subscriptions_is_surplus(const tl_subscriptions *subscriptions, const tl_event *event)
{
    tl_event_kind kind = event->kind;
    if (!subscriptions->is_widened || tl_is_reply(kind) || kind == TL_EVENT_PONG ||
        kind == TL_EVENT_WELCOME || kind == TL_EVENT_SNAPSHOT || kind == TL_EVENT_UNKNOWN)
        return false;
    return (view_kinds & TL_EVENT_BIT(kind) && !tl_subscriptions_match_kind(subscriptions, kind)) ||
           !tl_subscriptions_match_entities(subscriptions, event);
}

static tl_value kinds_for_server(const tl_subscriptions *subscriptions, uint64_t wanted,
                                 tl_arena *arena)
{
    if (subscriptions->is_widened)
        wanted |= view_kinds;
    tl_value kinds = tl_list();
    for (int kind = 0; kind < TL_EVENT_KIND_COUNT; kind++)
        if (wanted & TL_EVENT_BIT(kind))
            tl_list_add(arena, &kinds, tl_text(tl_event_kind_name(kind)));
    return kinds;
}

static tl_value entities_for_server(const tl_subscriptions *subscriptions, tl_arena *arena)
{
    tl_value entities = tl_list();
    for (uint32_t i = 0; !subscriptions->is_widened && i < subscriptions->entity_count; i++)
        tl_list_add(arena, &entities, tl_text(entity_names(subscriptions)[i]));
    return entities;
}

/* An invalid command is sent as it is, so that the server reports what is wrong. */
tl_value tl_subscriptions_widen(const tl_subscriptions *subscriptions, const tl_value *command,
                                tl_arena *arena)
{
    tl_subscribe request;
    if (!subscriptions->is_widened || !is_subscribe(command) ||
        !tl_subscribe_read(&(tl_checker){.arena = arena}, command, &request))
        return *command;
    /* An empty list still makes the server report all positions, as any `entities` does. */
    tl_value widened = tl_map_with(arena, command, "entities", tl_list());
    if (!request.has_events)
        return widened;
    return tl_map_with(arena, &widened, "events",
                       kinds_for_server(subscriptions, request.events, arena));
}

void tl_subscriptions_add_to_hello(const tl_subscriptions *subscriptions, tl_value *hello,
                                   tl_arena *arena)
{
    if (subscriptions->has_events)
        tl_map_add(arena, hello, "events",
                   kinds_for_server(subscriptions, subscriptions->events, arena));
}

tl_value tl_subscriptions_renew_command(const tl_subscriptions *subscriptions, tl_arena *arena)
{
    tl_value entities = entities_for_server(subscriptions, arena);
    if (entities.size == 0 && subscriptions->positions == 0 && !tl_arena_failed(arena))
        return tl_null();
    return TL_MAP_OF(arena, {"op", tl_text(tl_op_name(TL_OP_SUBSCRIBE))}, {"entities", entities},
                     {"positions", tl_float(subscriptions->positions)});
}

tl_value tl_subscriptions_set_widened(tl_subscriptions *subscriptions, bool is_widened,
                                      tl_arena *arena)
{
    bool was_widened = subscriptions->is_widened;
    subscriptions->is_widened = is_widened;
    if (is_widened == was_widened ||
        (!subscriptions->has_events && subscriptions->entity_count == 0))
        return tl_null();
    tl_value command = TL_MAP_OF(arena, {"op", tl_text(tl_op_name(TL_OP_SUBSCRIBE))},
                                 {"entities", entities_for_server(subscriptions, arena)});
    tl_subscriptions_add_to_hello(subscriptions, &command, arena);
    return command;
}
