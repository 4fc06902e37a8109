#include "sdk/amends.h"

#include "base/base.h"

void tl_amends_add(tl_amends *amends, tl_event event)
{
    const char **texts[] = {&event.entity, &event.object, &event.trigger, &event.interactor,
                            &event.target, &event.prompt, &event.message};
    for (size_t i = 0; i < TL_COUNT(texts); i++)
        if (*texts[i])
            *texts[i] = tl_arena_text(amends->arena, *texts[i], strlen(*texts[i]));
    event.tick = amends->tick;
    tl_buffer_append(&amends->queue, &event, sizeof event);
}

typedef struct ending {
    tl_amends *amends;
    tl_reason reason;
    const char *object; /* NULL for all */
} ending;

static void add_end(void *context, tl_event event)
{
    const ending *how = context;
    if (how->object && strcmp(event.object, how->object) != 0)
        return;
    event.kind = event.kind == TL_EVENT_ENTER   ? TL_EVENT_EXIT
                 : event.kind == TL_EVENT_FOCUS ? TL_EVENT_UNFOCUS
                                                : TL_EVENT_HOLD_END;
    event.reason = event.kind == TL_EVENT_HOLD_END ? TL_REASON_NONE : how->reason;
    event.prompt = NULL;
    event.seconds = 0;
    tl_amends_add(how->amends, event);
}

static void add_beginning(void *amends, tl_event event)
{
    tl_amends_add(amends, event);
}

void tl_amends_reconcile(tl_amends *amends, const tl_facts *heard, const char *own,
                         const tl_event *snapshot, tl_reason reason)
{
    tl_facts now = {.allocator = heard->allocator, .limit = heard->limit};
    amends->queue.failed |= !tl_facts_apply(&now, own, snapshot);
    tl_facts_subtract(heard, &now, add_end, &(ending){amends, reason, NULL});
    tl_facts_subtract(&now, heard, add_beginning, amends);
    tl_facts_clear(&now);
}

void tl_amends_part(tl_amends *amends, const tl_facts *heard, const char *object)
{
    tl_facts_subtract(heard, &(tl_facts){0}, add_end,
                      &(ending){amends, TL_REASON_DISCONNECTED, object});
}

bool tl_amends_failed(const tl_amends *amends)
{
    return amends->queue.failed || tl_arena_failed(amends->arena);
}

bool tl_amends_next(tl_amends *amends, tl_event *out)
{
    if (amends->handed_over < amends->queue.size / sizeof *out && !tl_amends_failed(amends)) {
        *out = ((const tl_event *)amends->queue.bytes)[amends->handed_over++];
        return true;
    }
    if (amends->queue.bytes || amends->queue.failed) {
        tl_buffer_release(&amends->queue);
        tl_arena_reset(amends->arena);
        amends->handed_over = 0;
    }
    return false;
}

void tl_amends_destroy(tl_amends *amends)
{
    tl_buffer_release(&amends->queue);
    tl_arena_destroy(amends->arena);
}
