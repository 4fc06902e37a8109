/* What each player of a room may cost the others. It belongs to the room's thread.
 *
 * A budget goes by account, and lasts until all that it has spent is earned back, so reconnecting
 * brings no new one. A guest has no account. When it leaves, what it still owes passes to all
 * guests with its token and address, and they cannot join while that is too much.
 *
 * Only input is held back or refused, before the world and the journal get it. */
#pragma once

#include "common/mailbox.h"
#include "common/name_map.h"
#include "host/host_api.h"
#include "schema/session.h"

typedef struct tl_room tl_room;
typedef struct tl_room_member tl_room_member;

typedef struct tl_budgets {
    TL_ARRAY(struct tl_player_budget *) all; /* by the low half of a payer's number */
    TL_ARRAY(uint32_t) unused;
    tl_name_map by_key;
    size_t sweep_at;
    uint64_t created;
} tl_budgets;

void tl_budgets_release(tl_budgets *budgets);

/* tl_room_join and tl_room_leave, at the player's expense. A refused join changes nothing. */
tl_status tl_budget_join(tl_room *room, tl_session_id session, const tl_hello *hello,
                         tl_error *err);
void tl_budget_leave(tl_room_member *member, const tl_thread_message *letter);

/* After a step: charges each player for what its input has caused. */
void tl_budgets_charge_tick(tl_room *room);

/* False while the player has caused more than --max-events allow. A backend always may. */
bool tl_budget_may_act(tl_room_member *member);

/* For reports of everything that is at rest, which cost what a snapshot does. */
bool tl_budget_may_see_all(const tl_room_member *member);
void tl_budget_charge_report(const tl_room_member *member, size_t bytes);

/* The time up to which its messages are paid for, which flood.c moves on. */
uint64_t *tl_budget_messages(const tl_room_member *member);
