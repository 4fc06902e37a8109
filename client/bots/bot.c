/* What a bot does: it joins, walks leg after leg, stops to press what it focuses, and leaves. */
#include "bots/bot.h"

#include "schema/events.h"

enum { MAX_JOINING = 256 }; /* more at once would be a flood, not a ramp */

#define LEAVING_SECONDS 2.0

static bool is_playing(bot_state state)
{
    return state == BOT_WALKING || state == BOT_WAITING || state == BOT_STANDING;
}

void bot_become(bot *self, bot_state state)
{
    troupe *all = self->all;
    all->joining += (state == BOT_JOINING) - (self->state == BOT_JOINING);
    all->playing += is_playing(state) - is_playing(self->state);
    all->done += state == BOT_DONE;
    if (!self->has_arrived && (is_playing(state) || state == BOT_DONE)) {
        self->has_arrived = true;
        all->arrived++;
    }
    self->state = state;
}

void bot_forget_stay(bot *self)
{
    self->wants_to_press = self->holding = false;
    self->witness = (witness){.room = self->witness.room};
    judge_release(&self->judge);
    tl_view_clear(&self->view);
}

void bot_release(bot *self)
{
    bot_hang_up(self);
    bot_drop_pass(self);
    bot_forget_stay(self);
}

void bot_fail(bot *self, const char *why)
{
    self->all->counts->failed++;
    tally_complain(self->all->counts, self->name, "%s", why);
    bot_release(self);
    bot_become(self, BOT_DONE);
}

void bot_leave(bot *self, double now)
{
    enet_peer_disconnect(self->peer, 0);
    self->due = now + LEAVING_SECONDS;
    bot_become(self, BOT_LEAVING);
}

void bot_disconnected(bot *self, uint32_t mark, double now)
{
    if (self->state != BOT_LEAVING) {
        bool joining = self->state == BOT_JOINING;
        tl_status fault = mark      ? tl_status_of(tl_status_name((tl_status)mark))
                          : joining ? TL_ERR_TIMEOUT
                                    : TL_ERR_NETWORK;
        if (!bot_return(self, fault, now))
            bot_fail(self, joining ? "could not connect" : "lost its connection");
        return;
    }
    bot_release(self);
    self->due = 0;
    bot_become(self, BOT_AWAY);
}

static void join(bot *self, double now)
{
    const options *asked = self->all->asked;
    self->position = (tl_position){.pos = route_start(&self->way)};
    self->leave_at =
        asked->pattern == PATTERN_CHURN ? now + route_random(&self->way, 0.5, 5) : INFINITY;
    bot_join(self, now);
}

/* A packet that cannot be queued shows as an answer that never comes. */
static void send_command(bot *self, uint8_t channel, tl_player_command command)
{
    tl_post(self->peer, channel, tl_compose_own(&self->all->composer, command));
}

static void send_position(bot *self)
{
    self->all->counts->positions +=
        tl_post(self->peer, TL_POSITION_CHANNEL, tl_compose_position(&self->position, false));
}

static void send_confirmed_move(bot *self)
{
    self->must_ask_again = false;
    send_command(
        self, self->ref_channel,
        (tl_player_command){.op = "move", .position = &self->position, .ref = ++self->ref});
}

/* The `ok` of a move follows all events of its tick. No position that was sent before it on the
 * same channel can arrive after it. */
static void ask_confirmation(bot *self, uint8_t channel, double now)
{
    self->ref_channel = channel;
    send_confirmed_move(self);
    self->due = now + self->all->asked->timeout;
    bot_become(self, BOT_WAITING);
}

static void begin_leg(bot *self, leg path)
{
    self->walked = 0;
    self->steps = 0;
    judge_begin_leg(&self->judge, path);
}

void bot_land(bot *self, double now)
{
    begin_leg(self, (leg){.from = self->position.pos, .jumped = true});
    ask_confirmation(self, TL_POSITION_CHANNEL, now);
}

/* A room that stays answers the ping. One that moves sends a redirect. */
void bot_await_fate(bot *self, double now)
{
    send_command(self, TL_COMMAND_CHANNEL, (tl_player_command){.op = "ping"});
    self->due = now + self->all->asked->timeout;
    bot_become(self, BOT_DESPAWNED);
}

double bot_stride(const bot *self)
{
    return self->all->asked->speed / self->all->asked->rate;
}

static bool wants_to_leave(const bot *self, double now)
{
    return self->all->finishing || now >= self->leave_at;
}

static void walk(bot *self, double now)
{
    const leg *path = &self->judge.path;
    bool stopping = self->wants_to_press || wants_to_leave(self, now);
    if (!stopping) {
        self->sent_at[self->steps++] = now;
        self->walked = least(self->steps * bot_stride(self), path->length);
        self->position.pos = leg_point(path, self->walked);
    }
    if (stopping || self->walked == path->length) {
        ask_confirmation(self, TL_POSITION_CHANNEL, now);
        self->all->counts->positions++;
    } else {
        send_position(self);
    }
}

static void set_out(bot *self, double now)
{
    tl_vec3 from = self->position.pos, way = minus(route_goal(&self->way, from), from);
    leg path = {.from = from,
                .direction = times(way, 1 / most(norm(way), 1e-9)),
                .length = least(norm(way), self->all->leg_steps * bot_stride(self))};
    self->position.has_yaw = self->all->world->player.round;
    self->position.yaw = route_yaw(&self->way, way);
    begin_leg(self, path);
    bot_become(self, BOT_WALKING);
    walk(self, now);
}

/* Only while standing: a press carries a position on the other channel, which could otherwise
 * arrive late and bend the path. */
static void press(bot *self, const tl_client_focus *focus, double now)
{
    send_command(self, TL_COMMAND_CHANNEL,
                 (tl_player_command){
                     .op = "interact", .target = focus->target, .position = &self->position});
    self->all->counts->presses++;
    begin_leg(self, (leg){.from = self->position.pos});
    ask_confirmation(self, TL_COMMAND_CHANNEL, now);
}

static void decide(bot *self, double now)
{
    const tl_client_focus *focus = self->wants_to_press ? tl_view_focused(&self->view, 0) : NULL;
    if (self->holding && now < self->hold_until && !self->all->finishing) {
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
    } else {
        set_out(self, now);
    }
}

/* Without a ramp all start together, so that the first do not slow the joining of the last. */
static bool may_play(const troupe *all)
{
    return all->asked->ramp > 0 || all->arrived == all->asked->players || all->finishing;
}

void bot_take_turn(bot *self, double now)
{
    bot_watch_node(self, now);
    switch (self->state) {
    case BOT_AWAY:
        if (self->all->finishing)
            bot_become(self, BOT_DONE);
        else if (now >= self->due && self->all->joining < MAX_JOINING)
            join(self, now);
        break;
    case BOT_JOINING:
        bot_go_on_joining(self, now);
        break;
    case BOT_WALKING:
        walk(self, now);
        break;
    case BOT_WAITING:
        if (now > self->due)
            bot_fail(self, "got no answer to a move in time");
        else if (self->must_ask_again)
            send_confirmed_move(self);
        else
            send_position(self);
        break;
    case BOT_STANDING:
        if (may_play(self->all))
            decide(self, now);
        break;
    case BOT_DESPAWNED:
        if (now > self->due)
            bot_fail(self, "got no answer to a ping in time");
        break;
    case BOT_LEAVING:
        if (now > self->due)
            bot_disconnected(self, TL_OK, now);
        break;
    case BOT_DONE:
        break;
    }
}
