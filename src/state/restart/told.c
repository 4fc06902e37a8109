#include "state/restart/told.h"

#include "schema/events.h"
#include <stdio.h>

static tl_news *news_for(tl_told *told, const char *name)
{
    uint32_t place = tl_name_table_add(&told->news_by_name, name, strlen(name), told->news.count);
    if (place != TL_NO_NAME)
        return &told->news.items[place];
    TL_APPEND_IN(told->arena, told->news) = (tl_news){.name = name, .tagged = tl_map()};
    return &told->news.items[told->news.count - 1];
}

const tl_news *tl_news_of(const tl_told *told, const char *name)
{
    static const tl_news none;
    uint32_t place =
        name ? tl_name_table_find(&told->news_by_name, name, strlen(name)) : TL_NO_NAME;
    return place == TL_NO_NAME ? &none : &told->news.items[place];
}

bool tl_told_of_end(const tl_told *told, const tl_news *news)
{
    uint64_t since = news->spawned;
    for (int depth = 0; news->name && depth <= TL_MAX_HIERARCHY; depth++) {
        if (news->despawned > since)
            return true;
        news = tl_news_of(told, news->parent);
    }
    return false;
}

/* Begins or ends the tie of this kind between the two that the event names. */
static void track_start_or_end(tl_told *told, tl_event_kind kind, const tl_event *event)
{
    const char *sensor = event->trigger ? event->trigger : event->interactor;
    const char *visitor = event->collider  ? event->collider
                          : event->trigger ? event->object
                                           : event->target;
    if (!sensor || !visitor)
        return;
    size_t room = strlen(sensor) + strlen(visitor) + 32;
    char *key = tl_arena_alloc(told->arena, room);
    int size = snprintf(key, room, "%d %zu %s%s", (int)kind, strlen(sensor), sensor, visitor);
    uint32_t place = tl_name_table_add(&told->ties_by_key, key, (size_t)size, told->ties.count);
    tl_event now = event->kind == kind ? *event : (tl_event){0};
    if (place == TL_NO_NAME)
        TL_APPEND_IN(told->arena, told->ties) = now;
    else
        told->ties.items[place] = now;
}

bool tl_tie_is_open(const tl_told *told, const tl_event *tie)
{
    return tie->kind && tie->seq >= tl_news_of(told, tie->trigger)->cleared;
}

static void begin_crossing(tl_told *told, tl_event_kind kind, const tl_presence *presence,
                           const tl_entity *collider)
{
    const tl_component_state *trigger = &presence->sensor->base;
    track_start_or_end(told, kind,
                       &(tl_event){.kind = kind,
                                   .trigger = trigger->entity->name,
                                   .id = trigger->id,
                                   .object = presence->entity->name,
                                   .collider = collider ? collider->name : NULL});
}

static void begin_interaction(tl_told *told, tl_event_kind kind, const tl_interactor *interactor,
                              const tl_entity *target)
{
    tl_event event = tl_interaction_event(kind, interactor, target);
    track_start_or_end(told, kind, &event);
}

static void look_at(tl_told *told, const tl_entity *entity)
{
    tl_news *news = news_for(told, entity->name);
    news->in_checkpoint = true;
    news->parent = tl_parent_of(entity) ? tl_parent_of(entity)->name : NULL;

    const tl_trigger *trigger = tl_trigger_of(entity);
    if (trigger) {
        TL_EACH_LINKED (tl_contact, contact, trigger->sensor.contacts, in_sensor)
            if (contact->presence)
                begin_crossing(told, TL_EVENT_COLLIDER_ENTER, contact->presence, contact->collider);
        TL_EACH_LINKED (tl_presence, presence, trigger->sensor.presences, in_sensor)
            if (presence->announced)
                begin_crossing(told, TL_EVENT_ENTER, presence, NULL);
    }
    const tl_interactor *interactor = tl_interactor_of(entity);
    if (interactor) {
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
            if (presence->focused)
                begin_interaction(told, TL_EVENT_FOCUS, interactor, presence->entity);
        TL_EACH_LINKED (tl_hold, hold, interactor->holds, in_holder)
            begin_interaction(told, TL_EVENT_HOLD, interactor, hold->target);
    }
}

static void hear_of_entity(tl_told *told, tl_news *news, const tl_event *event)
{
    bool of_trigger =
        !event->component || strcmp(event->component, tl_component_names[TL_TRIGGER]) == 0;
    if (event->kind == TL_EVENT_SPAWNED || event->kind == TL_EVENT_CONFIGURED) {
        *(event->kind == TL_EVENT_SPAWNED ? &news->spawned : &news->configured) = event->seq;
        news->parent = tl_as_text(tl_get(event->details, "parent"));
        news->left = NULL;
    } else if (event->kind == TL_EVENT_LEFT) {
        news->left = event->details;
    } else if (event->kind == TL_EVENT_TAGGED && event->name) {
        if (!tl_get(&news->tagged, event->name))
            tl_map_add(told->arena, &news->tagged, event->name, tl_bool(true));
    } else if (event->kind == TL_EVENT_DESPAWNED) {
        news->despawned = event->seq;
    } else if (event->kind == TL_EVENT_DISABLED && of_trigger) {
        news->cleared = event->seq;
    }
}

void tl_told_hear(tl_told *told, const tl_event *event)
{
    static const tl_event_kind begun_by[] = {[TL_EVENT_ENTER] = TL_EVENT_ENTER,
                                             [TL_EVENT_EXIT] = TL_EVENT_ENTER,
                                             [TL_EVENT_COLLIDER_ENTER] = TL_EVENT_COLLIDER_ENTER,
                                             [TL_EVENT_COLLIDER_EXIT] = TL_EVENT_COLLIDER_ENTER,
                                             [TL_EVENT_FOCUS] = TL_EVENT_FOCUS,
                                             [TL_EVENT_UNFOCUS] = TL_EVENT_FOCUS,
                                             [TL_EVENT_HOLD] = TL_EVENT_HOLD,
                                             [TL_EVENT_HOLD_END] = TL_EVENT_HOLD,
                                             [TL_EVENT_INTERACT] = TL_EVENT_HOLD};
    if (event->kind < TL_COUNT(begun_by) && begun_by[event->kind])
        track_start_or_end(told, begun_by[event->kind], event);
    if (event->kind == TL_EVENT_EMPTY && event->trigger)
        news_for(told, event->trigger)->cleared = event->seq;
    if (event->kind == TL_EVENT_INTERACT && event->target)
        news_for(told, event->target)->interacted = event->seq;
    if (event->entity)
        hear_of_entity(told, news_for(told, event->entity), event);
}

tl_status tl_told_gather(tl_told *told, const tl_world *checkpoint, const tl_value *events,
                         tl_error *err)
{
    told->news_by_name.arena = told->ties_by_key.arena = told->arena;
    told->seq = checkpoint->seq;
    tl_entities everyone = tl_all_entities_in(checkpoint, told->arena);
    TL_EACH (entity, everyone)
        if (!(*entity)->despawned)
            look_at(told, *entity);

    for (uint32_t i = 0; i < events->size; i++) {
        tl_event event;
        tl_status status = tl_event_from_value(told->arena, &events->items[i], &event, err);
        if (status != TL_OK)
            return status;
        if (event.seq == 0)
            continue;
        told->seq = event.seq;
        TL_APPEND_IN(told->arena, told->events) = event;
        tl_told_hear(told, &event);
    }
    return TL_OK;
}
