/* Drives a bot's connection, and brings the bot's state in line with it. */
#include "bots/bot.h"

#include "bots/util/alloc.h"
#include "token/token.h"
#include <sys/epoll.h>

/* Returns NULL if the server should choose. */
static const tl_vec3 *wanted_start(const bot *self)
{
    return self->shared->world->has_spawn_point ? NULL : &self->position.pos;
}

/* Returns NULL if the prefab's team, or none, should apply. */
static const char *wanted_team(const bot *self)
{
    return self->shared->options->identity.teams.count > 0 ? self->range.team : NULL;
}

/* The token has no `sub`, so the server generates a name, as it does without a secret. */
static const char *make_token(const bot *self)
{
    const bot_options *options = self->shared->options;
    if (!options->has_secret)
        return NULL;
    tl_arena *arena = self->shared->encoder.arena;
    const tl_trust_options *trust = &options->trust;
    const tl_grant grant = {.room = self->room,
                            .prefab = options->identity.prefab,
                            .tags = options->identity.tags,
                            .team = wanted_team(self),
                            .seconds = TL_PLAYER_TOKEN_SECONDS,
                            .single_use = true,
                            .pos = wanted_start(self),
                            .server = trust->allow_plaintext ? NULL : trust->secret_key.hex};
    tl_value claims = tl_grant_claims(&grant, arena);
    const char *token = tl_token_make(&options->secret, &claims, arena);
    bot_require_memory(token);
    tl_trust_follow_token(&self->shared->trust, token, NULL);
    return token;
}

/* A bot never resumes, because its checks start afresh with each session. */
static tl_hello_packet make_hello(void *owner)
{
    bot *self = owner;
    const bot_identity *identity = &self->shared->options->identity;
    const char *handover_token = self->connection.handover_token;
    const tl_client_def def = {.room = self->room,
                               .prefab = identity->prefab,
                               .pos = wanted_start(self),
                               .token = handover_token ? handover_token : make_token(self)};
    tl_packet_encoder *encoder = &self->shared->encoder;
    tl_value hello = tl_hello_of(encoder->arena, &def);
    if (!def.token && identity->tags.count > 0)
        tl_map_add(encoder->arena, &hello, "tags",
                   tl_texts_to_list(encoder->arena, identity->tags));
    if (!def.token && wanted_team(self))
        tl_map_add(encoder->arena, &hello, "team", tl_text(wanted_team(self)));
    return (tl_hello_packet){tl_packet_encode_and_reset(encoder, &hello),
                             .has_token = def.token != NULL};
}

static const tl_resolved *addresses_of(void *owner, uint32_t node)
{
    bot_shared *shared = ((bot *)owner)->shared;
    return bot_address_cache_get(&shared->addresses, &shared->nodes, node);
}

/* A failure is ignored, because it shows up later as a timeout. */
static void watch_socket(void *owner, int socket)
{
    bot *self = owner;
    struct epoll_event interest = {.events = EPOLLIN, .data.ptr = self};
    epoll_ctl(self->shared->epoll, EPOLL_CTL_ADD, socket, &interest);
}

void bot_init_connection(bot *self, uint64_t seed)
{
    bot_shared *shared = self->shared;
    uint32_t timeout_ms = (uint32_t)(shared->options->timeout * 1000);
    const tl_connection_def def = {.nodes = &shared->nodes,
                                   .trust = &shared->trust,
                                   .allocator = bot_allocator,
                                   .timeout_ms = timeout_ms,
                                   .reconnect_ms = timeout_ms,
                                   .fails_over_fast = true,
                                   .only_fails_over = true,
                                   .owner = self,
                                   .make_hello = make_hello,
                                   .addresses_of = addresses_of,
                                   .watch_socket = watch_socket};
    tl_connection_init(&self->connection, &def, seed);
}

void bot_join(bot *self, double now)
{
    bool churns = self->shared->options->pattern == BOT_PATTERN_CHURN;
    self->position = (tl_position){.pos = bot_goals_start(&self->route.goals)};
    self->leave_at = churns ? now + bot_goals_random(&self->route.goals, 0.5, 5) : INFINITY;
    bot_set_state(self, BOT_JOINING);
    tl_error err;
    if (tl_connection_join(&self->connection, &err) != TL_OK)
        bot_fail(self, err.message);
}

static void begin_rejoining(bot *self)
{
    self->outage =
        (bot_outage){.ongoing = true, .since = self->last_received_at, .seq = self->stream.seq};
    bot_reset_session(self);
    bot_set_state(self, BOT_JOINING);
}

static void fail_with_cause(bot *self)
{
    const char *what = self->state != BOT_JOINING ? "lost its connection"
                       : self->outage.ongoing     ? "could not rejoin"
                                                  : "could not join";
    tl_error why;
    tl_fail(&why, self->connection.failure, "%s: %s", what, self->connection.cause.message);
    bot_fail(self, why.message);
}

static void follow_connection(bot *self)
{
    tl_connection_state state = self->connection.state;
    if (state == TL_CONNECTION_RECONNECTING && self->state != BOT_JOINING)
        begin_rejoining(self);
    else if (state == TL_CONNECTION_CLOSED && self->state == BOT_LEAVING)
        bot_finish_leaving(self);
    else if (state == TL_CONNECTION_CLOSED && self->state != BOT_DONE)
        fail_with_cause(self);
}

static void deliver(bot *self, ENetPacket *packet, double now)
{
    tl_inbox *inbox = &self->shared->inbox;
    tl_error err;
    if (tl_inbox_decode(inbox, packet, &err) != TL_OK)
        bot_fail(self, err.message);
    for (uint32_t i = 0; i < inbox->count; i++)
        bot_on_event(self, &inbox->events[i], now);
}

/* It reads one batch at most, so that a flood for one bot cannot starve the others. */
void bot_service(bot *self, bool has_input, double now)
{
    const tl_link *link = &self->connection.link;
    while (self->connection.state != TL_CONNECTION_CLOSED) {
        uint32_t received_count = link->received_count;
        ENetPacket *packet;
        tl_poll_result result = tl_connection_poll(&self->connection, has_input, &packet);
        has_input = false;
        if (link->received_count > received_count)
            self->last_received_at = now;
        if (result == TL_POLL_IDLE)
            break;
        if (result == TL_POLL_PACKET)
            deliver(self, packet, now);
        follow_connection(self);
    }
}
