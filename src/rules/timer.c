/* The queue of timers, which run delayed commands and delayed presses, and end cooldowns. */
#include "rules/rules.h"

static bool is_sooner(const void *first, const void *second)
{
    const tl_timer *a = *(tl_timer *const *)first, *b = *(tl_timer *const *)second;
    return a->due_tick != b->due_tick ? a->due_tick < b->due_tick : a->serial < b->serial;
}

tl_timer_list tl_timers_in_order(tl_world *world)
{
    tl_timer_list timers = {0};
    TL_EACH (timer, world->rules.timers.queue)
        TL_APPEND_IN(world->scratch, timers) = *timer;
    TL_SORT(world->scratch, timers, is_sooner);
    return timers;
}

static void store_at(tl_timers *timers, uint32_t index, tl_timer *timer)
{
    timers->queue.items[index] = timer;
    timer->queue_index = index;
}

static void sift(tl_timers *timers, uint32_t index, tl_timer *timer)
{
    tl_timer **queue = timers->queue.items;
    for (; index > 0 && is_sooner(&timer, &queue[(index - 1) / 2]); index = (index - 1) / 2)
        store_at(timers, index, queue[(index - 1) / 2]);
    for (uint32_t child; (child = 2 * index + 1) < timers->queue.count; index = child) {
        child += child + 1 < timers->queue.count && is_sooner(&queue[child + 1], &queue[child]);
        if (!is_sooner(&queue[child], &timer))
            break;
        store_at(timers, index, queue[child]);
    }
    store_at(timers, index, timer);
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
           strcmp(a->name, b->name) == 0;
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
    TL_APPEND(&world->heap, timers->queue) = timer;
    sift(timers, timers->queue.count - 1, timer);
}

static void dequeue(tl_timers *timers, const tl_timer *timer)
{
    if (timer->name)
        tl_table_remove(&timers->named, hash_of(timer->entity, timer->name), timer);
    tl_timer *last = timers->queue.items[--timers->queue.count];
    if (last != timer)
        sift(timers, timer->queue_index, last);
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
    dequeue(&world->rules.timers, timer);
    tl_timer_destroy(world, timer);
}

static tl_timer *timer_like(const tl_world *world, const tl_timer *key)
{
    return tl_table_find(&world->rules.timers.named, hash_of(key->entity, key->name), has_same_name,
                         key);
}

void tl_timer_requeue(tl_world *world, tl_timer *timer)
{
    tl_timer copy = *timer;
    copy.due_tick = world->tick;
    copy.origin = (tl_cost_origin){0};
    if (copy.name && timer_like(world, &copy))
        copy.name = NULL;
    tl_timer_add(world, copy);
    tl_timer_destroy(world, timer);
}

void tl_timer_cancel(tl_world *world, tl_entity *entity, const char *name)
{
    tl_timer *timer = timer_like(world, &(tl_timer){.entity = entity, .name = name});
    if (timer)
        tl_timer_remove(world, timer);
}

void tl_timer_start(tl_world *world, tl_timer timer, double delay)
{
    timer.due_tick = world->tick + tl_seconds_to_ticks(world, delay);
    timer.origin = tl_costs_origin(world);
    if (!world->rules.script && !tl_is_in_action(&timer.context))
        timer.context.event = NULL; /* only Lua and an action's sweeps read the event */
    /* An accepted press is never lost, so it may take the queue past its limit. */
    if (!timer.action || world->rules.timers.queue.count < world->limits.timers)
        tl_timer_add(world, timer);
    else
        tl_report_error(world, timer.context.self, TL_ERR_LIMIT,
                        "%u timers are waiting, which is the limit (--max-timers)",
                        world->limits.timers);
}

void tl_cooldown_start(tl_world *world, tl_entity *actor, const char *action, double seconds)
{
    tl_timer cooldown = {.is_cooldown = true, .entity = actor, .name = action};
    tl_timer *ending = timer_like(world, &cooldown);
    if (ending)
        tl_timer_remove(world, ending);
    if (seconds > 0)
        tl_timer_start(world, cooldown, seconds);
}

double tl_action_cooldown_left(const tl_world *world, tl_entity *actor, const char *action)
{
    const tl_timer *timer =
        timer_like(world, &(tl_timer){.is_cooldown = true, .entity = actor, .name = action});
    return timer && timer->due_tick > world->tick
               ? (double)(timer->due_tick - world->tick) / world->settings.tick_rate
               : 0;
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

void tl_run_timers(tl_world *world)
{
    tl_timers *timers = &world->rules.timers;
    while (timers->queue.count > 0 && timers->queue.items[0]->due_tick <= world->tick) {
        tl_timer *timer = timers->queue.items[0];
        dequeue(timers, timer);
        tl_costs_charge_origin(world, timer->origin);
        tl_timer_run(world, timer);
    }
    tl_costs_pause(world);
    tl_update_dirty_focus(world);
}
