#include "room/worker.h"

#include "common/loop.h"
#include "common/packets.h"
#include "room/clients/handover_tokens.h"
#include "room/journal/commit_queue.h"
#include <inttypes.h>

/* For which one room's events may wait for the next's. */
#define MAIL_INTERVAL (2 * TL_MILLISECOND)
#define READING_TIME (10 * TL_MILLISECOND)
#define MAX_UNREAD_MAIL (UINT64_C(256) << 20)

struct tl_room_worker {
    tl_worker_context venue;
    tl_access *access;
    tl_commit_queue *keeper; /* NULL without --data */
    tl_mailbox inbox, outbox;
    TL_ARRAY(tl_room *) rooms; /* by number; NULL where a room is closed or another runner's */
    TL_ARRAY(tl_room *) awake;
    tl_room_gauges *room_gauges;

    bool threaded, stopped;
    uv_thread_t thread;
    uv_loop_t own_loop;
    uv_prepare_t before_sleep;
    uv_timer_t timer;
    uint64_t timer_due;     /* UINT64_MAX while all rooms sleep */
    uint64_t reading_until; /* in this turn of the loop; 0 until a letter has been timed */
    tl_log_limiter overruns;
};

static void on_timer(uv_timer_t *timer);

static void wake_up_by(tl_room_worker *runner, uint64_t due)
{
    if (due >= runner->timer_due)
        return;
    runner->timer_due = due;
    uint64_t due_ms = (due + TL_MILLISECOND - 1) / TL_MILLISECOND;
    uint64_t now_ms = tl_loop_ms(runner->timer.loop);
    /* Never 0, and without updating the loop's time: libuv runs timers for as long as one is due,
     * so a room that is always late would starve the loop's I/O. */
    uv_timer_start(&runner->timer, on_timer, due_ms > now_ms ? due_ms - now_ms : 1, 0);
}

/* The ticks that a room has slept through are counted before anything new reaches it. */
static void wake(tl_room_worker *runner, tl_room *room)
{
    if (room->awake || !room->world)
        return;
    uint64_t slept = tl_tick_schedule_advance(&room->beat, tl_now());
    if (tl_world_is_idle(room->world)) /* one that has just been loaded may not be */
        tl_room_skip(room, slept);
    room->awake = true;
    TL_PUSH(runner->awake, room);
    wake_up_by(runner, tl_tick_schedule_next_due(&room->beat));
}

/* One tick, however many are due: a late room stays late, and does not rush to catch up. */
static void play(tl_room_worker *runner, tl_room *room, uint64_t now)
{
    uint64_t missed = tl_tick_schedule_advance(&room->beat, now) - 1;
    tl_gauge_add(&runner->venue.gauges.overruns, missed > 0);
    if (missed > 0)
        tl_log_rate_limited(&runner->overruns,
                            "room %s is running late, by %" PRIu64 " of its %.1f ms ticks; "
                            "its own last step took %.1f ms",
                            tl_quote(room->name).text, missed,
                            (double)room->beat.period / TL_MILLISECOND,
                            (double)room->last_tick_took / TL_MILLISECOND);
    tl_room_tick(room);
}

static void note_tick_time(tl_room *room, uint64_t took)
{
    int bucket = 0;
    while (bucket < TL_TICK_BUCKETS - 1 && took > tl_tick_bucket_end(bucket))
        bucket++;
    tl_gauge_add(&room->venue->gauges.ticks[bucket], 1);
    tl_gauge_add(&room->venue->gauges.tick_time, took);
    tl_gauge_set(&room->gauges->tick_time, took);
    room->last_tick_took = took;
}

static void send_mail(tl_room_worker *runner)
{
    if (runner->keeper)
        tl_commit_queue_commit(runner->keeper);
    tl_mailbox_send(&runner->outbox);
    tl_gauge_set(&runner->venue.gauges.held_bytes,
                 runner->keeper ? runner->keeper->letters.size : 0);
}

static void play_due_rooms(tl_room_worker *runner)
{
    uint64_t now = tl_now(), mail_due = now + MAIL_INTERVAL, next_due = UINT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < runner->awake.count; i++) {
        tl_room *room = runner->awake.items[i];
        if (room->world && now >= tl_tick_schedule_next_due(&room->beat)) {
            uint64_t began = now;
            play(runner, room, now);
            now = tl_now();
            note_tick_time(room, now - began);
            room->awake = !tl_room_may_sleep(room);
        }
        if (now >= mail_due) {
            send_mail(runner);
            mail_due = now + MAIL_INTERVAL;
        }
        room->awake &= room->world != NULL;
        if (room->awake) {
            runner->awake.items[kept++] = room;
            if (tl_tick_schedule_next_due(&room->beat) < next_due)
                next_due = tl_tick_schedule_next_due(&room->beat);
        }
    }
    runner->awake.count = kept;
    wake_up_by(runner, next_due);
}

/* Rooms that say more than the gate can send, or the disk can take, have to run late. */
static bool must_wait(tl_room_worker *runner)
{
    uint64_t unread = runner->outbox.written - tl_mailbox_bytes_read(&runner->outbox);
    tl_commit_queue *keeper = runner->keeper;
    return keeper ? tl_commit_queue_is_stalled(keeper) ||
                        unread + keeper->letters.size > MAX_UNREAD_MAIL
                  : unread > MAX_UNREAD_MAIL;
}

static void on_timer(uv_timer_t *timer)
{
    tl_room_worker *runner = timer->data;
    tl_mailbox_read(&runner->inbox);
    if (runner->stopped)
        return;
    runner->timer_due = UINT64_MAX;
    if (must_wait(runner))
        wake_up_by(runner, tl_now() + MAIL_INTERVAL);
    else
        play_due_rooms(runner);
}

static void end_turn(uv_prepare_t *handle)
{
    tl_room_worker *runner = handle->data;
    runner->reading_until = 0;
    send_mail(runner);
}

static tl_room *room_numbered(tl_room_worker *runner, uint32_t number, const char *name)
{
    TL_RESERVE_ZEROED(runner->rooms, (size_t)number + 1);
    if (!runner->rooms.items[number])
        runner->rooms.items[number] =
            tl_room_create(&runner->venue, name, &runner->room_gauges[number]);
    return runner->rooms.items[number];
}

static void join(tl_room_worker *runner, const tl_thread_message *letter, const uint8_t *body)
{
    /* The gate has found the packet sound, and its first command a good hello. */
    tl_checker checker = {.arena = runner->venue.arena};
    tl_packet_commands commands;
    tl_hello hello;
    tl_arena_reset(checker.arena);
    tl_packet_read(checker.arena, body, letter->size, TL_MAX_NESTING, &commands, NULL);
    tl_hello_read(&checker, commands.items, &hello);

    tl_error why;
    tl_token_use ticket;
    tl_status status = tl_access_admit(runner->access, &hello, checker.arena, &ticket, &why);
    tl_room *room = room_numbered(runner, letter->detail, hello.room);
    if (status == TL_OK && !room->world && runner->keeper) {
        tl_access_refund(runner->access, &ticket); /* the letter will come again */
        tl_commit_queue_open(runner->keeper, room, hello.role, letter, body);
        return;
    }
    if (status == TL_OK && !room->world)
        status = tl_room_load(room, &why);
    wake(runner, room);
    if (status == TL_OK)
        status = tl_budget_join(room, letter->session, &hello, &why);
    if (status != TL_OK) {
        tl_access_refund(runner->access, &ticket);
        tl_worker_context_dismiss(&runner->venue, letter->session, status, why.message, hello.ref);
        return;
    }
    if (runner->keeper)
        tl_storage_record_used_token(runner->keeper->def.storage, &ticket);
    tl_member_run(tl_worker_context_member(&runner->venue, letter->session),
                  (tl_packet_commands){commands.items + 1, commands.count - 1});
}

/* As for a client that comes and goes at once. */
static void open_stored(tl_room_worker *runner, uint32_t number, const char *name)
{
    tl_room *room = room_numbered(runner, number, name);
    if (room->world)
        tl_worker_context_vacate(&runner->venue, number);
    else
        tl_opening_defer(tl_commit_queue_begin_opening(runner->keeper, room, number),
                         &(tl_thread_message){TL_MESSAGE_CONNECTION_LOST, .detail = number}, NULL);
}

static void end_room(tl_room_worker *runner, tl_room *room, tl_status status, const char *message)
{
    wake(runner, room);
    tl_room_say_goodbye(room, status, message);
}

static void send_receipt(tl_room_worker *runner, tl_thread_message receipt)
{
    if (runner->keeper)
        tl_commit_queue_send_after_all(runner->keeper, receipt);
    else
        tl_mailbox_reserve(&runner->outbox, receipt);
}

static void evict(tl_room_worker *runner, uint32_t number)
{
    tl_room *room = number < runner->rooms.capacity ? runner->rooms.items[number] : NULL;
    if (room && room->world)
        tl_room_fail(room, TL_ERR_REDIRECT, "it is no longer this node's");
}

static void close_room(tl_room_worker *runner, uint32_t number)
{
    tl_room *room =
        room_numbered(runner, number, ""); /* its hellos may all have been turned away */
    end_room(runner, room, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    for (size_t i = 0; i < runner->awake.count; i++)
        if (runner->awake.items[i] == room)
            runner->awake.items[i] = runner->awake.items[--runner->awake.count];
    runner->rooms.items[number] = NULL;
    tl_room_destroy(room);
    send_receipt(runner, (tl_thread_message){TL_MESSAGE_ROOM_CLOSED, .detail = number});
}

static void delete_room(tl_room_worker *runner, const tl_thread_message *letter,
                        const uint8_t *name)
{
    tl_room *room = room_numbered(runner, letter->detail, (const char *)name);
    if (runner->keeper && tl_commit_queue_defers_deletion(runner->keeper, room, letter, name))
        return;
    end_room(runner, room, TL_ERR_DELETED, "the room was deleted");
    tl_own_world_destroy(room->own);
    room->own = NULL;
    if (runner->keeper)
        tl_commit_queue_erase(runner->keeper, room->name);
    send_receipt(runner,
                 (tl_thread_message){TL_MESSAGE_ROOM_DELETED, letter->detail, letter->session, 0});
}

/* A world is reloaded between ticks, so what it has been given gets its tick at once. */
static void end_tick_early(tl_room_worker *runner, tl_room *room)
{
    wake(runner, room);
    if (room->world)
        tl_room_tick(room);
}

static void assign(tl_room_worker *runner, const tl_thread_message *letter, const uint8_t *body)
{
    tl_own_world *own;
    memcpy(&own, body, sizeof(tl_own_world *));
    tl_room *room = room_numbered(runner, letter->detail, (const char *)body + sizeof(void *));
    if (room->opening) {
        tl_opening_defer(room->opening, letter, body);
        return;
    }
    end_tick_early(runner, room);
    tl_error why;
    tl_status status = tl_room_assign(room, own, &why);
    if (status != TL_OK)
        tl_worker_context_dismiss(&runner->venue, letter->session, status, why.message, NULL);
    if (room->world)
        wake_up_by(runner, tl_tick_schedule_next_due(&room->beat));
    tl_worker_context_vacate(&runner->venue, letter->detail);
}

static void reload(tl_room_worker *runner, const uint8_t *body)
{
    tl_reload_message news;
    memcpy(&news, body, sizeof news);
    for (size_t i = 0; i < runner->rooms.capacity; i++) {
        tl_room *room = runner->rooms.items[i];
        if (room && !room->own)
            end_tick_early(runner, room);
    }
    runner->venue.world_def.level = news.level;
    if (runner->keeper)
        tl_commit_queue_change_level(runner->keeper);
    for (size_t i = 0; i < runner->rooms.capacity; i++) {
        tl_room *room = runner->rooms.items[i];
        if (!room || !room->world || room->own)
            continue;
        tl_error why;
        tl_status status = tl_room_revise(room, news.revision, &why);
        if (status != TL_OK && room->world)
            tl_room_fail(room, status, why.message);
        wake_up_by(runner, tl_tick_schedule_next_due(&room->beat));
    }
    tl_mailbox_reserve(&runner->outbox, (tl_thread_message){.kind = TL_MESSAGE_RELOADED});
}

static void stop(tl_room_worker *runner)
{
    for (size_t i = 0; i < runner->rooms.capacity; i++)
        if (runner->rooms.items[i] && runner->rooms.items[i]->opening)
            tl_opening_abandon(runner->rooms.items[i]->opening);
    for (size_t i = 0; i < runner->rooms.capacity; i++) {
        tl_room *room = runner->rooms.items[i];
        if (room && runner->access)
            tl_passes_issue(room, &runner->access->secret);
        if (room)
            end_room(runner, room, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    }
    if (runner->keeper)
        tl_commit_queue_stop(runner->keeper);
    tl_mailbox_reserve(&runner->outbox, (tl_thread_message){.kind = TL_MESSAGE_STOPPED});
    tl_mailbox_send(&runner->outbox);
    runner->stopped = true;
    uv_timer_stop(&runner->timer);
    if (runner->threaded)
        uv_stop(&runner->own_loop);
}

static void hand_to_member(tl_room_worker *runner, const tl_thread_message *letter,
                           const uint8_t *body)
{
    tl_room_member *member = tl_worker_context_member(&runner->venue, letter->session);
    bool leaves = letter->kind == TL_MESSAGE_CONNECTION_LOST || letter->kind == TL_MESSAGE_GOODBYE;
    if (!member && leaves)
        tl_worker_context_vacate(&runner->venue, letter->detail);
    if (!member)
        return; /* it was dismissed while the letter was on its way */
    wake(runner, member->room);
    if (letter->kind == TL_MESSAGE_PACKET)
        member->stamp = letter->detail;
    if (leaves)
        tl_budget_leave(member, letter);
    else if (letter->kind == TL_MESSAGE_PACKET)
        tl_member_receive(member, body, letter->size);
    else
        tl_member_refuse_oversized(member);
}

/* Joins and commands can take long. A pile of them must not keep ticks, or with one thread the
 * network, from their turn. */
static bool has_time_for_more(tl_room_worker *runner)
{
    uint64_t now = tl_now();
    if (!runner->reading_until)
        runner->reading_until = now + READING_TIME;
    return now < runner->reading_until;
}

static bool read_letter(void *context, const tl_thread_message *letter, const uint8_t *body)
{
    tl_room_worker *runner = context;
    if (runner->keeper && tl_commit_queue_intercepts(runner->keeper, letter, body))
        return has_time_for_more(runner);
    switch (letter->kind) {
    case TL_MESSAGE_JOIN:
        join(runner, letter, body);
        break;
    case TL_MESSAGE_CLIENT_ADDRESS:
        TL_RESERVE_ZEROED(runner->venue.addresses, (size_t)tl_session_slot_of(letter->session) + 1);
        runner->venue.addresses.items[tl_session_slot_of(letter->session)] = letter->detail;
        break;
    case TL_MESSAGE_CLOSE_ROOM:
        close_room(runner, letter->detail);
        break;
    case TL_MESSAGE_DELETE_ROOM:
        delete_room(runner, letter, body);
        break;
    case TL_MESSAGE_SET_ROOM_WORLD:
        assign(runner, letter, body);
        break;
    case TL_MESSAGE_OPEN_ROOM:
        open_stored(runner, letter->detail, (const char *)body);
        break;
    case TL_MESSAGE_EVICT_ROOM:
        evict(runner, letter->detail);
        break;
    case TL_MESSAGE_RELOAD:
        reload(runner, body);
        break;
    case TL_MESSAGE_STOP:
        stop(runner);
        break;
    default:
        hand_to_member(runner, letter, body);
    }
    bool was_quick = letter->kind == TL_MESSAGE_PACKET && tl_is_position(body, letter->size);
    return was_quick || has_time_for_more(runner);
}

/* In a crowd, a position costs little but its cache misses, and these then overlap. */
static void scout_letter(void *context, const tl_thread_message *letter, bool near)
{
    const tl_worker_context *venue = &((const tl_room_worker *)context)->venue;
    uint32_t seat = tl_session_slot_of(letter->session);
    if (letter->kind != TL_MESSAGE_PACKET || seat >= venue->seats.capacity)
        return;
    const tl_room_member *member = venue->seats.items[seat];
    if (member && near)
        tl_world_prefetch_move(member->room->world, member->entity);
    else if (member)
        tl_prefetch(member, offsetof(tl_room_member, held));
}

static void run_thread(void *context)
{
    tl_room_worker *runner = context;
    uv_run(&runner->own_loop, UV_RUN_DEFAULT);
}

static void open_first_room(tl_room_worker *runner, const tl_room_worker_def *def)
{
    tl_room *room = room_numbered(runner, 0, def->first_room);
    tl_error why; /* it has been logged, and the first hello tries again */
    if (runner->keeper)
        tl_commit_queue_adopt(runner->keeper, room, &def->storage->first_room, def->first_world,
                              &why);
    else
        tl_room_adopt(room, def->first_world);
    wake(runner, room);
}

tl_room_worker *tl_room_worker_start(const tl_room_worker_def *def)
{
    tl_room_worker *runner = TL_NEW(tl_room_worker, 1);
    runner->access = def->access;
    runner->room_gauges = def->room_gauges;
    runner->threaded = def->config->threads > 1;
    runner->timer_due = UINT64_MAX;
    runner->overruns.per_second = 1;
    tl_worker_context_init(&runner->venue, def->config, def->world_def, &runner->outbox);
    runner->venue.webhook = def->webhook;

    uv_loop_t *loop = runner->threaded ? &runner->own_loop : def->frontend_loop;
    if (runner->threaded)
        tl_uv_require(uv_loop_init(loop), "make an event loop");
    tl_mailbox_open(&runner->inbox, loop, read_letter, runner);
    runner->inbox.prefetch = scout_letter;
    tl_mailbox_open(&runner->outbox, def->frontend_loop, def->frontend_handler, def->frontend);
    uv_timer_init(loop, &runner->timer);
    uv_prepare_init(loop, &runner->before_sleep);
    runner->timer.data = runner->before_sleep.data = runner;
    uv_prepare_start(&runner->before_sleep, end_turn);

    if (def->storage)
        runner->keeper = tl_commit_queue_start(
            &(tl_commit_queue_def){def->storage, &runner->venue, loop, read_letter, runner});
    if (def->first_world)
        open_first_room(runner, def);
    if (runner->threaded)
        tl_uv_require(uv_thread_create(&runner->thread, run_thread, runner), "start a thread");
    return runner;
}

tl_mailbox *tl_room_worker_inbox(tl_room_worker *runner)
{
    return &runner->inbox;
}

const tl_worker_gauges *tl_room_worker_gauges(const tl_room_worker *runner)
{
    return &runner->venue.gauges;
}

void tl_room_worker_join(tl_room_worker *runner)
{
    if (runner->threaded) {
        uv_thread_join(&runner->thread);
        tl_loop_close(&runner->own_loop);
    }
}

void tl_room_worker_destroy(tl_room_worker *runner)
{
    for (size_t i = 0; i < runner->rooms.capacity; i++)
        if (runner->rooms.items[i])
            tl_room_destroy(runner->rooms.items[i]);
    tl_commit_queue_destroy(runner->keeper);
    tl_worker_context_release(&runner->venue);
    tl_mailbox_release(&runner->inbox);
    tl_mailbox_release(&runner->outbox);
    free(runner->rooms.items);
    free(runner->awake.items);
    free(runner);
}
