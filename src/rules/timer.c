/* The queues of timers, which run delayed commands and delayed presses, and end cooldowns. */
#include "rules/rules.h"

static bool is_sooner(const void *first, const void *second)
{
    const tl_timer *a = *(tl_timer *const *)first, *b = *(tl_timer *const *)second;
    if (a->due_time != b->due_time)
        return a->due_time < b->due_time;
    return a->due_tick != b->due_tick ? a->due_tick < b->due_tick : a->serial < b->serial;
}

tl_timer_list tl_timers_in_order(tl_world *world)
{
    tl_timer_list timers = {0};
    for (tl_clock clock = 0; clock < TL_CLOCK_COUNT; clock++) {
        TL_EACH (timer, world->rules.timers.work[clock])
            TL_APPEND_IN(world->scratch, timers) = *timer;
        TL_EACH (timer, world->rules.timers.cooldowns[clock])
            TL_APPEND_IN(world->scratch, timers) = *timer;
    }
    TL_SORT(world->scratch, timers, is_sooner);
    return timers;
}

/* An action's cooldown in ticks counts as work, since journals were written under that limit. */
static tl_timer_list *queue_of(tl_timers *timers, const tl_timer *timer)
{
    tl_clock clock = timer->due_time > 0 ? TL_CLOCK_REAL : TL_CLOCK_GAME;
    bool is_work = !timer->is_cooldown ||
                   (timer->cooldown_kind == TL_COOLDOWN_OF_ACTION && clock == TL_CLOCK_GAME);
    return is_work ? &timers->work[clock] : &timers->cooldowns[clock];
}

static void store_at(tl_timer_list *queue, uint32_t index, tl_timer *timer)
{
    queue->items[index] = timer;
    timer->queue_index = index;
}

static void sift(tl_timer_list *queue, uint32_t index, tl_timer *timer)
{
    tl_timer **items = queue->items;
    for (; index > 0 && is_sooner(&timer, &items[(index - 1) / 2]); index = (index - 1) / 2)
        store_at(queue, index, items[(index - 1) / 2]);
    for (uint32_t child; (child = 2 * index + 1) < queue->count; index = child) {
        child += child + 1 < queue->count && is_sooner(&items[child + 1], &items[child]);
        if (!is_sooner(&items[child], &timer))
            break;
        store_at(queue, index, items[child]);
    }
    store_at(queue, index, timer);
}

static uint64_t hash_of(const tl_entity *entity, const char *name)
{
    return tl_hash_pair(entity ? entity->name_hash : 0, tl_hash_text(name));
}

/* A player that has returned is a new entity, but still owns the named timers that it left with. */
static bool is_same_entity(const tl_entity *a, const tl_entity *b)
{
    return a == b || (a && b && tl_identity(a) && tl_identity(a) == tl_identity(b));
}

static bool has_same_name(const void *item, const void *key)
{
    const tl_timer *a = item, *b = key;
    return is_same_entity(a->entity, b->entity) && a->is_cooldown == b->is_cooldown &&
           a->cooldown_kind == b->cooldown_kind && strcmp(a->name, b->name) == 0;
}

static bool has_target(const void *list, const void *target)
{
    return is_same_entity(TL_FIRST(*(const tl_list_head *)list, tl_timer, in_target)->entity,
                          target);
}

tl_list_head *tl_cooldowns_of(const tl_world *world, const tl_entity *target)
{
    return tl_table_find(&world->rules.timers.cooldowns_by_target, target->name_hash, has_target,
                         target);
}

static void link_to_target(tl_world *world, tl_timer *cooldown)
{
    tl_list_head *list = tl_cooldowns_of(world, cooldown->entity);
    if (!list) {
        list = tl_heap_alloc(&world->heap, sizeof *list);
        tl_table_add(world->heap_allocator, &world->rules.timers.cooldowns_by_target,
                     cooldown->entity->name_hash, list);
    }
    tl_list_append(list, &cooldown->in_target);
}

static void unlink_from_target(tl_world *world, tl_timer *cooldown)
{
    tl_list_head *list = tl_cooldowns_of(world, cooldown->entity);
    tl_list_remove(list, &cooldown->in_target);
    if (list->first)
        return;
    tl_table_remove(&world->rules.timers.cooldowns_by_target, cooldown->entity->name_hash, list);
    tl_heap_free(&world->heap, list);
}

typedef enum reference_change { RETAIN, RELEASE } reference_change;

/* A timer holds a reference to each entity that it names, and interns its strings as atoms. */
static void change_references(tl_world *world, tl_timer *timer, reference_change change)
{
    const tl_reaction_context *context = &timer->context;
    tl_entity *entities[] = {context->self,   context->object,  context->collider,
                             context->target, context->subject, timer->entity};
    for (size_t i = 0; i < TL_COUNT(entities); i++) {
        if (change == RETAIN)
            tl_entity_retain(entities[i]);
        else
            tl_entity_release(world, entities[i]);
    }
    /* The events that can start a timer contain no other pointers. */
    tl_event *event = timer->event ? timer->event : &(tl_event){0};
    const char **texts[] = {&timer->name,       &event->entity,  &event->object,
                            &event->collider,   &event->trigger, &event->controller,
                            &event->interactor, &event->target,  &event->prompt,
                            &event->component,  &event->graph,   &event->name};
    for (size_t i = 0; i < TL_COUNT(texts); i++) {
        if (*texts[i] && change == RETAIN)
            *texts[i] = tl_atom_acquire(&world->atoms, *texts[i]);
        else if (*texts[i])
            tl_atom_release(&world->atoms, *texts[i]);
    }
}

tl_timer *tl_timer_create(tl_world *world, tl_timer initial)
{
    tl_timers *timers = &world->rules.timers;
    tl_timer *timer = tl_pool_alloc(&world->heap, &timers->pool, sizeof *timer);
    *timer = initial;
    timer->serial = ++timers->serial;
    timer->event = initial.context.event
                       ? tl_pool_alloc(&world->heap, &timers->events, sizeof(tl_event))
                       : NULL;
    if (timer->event)
        *timer->event = *initial.context.event;
    timer->context.event = timer->event;
    timer->context.since = NULL;
    tl_spec_retain(timer->context.spec);
    change_references(world, timer, RETAIN);
    return timer;
}

void tl_timer_add(tl_world *world, tl_timer initial)
{
    tl_timers *timers = &world->rules.timers;
    tl_timer *timer = tl_timer_create(world, initial);
    if (timer->name)
        tl_table_add(world->heap_allocator, &timers->named, hash_of(timer->entity, timer->name),
                     timer);
    if (timer->cooldown_kind != TL_COOLDOWN_OF_ACTION)
        link_to_target(world, timer);
    tl_timer_list *queue = queue_of(timers, timer);
    TL_APPEND(&world->heap, *queue) = timer;
    sift(queue, queue->count - 1, timer);
}

static void dequeue(tl_world *world, tl_timer *timer)
{
    tl_timers *timers = &world->rules.timers;
    if (timer->name)
        tl_table_remove(&timers->named, hash_of(timer->entity, timer->name), timer);
    if (timer->cooldown_kind != TL_COOLDOWN_OF_ACTION)
        unlink_from_target(world, timer);
    tl_timer_list *queue = queue_of(timers, timer);
    tl_timer *last = queue->items[--queue->count];
    if (last != timer)
        sift(queue, timer->queue_index, last);
}

void tl_timer_destroy(tl_world *world, tl_timer *timer)
{
    change_references(world, timer, RELEASE);
    tl_spec_release(world, timer->context.spec);
    if (timer->event)
        tl_pool_free(&world->rules.timers.events, timer->event, sizeof *timer->event);
    tl_pool_free(&world->rules.timers.pool, timer, sizeof *timer);
}

void tl_timer_remove(tl_world *world, tl_timer *timer)
{
    dequeue(world, timer);
    tl_timer_destroy(world, timer);
}

tl_timer *tl_timer_like(const tl_world *world, const tl_timer *key)
{
    return tl_table_find(&world->rules.timers.named, hash_of(key->entity, key->name), has_same_name,
                         key);
}

void tl_timer_requeue(tl_world *world, tl_timer *timer)
{
    tl_timer copy = *timer;
    copy.due_tick = world->tick;
    copy.origin = (tl_cost_origin){0};
    if (copy.name && tl_timer_like(world, &copy))
        copy.name = NULL;
    tl_timer_add(world, copy);
    tl_timer_destroy(world, timer);
}

void tl_timer_cancel(tl_world *world, tl_entity *entity, const char *name)
{
    tl_timer *timer = tl_timer_like(world, &(tl_timer){.entity = entity, .name = name});
    if (timer)
        tl_timer_remove(world, timer);
}

void tl_timer_set_due(const tl_world *world, tl_timer *timer, tl_time from, tl_clock clock,
                      double seconds)
{
    /* A real timer takes at least a millisecond, so one that repeats cannot hang a tick. */
    if (clock == TL_CLOCK_REAL && from.unix_time > 0)
        timer->due_time = tl_round_to_millisecond(from.unix_time + tl_max(seconds, 0.001));
    else
        timer->due_tick = from.tick + tl_seconds_to_ticks(world, seconds);
}

double tl_timer_seconds_left(const tl_world *world, const tl_timer *timer)
{
    return timer->due_time > world->unix_time
               ? tl_round_to_millisecond(timer->due_time - world->unix_time)
               : tl_seconds_until_tick(world, timer->due_tick);
}

void tl_timer_start(tl_world *world, tl_timer timer, tl_clock clock, double delay)
{
    const tl_timer_list *work = world->rules.timers.work;
    tl_timer_set_due(world, &timer, tl_time_now(world), clock, delay);
    timer.origin = tl_costs_origin(world);
    if (!world->rules.script && !tl_is_in_action(&timer.context))
        timer.context.event = NULL; /* only Lua and an action's sweeps read the event */
    /* An accepted press is never lost, so it may take the queue past its limit. */
    if (!timer.action ||
        work[TL_CLOCK_GAME].count + work[TL_CLOCK_REAL].count < world->limits.timers)
        tl_timer_add(world, timer);
    else
        tl_report_error(world, timer.context.self, TL_ERR_LIMIT,
                        "%u timers are waiting, which is the limit (--max-timers)",
                        world->limits.timers);
}

static tl_entity *successor_with(const tl_world *world, tl_entity *entity, tl_component component)
{
    tl_entity *successor = tl_successor_of(world, entity);
    return successor->components[component] ? successor : entity;
}

/* The press takes effect on time even if its actor is absent, since other players may depend on it,
 * as with a door. Only commands aimed at the actor wait for its return. */
static void finish_press(tl_world *world, const tl_timer *timer)
{
    tl_entity *actor = successor_with(world, timer->context.self, TL_INTERACTOR);
    tl_finish_delayed_press(world, tl_interactor_state(actor),
                            successor_with(world, timer->context.target, TL_INTERACTABLE));
}

void tl_timer_run(tl_world *world, tl_timer *timer)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    world->rules.in_timer = true;
    bool runs = !timer->is_cooldown && !world->callbacks->defer_if_absent(world, *timer);
    if (runs && timer->action)
        tl_run_action(world, timer->action, &timer->context);
    else if (runs)
        finish_press(world, timer);
    world->rules.in_timer = false;
    tl_timer_destroy(world, timer);
    tl_arena_rewind(world->scratch, mark);
}

static tl_timer *first_if_due(const tl_world *world, const tl_timer_list *queue)
{
    tl_timer *first = queue->count > 0 ? queue->items[0] : NULL;
    return first && first->due_tick <= world->tick && first->due_time <= world->unix_time ? first
                                                                                          : NULL;
}

void tl_remove_ended_cooldowns(tl_world *world)
{
    for (tl_clock clock = 0; clock < TL_CLOCK_COUNT; clock++)
        for (tl_timer *ended; (ended = first_if_due(world, &world->rules.timers.cooldowns[clock]));)
            tl_timer_remove(world, ended);
}

static void run_due(tl_world *world, const tl_timer_list *queue)
{
    for (tl_timer *timer; (timer = first_if_due(world, queue));) {
        dequeue(world, timer);
        tl_costs_charge_origin(world, timer->origin);
        tl_timer_run(world, timer);
    }
}

void tl_run_timers(tl_world *world)
{
    tl_remove_ended_cooldowns(world);
    run_due(world, &world->rules.timers.work[TL_CLOCK_REAL]); /* these may be long overdue */
    run_due(world, &world->rules.timers.work[TL_CLOCK_GAME]);
    tl_costs_pause(world);
    tl_update_dirty_focus(world);
}
