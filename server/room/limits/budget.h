/* Limits the load that each player may put on its room: the events and other work that its input
 * causes, the snapshots that it is sent, and its messages. Only the room worker's thread uses it.
 *
 * A budget belongs to an account and is kept until all that was spent has been earned back, so
 * reconnecting does not bring a fresh one. A guest has no account. When a guest leaves, its debt
 * passes to a budget shared by all guests with the same token and address, who cannot join while
 * that debt is too large.
 *
 * A budget only delays or refuses input, before the world and the journal see it. So a replay needs
 * no budgets. */
#pragma once

#include "host/host_api.h"
#include "room/core/room.h"

/* One letter for the kind of budget, then the account, or else the guests' address and token. */
typedef struct tl_budget_key {
    char text[TL_MAX_NAME + 2];
} tl_budget_key;

/* What tl_budget_begin_join found out before a join, for tl_budget_charge_join after it. */
typedef struct tl_join_charge {
    tl_budget_key key;
    struct tl_player_budget *budget; /* NULL if there is none yet */
    bool is_new_guest, spawns;
    uint64_t work_before;
} tl_join_charge;

void tl_budget_table_release(tl_budget_table *budgets);

/* Fills `out`, or fails with TL_ERR_FULL ("try again later") if the player is over budget. */
tl_status tl_budget_begin_join(tl_room *room, const tl_hello *hello, uint32_t address,
                               tl_join_charge *out, tl_error *err);

/* Charges for a join, even one that was then refused. A new member gets its budget here. */
void tl_budget_charge_join(tl_room *room, tl_session_id session, const tl_join_charge *charge,
                           size_t welcome_size);

/* Charges for the work of a player's leaving. `work_before` is tl_world_work before it left. */
void tl_budget_charge_leave(tl_room *room, uint64_t budget_id, uint64_t work_before);

/* Makes the world count the work that follows from the member's input in the coming tick. */
static inline void tl_budget_meter_input(const tl_room_member *member, tl_input_kind input)
{
    if (member->budget_id)
        tl_world_meter(member->room->world, member->entity, member->budget_id, input);
}

/* Call it after each tick. It charges each player for the work that its input has caused. */
void tl_budget_charge_tick(tl_room *room);

/* False while a player has caused more than --max-events allows. Always true for a backend. */
bool tl_budget_may_act(tl_room_member *member);

/* Charges a player that has just moved for an object that comes into its view. Otherwise it could
 * make a crowd appear in every tick, by jumping in and out of range. */
void tl_budget_charge_appearance(tl_room_member *member, uint32_t entities);

/* A full report of positions includes all objects at rest, so it is charged like a snapshot. */
bool tl_budget_allows_full_report(const tl_room_member *member);
void tl_budget_charge_full_report(const tl_room_member *member, size_t bytes);

/* The time up to which the player's messages are paid for. flood.c advances it. */
uint64_t *tl_budget_messages_paid_until(const tl_room_member *member);
