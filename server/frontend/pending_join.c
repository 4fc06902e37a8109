#include "frontend/pending_join.h"

#include "cluster/room_ownership.h"
#include "common/packets.h"

struct tl_pending_join {
    tl_frontend *frontend;
    tl_session *session;
    tl_room_lookup *lookup; /* NULL once it is answered */
    tl_buffer packets;      /* the hello first */
    tl_token_use token_use;
    char *pass;
};

static tl_pending_join *parking_of(tl_frontend *frontend, tl_session *session)
{
    if (!session->pending_join) {
        session->pending_join = TL_NEW(tl_pending_join, 1);
        *session->pending_join =
            (tl_pending_join){frontend, session, .packets.allocator = tl_aborting_allocator};
    }
    return session->pending_join;
}

static const tl_value *ref_of_hello(const tl_pending_join *self)
{
    tl_bytes hello = tl_record_read_bytes(&(tl_record_reader){.rest = tl_bytes_of(&self->packets)});
    tl_packet_commands commands = {0};
    tl_arena_reset(self->frontend->arena);
    if (hello.size > 0)
        tl_packet_read(self->frontend->arena, hello.at, hello.size, TL_MAX_NESTING, &commands,
                       NULL);
    return tl_command_ref(commands.items);
}

static void redirect(tl_pending_join *self, const tl_node_record *owner)
{
    tl_frontend *frontend = self->frontend;
    const tl_value *ref = ref_of_hello(self);
    tl_value details = tl_redirect_details(owner, frontend->arena);
    if (self->pass)
        tl_map_add(frontend->arena, &details, "token", tl_text(self->pass));
    tl_event event = {.kind = TL_EVENT_REDIRECT, .ref = ref, .details = &details};
    tl_packet_of_event(&frontend->packet, &event, frontend->arena);
    tl_session_dismiss(frontend, self->session, TL_ERR_REDIRECT, frontend->packet.bytes,
                       frontend->packet.size);
}

static void receive_again(tl_pending_join *self, bool is_cleared)
{
    tl_frontend *frontend = self->frontend;
    tl_session *session = self->session;
    tl_session_id id = session->id;
    tl_buffer packets = self->packets;
    self->packets = (tl_buffer){.allocator = tl_aborting_allocator};
    session->is_waiting_for_lookup = session->connection->hello_accepted = false;
    session->is_cleared = is_cleared;
    for (tl_record_reader in = {.rest = tl_bytes_of(&packets)};
         tl_record_has_more(&in) && tl_session_find(frontend, id);) {
        tl_bytes packet = tl_record_read_bytes(&in);
        tl_frontend_on_packet(frontend, session->connection, packet.at, packet.size);
    }
    tl_buffer_release(&packets);
}

static void hear_ruling(void *context, const char *room, const tl_room_lookup_result *result)
{
    (void)room;
    tl_pending_join *self = context;
    tl_frontend *frontend = self->frontend;
    tl_status status = result->status;
    self->lookup = NULL;
    if (status != TL_OK)
        self->token_use = (tl_token_use){0};

    if (status == TL_ERR_REDIRECT) {
        redirect(self, &result->owner);
    } else if (status == TL_OK && self->session->is_displaced) {
        /* This node has taken the room again, but that room does not know the client. */
        tl_membership_status own =
            tl_membership_get_status(frontend->ownership->cluster->membership);
        redirect(self, &own.node);
    } else if (status == TL_OK || (status == TL_ERR_UNAUTHORIZED && !frontend->stopped)) {
        receive_again(self, status == TL_OK); /* with a used token, it may still have a key */
    } else if (status == TL_ERR_NOT_FOUND) {
        tl_session_refuse(frontend, self->session, ref_of_hello(self), TL_ERR_UNAUTHORIZED,
                          TL_BAD_KEY_MESSAGE);
    } else {
        tl_session_refuse(frontend, self->session, ref_of_hello(self), status, "%s",
                          result->why.message);
    }
}

static tl_room_lookup *park(tl_pending_join *self, const char *room, bool may_open)
{
    self->session->is_waiting_for_lookup = true;
    tl_room_lookup_def def = {room, self->token_use, may_open, hear_ruling, self};
    return self->lookup = tl_room_lookup_create(self->frontend->ownership, &def);
}

bool tl_pending_join_hold_hello(tl_frontend *frontend, tl_session *session, const tl_hello *hello,
                                const uint8_t *bytes, size_t size)
{
    tl_token_use token_use = tl_access_token_use(
        frontend->access, hello->must_resume ? NULL : hello->token, frontend->arena);
    if (!token_use.single_use && tl_room_ownership_is_held(frontend->ownership, hello->room))
        return false;
    tl_pending_join *self = parking_of(frontend, session);
    self->token_use = token_use;
    tl_record_write_bytes(&self->packets, (tl_bytes){bytes, size});
    /* Or else anyone could open rooms, with a key that is made up. */
    tl_room_lookup_submit(park(self, hello->room, !hello->must_resume));
    return true;
}

void tl_pending_join_hold_packet(tl_frontend *frontend, tl_session *session, const uint8_t *bytes,
                                 size_t size)
{
    tl_buffer *packets = &session->pending_join->packets;
    if (session->is_displaced)
        return;
    if (packets->size <= tl_connection_limits_of(frontend->config, session->role)->backlog)
        tl_record_write_bytes(packets, (tl_bytes){bytes, size});
    else if (!tl_is_position(bytes, size))
        tl_session_refuse(frontend, session, NULL, TL_ERR_LIMIT, TL_JOIN_BACKLOG_MESSAGE);
}

void tl_pending_join_displace(tl_frontend *frontend, tl_session *session)
{
    tl_pending_join *self = parking_of(frontend, session);
    tl_pending_join_refund_token(frontend, session);
    tl_room_lookup *lookup = park(self, session->room->name, true);
    tl_session_leave_room(frontend, session, TL_MESSAGE_GOODBYE);
    session->is_displaced = true;
    tl_room_lookup_submit(lookup);
}

void tl_pending_join_set_handover_token(tl_frontend *frontend, tl_session *session,
                                        const char *token)
{
    parking_of(frontend, session)->pass = tl_must_alloc(strdup(token));
}

void tl_pending_join_refund_token(tl_frontend *frontend, tl_session *session)
{
    if (!session->pending_join)
        return;
    tl_token_use token_use = session->pending_join->token_use;
    session->pending_join->token_use = (tl_token_use){0};
    tl_room_lookup_refund_token(frontend->ownership, &token_use, NULL);
}

bool tl_pending_join_uses_token(void *context, const tl_token_use *token_use,
                                const tl_room_lookup *except)
{
    const tl_frontend *frontend = context;
    for (const tl_session *slot = frontend->slots; slot < frontend->slots + frontend->slots_used;
         slot++)
        if (slot->pending_join && slot->pending_join->token_use.single_use &&
            (!except || slot->pending_join->lookup != except) &&
            memcmp(&slot->pending_join->token_use.id, &token_use->id, sizeof token_use->id) == 0)
            return true;
    return false;
}

void tl_pending_join_destroy(tl_frontend *frontend, tl_session *session)
{
    tl_pending_join *self = session->pending_join;
    if (self->lookup)
        self->lookup->def.on_result = NULL;
    else if (!session->connection->reached_room)
        tl_pending_join_refund_token(frontend, session);
    tl_buffer_release(&self->packets);
    free(self->pass);
    free(self);
    session->pending_join = NULL;
}
