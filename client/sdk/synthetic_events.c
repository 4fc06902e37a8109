#include "sdk/synthetic_events.h"

#include "base/base.h"
#include "sdk/view_poses.h"

void tl_synthetic_events_add(tl_synthetic_events *synthetic, tl_event event)
{
    const char **strings[] = {&event.entity, &event.object, &event.trigger, &event.interactor,
                              &event.target, &event.prompt, &event.message};
    for (size_t i = 0; i < TL_COUNT(strings); i++)
        if (*strings[i])
            *strings[i] = tl_arena_strdup(synthetic->arena, *strings[i]);
    event.tick = synthetic->tick;
    tl_buffer_append(&synthetic->queue, &event, sizeof event);
}

typedef struct end_context {
    tl_synthetic_events *synthetic;
    tl_reason reason;
    const char *object; /* Only this object's entries end, or all of them if it is NULL. */
} end_context;

static void add_end_event(void *context, tl_event event)
{
    const end_context *end = context;
    if (end->object && strcmp(event.object, end->object) != 0)
        return;
    event.kind = event.kind == TL_EVENT_ENTER   ? TL_EVENT_EXIT
                 : event.kind == TL_EVENT_FOCUS ? TL_EVENT_UNFOCUS
                                                : TL_EVENT_HOLD_END;
    event.reason = event.kind == TL_EVENT_HOLD_END ? TL_REASON_NONE : end->reason;
    event.prompt = NULL;
    event.seconds = 0;
    tl_synthetic_events_add(end->synthetic, event);
}

static void add_begin_event(void *synthetic, tl_event event)
{
    tl_synthetic_events_add(synthetic, event);
}

/* The snapshot lists parents before their children, so this goes backwards. */
static void add_disappearances(tl_synthetic_events *synthetic, const tl_client_view *before,
                               const tl_client_view *after)
{
    for (size_t i = tl_view_count(before); i-- > 0;) {
        const char *name = tl_view_at(before, i)->entity;
        if (!tl_view_find(after, name))
            tl_synthetic_events_add(synthetic, (tl_event){TL_EVENT_DISAPPEARED, .entity = name});
    }
}

static tl_value list_of(tl_arena *arena, tl_value item)
{
    tl_value list = tl_list();
    tl_list_add(arena, &list, item);
    return list;
}

/* `inside` and `focused` are empty, because each overlap and focus gets an event of its own. */
static tl_value appearance_of(tl_arena *arena, const tl_view_record *record)
{
    const tl_client_object *object = &record->object;
    tl_value rot = tl_list(), name = tl_text(object->entity);
    for (size_t i = 0; i < TL_COUNT(object->rot); i++)
        tl_list_add(arena, &rot, tl_float(object->rot[i]));
    tl_value map = TL_MAP_OF(arena, {"rot", rot}, {"yaw", tl_float(object->yaw)},
                             {"tags", object->tags}, {"inside", tl_list()}, {"focused", tl_list()});
    if (object->has_pos)
        tl_map_add(arena, &map, "pos", tl_vector(arena, object->pos));
    tl_view_add_local_pose(record, arena, &map);
    if (object->vars.size > 0)
        tl_map_add(arena, &map, "vars", object->vars);
    if (!object->enabled)
        tl_map_add(arena, &map, "disabled", list_of(arena, TL_MAP_OF(arena, {"entity", name})));
    if (object->used)
        tl_map_add(arena, &map, "used", list_of(arena, name));
    tl_map_add_all(arena, &map, &object->description);
    return tl_value_copy(arena, &map);
}

static void add_appearances(tl_synthetic_events *synthetic, const tl_client_view *before,
                            const tl_client_view *after)
{
    const tl_client_object *object;
    for (size_t i = 0; (object = tl_view_at(after, i)); i++) {
        if (tl_view_find(before, object->entity))
            continue;
        tl_value *details = tl_arena_alloc(synthetic->arena, sizeof *details);
        if (!details)
            return;
        *details = appearance_of(synthetic->arena, tl_view_find_shown(after, object->entity));
        tl_synthetic_events_add(
            synthetic, (tl_event){TL_EVENT_APPEARED, .entity = object->entity, .details = details});
    }
}

void tl_synthetic_events_reconcile(tl_synthetic_events *synthetic, const tl_known_state *known,
                                   const char *own_name, const tl_event *snapshot, tl_reason reason)
{
    tl_known_state in_snapshot = {.limit = known->limit,
                                  .view = {.allocator = known->view.allocator,
                                           .max_bytes = known->view.max_bytes,
                                           .is_z_up = known->view.is_z_up}};
    synthetic->queue.failed |= !tl_known_state_apply(&in_snapshot, own_name, snapshot);
    tl_known_state_each_ended(known, &in_snapshot, add_end_event,
                              &(end_context){synthetic, reason, NULL});
    add_disappearances(synthetic, &known->view, &in_snapshot.view);
    add_appearances(synthetic, &known->view, &in_snapshot.view);
    tl_known_state_each_begun(known, &in_snapshot, add_begin_event, synthetic);
    tl_known_state_clear(&in_snapshot);
}

void tl_synthetic_events_end_object(tl_synthetic_events *synthetic, const tl_known_state *known,
                                    const char *object)
{
    tl_known_state_each_ended(known, &(tl_known_state){0}, add_end_event,
                              &(end_context){synthetic, TL_REASON_DISCONNECTED, object});
}

bool tl_synthetic_events_failed(const tl_synthetic_events *synthetic)
{
    return synthetic->queue.failed || tl_arena_failed(synthetic->arena);
}

bool tl_synthetic_events_next(tl_synthetic_events *synthetic, tl_event *out)
{
    if (synthetic->next_index < synthetic->queue.size / sizeof *out &&
        !tl_synthetic_events_failed(synthetic)) {
        *out = ((const tl_event *)synthetic->queue.bytes)[synthetic->next_index++];
        return true;
    }
    if (synthetic->queue.bytes || synthetic->queue.failed) {
        tl_buffer_release(&synthetic->queue);
        tl_arena_reset(synthetic->arena);
        synthetic->next_index = 0;
    }
    return false;
}

void tl_synthetic_events_destroy(tl_synthetic_events *synthetic)
{
    tl_buffer_release(&synthetic->queue);
    tl_arena_destroy(synthetic->arena);
}
