/* What a bot does: it joins, walks leg after leg, stops to press what it focuses, and leaves. */
#include "bots/bot.h"

#include "bots/memory.h"
#include "token/token.h"

enum { MAX_JOINING = 256 }; /* more at once would be a flood, not a ramp */

#define LEAVING_SECONDS 2.0

static bool is_playing(bot_state state)
{
    return state == BOT_WALKING || state == BOT_WAITING || state == BOT_STANDING;
}

static void become(bot *self, bot_state state)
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

void bot_release(bot *self)
{
    if (self->peer) {
        self->peer->data = NULL;
        enet_peer_disconnect_now(self->peer, 0);
    }
    self->peer = NULL;
    self->wants_to_press = self->holding = false;
    self->witness = (witness){.room = self->witness.room};
    judge_release(&self->judge);
    tl_view_clear(&self->view);
}

void bot_fail(bot *self, const char *why)
{
    self->all->counts->failed++;
    tally_complain(self->all->counts, self->name, "%s", why);
    bot_release(self);
    become(self, BOT_DONE);
}

void bot_leave(bot *self, double now)
{
    enet_peer_disconnect(self->peer, 0);
    self->due = now + LEAVING_SECONDS;
    become(self, BOT_LEAVING);
}

void bot_disconnected(bot *self)
{
    if (self->state != BOT_LEAVING) {
        bot_fail(self, self->state == BOT_JOINING ? "could not connect" : "lost its connection");
        return;
    }
    bot_release(self);
    self->due = 0;
    become(self, BOT_AWAY);
}

static void join(bot *self, double now)
{
    const options *asked = self->all->asked;
    self->peer = enet_host_connect(self->host, &self->all->server, TL_CHANNEL_COUNT, 0);
    if (!self->peer) {
        bot_fail(self, "has no place for a connection");
        return;
    }
    self->peer->data = self;
    uint32_t timeout_ms = (uint32_t)(asked->timeout * 1000);
    enet_peer_timeout(self->peer, 0, timeout_ms, timeout_ms);
    self->position = (tl_position){.pos = route_start(&self->way)};
    self->leave_at =
        asked->pattern == PATTERN_CHURN ? now + route_random(&self->way, 0.5, 5) : INFINITY;
    self->due = now + asked->timeout;
    become(self, BOT_JOINING);
}

/* A packet that cannot be queued shows as an answer that never comes. */
static void send_command(bot *self, uint8_t channel, tl_player_command command)
{
    tl_post(self->peer, channel, tl_compose_own(&self->all->composer, command));
}

/* It names nobody, so the server makes up a name as it does without a secret. */
static const char *make_token(const bot *self)
{
    const options *asked = self->all->asked;
    if (!asked->secret_path)
        return NULL;
    tl_arena *arena = self->all->composer.arena;
    const tl_grant grant = {.room = self->room,
                            .prefab = asked->prefab,
                            .seconds = TL_PLAYER_TOKEN_SECONDS,
                            .single_use = true};
    tl_value claims = tl_grant_claims(&grant, arena);
    return checked(tl_token_make(&asked->secret, &claims, arena));
}

void bot_connected(bot *self)
{
    /* ENet would drop positions when the server is slow, and so hide the load that was asked for.
     */
    self->peer->packetThrottleDeceleration = 0;
    tl_client_def def = {.room = self->room,
                         .prefab = self->all->asked->prefab,
                         .pos = &self->position.pos,
                         .token = make_token(self)};
    tl_post(self->peer, TL_COMMAND_CHANNEL, tl_compose_hello(&self->all->composer, &def));
}

static void send_position(bot *self)
{
    self->all->counts->positions +=
        tl_post(self->peer, TL_POSITION_CHANNEL, tl_compose_position(&self->position, false));
}

/* The `ok` of a move follows all events of its tick. No position that was sent before it on the
 * same channel can arrive after it. */
static void ask_confirmation(bot *self, uint8_t channel, double now)
{
    send_command(
        self, channel,
        (tl_player_command){.op = "move", .position = &self->position, .ref = ++self->ref});
    self->due = now + self->all->asked->timeout;
    become(self, BOT_WAITING);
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
    become(self, BOT_WALKING);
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
    switch (self->state) {
    case BOT_AWAY:
        if (self->all->finishing)
            become(self, BOT_DONE);
        else if (now >= self->due && self->all->joining < MAX_JOINING)
            join(self, now);
        break;
    case BOT_JOINING:
        if (now > self->due)
            bot_fail(self, "could not join: no answer in time");
        break;
    case BOT_WALKING:
        walk(self, now);
        break;
    case BOT_WAITING:
        if (now > self->due)
            bot_fail(self, "got no answer to a move in time");
        else
            send_position(self);
        break;
    case BOT_STANDING:
        if (may_play(self->all))
            decide(self, now);
        break;
    case BOT_LEAVING:
        if (now > self->due)
            bot_disconnected(self);
        break;
    case BOT_DONE:
        break;
    }
}
