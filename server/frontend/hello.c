/* Checks a session's hello and its token, and passes the session to the worker of its room. */
#include "frontend/state.h"

#include "common/packets.h"
#include "frontend/pending_join.h"
#include "schema/commands.h"

enum { MAX_PACKETS_WITHOUT_HELLO = 16 };

/* Fails unless the packet's first command is a hello. */
static tl_status find_hello(tl_frontend *self, const uint8_t *bytes, size_t size,
                            tl_packet_commands *out, tl_error *err)
{
    const tl_config *config = self->config;
    if (size > config->player.packet)
        return tl_fail(err, TL_ERR_LIMIT,
                       "a packet up to the hello may have %u bytes (--max-player-packet)",
                       config->player.packet);
    tl_status status = tl_packet_read(self->arena, bytes, size, config->limits.nesting, out, err);
    if (status == TL_OK && (out->count == 0 || tl_op_of(out->items) != TL_OP_HELLO))
        return tl_fail(err, TL_ERR_FORBIDDEN, "the first command must be hello");
    return status;
}

/* A client that was disconnected during a deletion would otherwise create the room again. */
static bool returns_to_deleted_room(const tl_frontend *self, const tl_hello *hello)
{
    if (!hello->resume && !hello->incarnation)
        return false;
    if (!self->ownership)
        return tl_name_map_get(&self->directory.deleted.by_name, hello->room);
    /* The directory learns of a deletion before the room's log does. */
    const tl_directory_entry *room = tl_directory_find(&self->directory, hello->room);
    return room ? room->deleted : tl_room_ownership_was_deleted(self->ownership, hello->room);
}

static void enter_room(tl_frontend *self, tl_session *session, const tl_join_request *request)
{
    const tl_hello *hello = &request->hello;
    const tl_config *config = self->config;
    const tl_value *ref = hello->ref;
    if (returns_to_deleted_room(self, hello)) {
        tl_session_refuse(self, session, ref, TL_ERR_DELETED, "the room was deleted");
    } else if (hello->must_resume && !tl_directory_find(&self->directory, hello->room)) {
        /* A resume key never opens a room, or anyone could open rooms with made-up keys. */
        tl_session_refuse(self, session, ref, TL_ERR_UNAUTHORIZED, TL_BAD_RESUME_KEY_MESSAGE);
    } else if (self->sessions_in_rooms == config->max_clients) {
        tl_session_refuse(self, session, ref, TL_ERR_FULL, TL_MAX_CLIENTS_FORMAT,
                          config->max_clients);
    } else if (!(session->room = tl_directory_enter(&self->directory, hello->room))) {
        tl_session_refuse(self, session, ref, TL_ERR_FULL, TL_MAX_ROOMS_FORMAT, config->max_rooms);
    } else {
        self->sessions_in_rooms++;
        session->inbox = tl_room_worker_inbox(self->workers[session->room->worker]);
        session->connection->reached_room = true;
        tl_buffer_clear(&self->packet);
        tl_join_request_pack(&self->packet, *request);
        tl_thread_message join = {TL_MESSAGE_JOIN, session->room->number, session->id,
                                  self->packet.size};
        tl_mailbox_write(session->inbox, join, self->packet.bytes);
    }
}

static void accept_hello(tl_frontend *self, tl_session *session, tl_packet_commands commands,
                         const uint8_t *bytes, size_t size)
{
    tl_checker checker = {.arena = self->arena};
    tl_join_request request = {.address = session->connection->address,
                               .commands = {commands.items + 1, commands.count - 1}};
    tl_hello *hello = &request.hello;
    if (!tl_hello_read(&checker, commands.items, hello)) {
        /* The message is not logged, because it quotes the hello and so may contain a token. */
        tl_log_rate_limited(&self->log_limiter,
                            "disconnected a client as %s: its hello has a fault",
                            tl_status_name(checker.status));
        tl_bytes error = tl_frontend_error_packet(self, checker.status, checker.error.message,
                                                  tl_command_ref(commands.items));
        tl_session_close(self, session, checker.status, error);
        return;
    }
    tl_error why;
    tl_status status =
        tl_access_authorize(self->access, hello, self->arena, &request.token_use, &why);
    if (status != TL_OK) {
        tl_session_refuse(self, session, hello->ref, status, "%s", why.message);
        return;
    }
    session->role = hello->role;
    session->limits = tl_connection_limits_of(self->config, hello->role);
    session->connection->max_packet = session->limits->packet;
    session->connection->hello_accepted = true;
    if (!self->ownership || session->skips_lookup ||
        !tl_pending_join_hold_hello(self, session, &request, bytes, size))
        enter_room(self, session, &request);
}

void tl_session_expect_hello(tl_frontend *self, tl_session *session, const uint8_t *bytes,
                             size_t size)
{
    /* ENet's channels are not ordered against each other, so a position may overtake the hello. */
    if (tl_is_position(bytes, size))
        return;

    tl_arena_reset(self->arena);
    tl_packet_commands commands = {0};
    tl_error why;
    tl_status status = find_hello(self, bytes, size, &commands, &why);
    const tl_value *ref = commands.count > 0 ? tl_command_ref(commands.items) : NULL;
    if (status == TL_OK) {
        accept_hello(self, session, commands, bytes, size);
    } else if (++session->packets_without_hello < MAX_PACKETS_WITHOUT_HELLO) {
        tl_bytes error = tl_frontend_error_packet(self, status, why.message, ref);
        session->connection->methods->send(session->connection, TL_DELIVER_RELIABLY, error.at,
                                           error.size);
    } else {
        tl_session_refuse(self, session, ref, status, "%s", why.message);
    }
}
