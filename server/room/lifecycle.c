#include "room/lifecycle.h"

#include "base/limits.h"
#include "common/loop.h"
#include "common/world_loader.h"
#include "room/audience/delivery.h"
#include "room/audience/webhook_feed.h"
#include "room/clients/kick.h"
#include "room/clients/leave.h"
#include "room/clients/moves.h"
#include "room/core/roster.h"
#include "room/journal/room_journal.h"
#include "room/limits/budget.h"
#include "room/limits/last_positions.h"
#include <inttypes.h>
#include <stdio.h>

/* Rooms are spread over the phases of a tick period, a few at a time. If all of them ticked at
 * once, the events of the last would wait behind those of all the others. */
enum { PHASE_COUNT = 8, ROOMS_PER_GROUP = 8 };

tl_room *tl_room_create(tl_worker_context *context, const char *name, tl_room_gauges *gauges)
{
    tl_room *room = TL_NEW(tl_room, 1);
    room->gauges = gauges;
    room->context = context;
    room->phase = (double)(context->rooms_created++ / ROOMS_PER_GROUP % PHASE_COUNT) / PHASE_COUNT;
    room->outbox = context->outbox;
    room->name = tl_strdup(name);
    room->reply_bytes.allocator = tl_aborting_allocator;
    return room;
}

void tl_room_destroy(tl_room *room)
{
    tl_world_destroy(room->world);
    tl_world_override_destroy(room->world_override);
    tl_name_map_release(&room->members_by_name);
    tl_player_sessions_release(&room->player_sessions);
    tl_last_positions_release(&room->last_positions);
    tl_revoked_keys_release(&room->revoked_keys);
    tl_budget_table_release(&room->budgets);
    tl_history_close(&room->history);
    tl_buffer_release(&room->reply_bytes);
    free(room->players.items);
    free(room->backends.items);
    free(room->position_subscribers.items);
    free(room->sessions_with_held_move.items);
    free(room->replies.items);
    free(room->name);
    free(room);
}

tl_world_def tl_room_world_def(const tl_room *room)
{
    tl_world_def def = room->context->world_def;
    if (room->world_override) {
        def.level = &room->world_override->level;
        def.world_template = NULL;
    }
    return def;
}

static void update_gauges(const tl_room *room)
{
    tl_gauge_set(&room->gauges->open, room->world != NULL);
    tl_gauge_set(&room->gauges->players, room->players.count);
    tl_gauge_set(&room->gauges->backends, room->backends.count);
}

static void restart_schedule(tl_room *room)
{
    room->schedule = tl_tick_schedule_start(tl_world_tick_rate(room->world), room->phase, tl_now());
}

void tl_room_start_incarnation(tl_room *room, tl_world *world)
{
    uint64_t random = 0;
    tl_uv_require(uv_random(NULL, NULL, &random, sizeof random, 0, NULL), "get random bytes");
    snprintf(room->incarnation, sizeof room->incarnation, "%016" PRIx64, random);
    room->world = world;
    room->clock = tl_room_clock_start(tl_world_unix_time(world));

    tl_worker_context *context = room->context;
    tl_history_open(&room->history, &context->histories);
    if (context->config->http) /* an HTTP client asks for events only after they have happened */
        tl_history_add_reader(&room->history, TL_DEFAULT_EVENTS);
    if (context->webhook)
        tl_history_add_reader(&room->history, context->config->webhook_events);
    update_gauges(room);
    restart_schedule(room);
}

tl_status tl_room_create_world(tl_room *room, tl_error *err)
{
    tl_world *world = NULL;
    tl_world_def def = tl_room_world_def(room);
    tl_status status = tl_world_create(&def, &world, err);
    if (status == TL_OK)
        tl_room_start_incarnation(room, world);
    else
        tl_log_rate_limited(&room->context->warnings, "cannot open room %s: %s",
                            tl_quote(room->name).text, err->message);
    return status;
}

static void disconnect_members(tl_room_member_list *members, tl_status status, const char *reason)
{
    while (members->count > 0) {
        tl_room_member *member = members->items[members->count - 1];
        tl_room_member_disconnect(member, status, reason);
        tl_roster_remove(member);
    }
}

static void destroy_world(tl_room *room, tl_status status, const char *reason)
{
    disconnect_members(&room->players, status, reason);
    disconnect_members(&room->backends, status, reason);
    tl_player_sessions_release(&room->player_sessions);
    tl_last_positions_release(&room->last_positions);
    if (room->journal)
        tl_room_journal_close(room, status == TL_ERR_SHUTDOWN || status == TL_ERR_DELETED);
    tl_history_close(&room->history);
    tl_world_destroy(room->world);
    room->world = NULL;
    update_gauges(room);
}

void tl_room_fail(tl_room *room, tl_status status, const char *reason)
{
    tl_log_rate_limited(&room->context->warnings, "room %s was closed: %s",
                        tl_quote(room->name).text, reason);
    destroy_world(room, status, reason);
}

/* This follows tl_deliver_events, because the order in which events are encoded is the order in
 * which clients get them. Positions come last, because they reset the encoder. */
static void publish_tick(tl_room *room, uint64_t seq_before)
{
    if (room->context->webhook)
        tl_webhook_feed_send_tick(room, seq_before);
    if (room->journal)
        tl_room_journal_add_events(room);
    tl_deliver_positions(room);
    tl_gauge_add(&room->context->gauges.events, tl_world_published_seq(room->world) - seq_before);
    update_gauges(room);
}

void tl_room_tick(tl_room *room)
{
    tl_arena_reset(room->context->arena);
    tl_room_flush_held_moves(room);
    tl_room_end_away_sessions(room, tl_world_settings(room->world)->reconnect_grace);
    if (!tl_world_is_idle(room->world))
        room->last_busy_tick = tl_world_tick(room->world) + 1;
    room->ticks_run++;

    uint64_t seq_before = tl_world_published_seq(room->world);
    if (tl_room_step(room) != TL_OK || tl_deliver_events(room) != TL_OK) {
        tl_room_fail(room, TL_ERR_MEMORY,
                     room->context->config->limits.memory_mib
                         ? "the room ran out of memory (--max-room-mib)"
                         : "the room ran out of memory");
        return;
    }
    tl_budget_charge_tick(room);
    tl_room_close_kicked(room);
    publish_tick(room, seq_before);

    tl_error err;
    tl_status status = room->journal ? tl_room_journal_end_tick(room, &err) : TL_OK;
    if (status != TL_OK)
        tl_room_fail(room, status, err.message);
}

bool tl_room_may_sleep(const tl_room *room)
{
    return !room->world ||
           (tl_world_is_idle(room->world) && !room->positions_pending &&
            room->player_sessions.away_count == 0 && room->sessions_with_held_move.count == 0);
}

tl_status tl_room_apply_revision(tl_room *room, const tl_revision *revision, tl_error *err)
{
    double old_rate = tl_world_tick_rate(room->world);
    tl_status status = tl_room_reload(room, revision, err);
    if (status == TL_ERR_MEMORY)
        tl_room_fail(room, status, err->message);
    else if (tl_world_tick_rate(room->world) != old_rate)
        restart_schedule(room);
    return status;
}

void tl_room_report_reload(const tl_room *room, tl_revision_counts counts)
{
    tl_log(TL_LOG_INFO, "room %s has taken another world file: " TL_REVISION_COUNTS_FORMAT,
           tl_quote(room->name).text, counts.added, counts.changed, counts.removed);
}

tl_status tl_room_override_world(tl_room *room, tl_world_override *override, tl_error *err)
{
    if (room->world && override->level.size == 0) {
        tl_world_override_destroy(override);
        return tl_fail(err, TL_ERR_BAD_VALUE, TL_EMPTY_FILE_MESSAGE);
    }
    tl_revision_def def = {tl_room_world_def(room).level, &override->level,
                           .limits = &tl_highest_limits};

    /* The journal records the reload with the room's current world file, so set that first. */
    tl_world_override *old = room->world_override;
    room->world_override = override;
    tl_revision *revision = NULL;
    tl_status status = room->world ? tl_revision_create(&def, &revision, err) : TL_OK;
    if (revision)
        status = tl_room_apply_revision(room, revision, err);
    if (revision && status == TL_OK)
        tl_room_report_reload(room, tl_revision_count(revision));
    tl_revision_destroy(revision);

    room->world_override = status == TL_OK ? override : old;
    tl_world_override_destroy(status == TL_OK ? old : override);
    return status;
}

static void remove_from_world(tl_room *room, const tl_room_member_list *members)
{
    for (size_t i = 0; i < members->count; i++)
        tl_room_disconnect(room, tl_room_member_owner_session(members->items[i]));
}

void tl_room_close(tl_room *room, tl_status status, const char *reason)
{
    if (!room->world)
        return;
    /* Members leave the world but stay connected for one more tick, so they get their `exit`s. */
    tl_room_flush_held_moves(room);
    tl_room_end_away_sessions(room, 0);
    remove_from_world(room, &room->players);
    remove_from_world(room, &room->backends);
    if (room->journal || room->players.count + room->backends.count > 0)
        tl_room_tick(room);
    if (room->world)
        destroy_world(room, status, reason);
}
