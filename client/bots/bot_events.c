/* Handles the events that a bot receives, and passes them to the oracle and the checkers. */
#include "bots/bot.h"

#include "bots/report.h"
#include <inttypes.h>
#include <stdio.h>

#define MAX_HOLD_SECONDS 5.0

static bool is_own_name(const bot *self, const char *name)
{
    return name && strcmp(name, self->name) == 0;
}

static bool answers_last_move(const bot *self, const tl_event *event)
{
    return self->state == BOT_CONFIRMING && tl_as_number(event->ref, 0) == self->ref;
}

/* Reports lost state unless the room continues from the last event that this bot received. */
static void end_outage(bot *self, const tl_event *welcome, bool new_incarnation, double now)
{
    bot_counters *counters = self->shared->counters;
    if (new_incarnation || welcome->seq < self->outage.seq) {
        counters->unexpected++;
        bot_report_problem(
            counters, self->name,
            "the room has lost state: after event %" PRIu64 " it goes on from %" PRIu64 "%s",
            self->outage.seq, welcome->seq, new_incarnation ? " of another incarnation" : "");
    }
    bot_histogram_add(&counters->outages, now - self->outage.since);
    self->outage.ongoing = false;
}

static void handle_welcome(bot *self, const tl_event *welcome, double now)
{
    const char *text = tl_get_text(welcome->details, "incarnation");
    uint64_t incarnation = text ? tl_hash_text(text) : 0;
    if (self->outage.ongoing)
        end_outage(self, welcome, incarnation != self->incarnation, now);
    self->incarnation = incarnation;
    tl_connection_on_welcome(&self->connection, NULL);
    /* ENet's throttle would drop positions when the server is slow, and so reduce the load. */
    self->connection.link.peer->packetThrottleDeceleration = 0;
    snprintf(self->name, sizeof self->name, "%s", welcome->entity ? welcome->entity : "");
    self->stream.seq = welcome->seq;
    tl_draw_clock_start(&self->clock, tl_as_number(tl_get(welcome->details, "tick_rate"), 0),
                        (double)welcome->tick, now);
    self->shared->counters->joins++;
    self->position.trail.total = 0;
    bot_route_restart(&self->route);
    bot_confirm_arrival(self, welcome, now);
}

static tl_error describe_error(const tl_event *error)
{
    tl_error text;
    tl_fail(&text, error->code, "the server said %s: %s", tl_status_name(error->code),
            tl_quote(error->message ? error->message : "").text);
    return text;
}

/* In a cluster, the bot tries another node. The refusal counts as an error only if it gives up. */
static void handle_refusal(bot *self, const tl_event *error)
{
    tl_connection_on_failure(&self->connection, error->code, describe_error(error).message);
    self->shared->counters->errors += self->connection.state == TL_CONNECTION_CLOSED;
}

static void handle_error(bot *self, const tl_event *event)
{
    /* Each of these comes with a `teleported`, after which the bot confirms its position again. */
    if (event->code == TL_ERR_BLOCKED || event->code == TL_ERR_STALE_EPOCH)
        return;
    /* A move that was on its way when the bot was seated has no yaw, and so no effect. */
    if (event->code == TL_ERR_BAD_VALUE && event->ref && !answers_last_move(self, event) &&
        self->ride.mode == TL_CLIENT_RIDE_SEAT)
        return;
    /* A cluster's storage stalls now and then. */
    if (event->code == TL_ERR_STORAGE && tl_node_list_is_cluster(&self->shared->nodes)) {
        self->must_resend_move |= answers_last_move(self, event);
        return;
    }
    bool fatal = (answers_last_move(self, event) && event->code != TL_ERR_LIMIT) ||
                 event->code == TL_ERR_SLOW || event->code == TL_ERR_DELETED ||
                 event->code == TL_ERR_KICKED;
    /* A press on a despawned entity is a harmless race. */
    if (!fatal && event->code == TL_ERR_UNKNOWN_ENTITY)
        return;
    tl_error why = describe_error(event);
    self->shared->counters->errors++;
    if (fatal)
        bot_fail(self, why.message);
    else
        bot_report_problem(self->shared->counters, self->name, "%s", why.message);
}

static void record_latency(bot *self, double distance, double now)
{
    uint32_t size = self->shared->max_leg_positions, count = self->path_positions;
    if (distance < 0 || count == 0)
        return;
    uint32_t index = count - 1, oldest = count > size ? count - size : 0;
    while (index > oldest && self->sent[(index - 1) % size].distance > distance)
        index--;
    bot_histogram_add(&self->shared->counters->latencies, now - self->sent[index % size].at);
}

/* Returns the step that followed the place to which the bot was put back. */
static tl_vec3 refused_step(const bot *self, tl_vec3 pos)
{
    const bot_path *path = &self->oracle.path;
    double distance =
        bot_path_locate(path, (bot_path_query){.pos = pos, .after = self->oracle.reached});
    return vec_sub(bot_path_point(path, min_of(distance + self->shared->stride, path->length)),
                   pos);
}

static void handle_teleport(bot *self, const tl_event *event, double now)
{
    bot_counters *counters = self->shared->counters;
    const char *by = tl_get_text(event->details, "by");
    if (event->reason == TL_REASON_BLOCKED) {
        by = by ? by : ""; /* The bot does not see the solid. */
        const bot_entity *solid = bot_world_find(self->shared->world, by);
        bool is_wall = solid ? bot_entity_is_fixed_solid(solid) : by[0] == '$';
        ++*(is_wall ? &counters->blocked_by_walls : &counters->blocked_by_doors);
        if (!bot_is_riding(&self->ride))
            bot_route_avoid(&self->route, event->pos, refused_step(self, event->pos), by, now);
    } else {
        counters->too_fast += event->reason == TL_REASON_TOO_FAST;
        bot_route_restart(&self->route);
    }
    bot_ride_on_obstacle(&self->ride, event->reason);
    bot_oracle_abandon_path(&self->oracle);
    bot_confirm_arrival(self, event, now);
}

static void handle_ride(bot *self, const tl_event *event, double now)
{
    bot_shared *shared = self->shared;
    bool begins = event->kind == TL_EVENT_ATTACHED;
    shared->counters->rides += begins;
    self->ride = (bot_ride){0};
    if (begins) {
        const tl_client_object *carrier =
            event->target ? tl_view_find(&self->view.known.view, event->target) : NULL;
        self->ride =
            bot_ride_begin(shared->world, event, carrier, shared->stride, shared->options->rate);
    } else if (bot_walker_is_in_wall(&self->route.walker, event->pos)) {
        self->leave_at = now; /* No route leads out of where the carrier has left it. */
    }
    bot_route_restart(&self->route);
    bot_confirm_arrival(self, event, now);
}

static void handle_own_event(bot *self, const tl_event *event, double now)
{
    bot_counters *counters = self->shared->counters;
    if (self->shared->options->events)
        bot_print_event(self->name, event, now);
    switch (event->kind) {
    case TL_EVENT_FOCUS:
        self->wants_to_press = true;
        break;
    case TL_EVENT_HOLD:
        self->holding = true;
        self->hold_until = now + MAX_HOLD_SECONDS;
        break;
    case TL_EVENT_INTERACT:
    case TL_EVENT_DENIED:
        if (event->name) /* It answers an `act`. */
            break;
        counters->interacts += event->kind == TL_EVENT_INTERACT;
        counters->denied += event->kind == TL_EVENT_DENIED;
        self->holding = false;
        break;
    case TL_EVENT_TELEPORTED:
        handle_teleport(self, event, now);
        break;
    case TL_EVENT_ATTACHED:
    case TL_EVENT_DETACHED:
        handle_ride(self, event, now);
        break;
    case TL_EVENT_DESPAWNED:
        bot_probe_after_despawn(self, now);
        break;
    default:
        break;
    }
}

static void handle_confirmation(bot *self, const tl_event *ok)
{
    const bot_oracle *oracle = &self->oracle;
    bot_oracle_end_path(&self->oracle);
    if (oracle->bot_changed || oracle->is_riding || oracle->world->may_move_players)
        bot_range_checker_reset(&self->range);
    else
        bot_range_checker_on_confirmed(&self->range, ok->tick, self->position.pos,
                                       bot_path_bounds(&oracle->path));
    self->state = BOT_STANDING;
}

enum { MAX_PLAYERS_TO_PRINT_OTHERS = 4 }; /* the lines grow with the square of the players */

static void handle_game_event(bot *self, const tl_event *event, double now)
{
    if (event->seq && event->kind != TL_EVENT_SNAPSHOT) {
        self->shared->counters->events++;
        bot_stream_check(&self->stream, &self->oracle, event);
    }
    tl_draw_clock_sample(&self->clock, (double)event->tick, now);
    bot_room_solids_on_event(self->route.walker.room, event);
    double distance = bot_oracle_on_event(&self->oracle, event);
    if (event->seq) /* Without one, a trigger has only come into view. */
        record_latency(self, distance, now);
    bot_view_checker_on_event(&self->view, event);
    if (is_own_name(self, event->object ? event->object : event->entity))
        handle_own_event(self, event, now);
    else if (event->kind == TL_EVENT_OK && answers_last_move(self, event))
        handle_confirmation(self, event);
    else if (self->shared->options->events &&
             self->shared->options->players <= MAX_PLAYERS_TO_PRINT_OTHERS)
        bot_print_heard_event(self->name, event, now);
}

static void handle_redirect(bot *self, const tl_event *redirect)
{
    self->shared->counters->redirects++;
    tl_connection_on_redirect(&self->connection, tl_get_text(redirect->details, "address"),
                              tl_get_text(redirect->details, "token"));
}

void bot_on_event(bot *self, const tl_event *event, double now)
{
    if (self->state == BOT_LEAVING || !self->connection.link.peer)
        return;
    bool is_error = event->kind == TL_EVENT_ERROR;
    if (event->kind == TL_EVENT_REDIRECT)
        handle_redirect(self, event);
    else if (is_error && (self->state == BOT_JOINING || event->code == TL_ERR_SHUTDOWN))
        handle_refusal(self, event);
    else if (is_error)
        handle_error(self, event);
    else if (self->state == BOT_DESPAWNED && event->kind == TL_EVENT_PONG)
        bot_leave(self, now);
    else if (self->state != BOT_JOINING)
        handle_game_event(self, event, now);
    else if (event->kind == TL_EVENT_WELCOME)
        handle_welcome(self, event, now);
}
