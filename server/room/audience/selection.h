/* A room member's selection is the subset of the encoder's events that the member will be sent.
 * This module builds selections and turns them into messages to the front end, on the room worker's
 * thread. All selections must be sent before the encoder is reset. */
#pragma once

#include "room/core/room.h"

/* Events must be added in the order of their indexes. */
void tl_selection_add(tl_room_member *member, uint32_t event_index);

/* Copies the selected events into one packet and sends it. An empty selection sends nothing. */
void tl_selection_send_packet(tl_room_member *member, tl_delivery delivery);

/* These send the selections of all the worker's `recipients` reliably, or drop them. */
void tl_selections_send(tl_room *room);
void tl_selections_discard(tl_room *room);
