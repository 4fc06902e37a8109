#include "room/runner.h"

#include "common/loop.h"
#include "common/packets.h"
#include "room/journal/keeper.h"
#include "room/passes.h"
#include <inttypes.h>

/* For which one room's events may wait for the next's. */
#define MAIL_INTERVAL (2 * TL_MILLISECOND)
#define READING_TIME (10 * TL_MILLISECOND)
#define MAX_UNREAD_MAIL (UINT64_C(256) << 20)

struct tl_runner {
    tl_venue venue;
    tl_access *access;
    tl_keeper *keeper; /* NULL without --data */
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
    tl_log_topic overruns;
};

static void on_timer(uv_timer_t *timer);

static void wake_up_by(tl_runner *runner, uint64_t due)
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
static void wake(tl_runner *runner, tl_room *room)
{
    if (room->awake || !room->world)
        return;
    uint64_t slept = tl_beat_advance(&room->beat, tl_now());
    if (tl_world_is_idle(room->world)) /* one that has just been loaded may not be */
        tl_room_skip(room, slept);
    room->awake = true;
    TL_PUSH(runner->awake, room);
    wake_up_by(runner, tl_beat_due(&room->beat));
}

/* One tick, however many are due: a late room stays late, and does not rush to catch up. */
static void play(tl_runner *runner, tl_room *room, uint64_t now)
{
    uint64_t missed = tl_beat_advance(&room->beat, now) - 1;
    tl_gauge_add(&runner->venue.gauges.overruns, missed > 0);
    if (missed > 0)
        tl_log_sparingly(&runner->overruns,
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

static void send_mail(tl_runner *runner)
{
    if (runner->keeper)
        tl_keeper_commit(runner->keeper);
    tl_mailbox_send(&runner->outbox);
    tl_gauge_set(&runner->venue.gauges.held_bytes,
                 runner->keeper ? runner->keeper->letters.size : 0);
}

static void play_due_rooms(tl_runner *runner)
{
    uint64_t now = tl_now(), mail_due = now + MAIL_INTERVAL, next_due = UINT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < runner->awake.count; i++) {
        tl_room *room = runner->awake.items[i];
        if (room->world && now >= tl_beat_due(&room->beat)) {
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
            if (tl_beat_due(&room->beat) < next_due)
                next_due = tl_beat_due(&room->beat);
        }
    }
    runner->awake.count = kept;
    wake_up_by(runner, next_due);
}

/* Rooms that say more than the gate can send, or the disk can take, have to run late. */
static bool must_wait(tl_runner *runner)
{
    uint64_t unread = runner->outbox.written - tl_mailbox_bytes_read(&runner->outbox);
    tl_keeper *keeper = runner->keeper;
    return keeper ? tl_keeper_is_stalled(keeper) || unread + keeper->letters.size > MAX_UNREAD_MAIL
                  : unread > MAX_UNREAD_MAIL;
}

static void on_timer(uv_timer_t *timer)
{
    tl_runner *runner = timer->data;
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
    tl_runner *runner = handle->data;
    runner->reading_until = 0;
    send_mail(runner);
}

static tl_room *room_numbered(tl_runner *runner, uint32_t number, const char *name)
{
    TL_RESERVE_ZEROED(runner->rooms, (size_t)number + 1);
    if (!runner->rooms.items[number])
        runner->rooms.items[number] =
            tl_room_create(&runner->venue, name, &runner->room_gauges[number]);
    return runner->rooms.items[number];
}

static void join(tl_runner *runner, const tl_letter *letter, const uint8_t *body)
{
    /* The gate has found the packet sound, and its first command a good hello. */
    tl_checker checker = {.arena = runner->venue.arena};
    tl_commands commands;
    tl_hello hello;
    tl_arena_reset(checker.arena);
    tl_packet_read(checker.arena, body, letter->size, TL_MAX_NESTING, &commands, NULL);
    tl_hello_read(&checker, commands.items, &hello);

    tl_error why;
    tl_ticket ticket;
    tl_status status = tl_access_admit(runner->access, &hello, checker.arena, &ticket, &why);
    tl_room *room = room_numbered(runner, letter->detail, hello.room);
    if (status == TL_OK && !room->world && runner->keeper) {
        tl_access_refund(runner->access, &ticket); /* the letter will come again */
        tl_keeper_open(runner->keeper, room, hello.role, letter, body);
        return;
    }
    if (status == TL_OK && !room->world)
        status = tl_room_load(room, &why);
    wake(runner, room);
    if (status == TL_OK)
        status = tl_budget_join(room, letter->session, &hello, &why);
    if (status != TL_OK) {
        tl_access_refund(runner->access, &ticket);
        tl_venue_dismiss(&runner->venue, letter->session, status, why.message, hello.ref);
        return;
    }
    if (runner->keeper)
        tl_storage_spend(runner->keeper->def.storage, &ticket);
    tl_member_run(tl_venue_member(&runner->venue, letter->session),
                  (tl_commands){commands.items + 1, commands.count - 1});
}

/* As for a client that comes and goes at once. */
static void open_stored(tl_runner *runner, uint32_t number, const char *name)
{
    tl_room *room = room_numbered(runner, number, name);
    if (room->world)
        tl_venue_vacate(&runner->venue, number);
    else
        tl_opening_defer(tl_keeper_begin_opening(runner->keeper, room, number),
                         &(tl_letter){TL_LETTER_LEAVE, .detail = number}, NULL);
}

static void end_room(tl_runner *runner, tl_room *room, tl_status status, const char *message)
{
    wake(runner, room);
    tl_room_say_goodbye(room, status, message);
}

static void send_receipt(tl_runner *runner, tl_letter receipt)
{
    if (runner->keeper)
        tl_keeper_send_after_all(runner->keeper, receipt);
    else
        tl_mailbox_draft(&runner->outbox, receipt);
}

static void evict(tl_runner *runner, uint32_t number)
{
    tl_room *room = number < runner->rooms.capacity ? runner->rooms.items[number] : NULL;
    if (room && room->world)
        tl_room_fail(room, TL_ERR_REDIRECT, "it is no longer this node's");
}

static void close_room(tl_runner *runner, uint32_t number)
{
    tl_room *room =
        room_numbered(runner, number, ""); /* its hellos may all have been turned away */
    end_room(runner, room, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    for (size_t i = 0; i < runner->awake.count; i++)
        if (runner->awake.items[i] == room)
            runner->awake.items[i] = runner->awake.items[--runner->awake.count];
    runner->rooms.items[number] = NULL;
    tl_room_destroy(room);
    send_receipt(runner, (tl_letter){TL_LETTER_CLOSED, .detail = number});
}

static void delete_room(tl_runner *runner, const tl_letter *letter, const uint8_t *name)
{
    tl_room *room = room_numbered(runner, letter->detail, (const char *)name);
    if (runner->keeper && tl_keeper_defers_deletion(runner->keeper, room, letter, name))
        return;
    end_room(runner, room, TL_ERR_DELETED, "the room was deleted");
    tl_own_world_destroy(room->own);
    room->own = NULL;
    if (runner->keeper)
        tl_keeper_erase(runner->keeper, room->name);
    send_receipt(runner, (tl_letter){TL_LETTER_DELETED, letter->detail, letter->session, 0});
}

/* A world is reloaded between ticks, so what it has been given gets its tick at once. */
static void end_tick_early(tl_runner *runner, tl_room *room)
{
    wake(runner, room);
    if (room->world)
        tl_room_tick(room);
}

static void assign(tl_runner *runner, const tl_letter *letter, const uint8_t *body)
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
        tl_venue_dismiss(&runner->venue, letter->session, status, why.message, NULL);
    if (room->world)
        wake_up_by(runner, tl_beat_due(&room->beat));
    tl_venue_vacate(&runner->venue, letter->detail);
}

static void reload(tl_runner *runner, const uint8_t *body)
{
    tl_reload news;
    memcpy(&news, body, sizeof news);
    for (size_t i = 0; i < runner->rooms.capacity; i++) {
        tl_room *room = runner->rooms.items[i];
        if (room && !room->own)
            end_tick_early(runner, room);
    }
    runner->venue.world_def.level = news.level;
    if (runner->keeper)
        tl_keeper_change_level(runner->keeper);
    for (size_t i = 0; i < runner->rooms.capacity; i++) {
        tl_room *room = runner->rooms.items[i];
        if (!room || !room->world || room->own)
            continue;
        tl_error why;
        tl_status status = tl_room_revise(room, news.revision, &why);
        if (status != TL_OK && room->world)
            tl_room_fail(room, status, why.message);
        wake_up_by(runner, tl_beat_due(&room->beat));
    }
    tl_mailbox_draft(&runner->outbox, (tl_letter){.kind = TL_LETTER_RELOADED});
}

static void stop(tl_runner *runner)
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
        tl_keeper_stop(runner->keeper);
    tl_mailbox_draft(&runner->outbox, (tl_letter){.kind = TL_LETTER_STOPPED});
    tl_mailbox_send(&runner->outbox);
    runner->stopped = true;
    uv_timer_stop(&runner->timer);
    if (runner->threaded)
        uv_stop(&runner->own_loop);
}

static void hand_to_member(tl_runner *runner, const tl_letter *letter, const uint8_t *body)
{
    tl_room_member *member = tl_venue_member(&runner->venue, letter->session);
    bool leaves = letter->kind == TL_LETTER_LEAVE || letter->kind == TL_LETTER_GOODBYE;
    if (!member && leaves)
        tl_venue_vacate(&runner->venue, letter->detail);
    if (!member)
        return; /* it was dismissed while the letter was on its way */
    wake(runner, member->room);
    if (letter->kind == TL_LETTER_PACKET)
        member->stamp = letter->detail;
    if (leaves)
        tl_budget_leave(member, letter);
    else if (letter->kind == TL_LETTER_PACKET)
        tl_member_receive(member, body, letter->size);
    else
        tl_member_refuse_oversized(member);
}

/* Joins and commands can take long. A pile of them must not keep ticks, or with one thread the
 * network, from their turn. */
static bool has_time_for_more(tl_runner *runner)
{
    uint64_t now = tl_now();
    if (!runner->reading_until)
        runner->reading_until = now + READING_TIME;
    return now < runner->reading_until;
}

static bool read_letter(void *context, const tl_letter *letter, const uint8_t *body)
{
    tl_runner *runner = context;
    if (runner->keeper && tl_keeper_intercepts(runner->keeper, letter, body))
        return has_time_for_more(runner);
    switch (letter->kind) {
    case TL_LETTER_JOIN:
        join(runner, letter, body);
        break;
    case TL_LETTER_ADDRESS:
        TL_RESERVE_ZEROED(runner->venue.addresses, (size_t)tl_seat_of(letter->session) + 1);
        runner->venue.addresses.items[tl_seat_of(letter->session)] = letter->detail;
        break;
    case TL_LETTER_CLOSE_ROOM:
        close_room(runner, letter->detail);
        break;
    case TL_LETTER_DELETE_ROOM:
        delete_room(runner, letter, body);
        break;
    case TL_LETTER_ASSIGN:
        assign(runner, letter, body);
        break;
    case TL_LETTER_OPEN:
        open_stored(runner, letter->detail, (const char *)body);
        break;
    case TL_LETTER_EVICT:
        evict(runner, letter->detail);
        break;
    case TL_LETTER_RELOAD:
        reload(runner, body);
        break;
    case TL_LETTER_STOP:
        stop(runner);
        break;
    default:
        hand_to_member(runner, letter, body);
    }
    bool was_quick = letter->kind == TL_LETTER_PACKET && tl_is_position(body, letter->size);
    return was_quick || has_time_for_more(runner);
}

/* In a crowd, a position costs little but its cache misses, and these then overlap. */
static void scout_letter(void *context, const tl_letter *letter, bool near)
{
    const tl_venue *venue = &((const tl_runner *)context)->venue;
    uint32_t seat = tl_seat_of(letter->session);
    if (letter->kind != TL_LETTER_PACKET || seat >= venue->seats.capacity)
        return;
    const tl_room_member *member = venue->seats.items[seat];
    if (member && near)
        tl_world_expect_move(member->room->world, member->entity);
    else if (member)
        tl_prefetch(member, offsetof(tl_room_member, held));
}

static void run_thread(void *context)
{
    tl_runner *runner = context;
    uv_run(&runner->own_loop, UV_RUN_DEFAULT);
}

static void open_first_room(tl_runner *runner, const tl_runner_def *def)
{
    tl_room *room = room_numbered(runner, 0, def->first_room);
    tl_error why; /* it has been logged, and the first hello tries again */
    if (runner->keeper)
        tl_keeper_adopt(runner->keeper, room, &def->storage->first_room, def->first_world, &why);
    else
        tl_room_adopt(room, def->first_world);
    wake(runner, room);
}

tl_runner *tl_runner_start(const tl_runner_def *def)
{
    tl_runner *runner = TL_NEW(tl_runner, 1);
    runner->access = def->access;
    runner->room_gauges = def->room_gauges;
    runner->threaded = def->config->threads > 1;
    runner->timer_due = UINT64_MAX;
    runner->overruns.per_second = 1;
    tl_venue_init(&runner->venue, def->config, def->world_def, &runner->outbox);
    runner->venue.webhook = def->webhook;

    uv_loop_t *loop = runner->threaded ? &runner->own_loop : def->gate_loop;
    if (runner->threaded)
        tl_uv_require(uv_loop_init(loop), "make an event loop");
    tl_mailbox_open(&runner->inbox, loop, read_letter, runner);
    runner->inbox.scout = scout_letter;
    tl_mailbox_open(&runner->outbox, def->gate_loop, def->gate_reader, def->gate);
    uv_timer_init(loop, &runner->timer);
    uv_prepare_init(loop, &runner->before_sleep);
    runner->timer.data = runner->before_sleep.data = runner;
    uv_prepare_start(&runner->before_sleep, end_turn);

    if (def->storage)
        runner->keeper = tl_keeper_start(
            &(tl_keeper_def){def->storage, &runner->venue, loop, read_letter, runner});
    if (def->first_world)
        open_first_room(runner, def);
    if (runner->threaded)
        tl_uv_require(uv_thread_create(&runner->thread, run_thread, runner), "start a thread");
    return runner;
}

tl_mailbox *tl_runner_inbox(tl_runner *runner)
{
    return &runner->inbox;
}

const tl_runner_gauges *tl_runner_gauges_of(const tl_runner *runner)
{
    return &runner->venue.gauges;
}

void tl_runner_join(tl_runner *runner)
{
    if (runner->threaded) {
        uv_thread_join(&runner->thread);
        tl_loop_close(&runner->own_loop);
    }
}

void tl_runner_destroy(tl_runner *runner)
{
    for (size_t i = 0; i < runner->rooms.capacity; i++)
        if (runner->rooms.items[i])
            tl_room_destroy(runner->rooms.items[i]);
    tl_keeper_destroy(runner->keeper);
    tl_venue_release(&runner->venue);
    tl_mailbox_release(&runner->inbox);
    tl_mailbox_release(&runner->outbox);
    free(runner->rooms.items);
    free(runner->awake.items);
    free(runner);
}
