/* Handles the front end's messages (common/thread_message.h) on a room worker's thread. In all of
 * them `detail` is the room's number, except in a packet, where it is the receive stamp. */
#include "room/worker_internal.h"

#include "room/clients/handover_tokens.h"
#include "room/clients/input.h"
#include "room/clients/join.h"
#include "room/clients/kick.h"
#include "room/clients/leave.h"
#include "room/journal/pause.h"

/* Joins and commands can be slow. After this time the worker stops reading its inbox for one loop
 * iteration, so that ticks (and with --threads 1, network I/O) are not starved. */
#define INBOX_TIME_SLICE (10 * TL_MILLISECOND)

tl_room *tl_room_worker_ensure_room(tl_room_worker *worker, uint32_t room_number, const char *name)
{
    TL_RESERVE_ZEROED(worker->rooms, (size_t)room_number + 1);
    if (!worker->rooms.items[room_number])
        worker->rooms.items[room_number] =
            tl_room_create(&worker->context, name, &worker->room_gauges[room_number]);
    return worker->rooms.items[room_number];
}

static void handle_join(tl_room_worker *worker, const tl_thread_message *message,
                        const uint8_t *body)
{
    tl_worker_context *context = &worker->context;
    tl_arena_reset(context->arena);
    tl_join_request request = tl_join_request_unpack(body, message->size, context->arena);
    tl_hello *hello = &request.hello;

    tl_error err;
    tl_status status = tl_access_consume_token(worker->access, hello, &request.token_use, &err);
    tl_room *room = tl_room_worker_ensure_room(worker, message->detail, hello->room);
    if (status == TL_OK && !room->world && worker->commit_queue) {
        /* Refund the token, because this join is handled again once the room has opened. */
        tl_access_refund_token(worker->access, &request.token_use);
        tl_room_opener_defer_join(&worker->opener, room, hello->role, message, body);
        return;
    }
    if (status == TL_OK && !room->world)
        status = tl_room_create_world(room, &err);
    tl_room_worker_wake_room(worker, room);
    if (status == TL_OK && tl_room_refuse_if_kicked(room, message->session, &request)) {
        tl_access_refund_token(worker->access, &request.token_use);
        return;
    }
    if (status == TL_OK)
        status = tl_room_join(room, message->session, &request, &err);
    if (status != TL_OK) {
        tl_access_refund_token(worker->access, &request.token_use);
        tl_worker_context_disconnect(context, message->session, status, err.message, hello->ref);
        return;
    }

    if (worker->commit_queue)
        tl_storage_record_used_token(worker->commit_queue->storage, &request.token_use);
    tl_room_member_run_commands(tl_worker_context_member(context, message->session),
                                request.commands);
}

/* For a packet, an oversized packet, a lost connection or a goodbye. */
static void handle_member_message(tl_room_worker *worker, const tl_thread_message *message,
                                  const uint8_t *body)
{
    tl_room_member *member = tl_worker_context_member(&worker->context, message->session);
    bool leaves =
        message->kind == TL_MESSAGE_CONNECTION_LOST || message->kind == TL_MESSAGE_GOODBYE;
    if (!member) { /* the client was refused or disconnected while this was queued */
        if (leaves)
            tl_worker_context_release_room(&worker->context, message->detail);
        return;
    }
    tl_room_worker_wake_room(worker, member->room);
    if (leaves) {
        tl_room_member_leave(member, message);
    } else if (message->kind == TL_MESSAGE_PACKET) {
        member->receive_stamp = message->detail;
        tl_room_member_receive_packet(member, body, message->size);
    } else {
        tl_room_member_refuse_oversized(member);
    }
}

/* Opens the room as if for a client that leaves at once: the deferred leave releases the room. */
static void handle_open_room(tl_room_worker *worker, uint32_t room_number, const char *name)
{
    tl_room *room = tl_room_worker_ensure_room(worker, room_number, name);
    tl_thread_message leave = {TL_MESSAGE_CONNECTION_LOST, .detail = room_number};
    if (room->world)
        tl_worker_context_release_room(&worker->context, room_number);
    else
        tl_room_opener_defer(&worker->opener, room, &leave, NULL);
    tl_room_worker_watch_real_timers(worker); /* no client wakes this room */
}

static void handle_evict_room(tl_room_worker *worker, uint32_t room_number)
{
    tl_room *room = room_number < worker->rooms.capacity ? worker->rooms.items[room_number] : NULL;
    if (room && room->world)
        tl_room_fail(room, TL_ERR_REDIRECT, "it is no longer this node's");
}

static void wake_and_close(tl_room_worker *worker, tl_room *room, tl_status status,
                           const char *reason)
{
    tl_room_worker_wake_room(worker, room);
    tl_room_close(room, status, reason);
}

static void handle_close_room(tl_room_worker *worker, uint32_t room_number, const char *name)
{
    /* The worker does not have the room yet if all joins to it were refused during a pause. */
    tl_room *room = tl_room_worker_ensure_room(worker, room_number, name);
    wake_and_close(worker, room, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    TL_REMOVE(worker->awake_rooms, room);
    worker->rooms.items[room_number] = NULL;
    tl_room_destroy(room);

    tl_thread_message closed = {TL_MESSAGE_ROOM_CLOSED, .detail = room_number};
    if (worker->commit_queue) /* the message must follow all of the room's output */
        tl_commit_queue_send_when_durable(worker->commit_queue, closed);
    else
        tl_mailbox_write_header(&worker->outbox, closed);
}

static void handle_delete_room(tl_room_worker *worker, const tl_thread_message *message,
                               const uint8_t *body)
{
    tl_room *room = tl_room_worker_ensure_room(worker, message->detail, (const char *)body);
    if (worker->commit_queue && tl_room_opener_defer_deletion(&worker->opener, room, message, body))
        return;
    wake_and_close(worker, room, TL_ERR_DELETED, "the room was deleted");
    tl_world_override_destroy(room->world_override);
    room->world_override = NULL;
    tl_thread_message deleted = {TL_MESSAGE_ROOM_DELETED, message->detail, message->session, 0};
    if (worker->commit_queue)
        tl_commit_queue_erase_room(worker->commit_queue, room->name, deleted);
    else
        tl_mailbox_write_header(&worker->outbox, deleted);
}

/* A world can be reloaded only between ticks, so tick now to consume the pending input. */
static void tick_before_reload(tl_room_worker *worker, tl_room *room)
{
    tl_room_worker_wake_room(worker, room);
    if (room->world)
        tl_room_tick(room);
}

static void handle_set_room_world(tl_room_worker *worker, const tl_thread_message *message,
                                  const uint8_t *body)
{
    tl_world_override *override;
    memcpy(&override, body, sizeof(tl_world_override *));
    const char *name = (const char *)body + sizeof(tl_world_override *);
    tl_room *room = tl_room_worker_ensure_room(worker, message->detail, name);
    if (room->opening) {
        tl_room_opener_defer(&worker->opener, room, message, body);
        return;
    }
    tick_before_reload(worker, room);
    tl_error err;
    tl_status status = tl_room_override_world(room, override, &err);
    if (status != TL_OK)
        tl_worker_context_disconnect(&worker->context, message->session, status, err.message, NULL);
    if (room->world) /* its tick rate may have changed */
        tl_room_worker_arm_timer(worker, tl_tick_schedule_next_due(&room->schedule));
    tl_worker_context_release_room(&worker->context, message->detail);
}

static void handle_reload(tl_room_worker *worker, const uint8_t *body)
{
    tl_reload_message reload;
    memcpy(&reload, body, sizeof reload);

    /* Tick before replacing the level blob (the stored form of the world file): a room that has not
     * ticked since the previous reload still has to store the old blob. */
    for (size_t i = 0; i < worker->rooms.capacity; i++)
        if (worker->rooms.items[i] && !worker->rooms.items[i]->world_override)
            tick_before_reload(worker, worker->rooms.items[i]);
    worker->context.world_def.level = reload.level;
    worker->context.world_def.world_template = reload.world_template;
    if (worker->commit_queue) {
        tl_buffer_release(&worker->context.level_blob.bytes);
        worker->context.level_blob = tl_level_blob_encode(reload.level);
    }

    for (size_t i = 0; i < worker->rooms.capacity; i++) {
        tl_room *room = worker->rooms.items[i];
        if (!room || !room->world || room->world_override)
            continue;
        tl_error err;
        tl_status status = tl_room_apply_revision(room, reload.revision, &err);
        if (status != TL_OK && room->world)
            tl_room_fail(room, status, err.message);
        tl_room_worker_arm_timer(worker, tl_tick_schedule_next_due(&room->schedule));
    }
    tl_mailbox_write_header(&worker->outbox, (tl_thread_message){.kind = TL_MESSAGE_RELOADED});
}

static void handle_stop(tl_room_worker *worker)
{
    for (size_t i = 0; i < worker->rooms.capacity; i++)
        if (worker->rooms.items[i] && worker->rooms.items[i]->opening)
            tl_room_abandon_opening(worker->rooms.items[i]);
    for (size_t i = 0; i < worker->rooms.capacity; i++) {
        tl_room *room = worker->rooms.items[i];
        if (!room)
            continue;
        tl_handover_tokens_issue(room, worker->access);
        wake_and_close(worker, room, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    }
    if (worker->commit_queue)
        tl_commit_queue_stop(worker->commit_queue);
    tl_mailbox_write_header(&worker->outbox, (tl_thread_message){.kind = TL_MESSAGE_STOPPED});
    tl_mailbox_send(&worker->outbox);

    worker->stopped = true;
    uv_timer_stop(&worker->tick_timer);
    uv_timer_stop(&worker->wake_timer);
    if (worker->has_own_thread)
        uv_stop(&worker->own_loop);
}

static bool has_time_for_more(tl_room_worker *worker)
{
    uint64_t now = tl_now();
    if (!worker->inbox_deadline)
        worker->inbox_deadline = now + INBOX_TIME_SLICE;
    return now < worker->inbox_deadline;
}

/* With storage, a client's message may have to wait for its room, or be refused during a pause. */
static bool defer_or_refuse(tl_room_worker *worker, const tl_thread_message *message,
                            const uint8_t *body)
{
    if (!worker->commit_queue || !tl_thread_message_is_from_client(message))
        return false;
    return tl_room_opener_defer_if_waiting(&worker->opener, message, body) ||
           (worker->commit_queue->stalled && tl_pause_refuse(&worker->context, message, body));
}

bool tl_room_worker_handle_message(void *data, const tl_thread_message *message,
                                   const uint8_t *body)
{
    tl_room_worker *worker = data;
    if (defer_or_refuse(worker, message, body))
        return has_time_for_more(worker);

    switch (message->kind) {
    case TL_MESSAGE_JOIN:
        handle_join(worker, message, body);
        break;
    case TL_MESSAGE_CLOSE_ROOM:
        handle_close_room(worker, message->detail, (const char *)body);
        break;
    case TL_MESSAGE_DELETE_ROOM:
        handle_delete_room(worker, message, body);
        break;
    case TL_MESSAGE_SET_ROOM_WORLD:
        handle_set_room_world(worker, message, body);
        break;
    case TL_MESSAGE_OPEN_ROOM:
        handle_open_room(worker, message->detail, (const char *)body);
        break;
    case TL_MESSAGE_EVICT_ROOM:
        handle_evict_room(worker, message->detail);
        break;
    case TL_MESSAGE_RELOAD:
        handle_reload(worker, body);
        break;
    case TL_MESSAGE_STOP:
        handle_stop(worker);
        break;
    default:
        handle_member_message(worker, message, body);
    }
    /* Skip the time check after a position, because reading the clock would dominate its cost. */
    bool was_position = message->kind == TL_MESSAGE_PACKET && tl_is_position(body, message->size);
    return was_position || has_time_for_more(worker);
}

/* In a crowded room, most of the cost of a position is cache misses. Prefetching overlaps them: the
 * first pass fetches the member, and each later one fetches what the one before points to. */
bool tl_room_worker_prefetch(void *data, const tl_thread_message *message, unsigned pass)
{
    const tl_worker_context *context = &((const tl_room_worker *)data)->context;
    uint32_t slot = tl_session_slot_of(message->session);
    if (message->kind != TL_MESSAGE_PACKET || slot >= context->members.capacity)
        return false;
    const tl_room_member *member = context->members.items[slot];
    if (!member)
        return false;
    if (pass == 0) {
        tl_prefetch(member, offsetof(tl_room_member, held.position));
        return true;
    }
    if (pass == 1 && member->player_session)
        tl_prefetch(&member->player_session->speed_limiter,
                    offsetof(tl_player_session, budget_id) -
                        offsetof(tl_player_session, speed_limiter));
    return tl_world_prefetch_move(member->room->world, member->entity, pass - 1);
}
