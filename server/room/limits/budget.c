/* Every cost is converted to the time that it takes to earn it back at the allowed rate. Spending
 * moves a meter's `paid_until` ahead by that time, and the debt is how far it is ahead of now. A
 * player is over budget when the debt exceeds the meter's burst. One input can take it well over,
 * because the cost of an input is known only afterwards. */
#include "room/limits/budget.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>

#define EVENT_BURST (5 * TL_SECOND)
#define SNAPSHOT_BURST (30 * TL_SECOND)
#define MAX_DEBT (60 * TL_SECOND) /* including the burst */

/* However large a room is, a player can join it a few times in a row. */
#define MAX_SNAPSHOT_COST (10 * TL_SECOND)

/* A designer may make one press very costly, which is not the player's fault unless repeated. So
 * once per interval, a tick's cost that would exceed the budget is waived, except for movement. */
#define WAIVER_INTERVAL (10 * TL_SECOND)

enum {
    SNAPSHOT_BYTES_PER_SECOND = 512 << 10,
    BYTES_PER_JOIN = SNAPSHOT_BYTES_PER_SECOND / 10,
    APPEARANCES_PER_EVENT = 8, /* low enough for a walk through 20,000 objects in range */
    BUDGETS_SWEPT_PER_JOIN = 4
};

/* The first letter of a tl_budget_key, which is a budget's name in `by_key`. */
enum { ACCOUNT_KEY = 'a', GUESTS_KEY = 'p' };

typedef struct meter {
    uint64_t paid_until;
    uint64_t unshared; /* what a guest has spent and not yet passed to the guests' shared budget */
} meter;

typedef struct tl_player_budget {
    uint64_t id;
    tl_session_id session; /* the budget's latest connection, which may have ended */
    meter events, snapshots;
    uint64_t messages_paid_until;
    uint64_t waived_tick, next_waiver_at;
    char *entity_name; /* the name under which the player last joined, or NULL */
    char *key;         /* NULL for the budget of a single guest */
    char *guests_key;  /* for a single guest, the key of the shared budget; otherwise NULL */
} player_budget;

static uint64_t debt_at(uint64_t paid_until, uint64_t now)
{
    return paid_until > now ? paid_until - now : 0;
}

static void spend(meter *from, uint64_t cost, uint64_t now)
{
    uint64_t debt = debt_at(from->paid_until, now) + cost;
    from->paid_until = now + (debt < MAX_DEBT ? debt : MAX_DEBT);
    from->unshared += cost;
}

static uint64_t cost_of_work(const tl_room *room, uint64_t work)
{
    double seconds = (double)work / TL_WORK_PER_EVENT / room->context->config->events_per_second;
    return tl_duration(fmin(seconds, (double)MAX_DEBT / TL_SECOND));
}

static uint64_t cost_of_snapshot(size_t bytes)
{
    uint64_t cost = tl_duration((double)bytes / SNAPSHOT_BYTES_PER_SECOND);
    return cost < MAX_SNAPSHOT_COST ? cost : MAX_SNAPSHOT_COST;
}

static player_budget *find_budget(const tl_room *room, uint64_t id)
{
    player_budget *found = room->budgets.all.items[(uint32_t)id];
    return found && found->id == id ? found : NULL;
}

static void destroy_budget(player_budget *budget)
{
    if (!budget)
        return;
    free(budget->entity_name);
    free(budget->key);
    free(budget->guests_key);
    free(budget);
}

void tl_budget_table_release(tl_budget_table *budgets)
{
    for (size_t i = 0; i < budgets->all.count; i++)
        destroy_budget(budgets->all.items[i]);
    free(budgets->all.items);
    free(budgets->free_indexes.items);
    tl_name_map_release(&budgets->by_key);
}

static bool is_unused_and_paid(const tl_room *room, const player_budget *budget, uint64_t now)
{
    const tl_player_session *player =
        budget->entity_name ? tl_name_map_get(&room->player_sessions.by_name, budget->entity_name)
                            : NULL;
    return !(player && player->budget_id == budget->id) && budget->events.paid_until <= now &&
           budget->snapshots.paid_until <= now && budget->messages_paid_until <= now &&
           budget->next_waiver_at <= now;
}

/* Each join looks at a few budgets, and frees those that are unused and have no debt. */
static void sweep_budgets(tl_room *room)
{
    tl_budget_table *budgets = &room->budgets;
    uint64_t now = tl_now();
    for (int i = 0; i < BUDGETS_SWEPT_PER_JOIN && budgets->all.count > 0; i++) {
        /* A counter modulo the count would stay in one place while each join adds a budget. */
        if (budgets->next_to_sweep >= budgets->all.count)
            budgets->next_to_sweep = 0;
        size_t index = budgets->next_to_sweep++;
        player_budget *budget = budgets->all.items[index];
        if (!budget || !is_unused_and_paid(room, budget, now))
            continue;
        if (budget->key)
            tl_name_map_remove(&budgets->by_key, budget->key);
        destroy_budget(budget);
        budgets->all.items[index] = NULL;
        TL_PUSH(budgets->free_indexes, (uint32_t)index);
    }
}

static player_budget *create_budget(tl_room *room)
{
    tl_budget_table *budgets = &room->budgets;
    if (budgets->free_indexes.count == 0) {
        TL_PUSH(budgets->free_indexes, (uint32_t)budgets->all.count);
        TL_PUSH(budgets->all, NULL);
    }
    uint32_t index = budgets->free_indexes.items[--budgets->free_indexes.count];
    player_budget *budget = budgets->all.items[index] = TL_NEW(player_budget, 1);
    budget->id = ++budgets->created << 32 | index;
    return budget;
}

static player_budget *find_or_create_budget(tl_room *room, const char *key)
{
    player_budget *budget = tl_name_map_get(&room->budgets.by_key, key);
    if (!budget) {
        budget = create_budget(room);
        budget->key = tl_strdup(key);
        tl_name_map_put(&room->budgets.by_key, budget->key, budget);
    }
    return budget;
}

static void pass_debt(meter *from, meter *to, uint64_t now)
{
    uint64_t debt = debt_at(from->paid_until, now);
    spend(to, debt < from->unshared ? debt : from->unshared, now);
    from->unshared = 0;
}

static void pass_debt_to_all_guests(tl_room *room, player_budget *guest, uint64_t now)
{
    player_budget *shared = find_or_create_budget(room, guest->guests_key);
    pass_debt(&guest->events, &shared->events, now);
    pass_debt(&guest->snapshots, &shared->snapshots, now);
    if (shared->next_waiver_at < guest->next_waiver_at)
        shared->next_waiver_at = guest->next_waiver_at;
}

static void charge_work(tl_room *room, const tl_cost *usage, uint64_t now)
{
    player_budget *budget = find_budget(room, usage->payer);
    if (!budget)
        return;
    uint64_t cost = cost_of_work(room, usage->work);
    if (debt_at(budget->events.paid_until, now) + cost > EVENT_BURST &&
        now >= budget->next_waiver_at) {
        budget->waived_tick = usage->tick;
        budget->next_waiver_at = now + WAIVER_INTERVAL;
    }
    if (usage->tick == budget->waived_tick && usage->travel < usage->work)
        cost = cost_of_work(room, usage->travel);
    spend(&budget->events, cost, now);

    tl_room_member *member = tl_worker_context_member(room->context, budget->session);
    if (member)
        member->maybe_over_budget = debt_at(budget->events.paid_until, now) > EVENT_BURST;
    else if (budget->guests_key)
        pass_debt_to_all_guests(room, budget, now);
}

void tl_budget_charge_tick(tl_room *room)
{
    size_t count;
    const tl_cost *usages = tl_world_take_costs(room->world, &count);
    uint64_t now = count > 0 ? tl_now() : 0;
    for (size_t i = 0; i < count; i++)
        if (usages[i].work > 0)
            charge_work(room, &usages[i], now);
}

static void charge_work_since(tl_room *room, uint64_t budget_id, uint64_t work_before)
{
    uint64_t work = tl_world_work(room->world) - work_before;
    charge_work(room, &(tl_cost){budget_id, tl_world_tick(room->world) + 1, work, 0}, tl_now());
}

static player_budget *budget_of(const tl_room_member *member)
{
    return find_budget(member->room, member->budget_id);
}

bool tl_budget_may_act(tl_room_member *member)
{
    if (member->maybe_over_budget)
        member->maybe_over_budget =
            debt_at(budget_of(member)->events.paid_until, tl_now()) > EVENT_BURST;
    return !member->maybe_over_budget;
}

void tl_budget_charge_appearance(tl_room_member *member, uint32_t entities)
{
    tl_room *room = member->room;
    bool has_moved = member->move_count > 0 && member->move_count_tick + 1 == room->ticks_run;
    if (!member->budget_id || !has_moved)
        return;
    spend(&budget_of(member)->events,
          cost_of_work(room, (uint64_t)entities * TL_WORK_PER_EVENT / APPEARANCES_PER_EVENT),
          tl_now());
    member->maybe_over_budget = true;
}

bool tl_budget_allows_full_report(const tl_room_member *member)
{
    return !member->budget_id ||
           debt_at(budget_of(member)->snapshots.paid_until, tl_now()) <= SNAPSHOT_BURST / 2;
}

void tl_budget_charge_full_report(const tl_room_member *member, size_t bytes)
{
    if (member->budget_id)
        spend(&budget_of(member)->snapshots, cost_of_snapshot(bytes), tl_now());
}

uint64_t *tl_budget_messages_paid_until(const tl_room_member *member)
{
    return &budget_of(member)->messages_paid_until;
}

static tl_budget_key key_for_hello(const tl_room *room, const tl_hello *hello, uint32_t address)
{
    tl_budget_key key;
    if (hello->name) {
        snprintf(key.text, sizeof key.text, "%c%s", ACCOUNT_KEY, hello->name);
        return key;
    }
    /* Without a secret the token is ignored, or made-up tokens would each get a fresh budget. */
    const char *token =
        tl_config_has_secret(room->context->config) && hello->token ? hello->token : "";
    uint64_t hash[2];
    crypto_generichash((uint8_t *)hash, sizeof hash, (const uint8_t *)token, strlen(token), NULL,
                       0);
    snprintf(key.text, sizeof key.text, "%c%" PRIx32 " %" PRIx64, GUESTS_KEY, address, hash[0]);
    return key;
}

static tl_status check_debts(const tl_room *room, const player_budget *budget, bool spawns,
                             tl_error *err)
{
    uint64_t now = tl_now();
    uint64_t snapshot_wait = debt_at(budget->snapshots.paid_until, now + SNAPSHOT_BURST);
    uint64_t event_wait = spawns ? debt_at(budget->events.paid_until, now + EVENT_BURST) : 0;
    if (snapshot_wait + event_wait == 0)
        return TL_OK;
    bool is_shared = budget->key && budget->key[0] == GUESTS_KEY;
    bool too_often = snapshot_wait > event_wait;
    tl_fail(err, TL_ERR_FULL, "%s %s; try again in %.0f s",
            is_shared ? "guests with this token and address have" : "this player has",
            too_often ? "joined too often" : "caused too many events (--max-events)",
            ceil((double)(too_often ? snapshot_wait : event_wait) / TL_SECOND));
    tl_log_rate_limited(&room->context->warnings, "turned a player away from room %s: %s",
                        tl_quote(room->name).text, err->message);
    return TL_ERR_FULL;
}

tl_status tl_budget_begin_join(tl_room *room, const tl_hello *hello, uint32_t address,
                               tl_join_charge *out, tl_error *err)
{
    sweep_budgets(room);
    const tl_player_session *resumed = tl_player_session_for_hello(room, hello);
    out->key = key_for_hello(room, hello, address);
    out->budget = resumed ? find_budget(room, resumed->budget_id)
                          : tl_name_map_get(&room->budgets.by_key, out->key.text);
    out->is_new_guest = !resumed && !hello->name;
    out->spawns = !resumed || !tl_is_entity(tl_world_find(room->world, resumed->name));
    out->work_before = tl_world_work(room->world);
    return out->budget ? check_debts(room, out->budget, out->spawns, err) : TL_OK;
}

static player_budget *create_guest_budget(tl_room *room, const char *guests_key)
{
    const player_budget *shared = tl_name_map_get(&room->budgets.by_key, guests_key);
    player_budget *budget = create_budget(room);
    budget->guests_key = tl_strdup(guests_key);
    budget->next_waiver_at = shared ? shared->next_waiver_at : 0;
    return budget;
}

static void attach_budget(player_budget *budget, tl_room_member *member)
{
    free(budget->entity_name);
    budget->entity_name = tl_strdup(member->name);
    budget->session = member->session;
    member->budget_id = member->player_session->budget_id = budget->id;
    member->maybe_over_budget = true;
}

void tl_budget_charge_join(tl_room *room, tl_session_id session, const tl_join_charge *charge,
                           size_t welcome_size)
{
    tl_room_member *member = tl_worker_context_member(room->context, session);
    player_budget *budget = charge->budget;
    if (member && charge->is_new_guest)
        budget = create_guest_budget(room, charge->key.text);
    else if (!budget)
        budget = find_or_create_budget(room, charge->key.text);
    if (member)
        attach_budget(budget, member);
    spend(&budget->snapshots, cost_of_snapshot(welcome_size + BYTES_PER_JOIN), tl_now());
    charge_work_since(room, budget->id, charge->work_before);
    if (member && charge->spawns && member->role == TL_ROLE_PLAYER)
        tl_budget_meter_input(member, TL_INPUT_JOIN);
}

void tl_budget_charge_leave(tl_room *room, uint64_t budget_id, uint64_t work_before)
{
    /* Each new guest gets a new burst of messages. So a guest that leaves is charged for the
     * burst that it has used, which delays the next join. */
    player_budget *budget = find_budget(room, budget_id);
    if (budget->guests_key)
        spend(&budget->snapshots, debt_at(budget->messages_paid_until, tl_now()) / 2, tl_now());
    charge_work_since(room, budget_id, work_before);
}
