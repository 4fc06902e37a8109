#include "frontend/sessions.h"

#include "cluster/room_ownership.h"
#include "common/packets.h"
#include "frontend/pending_join.h"
#include "room/core/own_world.h"
#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"
#include <sodium.h>

enum { DEADLINE_CHECK_MS = 1000 / TL_STALL_SAMPLES_PER_SECOND };
enum { SPARE_SEATS = 64 }; /* from which a full node still redirects */

/* What such a room has said may not have been stored, and so must reach nobody. */
static bool is_lost(const tl_listing *room)
{
    return room && room->book && tl_book_is_lost(room->book);
}

static void end_deletion(tl_gate *gate, size_t place, tl_status status)
{
    tl_deletion deletion = gate->deletions.items[place];
    gate->deletions.items[place].done = NULL;
    if (deletion.done)
        deletion.done(deletion.context, status);
}

static void runner_stopped(tl_gate *gate)
{
    if (--gate->runners_left > 0)
        return;
    for (size_t i = 0; i < gate->deletions.capacity; i++)
        end_deletion(gate, i, TL_ERR_STORAGE);
    if (gate->tenures)
        tl_handover_finish(gate->tenures);
    else
        gate->stopped(gate->stopped_context);
}

static void read_news_of_room(tl_gate *gate, const tl_thread_message *letter)
{
    tl_listing *room = gate->directory.by_number.items[letter->detail];
    if (letter->kind == TL_MESSAGE_ROOM_CLOSED)
        tl_directory_closed(&gate->directory, room);
    else
        tl_directory_leave(&gate->directory, room, tl_now());
    if (letter->kind == TL_MESSAGE_ROOM_DELETED && gate->webhook)
        tl_webhook_forget(gate->webhook, room->name);
    if (letter->kind == TL_MESSAGE_ROOM_DELETED)
        end_deletion(gate, letter->session, is_lost(room) ? TL_ERR_STORAGE : TL_OK);
}

static void read_news_of_session(tl_gate *gate, const tl_thread_message *letter,
                                 const uint8_t *body)
{
    tl_session *session = tl_session_find(gate, letter->session);
    if (!session || session->is_displaced)
        return;
    bool is_handed_over = gate->tenures && gate->stopped && letter->detail == TL_ERR_SHUTDOWN;
    if (letter->kind == TL_MESSAGE_SEND) {
        if (!is_lost(session->room))
            tl_backlog_send(gate, session, letter, body);
    } else if (letter->kind == TL_MESSAGE_EVENT_SELECTION) {
        if (!is_lost(session->room))
            tl_backlog_send_selection(gate, session, letter, body);
    } else if (letter->kind == TL_MESSAGE_HANDOVER_TOKEN) {
        tl_parking_give_pass(gate, session, (const char *)body);
    } else if (session->room && (is_handed_over || is_lost(session->room))) {
        tl_parking_displace(gate, session);
    } else {
        tl_parking_refund(gate, session);
        tl_session_dismiss(gate, session, letter->detail, body, letter->size);
    }
}

static bool read_letter(void *context, const tl_thread_message *letter, const uint8_t *body)
{
    tl_gate *gate = context;
    switch (letter->kind) {
    case TL_MESSAGE_EVENT_BATCH:
        tl_backlog_take_batch(gate, letter, body);
        break;
    case TL_MESSAGE_SEND:
    case TL_MESSAGE_EVENT_SELECTION:
    case TL_MESSAGE_DISCONNECT:
    case TL_MESSAGE_HANDOVER_TOKEN:
        read_news_of_session(gate, letter, body);
        break;
    case TL_MESSAGE_WEBHOOK_EVENTS:
        if (!is_lost(
                tl_name_map_get(&gate->directory.by_name, (const char *)body + sizeof(tl_stretch))))
            tl_webhook_take(gate->webhook, body, letter->size);
        break;
    case TL_MESSAGE_RELOADED:
        if (--gate->runners_reloading == 0)
            gate->reloaded(gate->reloaded_context);
        break;
    case TL_MESSAGE_STOPPED:
        runner_stopped(gate);
        break;
    default:
        read_news_of_room(gate, letter);
    }
    return true;
}

/* One wake-up for each runner, however many packets this turn of the loop has brought it. */
static void send_mail(uv_prepare_t *handle)
{
    tl_gate *gate = handle->data;
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_mailbox_send(tl_room_worker_inbox(gate->runners[i]));
}

static void close_room(void *context, const tl_listing *room)
{
    tl_gate *gate = context;
    tl_mailbox_reserve(tl_room_worker_inbox(gate->runners[room->runner]),
                       (tl_thread_message){TL_MESSAGE_CLOSE_ROOM, .detail = room->number});
}

tl_listing *tl_gate_enter(tl_gate *gate, const char *name)
{
    tl_listing *room = tl_directory_enter(&gate->directory, name);
    if (room && gate->tenures)
        room->book = tl_tenures_book(gate->tenures, name);
    return room;
}

tl_listing *tl_gate_open(tl_gate *gate, const char *name)
{
    tl_listing *room = tl_gate_enter(gate, name);
    if (room)
        tl_mailbox_write(
            tl_room_worker_inbox(gate->runners[room->runner]),
            (tl_thread_message){TL_MESSAGE_OPEN_ROOM, room->number, .size = strlen(name) + 1},
            name);
    return room;
}

void tl_gate_evict(tl_gate *gate, tl_listing *room)
{
    if (tl_now() - room->evicted_at < DEADLINE_CHECK_MS * TL_MILLISECOND)
        return;
    room->evicted_at = tl_now();
    tl_mailbox_reserve(tl_room_worker_inbox(gate->runners[room->runner]),
                       (tl_thread_message){TL_MESSAGE_EVICT_ROOM, .detail = room->number});
    for (tl_session *session = gate->seats; session < gate->seats + gate->seats_used; session++)
        if (session->room == room)
            tl_parking_displace(gate, session);
}

/* A few at a time, and never so many that a player's room finds no place. */
static void open_stragglers(tl_gate *gate)
{
    for (int i = 0; i < 8 && gate->directory.by_name.entries.count <= gate->config->max_rooms / 2;
         i++) {
        const char *name = tl_webhook_straggler(gate->webhook, gate->stragglers_opened);
        if (!name)
            return;
        gate->stragglers_opened++;
        if (!tl_name_map_get(&gate->directory.by_name, name) && strcmp(name, TL_MAIN_ROOM) != 0)
            tl_gate_open(gate, name)->hurried = true;
    }
}

static void check_deadlines(uv_timer_t *timer)
{
    tl_gate *gate = timer->data;
    uint64_t now = tl_now();
    tl_stall_detector_sample(&gate->vigil, now);
    for (tl_session *session = gate->seats; session < gate->seats + gate->seats_used; session++)
        if (session->link && !session->link->introduced && now >= session->hello_due)
            tl_session_refuse(gate, session, NULL, TL_ERR_TIMEOUT,
                              "no hello came within %g s (--hello-timeout)",
                              gate->config->hello_timeout);
    tl_directory_expire(&gate->directory, now, close_room, gate);
    if (gate->webhook)
        open_stragglers(gate);
}

tl_gate *tl_gate_create(uv_loop_t *loop, const tl_gate_setup *def)
{
    const tl_config *config = def->config;
    tl_gate *gate = TL_NEW(tl_gate, 1);
    gate->config = config;
    gate->access = def->access;
    gate->webhook = def->webhook;
    gate->first_id = (tl_session_id)randombytes_uniform(1 << 30) << 32;
    gate->seat_count = config->max_clients + (def->cluster ? SPARE_SEATS : 0);
    gate->seats = TL_NEW(tl_session, gate->seat_count);
    gate->arena = tl_arena_create(&tl_aborting_allocator);
    gate->packet.allocator = tl_aborting_allocator;
    gate->dismissals.per_second = 2;
    gate->room_gauges = TL_NEW(tl_room_gauges, (size_t)config->max_rooms + 1);
    tl_directory_init(&gate->directory, config, def->cluster ? NULL : def->storage);

    gate->runners = TL_NEW(tl_room_worker *, config->threads);
    for (uint32_t i = 0; i < config->threads; i++)
        gate->runners[i] = tl_room_worker_start(&(tl_room_worker_def){
            .config = config,
            .access = def->access,
            .storage = def->storage,
            .webhook = def->webhook,
            .world_def = def->world_def,
            .room_gauges = gate->room_gauges,
            .frontend_loop = loop,
            .frontend_handler = read_letter,
            .frontend = gate,
            .first_room = TL_MAIN_ROOM,
            .first_world = i == 0 ? def->first_world : NULL,
        });

    if (def->cluster)
        gate->tenures = tl_tenures_create(gate, def->cluster, loop);
    tl_backlogs_start(gate, loop);
    uv_prepare_init(loop, &gate->before_sleep);
    uv_timer_init(loop, &gate->deadlines);
    gate->before_sleep.data = gate->deadlines.data = gate;
    uv_prepare_start(&gate->before_sleep, send_mail);
    tl_stall_detector_start(&gate->vigil, tl_now());
    uv_timer_start(&gate->deadlines, check_deadlines, DEADLINE_CHECK_MS, DEADLINE_CHECK_MS);
    return gate;
}

/* As a client would, so that hellos before and after it go to the same runner. */
static tl_status enter(tl_gate *gate, const char *name, tl_listing **out, tl_error *err)
{
    *out = gate->stopped ? NULL : tl_gate_enter(gate, name);
    if (*out)
        return TL_OK;
    if (gate->stopped)
        tl_fail(err, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    else
        tl_fail(err, TL_ERR_FULL, "the server has its %u rooms (--max-rooms)",
                gate->config->max_rooms);
    return gate->stopped ? TL_ERR_SHUTDOWN : TL_ERR_FULL;
}

tl_status tl_gate_assign(tl_gate *gate, tl_link *link, const char *name, tl_own_world *own,
                         tl_error *err)
{
    tl_listing *room;
    tl_status status = enter(gate, name, &room, err);
    if (status != TL_OK) {
        tl_own_world_destroy(own);
        return status;
    }
    room->pinned = !gate->config->data && !gate->tenures;
    link->session->is_cleared = true;
    tl_thread_message letter = {TL_MESSAGE_SET_ROOM_WORLD, room->number, link->session->id,
                                sizeof(void *) + strlen(name) + 1};
    uint8_t *body = tl_mailbox_reserve(tl_room_worker_inbox(gate->runners[room->runner]), letter);
    memcpy(body, &own, sizeof(void *));
    memcpy(body + sizeof(void *), name, strlen(name) + 1);
    return TL_OK;
}

tl_status tl_gate_delete_room(tl_gate *gate, const char *name, tl_deletion_done *done,
                              void *context, tl_error *err)
{
    tl_listing *room;
    tl_status status = enter(gate, name, &room, err);
    if (status != TL_OK)
        return status;
    tl_directory_mark_deleted(&gate->directory, room);
    size_t place = 0;
    while (place < gate->deletions.capacity && gate->deletions.items[place].done)
        place++;
    TL_RESERVE_ZEROED(gate->deletions, place + 1);
    gate->deletions.items[place] = (tl_deletion){done, context};
    tl_mailbox_write(
        tl_room_worker_inbox(gate->runners[room->runner]),
        (tl_thread_message){TL_MESSAGE_DELETE_ROOM, room->number, place, strlen(name) + 1}, name);
    return TL_OK;
}

void tl_gate_reload(tl_gate *gate, tl_reload_message reload, void (*done)(void *context),
                    void *context)
{
    if (gate->tenures)
        tl_membership_set_world(gate->tenures->cluster->membership, reload.world);
    gate->reloaded = done;
    gate->reloaded_context = context;
    gate->runners_reloading = gate->config->threads;
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_mailbox_write(tl_room_worker_inbox(gate->runners[i]),
                         (tl_thread_message){TL_MESSAGE_RELOAD, .size = sizeof reload}, &reload);
}

void tl_gate_stop(tl_gate *gate, void (*done)(void *context), void *context)
{
    if (gate->stopped)
        return;
    gate->stopped = done;
    gate->stopped_context = context;
    gate->runners_left = gate->config->threads;
    if (gate->tenures)
        tl_handover_begin(gate->tenures);

    for (tl_session *session = gate->seats; session < gate->seats + gate->seats_used; session++)
        if (session->link && !session->link->introduced)
            tl_session_refuse(gate, session, NULL, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_mailbox_reserve(tl_room_worker_inbox(gate->runners[i]),
                           (tl_thread_message){.kind = TL_MESSAGE_STOP});

    /* A runner that has stopped must get no more mail. */
    send_mail(&gate->before_sleep);
    uv_prepare_stop(&gate->before_sleep);
    uv_timer_stop(&gate->deadlines);
}

void tl_gate_join(tl_gate *gate)
{
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_room_worker_join(gate->runners[i]);
}

void tl_gate_destroy(tl_gate *gate)
{
    for (uint32_t i = 0; i < gate->config->threads; i++)
        tl_room_worker_destroy(gate->runners[i]);
    if (gate->tenures)
        tl_tenures_destroy(gate->tenures);
    tl_backlogs_release(gate);
    tl_directory_release(&gate->directory);
    tl_buffer_release(&gate->packet);
    tl_arena_destroy(gate->arena);
    free(gate->free_seats.items);
    free(gate->deletions.items);
    free(gate->room_gauges);
    free(gate->runners);
    free(gate->seats);
    free(gate);
}
