#include "frontend/pending_join.h"

#include "cluster/room_ownership.h"
#include "common/packets.h"

struct tl_parking {
    tl_gate *gate;
    tl_session *session;
    tl_petition *petition; /* NULL once it is answered */
    tl_buffer packets;     /* the hello first */
    tl_ticket ticket;
    char *pass;
};

static tl_parking *parking_of(tl_gate *gate, tl_session *session)
{
    if (!session->parking) {
        session->parking = TL_NEW(tl_parking, 1);
        *session->parking = (tl_parking){gate, session, .packets.allocator = tl_aborting_allocator};
    }
    return session->parking;
}

static const tl_value *ref_of_hello(const tl_parking *self)
{
    tl_bytes hello = tl_take_bytes(&(tl_taker){.rest = tl_bytes_of(&self->packets)});
    tl_packet_commands commands = {0};
    tl_arena_reset(self->gate->arena);
    if (hello.size > 0)
        tl_packet_read(self->gate->arena, hello.at, hello.size, TL_MAX_NESTING, &commands, NULL);
    return tl_command_ref(commands.items);
}

static void redirect(tl_parking *self, const tl_node *owner)
{
    tl_gate *gate = self->gate;
    const tl_value *ref = ref_of_hello(self);
    tl_value details = tl_redirect_details(owner, gate->arena);
    if (self->pass)
        tl_map_add(gate->arena, &details, "token", tl_text(self->pass));
    tl_event event = {.kind = TL_EVENT_REDIRECT, .ref = ref, .details = &details};
    tl_packet_of_event(&gate->packet, &event, gate->arena);
    tl_session_dismiss(gate, self->session, TL_ERR_REDIRECT, gate->packet.bytes, gate->packet.size);
}

static void receive_again(tl_parking *self, bool is_cleared)
{
    tl_gate *gate = self->gate;
    tl_session *session = self->session;
    tl_session_id id = session->id;
    tl_buffer packets = self->packets;
    self->packets = (tl_buffer){.allocator = tl_aborting_allocator};
    session->is_parked = session->link->introduced = false;
    session->is_cleared = is_cleared;
    for (tl_taker in = {.rest = tl_bytes_of(&packets)};
         tl_has_more(&in) && tl_session_find(gate, id);) {
        tl_bytes packet = tl_take_bytes(&in);
        tl_gate_received(gate, session->link, packet.at, packet.size);
    }
    tl_buffer_release(&packets);
}

static void hear_ruling(void *context, const char *room, const tl_ruling *ruling)
{
    (void)room;
    tl_parking *self = context;
    tl_gate *gate = self->gate;
    tl_status status = ruling->status;
    self->petition = NULL;
    if (status != TL_OK)
        self->ticket = (tl_ticket){0};

    if (status == TL_ERR_REDIRECT) {
        redirect(self, &ruling->owner);
    } else if (status == TL_OK && self->session->is_displaced) {
        /* This node has taken the room again, but that room does not know the client. */
        tl_footing own = tl_membership_footing(gate->tenures->cluster->membership);
        redirect(self, &own.node);
    } else if (status == TL_OK || (status == TL_ERR_UNAUTHORIZED && !gate->stopped)) {
        receive_again(self, status == TL_OK); /* with a used token, it may still have a key */
    } else if (status == TL_ERR_NOT_FOUND) {
        tl_session_refuse(gate, self->session, ref_of_hello(self), TL_ERR_UNAUTHORIZED,
                          TL_BAD_KEY_MESSAGE);
    } else {
        tl_session_refuse(gate, self->session, ref_of_hello(self), status, "%s",
                          ruling->why.message);
    }
}

static tl_petition *park(tl_parking *self, const char *room, bool may_open)
{
    self->session->is_parked = true;
    tl_petition_def def = {room, self->ticket, may_open, hear_ruling, self};
    return self->petition = tl_petition_create(self->gate->tenures, &def);
}

bool tl_parking_hold_hello(tl_gate *gate, tl_session *session, const tl_hello *hello,
                           const uint8_t *bytes, size_t size)
{
    tl_ticket ticket =
        tl_access_ticket(gate->access, hello->must_resume ? NULL : hello->token, gate->arena);
    if (!ticket.single_use && tl_tenures_hold(gate->tenures, hello->room))
        return false;
    tl_parking *self = parking_of(gate, session);
    self->ticket = ticket;
    tl_put_bytes(&self->packets, (tl_bytes){bytes, size});
    /* Or else anyone could open rooms, with a key that is made up. */
    tl_petition_submit(park(self, hello->room, !hello->must_resume));
    return true;
}

void tl_parking_hold_packet(tl_gate *gate, tl_session *session, const uint8_t *bytes, size_t size)
{
    tl_buffer *packets = &session->parking->packets;
    if (session->is_displaced)
        return;
    if (packets->size <= tl_connection_limits_of(gate->config, session->role)->backlog)
        tl_put_bytes(packets, (tl_bytes){bytes, size});
    else if (!tl_is_position(bytes, size))
        tl_session_refuse(gate, session, NULL, TL_ERR_LIMIT, TL_JOIN_BACKLOG_MESSAGE);
}

void tl_parking_displace(tl_gate *gate, tl_session *session)
{
    tl_parking *self = parking_of(gate, session);
    tl_parking_refund(gate, session);
    tl_petition *petition = park(self, session->room->name, true);
    tl_session_leave_room(gate, session, TL_MESSAGE_GOODBYE);
    session->is_displaced = true;
    tl_petition_submit(petition);
}

void tl_parking_give_pass(tl_gate *gate, tl_session *session, const char *token)
{
    parking_of(gate, session)->pass = tl_must_alloc(strdup(token));
}

void tl_parking_refund(tl_gate *gate, tl_session *session)
{
    if (!session->parking)
        return;
    tl_ticket ticket = session->parking->ticket;
    session->parking->ticket = (tl_ticket){0};
    tl_ticket_refund(gate->tenures, &ticket, NULL);
}

bool tl_parking_has_ticket(const tl_gate *gate, const tl_ticket *ticket, const tl_petition *except)
{
    for (const tl_session *seat = gate->seats; seat < gate->seats + gate->seats_used; seat++)
        if (seat->parking && seat->parking->ticket.single_use &&
            (!except || seat->parking->petition != except) &&
            memcmp(&seat->parking->ticket.id, &ticket->id, sizeof ticket->id) == 0)
            return true;
    return false;
}

void tl_parking_end(tl_gate *gate, tl_session *session)
{
    tl_parking *self = session->parking;
    if (self->petition)
        self->petition->def.answer = NULL;
    else if (!session->link->reached_room)
        tl_parking_refund(gate, session);
    tl_buffer_release(&self->packets);
    free(self->pass);
    free(self);
    session->parking = NULL;
}
