/* Emits `denied`, and limits how many of an object's denials are numbered, and so stored. */
#include "rules/rules.h"

static bool is_window_of(const void *window, const void *object)
{
    return strcmp(((const tl_denial_window *)window)->object, object) == 0;
}

tl_denial_window *tl_denial_window_of(const tl_world *world, const char *object)
{
    return tl_table_find(&world->rules.denials.by_object, tl_hash_text(object), is_window_of,
                         object);
}

tl_denial_window *tl_denial_window_add(tl_world *world, tl_denial_window initial)
{
    tl_denial_windows *all = &world->rules.denials;
    tl_denial_window *window = tl_pool_alloc(&world->heap, &all->pool, sizeof *window);
    *window = initial;
    window->object = strncpy(window->name, initial.object, TL_MAX_NAME);
    tl_table_add(world->heap_allocator, &all->by_object, tl_hash_text(window->object), window);
    tl_list_append(&all->in_order, &window->in_order);
    return window;
}

static void close_window(tl_world *world, tl_denial_window *window)
{
    if (window->omitted > 0) {
        tl_event event = {
            TL_EVENT_DENIALS_OMITTED, .object = tl_event_copy_text(world, window->object),
            .details = tl_event_detail(world, "count", tl_int((int64_t)window->omitted))};
        tl_emit_event(world, &event, (tl_event_scope){0});
    }
    tl_denial_windows *all = &world->rules.denials;
    tl_list_remove(&all->in_order, &window->in_order);
    tl_table_remove(&all->by_object, tl_hash_text(window->object), window);
    tl_pool_free(&all->pool, window, sizeof *window);
}

void tl_close_denial_windows(tl_world *world)
{
    tl_denial_window *oldest;
    while ((oldest = TL_FIRST(world->rules.denials.in_order, tl_denial_window, in_order)) &&
           world->tick + 1 >= oldest->first_tick + tl_seconds_to_ticks(world, TL_DENIAL_SECONDS))
        close_window(world, oldest);
}

/* Returns whether the denial is within the limit. Windows go by name, so that a player cannot get
 * a new one by joining again. */
static bool count_denial(tl_world *world, const char *object)
{
    if (world->limits.denials == 0)
        return false; /* a replay of a journal from before denials were stored */
    tl_denial_window *window = tl_denial_window_of(world, object);
    if (!window)
        window = tl_denial_window_add(world, (tl_denial_window){object, .first_tick = world->tick});
    bool is_within = window->numbered < world->limits.denials;
    window->numbered += is_within;
    window->omitted += !is_within;
    return is_within;
}

static const char *shortened(tl_arena *arena, const char *condition)
{
    size_t size = condition ? strnlen(condition, TL_MAX_DENIED_CONDITION + 1) : 0;
    if (size <= TL_MAX_DENIED_CONDITION)
        return condition;
    size = TL_MAX_DENIED_CONDITION - strlen("...");
    while ((condition[size] & 0xc0) == 0x80) /* the middle of a UTF-8 character */
        size--;
    return tl_arena_printf(arena, "%.*s...", (int)size, condition);
}

void tl_add_verdict_details(tl_arena *arena, tl_value *map, tl_verdict verdict)
{
    tl_map_add_text(arena, map, "condition", shortened(arena, verdict.condition));
    if (verdict.seconds > 0)
        tl_map_add(arena, map, "seconds", tl_float(verdict.seconds));
    tl_map_add_text(arena, map, "by", verdict.by);
}

void tl_make_denial(tl_world *world, tl_verdict verdict, tl_reply_target *reply, tl_event *event,
                    tl_event_scope *scope)
{
    tl_value details = tl_map();
    tl_add_verdict_details(world->scratch, &details, verdict);
    event->reason = verdict.reason;
    event->details = details.size > 0 ? tl_event_copy_value(world, &details) : NULL;
    event->ref = tl_event_copy_value(world, reply->ref);
    reply->ref = NULL;
    scope->sender = reply->sender;
    scope->numbers_reply = count_denial(world, event->object);
}
