/* Sends a client the errors for input that is refused before it reaches the world. A player's
 * errors are rate limited, so that bad input cannot cause a flood of output. Only the room worker's
 * thread uses it. */
#pragma once

#include "room/core/room.h"

/* Charges one command to --max-commands. Over the limit, refuses it and returns false. */
bool tl_room_member_charge_command(tl_room_member *member, const tl_value *ref);

/* Refuses a whole packet, which counts as one command. */
void tl_room_member_refuse_packet(tl_room_member *member, tl_status status, const char *reason);

/* Tells a player that it is over --max-events: always with a `ref`, otherwise once a second. */
void tl_room_member_report_over_budget(tl_room_member *member, const tl_value *ref);
