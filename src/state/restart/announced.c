#include "state/restart/announced.h"

#include "schema/events.h"

static tl_entity_history *ensure_history(tl_announced *self, const char *name)
{
    uint32_t index =
        tl_name_table_add(&self->history_by_name, name, strlen(name), self->history.count);
    if (index != TL_NAME_NOT_FOUND)
        return &self->history.items[index];
    TL_APPEND_IN(self->arena, self->history) =
        (tl_entity_history){.name = name, .tagged = tl_map()};
    return &self->history.items[self->history.count - 1];
}

const tl_entity_history *tl_history_of(const tl_announced *self, const char *name)
{
    static const tl_entity_history none;
    uint32_t index =
        name ? tl_name_table_find(&self->history_by_name, name, strlen(name)) : TL_NAME_NOT_FOUND;
    return index == TL_NAME_NOT_FOUND ? &none : &self->history.items[index];
}

bool tl_announced_as_despawned(const tl_announced *self, const tl_entity_history *history)
{
    uint64_t since = history->spawned;
    for (int depth = 0; history->name && depth <= TL_MAX_HIERARCHY; depth++) {
        if (history->despawned > since)
            return true;
        history = tl_history_of(self, history->parent);
    }
    return false;
}

/* Records an event of `kind` as the start of an interaction, and any other event as its end. */
static void track_start_or_end(tl_announced *self, tl_event_kind kind, const tl_event *event)
{
    const char *sensor = event->trigger ? event->trigger : event->interactor;
    const char *other = event->collider  ? event->collider
                        : event->trigger ? event->object
                                         : event->target;
    if (!sensor || !other)
        return;
    const char *key =
        tl_arena_printf(self->arena, "%d %zu %s%s", (int)kind, strlen(sensor), sensor, other);
    uint32_t index =
        tl_name_table_add(&self->starts_by_key, key, strlen(key), self->start_events.count);
    tl_event now = event->kind == kind ? *event : (tl_event){0};
    if (index == TL_NAME_NOT_FOUND) {
        TL_APPEND_IN(self->arena, self->start_events) = now;
        return;
    }
    tl_event *start = &self->start_events.items[index];
    /* `once` and `disable` send the same `disabled`, but only after `disable` do exits follow. A
     * reaction to one may enable the trigger again, and then the other visits go on. */
    if (!now.kind && start->kind && !tl_announced_is_open(self, start)) {
        tl_entity_history *trigger = ensure_history(self, start->trigger);
        trigger->cleared = trigger->cleared_before;
    }
    *start = now;
}

bool tl_announced_is_open(const tl_announced *self, const tl_event *start)
{
    return start->kind && start->seq >= tl_history_of(self, start->trigger)->cleared;
}

static void begin_crossing(tl_announced *self, tl_event_kind kind, const tl_presence *presence,
                           const tl_entity *collider)
{
    const tl_component_state *trigger = &presence->sensor->base;
    track_start_or_end(self, kind,
                       &(tl_event){.kind = kind,
                                   .trigger = trigger->entity->name,
                                   .id = trigger->id,
                                   .object = presence->entity->name,
                                   .collider = tl_name_of(collider)});
}

static void begin_interaction(tl_announced *self, tl_event_kind kind,
                              const tl_interactor *interactor, const tl_entity *target)
{
    tl_event event = tl_interaction_event(kind, interactor, target);
    track_start_or_end(self, kind, &event);
}

static void track_checkpoint_entity(tl_announced *self, const tl_entity *entity)
{
    tl_entity_history *history = ensure_history(self, entity->name);
    history->in_checkpoint = true;
    history->parent = tl_name_of(tl_parent_of(entity));

    const tl_trigger *trigger = tl_trigger_of(entity);
    if (trigger) {
        TL_EACH_LINKED (tl_contact, contact, trigger->sensor.contacts, in_sensor)
            if (contact->presence)
                begin_crossing(self, TL_EVENT_COLLIDER_ENTER, contact->presence, contact->collider);
        TL_EACH_LINKED (tl_presence, presence, trigger->sensor.presences, in_sensor)
            if (presence->announced)
                begin_crossing(self, TL_EVENT_ENTER, presence, NULL);
    }
    const tl_interactor *interactor = tl_interactor_of(entity);
    if (interactor) {
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
            if (presence->focused)
                begin_interaction(self, TL_EVENT_FOCUS, interactor, presence->entity);
        TL_EACH_LINKED (tl_hold, hold, interactor->holds, in_holder)
            begin_interaction(self, TL_EVENT_HOLD, interactor, hold->target);
    }
}

static void track_entity_event(tl_announced *self, tl_entity_history *history,
                               const tl_event *event)
{
    bool of_trigger =
        event->component && strcmp(event->component, tl_component_names[TL_TRIGGER]) == 0;
    if (event->kind == TL_EVENT_SPAWNED || event->kind == TL_EVENT_CONFIGURED) {
        *(event->kind == TL_EVENT_SPAWNED ? &history->spawned : &history->configured) = event->seq;
        history->parent = tl_get_text(event->details, "parent");
        history->left = NULL;
    } else if (event->kind == TL_EVENT_LEFT) {
        history->left = event->details;
    } else if (event->kind == TL_EVENT_TAGGED && event->name) {
        if (!tl_get(&history->tagged, event->name))
            tl_map_add(self->arena, &history->tagged, event->name, tl_bool(true));
    } else if (event->kind == TL_EVENT_DESPAWNED) {
        history->despawned = event->seq;
    } else if (event->kind == TL_EVENT_DISABLED && of_trigger) {
        history->cleared_before = history->cleared;
        history->cleared = event->seq;
    }
}

void tl_announced_track(tl_announced *self, const tl_event *event)
{
    static const tl_event_kind started_by[] = {[TL_EVENT_ENTER] = TL_EVENT_ENTER,
                                               [TL_EVENT_EXIT] = TL_EVENT_ENTER,
                                               [TL_EVENT_COLLIDER_ENTER] = TL_EVENT_COLLIDER_ENTER,
                                               [TL_EVENT_COLLIDER_EXIT] = TL_EVENT_COLLIDER_ENTER,
                                               [TL_EVENT_FOCUS] = TL_EVENT_FOCUS,
                                               [TL_EVENT_UNFOCUS] = TL_EVENT_FOCUS,
                                               [TL_EVENT_HOLD] = TL_EVENT_HOLD,
                                               [TL_EVENT_HOLD_END] = TL_EVENT_HOLD,
                                               [TL_EVENT_INTERACT] = TL_EVENT_HOLD};
    if (event->kind < TL_COUNT(started_by) && started_by[event->kind])
        track_start_or_end(self, started_by[event->kind], event);
    if (event->kind == TL_EVENT_EMPTY && event->trigger) {
        tl_entity_history *history = ensure_history(self, event->trigger);
        history->cleared = history->cleared_before = event->seq;
    }
    if (event->kind == TL_EVENT_INTERACT && event->target)
        ensure_history(self, event->target)->interacted = event->seq;
    if (event->entity)
        track_entity_event(self, ensure_history(self, event->entity), event);
}

tl_status tl_announced_build(tl_announced *self, tl_error *err)
{
    self->history_by_name.arena = self->starts_by_key.arena = self->arena;
    self->seq = self->checkpoint->seq;
    tl_entities entities = tl_all_entities_in(self->checkpoint, self->arena);
    TL_EACH (entity, entities)
        if (!(*entity)->despawned)
            track_checkpoint_entity(self, *entity);

    EACH_ITEM (sent, self->sent) {
        tl_event event;
        tl_status status = tl_event_from_value(self->arena, sent, &event, err);
        if (status != TL_OK)
            return status;
        if (event.seq == 0)
            continue;
        self->seq = event.seq;
        TL_APPEND_IN(self->arena, self->events) = event;
        tl_announced_track(self, &event);
    }
    return TL_OK;
}
