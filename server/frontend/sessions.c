#include "frontend/sessions.h"

#include "cluster/room_ownership.h"
#include "common/packets.h"
#include "frontend/pending_join.h"
#include "schema/commands.h"

enum { MAX_FALSE_STARTS = 16 };

#define TIME_FOR_HELLO TL_SECOND /* that a connection keeps its seat on a full server */
#define NO_SEAT_FORMAT "the server has its %u clients (--max-clients)"
#define NEXT_IN_SEAT (UINT64_C(1) << 32)

const char *tl_session_allowance_name(const tl_session *session)
{
    return session->role == TL_ROLE_BACKEND ? "backend" : "player";
}

static void send_error(tl_gate *gate, tl_link *link, tl_status status, const char *message,
                       const tl_value *ref)
{
    tl_event error = tl_error_event(status, message, ref);
    tl_packet_of_event(&gate->packet, &error, gate->arena);
    link->methods->send(link, TL_DELIVER_RELIABLY, gate->packet.bytes, gate->packet.size);
}

static tl_session *take_seat(tl_gate *gate)
{
    if (gate->free_seats.count > 0)
        return &gate->seats[gate->free_seats.items[--gate->free_seats.count]];
    if (gate->seats_used == gate->seat_count)
        return NULL;
    gate->seats[gate->seats_used].id = gate->first_id + gate->seats_used;
    return &gate->seats[gate->seats_used++];
}

/* The room counts it until the room says otherwise, for it may keep its place. */
void tl_session_leave_room(tl_gate *gate, tl_session *session, tl_thread_message_kind how)
{
    tl_mailbox_reserve(session->inbox,
                       (tl_thread_message){how, session->room->number, session->id, 0});
    session->room = NULL;
    gate->in_rooms--;
}

static void end_session(tl_gate *gate, tl_session *session)
{
    if (session->room)
        tl_session_leave_room(gate, session,
                              session->link->said_goodbye ? TL_MESSAGE_GOODBYE
                                                          : TL_MESSAGE_CONNECTION_LOST);
    if (session->parking)
        tl_parking_end(gate, session);
    tl_backlog_discard(gate, session);
    session->link->session = NULL;
    *session = (tl_session){.id = session->id};
    TL_PUSH(gate->free_seats, tl_session_slot_of(session->id));
}

static void close_session(tl_gate *gate, tl_session *session, tl_status status)
{
    tl_link *link = session->link;
    gate->refusals[status]++;
    end_session(gate, session);
    link->methods->close(link, status);
}

tl_session *tl_session_find(tl_gate *gate, tl_session_id id)
{
    tl_session *session = &gate->seats[tl_session_slot_of(id)];
    return session->id == id && session->link ? session : NULL;
}

void tl_session_refuse(tl_gate *gate, tl_session *session, const tl_value *ref, tl_status status,
                       const char *format, ...)
{
    tl_error why;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&why, status, format, arguments);
    va_end(arguments);

    if (status != TL_ERR_SHUTDOWN)
        tl_log_rate_limited(&gate->dismissals, "disconnected a client as %s: %s",
                            tl_status_name(status), why.message);
    tl_backlog_flush(gate, session);
    send_error(gate, session->link, status, why.message, ref);
    close_session(gate, session, status);
}

void tl_session_dismiss(tl_gate *gate, tl_session *session, tl_status status, const uint8_t *bytes,
                        size_t size)
{
    tl_backlog_flush(gate, session);
    session->link->methods->send(session->link, TL_DELIVER_RELIABLY, bytes, size);
    close_session(gate, session, status);
}

/* Or else connections that never say hello could keep everyone out. */
static void unseat_a_silent_client(tl_gate *gate)
{
    uint64_t due = tl_now() + tl_duration(gate->config->hello_timeout) - TIME_FOR_HELLO;
    for (tl_session *session = gate->seats; session < gate->seats + gate->seats_used; session++) {
        if (!session->link->introduced && session->hello_due < due) {
            tl_session_refuse(gate, session, NULL, TL_ERR_TIMEOUT,
                              "no hello came within 1 s, and the server is full (--max-clients)");
            return;
        }
    }
}

void tl_gate_connected(tl_gate *gate, tl_link *link)
{
    const tl_config *config = gate->config;
    if (gate->free_seats.count == 0 && gate->seats_used == gate->seat_count)
        unseat_a_silent_client(gate);
    tl_session *session = take_seat(gate);
    link->session = session;
    link->max_packet = config->player.packet;
    link->stall_ms = (uint32_t)(config->stall_timeout * 1000);
    link->introduced = link->reached_room = false;

    if (!session) {
        tl_error why;
        tl_fail(&why, TL_ERR_FULL, NO_SEAT_FORMAT, config->max_clients);
        tl_log_rate_limited(&gate->dismissals, "turned a client away: %s", why.message);
        send_error(gate, link, TL_ERR_FULL, why.message, NULL);
        gate->refusals[TL_ERR_FULL]++;
        link->methods->close(link, TL_ERR_FULL);
        return;
    }
    session->id += NEXT_IN_SEAT;
    session->link = link;
    session->hello_due = tl_now() + tl_duration(config->hello_timeout);
    if (gate->stopped)
        tl_session_refuse(gate, session, NULL, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
}

void tl_gate_stalled(tl_gate *gate, tl_link *link)
{
    if (link->session)
        tl_session_refuse(gate, link->session, NULL, TL_ERR_TIMEOUT,
                          "a packet was left unfinished for %g s (--stall-timeout)",
                          gate->config->stall_timeout);
}

void tl_gate_disconnected(tl_gate *gate, tl_link *link)
{
    if (link->session)
        end_session(gate, link->session);
}

/* The first command of a packet, if that is a hello. */
static tl_status find_hello(tl_gate *gate, const uint8_t *bytes, size_t size,
                            const tl_value **first, tl_error *err)
{
    if (size > gate->config->player.packet)
        return tl_fail(err, TL_ERR_LIMIT,
                       "a packet up to the hello may have %u bytes (--max-player-packet)",
                       gate->config->player.packet);
    tl_packet_commands commands;
    tl_status status =
        tl_packet_read(gate->arena, bytes, size, gate->config->limits.nesting, &commands, err);
    if (status != TL_OK)
        return status;
    *first = commands.count > 0 ? commands.items : NULL;
    if (!*first || tl_op_of(*first) != TL_OP_HELLO)
        return tl_fail(err, TL_ERR_FORBIDDEN, "the first command must be hello");
    return TL_OK;
}

/* The cause of a faulty hello quotes it, perhaps a token that is in the wrong field or has the
 * wrong type. So only its sender learns that. */
static void refuse_faulty_hello(tl_gate *gate, tl_session *session, const tl_value *command,
                                const tl_checker *checker)
{
    tl_log_rate_limited(&gate->dismissals, "disconnected a client as %s: its hello has a fault",
                        tl_status_name(checker->status));
    send_error(gate, session->link, checker->status, checker->error.message,
               tl_command_ref(command));
    close_session(gate, session, checker->status);
}

/* A client that was between connections has not heard of it, and would make the room again. */
static bool returns_to_deleted_room(const tl_gate *gate, const tl_hello *hello)
{
    return (hello->resume || hello->incarnation) &&
           (gate->tenures ? tl_tenures_was_deleted(gate->tenures, hello->room)
                          : tl_deleted_rooms_include(&gate->directory.deleted, hello->room));
}

static void enter_room(tl_gate *gate, tl_session *session, const tl_hello *hello,
                       const uint8_t *bytes, size_t size)
{
    const tl_config *config = gate->config;
    if (returns_to_deleted_room(gate, hello)) {
        tl_session_refuse(gate, session, hello->ref, TL_ERR_DELETED, "the room was deleted");
    } else if (hello->must_resume && !tl_name_map_get(&gate->directory.by_name, hello->room)) {
        /* Or else anyone could open rooms, with a key that is made up. */
        tl_session_refuse(gate, session, hello->ref, TL_ERR_UNAUTHORIZED, TL_BAD_KEY_MESSAGE);
    } else if (gate->in_rooms == config->max_clients) {
        tl_session_refuse(gate, session, hello->ref, TL_ERR_FULL, NO_SEAT_FORMAT,
                          config->max_clients);
    } else if (!(session->room = tl_gate_enter(gate, hello->room))) {
        tl_session_refuse(gate, session, hello->ref, TL_ERR_FULL,
                          "the server has its %u rooms (--max-rooms)", config->max_rooms);
    } else {
        gate->in_rooms++;
        session->inbox = tl_room_worker_inbox(gate->runners[session->room->runner]);
        session->link->reached_room = true;
        tl_mailbox_reserve(
            session->inbox,
            (tl_thread_message){TL_MESSAGE_CLIENT_ADDRESS, session->link->address, session->id, 0});
        tl_mailbox_write(
            session->inbox,
            (tl_thread_message){TL_MESSAGE_JOIN, session->room->number, session->id, size}, bytes);
    }
}

static void admit(tl_gate *gate, tl_session *session, const tl_value *command, const uint8_t *bytes,
                  size_t size)
{
    tl_checker checker = {.arena = gate->arena};
    tl_hello hello;
    if (!tl_hello_read(&checker, command, &hello)) {
        refuse_faulty_hello(gate, session, command, &checker);
        return;
    }
    tl_error why;
    tl_status status = tl_access_screen(gate->access, &hello, gate->arena, &why);
    if (status != TL_OK) {
        tl_session_refuse(gate, session, hello.ref, status, "%s", why.message);
        return;
    }
    session->role = hello.role;
    session->link->max_packet = tl_connection_limits_of(gate->config, hello.role)->packet;
    session->link->introduced = true;
    if (!gate->tenures || session->is_cleared ||
        !tl_parking_hold_hello(gate, session, &hello, bytes, size))
        enter_room(gate, session, &hello, bytes, size);
}

static void expect_hello(tl_gate *gate, tl_session *session, const uint8_t *bytes, size_t size)
{
    /* Channels are not ordered against each other, so a position may overtake its hello. */
    if (tl_is_position(bytes, size))
        return;

    tl_arena_reset(gate->arena);
    const tl_value *first = NULL;
    tl_error why;
    tl_status status = find_hello(gate, bytes, size, &first, &why);
    if (status == TL_OK)
        admit(gate, session, first, bytes, size);
    else if (++session->false_starts < MAX_FALSE_STARTS)
        send_error(gate, session->link, status, why.message, tl_command_ref(first));
    else
        tl_session_refuse(gate, session, tl_command_ref(first), status, "%s", why.message);
}

/* Passes a packet on to the room, unless the room is too far behind with this client's. */
static void forward(tl_gate *gate, tl_session *session, const uint8_t *bytes, size_t size)
{
    const tl_connection_limits *allowed = tl_connection_limits_of(gate->config, session->role);
    if (tl_mailbox_bytes_read(session->inbox) > session->unread_from || session->unread == 0) {
        session->unread_from = session->inbox->written;
        session->unread = 0;
    }
    if (session->unread > allowed->backlog) {
        if (!tl_is_position(bytes, size))
            tl_session_refuse(gate, session, NULL, TL_ERR_LIMIT,
                              "more than %u bytes are waiting for the room (--max-%s-backlog)",
                              allowed->backlog, tl_session_allowance_name(session));
        return;
    }
    uint32_t stamp = tl_outage_detector_stamp(&session->link->outage, gate->vigil.stamp,
                                              gate->config->speed_outage);
    tl_thread_message letter = {TL_MESSAGE_PACKET, stamp, session->id, size};
    if (size > allowed->packet)
        letter = (tl_thread_message){TL_MESSAGE_OVERSIZED_PACKET, .session = session->id};
    tl_mailbox_write(session->inbox, letter, bytes);
    session->unread += sizeof letter + letter.size;
}

void tl_gate_received(tl_gate *gate, tl_link *link, const uint8_t *bytes, size_t size)
{
    if (!link->session || gate->stopped)
        return;
    if (link->session->is_parked)
        tl_parking_hold_packet(gate, link->session, bytes, size);
    else if (link->introduced)
        forward(gate, link->session, bytes, size);
    else
        expect_hello(gate, link->session, bytes, size);
}
