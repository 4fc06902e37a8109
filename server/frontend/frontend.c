#include "frontend/state.h"

#include "cluster/room_ownership.h"
#include "common/packets.h"
#include "frontend/pending_join.h"
#include "room/core/own_world.h"
#include "webhook/webhook.h"
#include <sodium.h>

enum { DEADLINE_CHECK_MS = 1000 / TL_STALL_SAMPLES_PER_SECOND };
enum { SPARE_SEATS = 64 }; /* from which a full node still redirects */

static void end_deletion(tl_frontend *frontend, size_t place, tl_status status)
{
    tl_pending_deletion deletion = frontend->deletions.items[place];
    frontend->deletions.items[place].done = NULL;
    if (deletion.done)
        deletion.done(deletion.context, status);
}

static void runner_stopped(tl_frontend *frontend)
{
    if (--frontend->runners_left > 0)
        return;
    for (size_t i = 0; i < frontend->deletions.capacity; i++)
        end_deletion(frontend, i, TL_ERR_STORAGE);
    if (frontend->ownership)
        tl_handover_finish(frontend->ownership);
    else
        frontend->stopped(frontend->stopped_context);
}

static void read_news_of_room(tl_frontend *frontend, const tl_thread_message *letter)
{
    tl_directory_entry *room = frontend->directory.by_number.items[letter->detail];
    if (letter->kind == TL_MESSAGE_ROOM_CLOSED)
        tl_directory_closed(&frontend->directory, room);
    else
        tl_directory_leave(&frontend->directory, room, tl_now());
    bool is_deleted = letter->kind == TL_MESSAGE_ROOM_DELETED;
    if (!is_deleted && letter->kind != TL_MESSAGE_DELETION_LOST)
        return;
    if (frontend->webhook)
        tl_webhook_room_deleted(frontend->webhook, room->name);
    end_deletion(frontend, letter->session, is_deleted ? TL_OK : TL_ERR_STORAGE);
}

static void read_news_of_session(tl_frontend *frontend, const tl_thread_message *letter,
                                 const uint8_t *body)
{
    tl_session *session = tl_session_find(frontend, letter->session);
    if (!session || session->is_displaced)
        return;
    bool is_handed_over =
        frontend->ownership && frontend->stopped && letter->detail == TL_ERR_SHUTDOWN;
    if (letter->kind == TL_MESSAGE_SEND) {
        tl_send_queue_add_packet(frontend, session, letter, body);
    } else if (letter->kind == TL_MESSAGE_EVENT_SELECTION) {
        tl_send_queue_add_selection(frontend, session, letter, body);
    } else if (letter->kind == TL_MESSAGE_HANDOVER_TOKEN) {
        tl_pending_join_set_handover_token(frontend, session, (const char *)body);
    } else if (session->room && (is_handed_over || letter->kind == TL_MESSAGE_DISPLACE)) {
        tl_pending_join_displace(frontend, session);
    } else {
        tl_pending_join_refund_token(frontend, session);
        tl_session_dismiss(frontend, session, letter->detail, body, letter->size);
    }
}

static bool read_letter(void *context, const tl_thread_message *letter, const uint8_t *body)
{
    tl_frontend *frontend = context;
    switch (letter->kind) {
    case TL_MESSAGE_EVENT_BATCH:
        tl_send_queues_set_batch(frontend, letter, body);
        break;
    case TL_MESSAGE_SEND:
    case TL_MESSAGE_EVENT_SELECTION:
    case TL_MESSAGE_DISCONNECT:
    case TL_MESSAGE_DISPLACE:
    case TL_MESSAGE_HANDOVER_TOKEN:
        read_news_of_session(frontend, letter, body);
        break;
    case TL_MESSAGE_WEBHOOK_EVENTS:
        tl_webhook_enqueue(frontend->webhook, body, letter->size);
        break;
    case TL_MESSAGE_RELOADED:
        if (--frontend->runners_reloading == 0)
            frontend->reloaded(frontend->reloaded_context);
        break;
    case TL_MESSAGE_STOPPED:
        runner_stopped(frontend);
        break;
    default:
        read_news_of_room(frontend, letter);
    }
    return true;
}

/* One wake-up for each runner, however many packets this turn of the loop has brought it. */
static void send_mail(uv_prepare_t *handle)
{
    tl_frontend *frontend = handle->data;
    for (uint32_t i = 0; i < frontend->config->threads; i++)
        tl_mailbox_send(tl_room_worker_inbox(frontend->workers[i]));
}

static void close_room(void *context, const tl_directory_entry *room)
{
    tl_frontend *frontend = context;
    tl_mailbox_reserve(tl_room_worker_inbox(frontend->workers[room->runner]),
                       (tl_thread_message){TL_MESSAGE_CLOSE_ROOM, .detail = room->number});
}

tl_directory_entry *tl_frontend_enter_room(tl_frontend *frontend, const char *name)
{
    tl_directory_entry *room = tl_directory_enter(&frontend->directory, name);
    return room;
}

tl_directory_entry *tl_frontend_open_room(tl_frontend *frontend, const char *name)
{
    tl_directory_entry *room = tl_frontend_enter_room(frontend, name);
    if (room)
        tl_mailbox_write(
            tl_room_worker_inbox(frontend->workers[room->runner]),
            (tl_thread_message){TL_MESSAGE_OPEN_ROOM, room->number, .size = strlen(name) + 1},
            name);
    return room;
}

static void evict_room(void *context, const char *name)
{
    tl_frontend *frontend = context;
    tl_directory_entry *room = tl_name_map_get(&frontend->directory.by_name, name);
    if (tl_now() - room->evicted_at < DEADLINE_CHECK_MS * TL_MILLISECOND)
        return;
    room->evicted_at = tl_now();
    tl_mailbox_reserve(tl_room_worker_inbox(frontend->workers[room->runner]),
                       (tl_thread_message){TL_MESSAGE_EVICT_ROOM, .detail = room->number});
    for (tl_session *session = frontend->slots; session < frontend->slots + frontend->slots_used;
         session++)
        if (session->room == room)
            tl_pending_join_displace(frontend, session);
}

static bool is_room_open(void *context, const char *name)
{
    const tl_frontend *frontend = context;
    return tl_name_map_get(&frontend->directory.by_name, name);
}

static bool has_space(void *context, const char *name, uint32_t pending_rooms)
{
    const tl_frontend *frontend = context;
    const tl_config *config = frontend->config;
    return frontend->sessions_in_rooms < config->max_clients &&
           ((name && strcmp(name, TL_MAIN_ROOM) == 0) ||
            frontend->directory.by_name.entries.count + pending_rooms < config->max_rooms);
}

static void open_orphaned_room(void *context, const char *name)
{
    tl_frontend_open_room(context, name);
}

static void report_stopped(void *context)
{
    const tl_frontend *frontend = context;
    frontend->stopped(frontend->stopped_context);
}

static const tl_room_ownership_callbacks ownership_callbacks = {.is_room_open = is_room_open,
                                                                .has_space = has_space,
                                                                .open_room = open_orphaned_room,
                                                                .evict_room = evict_room,
                                                                .is_token_in_use =
                                                                    tl_pending_join_uses_token,
                                                                .handed_over = report_stopped};

/* A few at a time, and never so many that a player's room finds no place. */
static void open_stragglers(tl_frontend *frontend)
{
    for (int i = 0;
         i < 8 && frontend->directory.by_name.entries.count <= frontend->config->max_rooms / 2;
         i++) {
        const char *name = tl_webhook_pending_room(frontend->webhook, frontend->stragglers_opened);
        if (!name)
            return;
        frontend->stragglers_opened++;
        if (!tl_name_map_get(&frontend->directory.by_name, name) && strcmp(name, TL_MAIN_ROOM) != 0)
            tl_frontend_open_room(frontend, name)->hurried = true;
    }
}

static void check_deadlines(uv_timer_t *timer)
{
    tl_frontend *frontend = timer->data;
    uint64_t now = tl_now();
    tl_stall_detector_sample(&frontend->vigil, now);
    for (tl_session *session = frontend->slots; session < frontend->slots + frontend->slots_used;
         session++)
        if (session->connection && !session->connection->hello_accepted &&
            now >= session->hello_due)
            tl_session_refuse(frontend, session, NULL, TL_ERR_TIMEOUT,
                              "no hello came within %g s (--hello-timeout)",
                              frontend->config->hello_timeout);
    tl_directory_expire(&frontend->directory, now, close_room, frontend);
    if (frontend->webhook)
        open_stragglers(frontend);
}

tl_frontend *tl_frontend_create(uv_loop_t *loop, const tl_frontend_setup *def)
{
    const tl_config *config = def->config;
    tl_frontend *frontend = TL_NEW(tl_frontend, 1);
    frontend->config = config;
    frontend->access = def->access;
    frontend->webhook = def->webhook;
    frontend->first_id = (tl_session_id)randombytes_uniform(1 << 30) << 32;
    frontend->slot_count = config->max_clients + (def->cluster ? SPARE_SEATS : 0);
    frontend->slots = TL_NEW(tl_session, frontend->slot_count);
    frontend->arena = tl_arena_create(&tl_aborting_allocator);
    frontend->packet.allocator = tl_aborting_allocator;
    frontend->dismissals.per_second = 2;
    frontend->room_gauges = TL_NEW(tl_room_gauges, (size_t)config->max_rooms + 1);
    tl_directory_init(&frontend->directory, config, def->cluster ? NULL : def->storage);

    frontend->workers = TL_NEW(tl_room_worker *, config->threads);
    for (uint32_t i = 0; i < config->threads; i++)
        frontend->workers[i] = tl_room_worker_start(&(tl_room_worker_def){
            .config = config,
            .access = def->access,
            .storage = def->storage,
            .webhook = def->webhook,
            .world_def = def->world_def,
            .room_gauges = frontend->room_gauges,
            .frontend_loop = loop,
            .frontend_handler = read_letter,
            .frontend = frontend,
            .first_room = TL_MAIN_ROOM,
            .first_world = i == 0 ? def->first_world : NULL,
        });

    if (def->cluster)
        frontend->ownership = tl_room_ownership_create(
            loop, def->cluster, def->access, def->webhook, &ownership_callbacks, frontend);
    tl_send_queues_start(frontend, loop);
    uv_prepare_init(loop, &frontend->before_sleep);
    uv_timer_init(loop, &frontend->deadlines);
    frontend->before_sleep.data = frontend->deadlines.data = frontend;
    uv_prepare_start(&frontend->before_sleep, send_mail);
    tl_stall_detector_start(&frontend->vigil, tl_now());
    uv_timer_start(&frontend->deadlines, check_deadlines, DEADLINE_CHECK_MS, DEADLINE_CHECK_MS);
    return frontend;
}

/* As a client would, so that hellos before and after it go to the same runner. */
static tl_status enter(tl_frontend *frontend, const char *name, tl_directory_entry **out,
                       tl_error *err)
{
    *out = frontend->stopped ? NULL : tl_frontend_enter_room(frontend, name);
    if (*out)
        return TL_OK;
    if (frontend->stopped)
        tl_fail(err, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    else
        tl_fail(err, TL_ERR_FULL, "the server has its %u rooms (--max-rooms)",
                frontend->config->max_rooms);
    return frontend->stopped ? TL_ERR_SHUTDOWN : TL_ERR_FULL;
}

tl_status tl_frontend_assign_world(tl_frontend *frontend, tl_connection *connection,
                                   const char *name, tl_own_world *own, tl_error *err)
{
    tl_directory_entry *room;
    tl_status status = enter(frontend, name, &room, err);
    if (status != TL_OK) {
        tl_own_world_destroy(own);
        return status;
    }
    room->pinned = !frontend->config->data && !frontend->ownership;
    connection->session->is_cleared = true;
    tl_thread_message letter = {TL_MESSAGE_SET_ROOM_WORLD, room->number, connection->session->id,
                                sizeof(void *) + strlen(name) + 1};
    uint8_t *body =
        tl_mailbox_reserve(tl_room_worker_inbox(frontend->workers[room->runner]), letter);
    memcpy(body, &own, sizeof(void *));
    memcpy(body + sizeof(void *), name, strlen(name) + 1);
    return TL_OK;
}

tl_status tl_frontend_delete_room(tl_frontend *frontend, const char *name,
                                  tl_deletion_callback *done, void *context, tl_error *err)
{
    tl_directory_entry *room;
    tl_status status = enter(frontend, name, &room, err);
    if (status != TL_OK)
        return status;
    tl_directory_mark_deleted(&frontend->directory, room);
    size_t place = 0;
    while (place < frontend->deletions.capacity && frontend->deletions.items[place].done)
        place++;
    TL_RESERVE_ZEROED(frontend->deletions, place + 1);
    frontend->deletions.items[place] = (tl_pending_deletion){done, context};
    tl_mailbox_write(
        tl_room_worker_inbox(frontend->workers[room->runner]),
        (tl_thread_message){TL_MESSAGE_DELETE_ROOM, room->number, place, strlen(name) + 1}, name);
    return TL_OK;
}

void tl_frontend_reload(tl_frontend *frontend, tl_reload_message reload,
                        void (*done)(void *context), void *context)
{
    if (frontend->ownership)
        tl_membership_set_world(frontend->ownership->cluster->membership, reload.world);
    frontend->reloaded = done;
    frontend->reloaded_context = context;
    frontend->runners_reloading = frontend->config->threads;
    for (uint32_t i = 0; i < frontend->config->threads; i++)
        tl_mailbox_write(tl_room_worker_inbox(frontend->workers[i]),
                         (tl_thread_message){TL_MESSAGE_RELOAD, .size = sizeof reload}, &reload);
}

void tl_frontend_stop(tl_frontend *frontend, void (*done)(void *context), void *context)
{
    if (frontend->stopped)
        return;
    frontend->stopped = done;
    frontend->stopped_context = context;
    frontend->runners_left = frontend->config->threads;
    if (frontend->ownership)
        tl_handover_begin(frontend->ownership);

    for (tl_session *session = frontend->slots; session < frontend->slots + frontend->slots_used;
         session++)
        if (session->connection && !session->connection->hello_accepted)
            tl_session_refuse(frontend, session, NULL, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    for (uint32_t i = 0; i < frontend->config->threads; i++)
        tl_mailbox_reserve(tl_room_worker_inbox(frontend->workers[i]),
                           (tl_thread_message){.kind = TL_MESSAGE_STOP});

    /* A runner that has stopped must get no more mail. */
    send_mail(&frontend->before_sleep);
    uv_prepare_stop(&frontend->before_sleep);
    uv_timer_stop(&frontend->deadlines);
}

void tl_frontend_join_workers(tl_frontend *frontend)
{
    for (uint32_t i = 0; i < frontend->config->threads; i++)
        tl_room_worker_join(frontend->workers[i]);
}

void tl_frontend_destroy(tl_frontend *frontend)
{
    for (uint32_t i = 0; i < frontend->config->threads; i++)
        tl_room_worker_destroy(frontend->workers[i]);
    if (frontend->ownership)
        tl_room_ownership_destroy(frontend->ownership);
    tl_send_queues_release(frontend);
    tl_directory_release(&frontend->directory);
    tl_buffer_release(&frontend->packet);
    tl_arena_destroy(frontend->arena);
    free(frontend->free_slots.items);
    free(frontend->deletions.items);
    free(frontend->room_gauges);
    free(frontend->workers);
    free(frontend->slots);
    free(frontend);
}
