/* A bot's behaviour: it joins, walks its route, presses what it focuses, acts, and leaves. */
#include "bots/bot.h"

#include "bots/lookahead.h"
#include "sdk/view_poses.h"

#define LEAVING_SECONDS 2.0
#define ACT_CHANCE 0.3 /* whenever it stands */
#define MIN_AIM_METRES 0.1
#define RIDER_PRESS_CHANCE 0.2
enum { LEGS_PER_PATH = 3 }; /* Among solids, it walks this many times as long between stops. */

static bool is_playing(bot_state state)
{
    return state == BOT_WALKING || state == BOT_CONFIRMING || state == BOT_STANDING;
}

static bool is_listening(bot_state state)
{
    return is_playing(state) || state == BOT_DESPAWNED;
}

void bot_set_state(bot *self, bot_state state)
{
    bot_shared *shared = self->shared;
    shared->joining += (state == BOT_JOINING) - (self->state == BOT_JOINING);
    shared->playing += is_playing(state) - is_playing(self->state);
    bot_room_solids_add_listeners(self->route.walker.room,
                                  is_listening(state) - is_listening(self->state));
    shared->done += state == BOT_DONE;
    if (!self->has_started && (is_playing(state) || state == BOT_DONE)) {
        self->has_started = true;
        shared->started++;
    }
    self->state = state;
}

void bot_reset_session(bot *self)
{
    self->wants_to_press = self->holding = false;
    self->ride = (bot_ride){0};
    self->stream = (bot_stream_checker){.room = self->stream.room};
    bot_oracle_reset(&self->oracle);
    bot_route_release(&self->route);
    bot_view_checker_reset(&self->view);
    bot_range_checker_reset(&self->range);
}

void bot_release(bot *self)
{
    tl_connection_close(&self->connection);
    bot_reset_session(self);
}

void bot_fail(bot *self, const char *why)
{
    self->shared->counters->failed++;
    bot_report_problem(self->shared->counters, self->name, "%s", why);
    bot_release(self);
    bot_set_state(self, BOT_DONE);
}

/* It says no goodbye, so that churn also loads the server with players in their grace period. */
void bot_leave(bot *self, double now)
{
    tl_connection_leave(&self->connection, 0);
    self->deadline = now + LEAVING_SECONDS;
    bot_set_state(self, BOT_LEAVING);
}

void bot_finish_leaving(bot *self)
{
    bot_release(self);
    self->deadline = 0;
    bot_set_state(self, BOT_OFFLINE);
}

/* Ignores a failure to queue the packet, because that shows up later as a timeout. */
static void send_command(bot *self, uint8_t channel, tl_player_command command)
{
    command.is_seated = self->ride.mode == TL_CLIENT_RIDE_SEAT;
    tl_link_send(&self->connection.link, channel,
                 tl_packet_player_command(&self->shared->encoder, command));
}

static void send_position(bot *self)
{
    ENetPacket *packet = self->ride.mode == TL_CLIENT_RIDE_SEAT
                             ? tl_packet_turn(&self->shared->encoder, &self->position, false)
                             : tl_packet_position(&self->position, false);
    self->shared->counters->positions +=
        tl_link_send(&self->connection.link, TL_POSITION_CHANNEL, packet);
}

static void send_confirmed_move(bot *self)
{
    self->must_resend_move = false;
    /* A `move` has no trail, so the server must have seen the corners before it. */
    if (self->position.trail.count > 0 && self->oracle.path.length > 0)
        tl_link_send(&self->connection.link, TL_POSITION_CHANNEL,
                     tl_packet_position(&self->position, true));
    send_command(
        self, self->ref_channel,
        (tl_player_command){.op = "move", .position = &self->position, .ref = ++self->ref});
}

/* Sends a reliable `move`, whose `ok` follows all the events of its tick. No position that was sent
 * earlier on the same channel can arrive after the move. */
static void request_confirmation(bot *self, uint8_t channel, double now)
{
    self->ref_channel = channel;
    send_confirmed_move(self);
    self->deadline = now + self->shared->options->timeout;
    bot_set_state(self, BOT_CONFIRMING);
}

static void begin_path(bot *self, bool teleported)
{
    self->path_positions = 0;
    bot_oracle_begin_path(&self->oracle, self->position.pos, teleported);
}

void bot_confirm_arrival(bot *self, const tl_event *event, double now)
{
    const bot_body *body = &self->shared->world->player;
    self->position.epoch = event->epoch;
    self->position.pos = event->kind == TL_EVENT_WELCOME
                             ? vec_from_value(tl_get(event->details, "pos"), self->position.pos)
                             : event->pos;
    /* The oracle knows the body upright and at one yaw only. The turn back to that is swept, so it
     * is made here, where the oracle predicts no crossings. */
    self->position.has_yaw = !body->has_rot;
    self->position.yaw = body->yaw;
    if (bot_is_riding(&self->ride))
        bot_ride_read_pose(&self->ride, event, &self->position);
    tl_trail_restart(&self->trail, &self->position);
    begin_path(self, true);
    bot_range_checker_reset(&self->range);
    request_confirmation(self, TL_POSITION_CHANNEL, now);
}

/* The server replies with a pong if the world despawned the bot, or a redirect in a handover. */
void bot_probe_after_despawn(bot *self, double now)
{
    send_command(self, TL_COMMAND_CHANNEL, (tl_player_command){.op = "ping"});
    self->deadline = now + self->shared->options->timeout;
    bot_set_state(self, BOT_DESPAWNED);
}

static bool wants_to_leave(const bot *self, double now)
{
    return self->shared->finishing || now >= self->leave_at || bot_ride_is_too_long(&self->ride);
}

static void face(bot *self, tl_vec3 direction)
{
    const bot_world *world = self->shared->world;
    if (!world->player.ignores_yaw || bot_is_riding(&self->ride))
        return;
    double radians =
        world->up == TL_UP_Y ? atan2(direction.x, direction.z) : atan2(direction.y, direction.x);
    self->position.has_yaw = true;
    self->position.yaw = round(radians * 180 / M_PI);
}

/* If a solid will be in the way of this step, the bot chooses another way. */
static bool turn_away_if_blocked(bot *self, tl_vec3 from, tl_vec3 to, double now)
{
    const tl_client_view *view = &self->view.known.view;
    const tl_client_object *own =
        bot_is_riding(&self->ride) ? tl_view_find(view, self->name) : NULL;
    double round_trip = self->connection.link.peer->roundTripTime / 1000.0;
    double tick_rate = self->clock.tick_rate;
    const bot_lookahead ahead = {.room = self->route.walker.room,
                                 .view = view,
                                 .ride = &self->ride,
                                 .carrier = own ? own->carrier : NULL,
                                 .tick = tl_draw_clock_advance(&self->clock, now) +
                                         round_trip * tick_rate,
                                 .tick_rate = tick_rate};
    const char *solid = bot_lookahead_find_obstacle(&ahead, from, to);
    if (solid && bot_is_riding(&self->ride))
        bot_ride_on_obstacle(&self->ride, TL_REASON_BLOCKED);
    else if (solid)
        bot_route_avoid(&self->route, from, vec_sub(to, from), solid, now);
    return solid != NULL;
}

/* Returns false if the bot should stop where this step ends. */
static bool take_step(bot *self, double now)
{
    bot_shared *shared = self->shared;
    bool among_solids = bot_room_has_solids(self->route.walker.room);
    tl_vec3 from = self->position.pos, to = from;
    bool goes_on = bot_is_riding(&self->ride)
                       ? bot_ride_advance(&self->ride, &self->route.goals, &to, &self->position.yaw)
                       : bot_route_advance(&self->route, &to, now);
    if (among_solids && turn_away_if_blocked(self, from, to, now)) {
        to = from;
        goes_on = false;
    }
    if (among_solids) {
        tl_trail_move(&self->trail, &self->position, to, (uint32_t)(now * 1000));
    } else {
        self->position.pos = to;
        tl_trail_restart(&self->trail, &self->position);
    }
    if (bot_path_extend(&self->oracle.path, to))
        face(self, vec_sub(to, from));
    shared->counters->metres += vec_distance(from, to);
    self->sent[self->path_positions++ % shared->max_leg_positions] =
        (bot_sent_position){now, self->oracle.path.length};
    return goes_on &&
           self->path_positions < shared->max_leg_positions * (among_solids ? LEGS_PER_PATH : 1);
}

static void walk(bot *self, double now)
{
    if (self->wants_to_press || wants_to_leave(self, now) || !take_step(self, now)) {
        request_confirmation(self, TL_POSITION_CHANNEL, now);
        self->shared->counters->positions++;
    } else {
        send_position(self);
    }
}

static void start_walking(bot *self, double now)
{
    begin_path(self, false);
    bot_set_state(self, BOT_WALKING);
    walk(self, now);
}

/* A bot presses only while it stands. A press carries a position on the command channel, which
 * could otherwise arrive after later positions and bend the path. */
static void press(bot *self, const tl_client_focus *focus, double now)
{
    double seen_tick = tl_draw_clock_advance(&self->clock, now);
    send_command(self, TL_COMMAND_CHANNEL,
                 (tl_player_command){.op = "interact",
                                     .target = focus->target,
                                     .position = &self->position,
                                     .seen_tick = &seen_tick});
    self->shared->counters->presses++;
    begin_path(self, false);
    request_confirmation(self, TL_COMMAND_CHANNEL, now);
}

/* Aims at a random object, where the view has it. Returns false if that is no use. */
static bool choose_aim(bot *self, double tick, tl_vec3 *dir)
{
    const tl_client_view *view = &self->view.known.view;
    double count = (double)tl_view_count(view);
    if (count == 0 || bot_is_riding(&self->ride))
        return false;
    const tl_client_object *target =
        tl_view_at(view, (size_t)bot_goals_random(&self->route.goals, 0, count));
    tl_client_pose pose;
    if (!tl_view_pose_at(view, tl_view_find_shown(view, target->entity), tick, &pose))
        return false;
    *dir = vec_sub(pose.pos, self->position.pos);
    return vec_length(*dir) > MIN_AIM_METRES;
}

static void act(bot *self, double now)
{
    double seen_tick = tl_draw_clock_advance(&self->clock, now);
    tl_vec3 dir;
    const tl_value *actions = self->shared->world->player.actions;
    uint32_t index = (uint32_t)bot_goals_random(&self->route.goals, 0, actions->size);
    send_command(self, TL_COMMAND_CHANNEL,
                 (tl_player_command){.op = "act",
                                     .name = actions->members[index].key.text,
                                     .dir = choose_aim(self, seen_tick, &dir) ? &dir : NULL,
                                     .position = &self->position,
                                     .seen_tick = &seen_tick});
    self->shared->counters->acts++;
    begin_path(self, false);
    request_confirmation(self, TL_COMMAND_CHANNEL, now);
}

static bool by_chance(bot *self, double chance)
{
    return bot_goals_random(&self->route.goals, 0, 1) < chance;
}

/* Only an action, or a press on what it has long focused, may get a rider off its carrier. */
static void choose_next_action(bot *self, double now)
{
    const tl_value *actions = self->shared->world->player.actions;
    bool presses =
        self->wants_to_press || (bot_is_riding(&self->ride) && by_chance(self, RIDER_PRESS_CHANCE));
    const tl_client_focus *focus = presses ? tl_known_state_focused(&self->view.known, 0) : NULL;
    if (self->holding && now < self->hold_until && !self->shared->finishing) {
        send_position(self);
        return;
    }
    if (self->holding)
        send_command(self, TL_COMMAND_CHANNEL, (tl_player_command){.op = "release"});
    self->holding = self->wants_to_press = false;

    if (wants_to_leave(self, now)) {
        bot_leave(self, now);
    } else if (focus) {
        press(self, focus, now);
        send_position(self);
    } else if (actions && actions->size > 0 && by_chance(self, ACT_CHANCE)) {
        act(self, now);
        send_position(self);
    } else {
        start_walking(self, now);
    }
}

/* Without --ramp, no bot plays until all have joined, so that play does not slow the joins. */
static bool may_play(const bot_shared *shared)
{
    return shared->options->ramp > 0 || shared->started == shared->options->players ||
           shared->finishing;
}

void bot_update(bot *self, double now)
{
    switch (self->state) {
    case BOT_OFFLINE:
        if (self->shared->finishing)
            bot_set_state(self, BOT_DONE);
        else if (now >= self->deadline && self->shared->joining < BOT_MAX_JOINING)
            bot_join(self, now);
        break;
    case BOT_WALKING:
        walk(self, now);
        break;
    case BOT_CONFIRMING:
        if (now > self->deadline)
            bot_fail(self, "got no answer to a move in time");
        else if (self->must_resend_move)
            send_confirmed_move(self);
        else
            send_position(self);
        break;
    case BOT_STANDING:
        if (may_play(self->shared))
            choose_next_action(self, now);
        break;
    case BOT_DESPAWNED:
        if (now > self->deadline)
            bot_fail(self, "got no answer to a ping in time");
        break;
    case BOT_LEAVING:
        if (now > self->deadline)
            bot_finish_leaving(self);
        break;
    case BOT_JOINING:
    case BOT_DONE:
        break;
    }
}
