#include "rules/rules.h"

/* Sentinel values of cost_source.slot, for the cost of delayed work. */
#define TIMER_SLOT UINT32_MAX
#define HOLD_OR_DWELL_SLOT (UINT32_MAX - 1)

typedef struct tl_cost_source {
    uint32_t slot;   /* the slot of the player's object */
    unsigned inputs; /* tl_input_kind bits */
} cost_source;

uint64_t tl_world_work(const tl_world *world)
{
    uint64_t steps = world->rules.script ? tl_script_steps(world->rules.script) : 0;
    return world->seq * TL_WORK_PER_EVENT + world->costs.work + steps / TL_LUA_STEPS_PER_WORK;
}

/* Returns 1 + the index of the object's cost, or 0 if its player gave none of these inputs. */
static uint32_t find_cost(const tl_costs *costs, const tl_entity *entity, unsigned inputs)
{
    uint32_t slot = entity->object->slot;
    uint32_t index = slot < costs->by_slot.count ? costs->by_slot.items[slot] : UINT32_MAX;
    if (index >= costs->list.count)
        return 0;
    cost_source found = costs->sources.items[index];
    return found.slot == slot && found.inputs & inputs ? index + 1 : 0;
}

static void add_cost(tl_world *world, tl_cost_origin origin, cost_source source)
{
    TL_APPEND(&world->heap, world->costs.sources) = source;
    TL_APPEND(&world->heap, world->costs.list) = (tl_cost){origin.payer, .tick = origin.tick};
}

static tl_status reserve_cost(tl_world *world, void *job, tl_error *err)
{
    (void)job, (void)err;
    tl_costs *costs = &world->costs;
    uint32_t slots = world->entities.motions.count;
    TL_RESERVE_EXACTLY(&world->heap, costs->by_slot, world->entities.motions.capacity);
    while (costs->by_slot.count < slots)
        costs->by_slot.items[costs->by_slot.count++] = 0;
    TL_RESERVE(&world->heap, costs->sources, costs->list.count + 1);
    TL_RESERVE(&world->heap, costs->list, costs->list.count + 1);
    return TL_OK;
}

void tl_world_meter(tl_world *world, tl_entity_id entity, uint64_t payer, tl_input_kind input)
{
    tl_costs *costs = &world->costs;
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    /* What a passenger crosses is the carrier's doing. */
    if (!found || (input == TL_INPUT_MOVE && tl_is_seated(found)))
        return;
    if (input == TL_INPUT_MOVE)
        found = tl_moved_by(found);
    uint32_t number = find_cost(costs, found, ~0U), slot = found->object->slot;
    if (number) {
        costs->sources.items[number - 1].inputs |= input;
        return;
    }
    bool has_room = slot < costs->by_slot.count && costs->list.count < costs->list.capacity &&
                    costs->sources.count < costs->sources.capacity;
    if (!has_room && tl_guarded_call(world, reserve_cost, NULL, NULL) != TL_OK)
        return;
    costs->by_slot.items[slot] = costs->list.count;
    add_cost(world, (tl_cost_origin){payer, .tick = world->tick}, (cost_source){slot, input});
}

const tl_cost *tl_world_take_costs(tl_world *world, size_t *count)
{
    *count = world->costs.list.count;
    world->costs.list.count = world->costs.sources.count = 0;
    return world->costs.list.items;
}

static void switch_payer(tl_world *world, uint32_t next)
{
    tl_costs *costs = &world->costs;
    if (next == costs->current)
        return;
    uint64_t now = tl_world_work(world);
    if (costs->current)
        costs->list.items[costs->current - 1].work += now - costs->current_since;
    costs->current = next;
    costs->current_since = now;
}

void tl_costs_pause(tl_world *world)
{
    switch_payer(world, 0);
}

static bool is_slower_than(const tl_world *world, const tl_entity *entity, const tl_entity *other)
{
    return (other->path || tl_is_moving_linearly(world, tl_root_motion(world, other->slot))) &&
           tl_length(tl_velocity_now(world, other)) > tl_length(tl_velocity_now(world, entity));
}

/* A crossing caused by a spawn, a change of shape or a teleport is not charged to a move. If both
 * entities are moving, the faster one pays. */
static uint32_t payer_of(const tl_world *world, const tl_crossing *crossing)
{
    const tl_entity *sides[] = {crossing->collider, crossing->sensor->base.entity};
    bool at_start = crossing->at.time == 0 && crossing->at.substep == 0;
    for (int i = 0; i < 2 && !crossing->teleport; i++) {
        uint32_t number =
            find_cost(&world->costs, sides[i], at_start ? TL_INPUT_JOIN : TL_INPUT_MOVE);
        if (number && (at_start || !is_slower_than(world, sides[i], sides[!i])))
            return number;
    }
    return 0;
}

void tl_costs_charge_crossing(tl_world *world, const tl_crossing *crossing)
{
    uint32_t number = payer_of(world, crossing);
    switch_payer(world, number);
    if (number && world->costs.list.items[number - 1].travel > 0)
        world->costs.list.items[number - 1].travel += TL_WORK_PER_EVENT;
}

void tl_costs_charge_command(tl_world *world, const tl_entity *player)
{
    switch_payer(world, player ? find_cost(&world->costs, player, ~0U) : 0);
}

bool tl_costs_charge_turning(tl_world *world, const tl_entity *entity)
{
    if (world->phase != TL_PHASE_END || world->costs.current)
        return false;
    switch_payer(world, find_cost(&world->costs, entity, TL_INPUT_MOVE));
    return world->costs.current;
}

tl_cost_origin tl_costs_origin(const tl_world *world)
{
    const tl_costs *costs = &world->costs;
    if (!costs->current || costs->sources.items[costs->current - 1].slot == TIMER_SLOT)
        return (tl_cost_origin){0};
    const tl_cost *cost = &costs->list.items[costs->current - 1];
    return (tl_cost_origin){cost->payer, cost->tick, .is_timer = true};
}

uint64_t tl_costs_input_payer(const tl_world *world)
{
    const tl_costs *costs = &world->costs;
    bool is_input = costs->current && costs->sources.items[costs->current - 1].inputs;
    return is_input ? costs->list.items[costs->current - 1].payer : 0;
}

void tl_costs_charge_origin(tl_world *world, tl_cost_origin origin)
{
    if (origin.payer)
        add_cost(world, origin,
                 (cost_source){.slot = origin.is_timer ? TIMER_SLOT : HOLD_OR_DWELL_SLOT});
    switch_payer(world, origin.payer ? world->costs.list.count : 0);
}

void tl_costs_charge_move(tl_world *world, const tl_entity *player, uint64_t work)
{
    uint32_t number = work > 0 ? find_cost(&world->costs, player, TL_INPUT_MOVE) : 0;
    if (number) {
        world->costs.list.items[number - 1].work += work;
        world->costs.list.items[number - 1].travel += work;
    }
}

/* Being put back does not count, or one blocked move would make a tick's long moves free. */
static bool was_teleported(const tl_entity *entity)
{
    for (uint32_t i = 0; entity->path && i < entity->path->stops.count; i++)
        if (entity->path->stops.items[i].point.teleport &&
            !entity->path->stops.items[i].cause.reason)
            return true;
    return false;
}

void tl_costs_add_searches(tl_world *world)
{
    for (uint32_t i = 0; world->costs.list.count > 0 && i < world->space.workers.lanes; i++) {
        tl_thread_state *thread = &world->space.threads[i];
        TL_EACH (search, thread->costs)
            if (!was_teleported(search->entity->object))
                tl_costs_charge_move(world, search->entity, search->work);
        thread->costs.count = 0;
    }
}
