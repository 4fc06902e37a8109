#include "frontend/pending_join.h"

#include "common/packets.h"
#include "storage/record_codec.h"

typedef struct tl_pending_join {
    tl_frontend *frontend;
    tl_session *session;
    tl_room_lookup *lookup; /* NULL once the lookup has ended */
    tl_buffer packets;      /* each written by tl_record_write_bytes; the hello is first */
    tl_token_use use;
    char *handover_token; /* put in the redirect, to admit the client on the new owner */
} tl_pending_join;

static tl_pending_join *get_or_create(tl_frontend *frontend, tl_session *session)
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
    tl_arena *arena = self->frontend->arena;
    tl_arena_reset(arena);
    if (self->packets.size == 0)
        return NULL;
    tl_bytes hello = tl_record_read_bytes(&(tl_record_reader){.rest = tl_bytes_of(&self->packets)});
    tl_packet_commands commands = {0};
    tl_packet_read(arena, hello.at, hello.size, TL_MAX_NESTING, &commands, NULL);
    return tl_command_ref(commands.items);
}

static void redirect(tl_pending_join *self, const tl_node_record *owner)
{
    tl_frontend *frontend = self->frontend;
    const tl_value *ref = ref_of_hello(self);
    tl_value details = tl_redirect_details(owner, frontend->arena);
    if (self->handover_token)
        tl_map_add(frontend->arena, &details, "token", tl_text(self->handover_token));
    tl_event event = {.kind = TL_EVENT_REDIRECT, .ref = ref, .details = &details};
    tl_packet_of_event(&frontend->packet, &event, frontend->arena);
    tl_session_close(frontend, self->session, TL_ERR_REDIRECT, tl_bytes_of(&frontend->packet));
}

static void replay_packets(tl_pending_join *self, bool skips_lookup)
{
    tl_frontend *frontend = self->frontend;
    tl_session *session = self->session;
    tl_session_id id = session->id;
    tl_buffer packets = self->packets;
    self->packets = (tl_buffer){.allocator = tl_aborting_allocator};
    session->is_waiting_for_lookup = session->connection->hello_accepted = false;
    session->skips_lookup = skips_lookup;
    tl_record_reader in = {.rest = tl_bytes_of(&packets)};
    while (tl_record_has_more(&in) && tl_session_find(frontend, id)) {
        tl_bytes packet = tl_record_read_bytes(&in);
        tl_frontend_on_packet(frontend, session->connection, packet.at, packet.size);
    }
    tl_buffer_release(&packets);
}

static void on_lookup_result(void *context, const char *room, const tl_room_lookup_result *result)
{
    (void)room;
    tl_pending_join *self = context;
    tl_frontend *frontend = self->frontend;
    tl_status status = result->status;
    self->lookup = NULL;
    if (status != TL_OK)
        self->use = (tl_token_use){0};

    if (status == TL_ERR_REDIRECT) {
        redirect(self, &result->owner);
    } else if (status == TL_OK && self->session->is_displaced) {
        /* This node owns the room again, but the client must join the reopened room anew. */
        tl_membership_status membership =
            tl_membership_get_status(frontend->ownership->cluster->membership);
        redirect(self, &membership.node);
    } else if (status == TL_OK || (status == TL_ERR_UNAUTHORIZED && !frontend->stopped)) {
        /* A hello whose token is already spent may still succeed with a resume key. */
        replay_packets(self, status == TL_OK);
    } else if (status == TL_ERR_NOT_FOUND) {
        tl_session_refuse(frontend, self->session, ref_of_hello(self), TL_ERR_UNAUTHORIZED,
                          TL_BAD_RESUME_KEY_MESSAGE);
    } else {
        tl_session_refuse(frontend, self->session, ref_of_hello(self), status, "%s",
                          result->why.message);
    }
}

static tl_room_lookup *create_lookup(tl_pending_join *self, const char *room, bool may_open)
{
    self->session->is_waiting_for_lookup = true;
    tl_room_lookup_def def = {room, self->use, may_open, on_lookup_result, self};
    return self->lookup = tl_room_lookup_create(self->frontend->ownership, &def);
}

bool tl_pending_join_hold_hello(tl_frontend *frontend, tl_session *session,
                                const tl_join_request *request, const uint8_t *bytes, size_t size)
{
    const tl_hello *hello = &request->hello;
    if (!request->token_use.single_use &&
        tl_room_ownership_is_held(frontend->ownership, hello->room))
        return false;
    tl_pending_join *self = get_or_create(frontend, session);
    self->use = request->token_use;
    tl_record_write_bytes(&self->packets, (tl_bytes){bytes, size});
    /* A resume key never opens a room, or anyone could open rooms with made-up keys. */
    tl_room_lookup_submit(create_lookup(self, hello->room, !hello->must_resume));
    return true;
}

void tl_pending_join_hold_packet(tl_session *session, const uint8_t *bytes, size_t size)
{
    tl_frontend *frontend = session->pending_join->frontend;
    tl_buffer *packets = &session->pending_join->packets;
    if (session->is_displaced)
        return;
    if (packets->size <= session->limits->backlog)
        tl_record_write_bytes(packets, (tl_bytes){bytes, size});
    else if (!tl_is_position(bytes, size))
        tl_session_refuse(frontend, session, NULL, TL_ERR_LIMIT, TL_JOIN_BACKLOG_MESSAGE);
}

void tl_pending_join_displace(tl_frontend *frontend, tl_session *session)
{
    tl_pending_join *self = get_or_create(frontend, session);
    tl_pending_join_refund_token(session);
    tl_room_lookup *lookup = create_lookup(self, session->room->name, true);
    tl_session_leave_room(frontend, session, TL_MESSAGE_GOODBYE);
    session->is_displaced = true;
    tl_room_lookup_submit(lookup);
}

void tl_pending_join_set_handover_token(tl_frontend *frontend, tl_session *session,
                                        const char *token)
{
    get_or_create(frontend, session)->handover_token = tl_strdup(token);
}

void tl_pending_join_refund_token(tl_session *session)
{
    if (!session->pending_join)
        return;
    tl_token_use use = session->pending_join->use;
    session->pending_join->use = (tl_token_use){0};
    tl_room_lookup_refund_token(session->pending_join->frontend->ownership, &use, NULL);
}

bool tl_pending_join_uses_token(void *context, const tl_token_use *use,
                                const tl_room_lookup *except)
{
    const tl_frontend *frontend = context;
    TL_EACH (session, frontend->slots) {
        const tl_pending_join *join = session->pending_join;
        if (join && join->use.single_use && (!except || join->lookup != except) &&
            memcmp(&join->use.id, &use->id, sizeof use->id) == 0)
            return true;
    }
    return false;
}

void tl_pending_join_destroy(tl_session *session)
{
    tl_pending_join *self = session->pending_join;
    if (self->lookup)
        self->lookup->def.on_result = NULL;
    else if (!session->connection->reached_room)
        tl_pending_join_refund_token(session);
    tl_buffer_release(&self->packets);
    free(self->handover_token);
    free(self);
    session->pending_join = NULL;
}
