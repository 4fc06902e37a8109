#include "room/core/room.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>

/* Spending moves a meter's `paid_until` ahead. It is overdrawn when that is more than its burst
 * ahead of now. One input may overdraw it, since its cost is known only afterwards. */
#define EVENT_BURST (5 * TL_SECOND)
#define SNAPSHOT_BURST (30 * TL_SECOND)
#define LONGEST_DEBT (60 * TL_SECOND) /* the burst included */

/* However large a room is, a player can join it a few times in a row. */
#define DEAREST_SNAPSHOT (10 * TL_SECOND)

/* A game may hang anything on one press. It is repeating it that makes it the player's doing. */
#define WAIVER_INTERVAL (10 * TL_SECOND)

enum {
    SNAPSHOT_BYTES_PER_SECOND = 512 << 10,
    BYTES_PER_JOIN = SNAPSHOT_BYTES_PER_SECOND / 10,
    BYTES_PER_ENTITY = 4, /* for passing over one, though nothing is said of it */
    SWEPT_PER_NEW_BUDGET = 4
};

/* The first letter of a key. */
enum { ACCOUNT = 'a', ALL_GUESTS = 'p' };

typedef struct budget_key {
    char text[TL_MAX_NAME + 2];
} budget_key;

typedef struct meter {
    uint64_t paid_until;
    uint64_t unshared; /* of a guest: spent, and not yet passed on */
} meter;

typedef struct tl_player_budget {
    uint64_t payer;
    tl_session_id session; /* its latest, which may have ended */
    meter events, snapshots;
    uint64_t messages_paid_until;
    uint64_t waived_tick, next_waiver;
    char *entity;     /* the name under which it last joined, or NULL */
    char *key;        /* NULL for a guest's */
    char *guests_key; /* NULL unless it is a guest's */
} budget;

static uint64_t owed(uint64_t paid_until, uint64_t now)
{
    return paid_until > now ? paid_until - now : 0;
}

static void spend(meter *from, uint64_t time, uint64_t now)
{
    uint64_t debt = owed(from->paid_until, now) + time;
    from->paid_until = now + (debt < LONGEST_DEBT ? debt : LONGEST_DEBT);
    from->unshared += time;
}

static uint64_t time_for_work(const tl_room *room, uint64_t work)
{
    double seconds = (double)work / TL_WORK_PER_EVENT / room->venue->config->events_per_second;
    return tl_duration(fmin(seconds, (double)LONGEST_DEBT / TL_SECOND));
}

static uint64_t time_for_snapshot(const tl_room *room, size_t bytes)
{
    bytes += (size_t)tl_world_entity_count(room->world) * BYTES_PER_ENTITY;
    uint64_t time = tl_duration((double)bytes / SNAPSHOT_BYTES_PER_SECOND);
    return time < DEAREST_SNAPSHOT ? time : DEAREST_SNAPSHOT;
}

static budget *budget_of(const tl_room *room, uint64_t payer)
{
    budget *found = room->budgets.all.items[(uint32_t)payer];
    return found && found->payer == payer ? found : NULL;
}

static void destroy(budget *self)
{
    if (!self)
        return;
    free(self->entity);
    free(self->key);
    free(self->guests_key);
    free(self);
}

void tl_budgets_release(tl_budgets *budgets)
{
    for (size_t i = 0; i < budgets->all.count; i++)
        destroy(budgets->all.items[i]);
    free(budgets->all.items);
    free(budgets->unused.items);
    tl_name_map_release(&budgets->by_key);
}

static bool is_as_good_as_new(const tl_room *room, const budget *self, uint64_t now)
{
    const tl_player_session *place =
        self->entity ? tl_name_map_get(&room->places.by_name, self->entity) : NULL;
    return !(place && place->payer == self->payer) && self->events.paid_until <= now &&
           self->snapshots.paid_until <= now && self->messages_paid_until <= now &&
           self->next_waiver <= now;
}

static void sweep(tl_room *room)
{
    tl_budgets *budgets = &room->budgets;
    uint64_t now = tl_now();
    for (int i = 0; i < SWEPT_PER_NEW_BUDGET && budgets->all.count > 0; i++) {
        size_t index = budgets->sweep_at++ % budgets->all.count;
        budget *old = budgets->all.items[index];
        if (!old || !is_as_good_as_new(room, old, now))
            continue;
        if (old->key)
            tl_name_map_remove(&budgets->by_key, old->key);
        destroy(old);
        budgets->all.items[index] = NULL;
        TL_PUSH(budgets->unused, (uint32_t)index);
    }
}

static budget *create(tl_room *room)
{
    tl_budgets *budgets = &room->budgets;
    if (budgets->unused.count == 0) {
        TL_PUSH(budgets->unused, (uint32_t)budgets->all.count);
        TL_PUSH(budgets->all, NULL);
    }
    uint32_t index = budgets->unused.items[--budgets->unused.count];
    budget *self = budgets->all.items[index] = TL_NEW(budget, 1);
    self->payer = ++budgets->created << 32 | index;
    return self;
}

static budget *find_or_create(tl_room *room, const char *key)
{
    budget *self = tl_name_map_get(&room->budgets.by_key, key);
    if (!self) {
        self = create(room);
        self->key = tl_must_alloc(strdup(key));
        tl_name_map_put(&room->budgets.by_key, self->key, self);
    }
    return self;
}

static void pass_on(meter *from, meter *to, uint64_t now)
{
    uint64_t debt = owed(from->paid_until, now);
    spend(to, debt < from->unshared ? debt : from->unshared, now);
    from->unshared = 0;
}

static void share_with_guests(tl_room *room, budget *guest, uint64_t now)
{
    budget *all = find_or_create(room, guest->guests_key);
    pass_on(&guest->events, &all->events, now);
    pass_on(&guest->snapshots, &all->snapshots, now);
    if (all->next_waiver < guest->next_waiver)
        all->next_waiver = guest->next_waiver;
}

static void charge(tl_room *room, const tl_cost *cost, uint64_t now)
{
    budget *self = budget_of(room, cost->payer);
    if (!self)
        return;
    uint64_t time = time_for_work(room, cost->work);
    if (owed(self->events.paid_until, now) + time > EVENT_BURST && now >= self->next_waiver) {
        self->waived_tick = cost->tick;
        self->next_waiver = now + WAIVER_INTERVAL;
    }
    if (cost->tick == self->waived_tick && cost->travel < cost->work)
        time = time_for_work(room, cost->travel);
    spend(&self->events, time, now);

    tl_room_member *member = tl_worker_context_member(room->venue, self->session);
    if (member)
        member->overdrawn = owed(self->events.paid_until, now) > EVENT_BURST;
    else if (self->guests_key)
        share_with_guests(room, self, now);
}

void tl_budgets_charge_tick(tl_room *room)
{
    size_t count;
    const tl_cost *costs = tl_world_take_costs(room->world, &count);
    uint64_t now = count > 0 ? tl_now() : 0;
    for (size_t i = 0; i < count; i++)
        if (costs[i].work > 0)
            charge(room, &costs[i], now);
}

static void charge_work_since(tl_room *room, uint64_t payer, uint64_t work)
{
    tl_cost cost = {payer, tl_world_tick(room->world) + 1, tl_world_work(room->world) - work, 0};
    charge(room, &cost, tl_now());
}

bool tl_budget_may_act(tl_room_member *member)
{
    if (member->overdrawn)
        member->overdrawn =
            owed(budget_of(member->room, member->payer)->events.paid_until, tl_now()) > EVENT_BURST;
    return !member->overdrawn;
}

bool tl_budget_may_see_all(const tl_room_member *member)
{
    return !member->payer || owed(budget_of(member->room, member->payer)->snapshots.paid_until,
                                  tl_now()) <= SNAPSHOT_BURST / 2;
}

void tl_budget_charge_report(const tl_room_member *member, size_t bytes)
{
    if (member->payer)
        spend(&budget_of(member->room, member->payer)->snapshots,
              time_for_snapshot(member->room, bytes), tl_now());
}

uint64_t *tl_budget_messages(const tl_room_member *member)
{
    return &budget_of(member->room, member->payer)->messages_paid_until;
}

static budget_key key_of_account(const char *name)
{
    budget_key key;
    snprintf(key.text, sizeof key.text, "%c%s", ACCOUNT, name);
    return key;
}

/* Without a secret, the token is whatever the client likes. */
static budget_key key_of_guests(const tl_room *room, tl_session_id session, const tl_hello *hello)
{
    uint32_t address = room->venue->addresses.items[tl_session_slot_of(session)];
    const char *token = room->venue->config->secret_path && hello->token ? hello->token : "";
    uint64_t hash[2];
    crypto_generichash((uint8_t *)hash, sizeof hash, (const uint8_t *)token, strlen(token), NULL,
                       0);
    budget_key key;
    snprintf(key.text, sizeof key.text, "%c%" PRIx32 " %" PRIx64, ALL_GUESTS, address, hash[0]);
    return key;
}

/* As `full`, which tells a client that it is worth trying again. */
static tl_status check_join(const tl_room *room, const budget *self, bool spawns, tl_error *err)
{
    uint64_t now = tl_now();
    uint64_t wait = owed(self->snapshots.paid_until, now + SNAPSHOT_BURST);
    uint64_t wait_for_events = spawns ? owed(self->events.paid_until, now + EVENT_BURST) : 0;
    if (wait + wait_for_events == 0)
        return TL_OK;
    tl_fail(err, TL_ERR_FULL, "%s %s; try again in %.0f s",
            self->key && self->key[0] == ALL_GUESTS ? "guests with this token and address have"
                                                    : "this player has",
            wait > wait_for_events ? "joined too often" : "caused too many events (--max-events)",
            ceil((double)(wait > wait_for_events ? wait : wait_for_events) / TL_SECOND));
    tl_log_rate_limited(&room->venue->warnings, "turned a player away from room %s: %s",
                        tl_quote(room->name).text, err->message);
    return TL_ERR_FULL;
}

static budget *create_for_guest(tl_room *room, const char *guests_key)
{
    const budget *all = tl_name_map_get(&room->budgets.by_key, guests_key);
    budget *self = create(room);
    self->guests_key = tl_must_alloc(strdup(guests_key));
    self->next_waiver = all ? all->next_waiver : 0;
    return self;
}

static void attach(budget *self, tl_room_member *member)
{
    free(self->entity);
    self->entity = tl_must_alloc(strdup(member->name));
    self->session = member->session;
    member->payer = member->place->payer = self->payer;
    member->overdrawn = true; /* until that has been looked at */
}

tl_status tl_budget_join(tl_room *room, tl_session_id session, const tl_hello *hello, tl_error *err)
{
    const tl_player_session *place = tl_player_session_claimed(room, hello);
    /* Whoever has neither a good token nor a good key must not spend anybody's budget. */
    if (hello->role == TL_ROLE_BACKEND || (hello->must_resume && !place))
        return tl_room_join(room, session, hello, err);

    sweep(room);
    tl_worker_context *venue = room->venue;
    bool is_new_guest = !place && !hello->name;
    budget_key key =
        hello->name ? key_of_account(hello->name) : key_of_guests(room, session, hello);
    budget *self =
        place ? budget_of(room, place->payer) : tl_name_map_get(&room->budgets.by_key, key.text);
    bool spawns = !place || !tl_is_entity(tl_world_find(room->world, place->name));
    if (self && check_join(room, self, spawns, err) != TL_OK)
        return TL_ERR_FULL;

    uint64_t work = tl_world_work(room->world);
    tl_buffer_recycle(&venue->packet);
    tl_status status = tl_room_join(room, session, hello, err);
    size_t greeting = venue->packet.size; /* one that was refused late has had it written too */
    if (greeting == 0)
        return status;

    tl_room_member *member = tl_worker_context_member(venue, session);
    if (member && is_new_guest)
        self = create_for_guest(room, key.text);
    else if (!self)
        self = find_or_create(room, key.text);
    if (member)
        attach(self, member);
    spend(&self->snapshots, time_for_snapshot(room, greeting + BYTES_PER_JOIN), tl_now());
    charge_work_since(room, self->payer, work);
    if (member && spawns && member->role == TL_ROLE_PLAYER)
        tl_world_meter(room->world, member->entity, self->payer, TL_INPUT_JOIN);
    return status;
}

void tl_budget_leave(tl_room_member *member, const tl_thread_message *letter)
{
    tl_room *room = member->room;
    uint64_t payer = member->payer, work = tl_world_work(room->world);
    if (payer)
        tl_world_meter(room->world, member->entity, payer, TL_INPUT_COMMAND);
    tl_room_leave(member, letter);
    if (!payer)
        return;
    /* Each new guest gets a new burst of messages. So a guest that leaves is charged for the
     * burst that it has used, which delays the next join. */
    budget *self = budget_of(room, payer);
    if (self->guests_key)
        spend(&self->snapshots, owed(self->messages_paid_until, tl_now()) / 2, tl_now());
    charge_work_since(room, payer, work);
}
