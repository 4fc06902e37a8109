#include "room/core/room.h"

#include "base/limits.h"
#include "common/loop.h"
#include "common/world_loader.h"
#include "room/audience/delivery.h"
#include "room/audience/webhook_feed.h"
#include "room/journal/commit_queue.h"
#include <inttypes.h>
#include <stdio.h>

/* If all rooms ticked at once, the last one's events would wait behind those of all the others. */
enum { PHASES = 8, ROOMS_IN_STEP = 8 };

tl_room *tl_room_create(tl_worker_context *venue, const char *name, tl_room_gauges *gauges)
{
    tl_room *room = TL_NEW(tl_room, 1);
    room->gauges = gauges;
    room->venue = venue;
    room->phase = (double)(venue->rooms_made++ / ROOMS_IN_STEP % PHASES) / PHASES;
    room->outbox = venue->outbox;
    room->name = tl_must_alloc(strdup(name));
    room->answer_bytes.allocator = room->shared_snapshot.bytes.allocator = tl_aborting_allocator;
    return room;
}

void tl_room_destroy(tl_room *room)
{
    if (room->world)
        tl_world_destroy(room->world);
    tl_own_world_destroy(room->own);
    tl_name_map_release(&room->by_name);
    tl_player_sessions_release(&room->places);
    tl_budgets_release(&room->budgets);
    tl_history_close(&room->history);
    tl_buffer_release(&room->answer_bytes);
    tl_buffer_release(&room->shared_snapshot.bytes);
    free(room->players.items);
    free(room->backends.items);
    free(room->figures.items);
    free(room->holders.items);
    free(room->answers.items);
    free(room->name);
    free(room);
}

tl_world_def tl_room_world_def(const tl_room *room)
{
    tl_world_def def = room->venue->world_def;
    if (room->own)
        def.level = &room->own->level;
    return def;
}

static void show_gauges(const tl_room *room)
{
    tl_gauge_set(&room->gauges->open, room->world != NULL);
    tl_gauge_set(&room->gauges->players, room->players.count);
    tl_gauge_set(&room->gauges->backends, room->backends.count);
    tl_gauge_set(&room->gauges->seq, room->world ? tl_world_published_seq(room->world) : 0);
}

void tl_room_adopt(tl_room *room, tl_world *world)
{
    uint64_t random = 0;
    tl_uv_require(uv_random(NULL, NULL, &random, sizeof random, 0, NULL), "get random bytes");
    snprintf(room->incarnation, sizeof room->incarnation, "%016" PRIx64, random);
    room->world = world;
    tl_history_open(&room->history, &room->venue->archive);
    if (room->venue->config->http) /* whose readers come only afterwards */
        tl_history_add_reader(&room->history, TL_DEFAULT_EVENTS);
    if (room->venue->webhook)
        tl_history_add_reader(&room->history, room->venue->config->webhook_events);
    show_gauges(room);
    room->beat = tl_tick_schedule_start(tl_world_tick_rate(world), room->phase, tl_now());
}

tl_status tl_room_load(tl_room *room, tl_error *err)
{
    tl_world *world = NULL;
    tl_world_def def = tl_room_world_def(room);
    tl_status status = tl_world_create(&def, &world, err);
    if (status == TL_OK)
        tl_room_adopt(room, world);
    else
        tl_log_rate_limited(&room->venue->warnings, "cannot open room %s: %s",
                            tl_quote(room->name).text, err->message);
    return status;
}

void tl_room_answer(tl_room_member *member, tl_event_kind kind, const tl_value *ref)
{
    tl_room *room = member->room;
    tl_event reply = {.kind = kind, .tick = tl_world_tick(room->world) + 1, .ref = ref};
    size_t start = room->answer_bytes.size;
    tl_event_write(&room->answer_bytes, &reply, room->venue->arena);
    TL_PUSH(room->answers, (tl_answer){member->session, room->answer_bytes.size - start});
}

static void dismiss_all(tl_members *members, tl_status status, const char *message)
{
    while (members->count > 0) {
        tl_room_member *member = members->items[members->count - 1];
        tl_member_dismiss(member, status, message);
        tl_roster_remove(member);
    }
}

/* The next hello starts the room afresh: from what is stored, or as a new incarnation. */
static void end_world(tl_room *room, tl_status status, const char *message)
{
    dismiss_all(&room->players, status, message);
    dismiss_all(&room->backends, status, message);
    tl_player_sessions_release(&room->places);
    if (room->kept)
        tl_room_journal_end(room, status == TL_ERR_SHUTDOWN || status == TL_ERR_DELETED);
    tl_history_close(&room->history);
    tl_world_destroy(room->world);
    room->world = NULL;
    show_gauges(room);
    free(room->figures.items);
    memset(&room->figures, 0, sizeof room->figures);
}

void tl_room_fail(tl_room *room, tl_status status, const char *cause)
{
    tl_log_rate_limited(&room->venue->warnings, "room %s was closed: %s", tl_quote(room->name).text,
                        cause);
    end_world(room, status, cause);
}

void tl_room_tick(tl_room *room)
{
    tl_arena_reset(room->venue->arena);
    tl_room_release_moves(room);
    tl_player_sessions_expire(room, false);
    if (!tl_world_is_idle(room->world))
        room->last_busy_tick = tl_world_tick(room->world) + 1;
    room->steps++;
    uint64_t seq = tl_world_published_seq(room->world);
    tl_buffer_clear(&room->shared_snapshot.bytes);

    if (tl_room_step(room) != TL_OK) {
        tl_room_fail(room, TL_ERR_MEMORY,
                     room->venue->config->limits.memory_mib
                         ? "the room ran out of memory (--max-room-mib)"
                         : "the room ran out of memory");
        return;
    }
    tl_budgets_charge_tick(room);
    tl_deliver_events(room);
    tl_deliver_positions(room);
    if (room->venue->webhook)
        tl_tell_webhook(room, seq);
    tl_gauge_add(&room->venue->gauges.events, tl_world_published_seq(room->world) - seq);
    show_gauges(room);

    tl_error why;
    tl_status status = room->kept ? tl_room_journal_end_tick(room, &why) : TL_OK;
    if (status != TL_OK)
        tl_room_fail(room, status, why.message);
}

tl_status tl_room_revise(tl_room *room, const tl_revision *revision, tl_error *err)
{
    double old_rate = tl_world_tick_rate(room->world);
    tl_status status = tl_room_reload(room, revision, err);
    if (status == TL_ERR_MEMORY)
        tl_room_fail(room, status, err->message);
    else if (tl_world_tick_rate(room->world) != old_rate)
        room->beat = tl_tick_schedule_start(tl_world_tick_rate(room->world), room->phase, tl_now());
    return status;
}

void tl_room_log_revision(const tl_room *room, tl_revision_counts counts)
{
    tl_log(TL_LOG_INFO, "room %s has taken another world file: " TL_REVISION_COUNTS_FORMAT,
           tl_quote(room->name).text, counts.added, counts.changed, counts.removed);
}

tl_status tl_room_assign(tl_room *room, tl_own_world *own, tl_error *err)
{
    tl_revision_def def = {tl_room_world_def(room).level, &own->level,
                           .limits = &tl_highest_limits};
    tl_revision *revision = NULL;
    if (room->world && own->level.size == 0) {
        tl_own_world_destroy(own);
        return tl_fail(err, TL_ERR_BAD_VALUE, TL_EMPTY_FILE_MESSAGE);
    }
    tl_own_world *old = room->own;
    room->own = own;
    tl_status status = room->world ? tl_revision_create(&def, &revision, err) : TL_OK;
    if (revision)
        status = tl_room_revise(room, revision, err);
    if (revision && status == TL_OK)
        tl_room_log_revision(room, tl_revision_count(revision));
    tl_revision_destroy(revision);
    room->own = status == TL_OK ? own : old;
    tl_own_world_destroy(status == TL_OK ? old : own);
    return status;
}

bool tl_room_may_sleep(const tl_room *room)
{
    return !room->world || (tl_world_is_idle(room->world) && !room->positions_owed &&
                            !room->places.away && room->holders.count == 0);
}

static void disconnect_all(tl_room *room, const tl_members *members)
{
    for (size_t i = 0; i < members->count; i++) {
        const tl_room_member *member = members->items[i];
        tl_room_disconnect(room, tl_member_owner(member));
    }
}

void tl_room_say_goodbye(tl_room *room, tl_status status, const char *message)
{
    if (!room->world)
        return;
    /* They leave the world but stay to listen, so each hears its own exits. */
    tl_room_release_moves(room);
    tl_player_sessions_expire(room, true);
    disconnect_all(room, &room->players);
    disconnect_all(room, &room->backends);
    if (room->kept || room->players.count + room->backends.count > 0)
        tl_room_tick(room);
    if (room->world)
        end_world(room, status, message);
}
