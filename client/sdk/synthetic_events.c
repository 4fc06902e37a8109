#include "sdk/synthetic_events.h"

#include "base/base.h"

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

void tl_synthetic_events_reconcile(tl_synthetic_events *synthetic, const tl_known_state *known,
                                   const char *own_name, const tl_event *snapshot, tl_reason reason)
{
    tl_known_state in_snapshot = {.allocator = known->allocator, .limit = known->limit};
    synthetic->queue.failed |= !tl_known_state_apply(&in_snapshot, own_name, snapshot);
    tl_known_state_subtract(known, &in_snapshot, add_end_event,
                            &(end_context){synthetic, reason, NULL});
    tl_known_state_subtract(&in_snapshot, known, add_begin_event, synthetic);
    tl_known_state_clear(&in_snapshot);
}

void tl_synthetic_events_end_object(tl_synthetic_events *synthetic, const tl_known_state *known,
                                    const char *object)
{
    tl_known_state_subtract(known, &(tl_known_state){0}, add_end_event,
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
