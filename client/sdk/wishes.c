#include "sdk/wishes.h"

#include "schema/commands.h"
#include "schema/session.h"
#include <stdlib.h>

static const char **names(const tl_wishes *wishes)
{
    return (const char **)wishes->entities.bytes;
}

static bool narrow(tl_wishes *wishes, tl_texts entities)
{
    tl_buffer *kept = &wishes->entities;
    size_t index_size = entities.count * sizeof(char *), size = index_size;
    for (uint32_t i = 0; i < entities.count; i++)
        size += strlen(entities.items[i]) + 1;
    tl_buffer_clear(kept);
    wishes->entity_count = 0;
    if (entities.count == 0 || !tl_buffer_reserve(kept, size))
        return entities.count == 0;

    kept->size = index_size;
    for (uint32_t i = 0; i < entities.count; i++) {
        names(wishes)[i] = (const char *)kept->bytes + kept->size;
        tl_buffer_append(kept, entities.items[i], strlen(entities.items[i]) + 1);
    }
    wishes->entity_count = entities.count;
    qsort(names(wishes), entities.count, sizeof(char *), tl_compare_texts);
    return true;
}

bool tl_wishes_note(tl_wishes *wishes, const tl_value *command, tl_arena *scratch)
{
    const char *op = tl_as_text(tl_get(command, "op"));
    if (!op || strcmp(op, tl_op_name(TL_OP_SUBSCRIBE)) != 0)
        return true;
    tl_checker checker = {.arena = scratch};
    tl_subscribe request;
    if (!tl_subscribe_read(&checker, command, &request))
        return checker.status != TL_ERR_MEMORY;

    wishes->has_events |= request.has_events;
    if (request.has_events)
        wishes->events = request.events;
    if (request.has_positions)
        wishes->positions = request.positions;
    return !request.entities.items || narrow(wishes, request.entities);
}

bool tl_wishes_cover_kind(const tl_wishes *wishes, tl_event_kind kind)
{
    return !wishes->has_events || wishes->events & TL_EVENT_BIT(kind);
}

bool tl_wishes_cover_names(const tl_wishes *wishes, const tl_event *event)
{
    if (wishes->entity_count == 0)
        return true;
    const char *named[] = TL_NAMES_IN(event);
    for (size_t i = 0; i < TL_COUNT(named); i++)
        if (named[i] && bsearch(&named[i], names(wishes), wishes->entity_count, sizeof(char *),
                                tl_compare_texts))
            return true;
    return false;
}

void tl_wishes_add_to_hello(const tl_wishes *wishes, tl_value *hello, tl_arena *arena)
{
    if (!wishes->has_events)
        return;
    tl_value kinds = tl_list();
    for (int kind = 0; kind < TL_EVENT_KIND_COUNT; kind++)
        if (wishes->events & TL_EVENT_BIT(kind))
            tl_list_add(arena, &kinds, tl_text(tl_event_kind_name(kind)));
    tl_map_add(arena, hello, "events", kinds);
}

tl_value tl_wishes_renewal(const tl_wishes *wishes, tl_arena *arena)
{
    if (wishes->entity_count == 0 && wishes->positions == 0)
        return tl_null();
    tl_value subscribe = tl_map(), entities = tl_list();
    for (uint32_t i = 0; i < wishes->entity_count; i++)
        tl_list_add(arena, &entities, tl_text(names(wishes)[i]));
    tl_map_add(arena, &subscribe, "op", tl_text(tl_op_name(TL_OP_SUBSCRIBE)));
    tl_map_add(arena, &subscribe, "entities", entities);
    tl_map_add(arena, &subscribe, "positions", tl_float(wishes->positions));
    return subscribe;
}
