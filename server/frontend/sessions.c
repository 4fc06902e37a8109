#include "frontend/state.h"

#include "cluster/room_ownership.h"
#include "common/packets.h"
#include "frontend/pending_join.h"
#include "schema/commands.h"

enum { MAX_FALSE_STARTS = 16 };

#define TIME_FOR_HELLO TL_SECOND /* that a connection keeps its seat on a full server */
#define NO_SEAT_FORMAT "the server has its %u clients (--max-clients)"
#define NEXT_IN_SEAT (UINT64_C(1) << 32)

const char *tl_session_role_in_flags(const tl_session *session)
{
    return session->role == TL_ROLE_BACKEND ? "backend" : "player";
}

static void send_error(tl_frontend *frontend, tl_connection *connection, tl_status status,
                       const char *message, const tl_value *ref)
{
    tl_event error = tl_error_event(status, message, ref);
    tl_packet_of_event(&frontend->packet, &error, frontend->arena);
    connection->methods->send(connection, TL_DELIVER_RELIABLY, frontend->packet.bytes,
                              frontend->packet.size);
}

static tl_session *take_seat(tl_frontend *frontend)
{
    if (frontend->free_slots.count > 0)
        return &frontend->slots[frontend->free_slots.items[--frontend->free_slots.count]];
    if (frontend->slots_used == frontend->slot_count)
        return NULL;
    frontend->slots[frontend->slots_used].id = frontend->first_id + frontend->slots_used;
    return &frontend->slots[frontend->slots_used++];
}

/* The room counts it until the room says otherwise, for it may keep its place. */
void tl_session_leave_room(tl_frontend *frontend, tl_session *session, tl_thread_message_kind how)
{
    tl_mailbox_reserve(session->inbox,
                       (tl_thread_message){how, session->room->number, session->id, 0});
    session->room = NULL;
    frontend->sessions_in_rooms--;
}

static void end_session(tl_frontend *frontend, tl_session *session)
{
    if (session->room)
        tl_session_leave_room(frontend, session,
                              session->connection->said_goodbye ? TL_MESSAGE_GOODBYE
                                                                : TL_MESSAGE_CONNECTION_LOST);
    if (session->pending_join)
        tl_pending_join_destroy(frontend, session);
    tl_send_queue_discard(frontend, session);
    session->connection->session = NULL;
    *session = (tl_session){.id = session->id};
    TL_PUSH(frontend->free_slots, tl_session_slot_of(session->id));
}

static void close_session(tl_frontend *frontend, tl_session *session, tl_status status)
{
    tl_connection *connection = session->connection;
    frontend->refusals[status]++;
    end_session(frontend, session);
    connection->methods->close(connection, status);
}

tl_session *tl_session_find(tl_frontend *frontend, tl_session_id id)
{
    tl_session *session = &frontend->slots[tl_session_slot_of(id)];
    return session->id == id && session->connection ? session : NULL;
}

void tl_session_refuse(tl_frontend *frontend, tl_session *session, const tl_value *ref,
                       tl_status status, const char *format, ...)
{
    tl_error why;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&why, status, format, arguments);
    va_end(arguments);

    if (status != TL_ERR_SHUTDOWN)
        tl_log_rate_limited(&frontend->dismissals, "disconnected a client as %s: %s",
                            tl_status_name(status), why.message);
    tl_send_queue_flush(frontend, session);
    send_error(frontend, session->connection, status, why.message, ref);
    close_session(frontend, session, status);
}

void tl_session_dismiss(tl_frontend *frontend, tl_session *session, tl_status status,
                        const uint8_t *bytes, size_t size)
{
    tl_send_queue_flush(frontend, session);
    session->connection->methods->send(session->connection, TL_DELIVER_RELIABLY, bytes, size);
    close_session(frontend, session, status);
}

/* Or else connections that never say hello could keep everyone out. */
static void unseat_a_silent_client(tl_frontend *frontend)
{
    uint64_t due = tl_now() + tl_duration(frontend->config->hello_timeout) - TIME_FOR_HELLO;
    for (tl_session *session = frontend->slots; session < frontend->slots + frontend->slots_used;
         session++) {
        if (!session->connection->hello_accepted && session->hello_due < due) {
            tl_session_refuse(frontend, session, NULL, TL_ERR_TIMEOUT,
                              "no hello came within 1 s, and the server is full (--max-clients)");
            return;
        }
    }
}

void tl_frontend_on_connect(tl_frontend *frontend, tl_connection *connection)
{
    const tl_config *config = frontend->config;
    if (frontend->free_slots.count == 0 && frontend->slots_used == frontend->slot_count)
        unseat_a_silent_client(frontend);
    tl_session *session = take_seat(frontend);
    connection->session = session;
    connection->max_packet = config->player.packet;
    connection->stall_ms = (uint32_t)(config->stall_timeout * 1000);
    connection->hello_accepted = connection->reached_room = false;

    if (!session) {
        tl_error why;
        tl_fail(&why, TL_ERR_FULL, NO_SEAT_FORMAT, config->max_clients);
        tl_log_rate_limited(&frontend->dismissals, "turned a client away: %s", why.message);
        send_error(frontend, connection, TL_ERR_FULL, why.message, NULL);
        frontend->refusals[TL_ERR_FULL]++;
        connection->methods->close(connection, TL_ERR_FULL);
        return;
    }
    session->id += NEXT_IN_SEAT;
    session->connection = connection;
    session->hello_due = tl_now() + tl_duration(config->hello_timeout);
    if (frontend->stopped)
        tl_session_refuse(frontend, session, NULL, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
}

void tl_frontend_on_stall(tl_frontend *frontend, tl_connection *connection)
{
    if (connection->session)
        tl_session_refuse(frontend, connection->session, NULL, TL_ERR_TIMEOUT,
                          "a packet was left unfinished for %g s (--stall-timeout)",
                          frontend->config->stall_timeout);
}

void tl_frontend_on_disconnect(tl_frontend *frontend, tl_connection *connection)
{
    if (connection->session)
        end_session(frontend, connection->session);
}

/* The first command of a packet, if that is a hello. */
static tl_status find_hello(tl_frontend *frontend, const uint8_t *bytes, size_t size,
                            const tl_value **first, tl_error *err)
{
    if (size > frontend->config->player.packet)
        return tl_fail(err, TL_ERR_LIMIT,
                       "a packet up to the hello may have %u bytes (--max-player-packet)",
                       frontend->config->player.packet);
    tl_packet_commands commands;
    tl_status status = tl_packet_read(frontend->arena, bytes, size,
                                      frontend->config->limits.nesting, &commands, err);
    if (status != TL_OK)
        return status;
    *first = commands.count > 0 ? commands.items : NULL;
    if (!*first || tl_op_of(*first) != TL_OP_HELLO)
        return tl_fail(err, TL_ERR_FORBIDDEN, "the first command must be hello");
    return TL_OK;
}

/* The cause of a faulty hello quotes it, perhaps a token that is in the wrong field or has the
 * wrong type. So only its sender learns that. */
static void refuse_faulty_hello(tl_frontend *frontend, tl_session *session, const tl_value *command,
                                const tl_checker *checker)
{
    tl_log_rate_limited(&frontend->dismissals, "disconnected a client as %s: its hello has a fault",
                        tl_status_name(checker->status));
    send_error(frontend, session->connection, checker->status, checker->error.message,
               tl_command_ref(command));
    close_session(frontend, session, checker->status);
}

/* A client that was between connections has not heard of it, and would make the room again. */
static bool returns_to_deleted_room(const tl_frontend *frontend, const tl_hello *hello)
{
    if (!hello->resume && !hello->incarnation)
        return false;
    if (!frontend->ownership)
        return tl_deleted_rooms_include(&frontend->directory.deleted, hello->room);
    /* The directory learns of a deletion before the room's log does. */
    const tl_directory_entry *room = tl_name_map_get(&frontend->directory.by_name, hello->room);
    return room ? room->deleted : tl_room_ownership_was_deleted(frontend->ownership, hello->room);
}

static void enter_room(tl_frontend *frontend, tl_session *session, const tl_hello *hello,
                       const uint8_t *bytes, size_t size)
{
    const tl_config *config = frontend->config;
    if (returns_to_deleted_room(frontend, hello)) {
        tl_session_refuse(frontend, session, hello->ref, TL_ERR_DELETED, "the room was deleted");
    } else if (hello->must_resume && !tl_name_map_get(&frontend->directory.by_name, hello->room)) {
        /* Or else anyone could open rooms, with a key that is made up. */
        tl_session_refuse(frontend, session, hello->ref, TL_ERR_UNAUTHORIZED, TL_BAD_KEY_MESSAGE);
    } else if (frontend->sessions_in_rooms == config->max_clients) {
        tl_session_refuse(frontend, session, hello->ref, TL_ERR_FULL, NO_SEAT_FORMAT,
                          config->max_clients);
    } else if (!(session->room = tl_frontend_enter_room(frontend, hello->room))) {
        tl_session_refuse(frontend, session, hello->ref, TL_ERR_FULL,
                          "the server has its %u rooms (--max-rooms)", config->max_rooms);
    } else {
        frontend->sessions_in_rooms++;
        session->inbox = tl_room_worker_inbox(frontend->workers[session->room->runner]);
        session->connection->reached_room = true;
        tl_mailbox_reserve(session->inbox,
                           (tl_thread_message){TL_MESSAGE_CLIENT_ADDRESS,
                                               session->connection->address, session->id, 0});
        tl_mailbox_write(
            session->inbox,
            (tl_thread_message){TL_MESSAGE_JOIN, session->room->number, session->id, size}, bytes);
    }
}

static void admit(tl_frontend *frontend, tl_session *session, const tl_value *command,
                  const uint8_t *bytes, size_t size)
{
    tl_checker checker = {.arena = frontend->arena};
    tl_hello hello;
    if (!tl_hello_read(&checker, command, &hello)) {
        refuse_faulty_hello(frontend, session, command, &checker);
        return;
    }
    tl_error why;
    tl_status status = tl_access_check(frontend->access, &hello, frontend->arena, &why);
    if (status != TL_OK) {
        tl_session_refuse(frontend, session, hello.ref, status, "%s", why.message);
        return;
    }
    session->role = hello.role;
    session->connection->max_packet = tl_connection_limits_of(frontend->config, hello.role)->packet;
    session->connection->hello_accepted = true;
    if (!frontend->ownership || session->is_cleared ||
        !tl_pending_join_hold_hello(frontend, session, &hello, bytes, size))
        enter_room(frontend, session, &hello, bytes, size);
}

static void expect_hello(tl_frontend *frontend, tl_session *session, const uint8_t *bytes,
                         size_t size)
{
    /* Channels are not ordered against each other, so a position may overtake its hello. */
    if (tl_is_position(bytes, size))
        return;

    tl_arena_reset(frontend->arena);
    const tl_value *first = NULL;
    tl_error why;
    tl_status status = find_hello(frontend, bytes, size, &first, &why);
    if (status == TL_OK)
        admit(frontend, session, first, bytes, size);
    else if (++session->false_starts < MAX_FALSE_STARTS)
        send_error(frontend, session->connection, status, why.message, tl_command_ref(first));
    else
        tl_session_refuse(frontend, session, tl_command_ref(first), status, "%s", why.message);
}

/* Passes a packet on to the room, unless the room is too far behind with this client's. */
static void forward(tl_frontend *frontend, tl_session *session, const uint8_t *bytes, size_t size)
{
    const tl_connection_limits *allowed = tl_connection_limits_of(frontend->config, session->role);
    if (tl_mailbox_bytes_read(session->inbox) > session->unread_from || session->unread == 0) {
        session->unread_from = session->inbox->written;
        session->unread = 0;
    }
    if (session->unread > allowed->backlog) {
        if (!tl_is_position(bytes, size))
            tl_session_refuse(frontend, session, NULL, TL_ERR_LIMIT,
                              "more than %u bytes are waiting for the room (--max-%s-backlog)",
                              allowed->backlog, tl_session_role_in_flags(session));
        return;
    }
    uint32_t stamp = tl_outage_detector_stamp(&session->connection->outage, frontend->vigil.stamp,
                                              frontend->config->speed_outage);
    tl_thread_message letter = {TL_MESSAGE_PACKET, stamp, session->id, size};
    if (size > allowed->packet)
        letter = (tl_thread_message){TL_MESSAGE_OVERSIZED_PACKET, .session = session->id};
    tl_mailbox_write(session->inbox, letter, bytes);
    session->unread += sizeof letter + letter.size;
}

void tl_frontend_on_packet(tl_frontend *frontend, tl_connection *connection, const uint8_t *bytes,
                           size_t size)
{
    if (!connection->session || frontend->stopped)
        return;
    if (connection->session->is_waiting_for_lookup)
        tl_pending_join_hold_packet(frontend, connection->session, bytes, size);
    else if (connection->hello_accepted)
        forward(frontend, connection->session, bytes, size);
    else
        expect_hello(frontend, connection->session, bytes, size);
}
