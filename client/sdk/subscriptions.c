#include "sdk/subscriptions.h"

#include "schema/commands.h"
#include "schema/session.h"
#include <stdlib.h>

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

bool tl_subscriptions_record(tl_subscriptions *subscriptions, const tl_value *command,
                             tl_arena *scratch)
{
    const char *op = tl_get_text(command, "op");
    if (!op || strcmp(op, tl_op_name(TL_OP_SUBSCRIBE)) != 0)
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

void tl_subscriptions_add_to_hello(const tl_subscriptions *subscriptions, tl_value *hello,
                                   tl_arena *arena)
{
    if (!subscriptions->has_events)
        return;
    tl_value kinds = tl_list();
    for (int kind = 0; kind < TL_EVENT_KIND_COUNT; kind++)
        if (subscriptions->events & TL_EVENT_BIT(kind))
            tl_list_add(arena, &kinds, tl_text(tl_event_kind_name(kind)));
    tl_map_add(arena, hello, "events", kinds);
}

tl_value tl_subscriptions_renew_command(const tl_subscriptions *subscriptions, tl_arena *arena)
{
    if (subscriptions->entity_count == 0 && subscriptions->positions == 0)
        return tl_null();
    tl_value entities = tl_list();
    for (uint32_t i = 0; i < subscriptions->entity_count; i++)
        tl_list_add(arena, &entities, tl_text(entity_names(subscriptions)[i]));
    return TL_MAP_OF(arena, {"op", tl_text(tl_op_name(TL_OP_SUBSCRIBE))}, {"entities", entities},
                     {"positions", tl_float(subscriptions->positions)});
}
