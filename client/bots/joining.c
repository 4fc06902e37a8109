/* How a bot finds its room: it calls node after node, follows redirects, and in a cluster returns
 * when its link is lost. It chooses as the SDK does, but its links share sockets. */
#include "bots/bot.h"

#include "bots/memory.h"
#include "token/token.h"
#include <stdlib.h>

static bool resolve(const tl_endpoint *endpoint, ENetAddress *out)
{
    *out = (ENetAddress){.port = endpoint->port};
    if (enet_address_set_host(out, endpoint->host) == 0)
        return true;
    out->port = 0;
    return false;
}

tl_status troupe_find_nodes(troupe *all, tl_error *err)
{
    bool found = false;
    all->nodes = all->asked->nodes;
    for (uint32_t i = 0; i < all->nodes.count; i++)
        found |= resolve(&all->nodes.all[i], &all->addresses[i]);
    return found ? TL_OK
                 : tl_fail(err, TL_ERR_NETWORK, "the host %s has no IPv4 address",
                           tl_quote(all->nodes.all[0].host).text);
}

bool troupe_is_in_cluster(const troupe *all)
{
    return all->counts->redirects > 0 || tl_nodes_are_cluster(&all->nodes);
}

void bot_hang_up(bot *self)
{
    if (self->peer) {
        self->peer->data = NULL;
        enet_peer_disconnect_now(self->peer, 0);
    }
    self->peer = NULL;
    self->watch = (tl_watch){0};
}

void bot_drop_pass(bot *self)
{
    free(self->pass);
    self->pass = NULL;
}

/* A node without an address is one that does not answer, and is not waited for. */
static void dial(bot *self, double now)
{
    troupe *all = self->all;
    const ENetAddress *address = &all->addresses[self->tour.at];
    uint32_t timeout_ms = (uint32_t)(all->asked->timeout * 1000);
    self->is_pausing = false;
    self->try_due = now;
    if (address->port == 0)
        return;
    self->peer = enet_host_connect(self->host, address, TL_CHANNEL_COUNT, 0);
    if (!self->peer) {
        bot_fail(self, "has no place for a connection");
        return;
    }
    self->peer->data = self;
    enet_peer_timeout(self->peer, 0, timeout_ms, timeout_ms);
    self->try_due += tl_tour_patience_ms(&self->tour, &all->nodes, timeout_ms) / 1000.0;
}

static void begin_joining(bot *self, double now)
{
    self->due = now + self->all->asked->timeout;
    self->setback = "no answer in time";
    self->pauses = 0;
    bot_become(self, BOT_JOINING);
}

void bot_join(bot *self, double now)
{
    begin_joining(self, now);
    dial(self, now);
}

static void try_again(bot *self, bool at_once, double now)
{
    bot_hang_up(self);
    if (at_once) {
        dial(self, now);
        return;
    }
    self->is_pausing = true;
    self->try_due = now + tl_tour_begin_pause(&self->tour, self->pauses++) / 1000.0;
}

static bool try_elsewhere(bot *self, tl_status fault, double now)
{
    bool at_once = tl_tour_move_on(&self->tour, &self->all->nodes, fault);
    if (!at_once && !self->tour.hopeful && !self->has_arrived)
        return false;
    if (fault != TL_ERR_TIMEOUT && fault != TL_ERR_NETWORK)
        self->setback = tl_status_name(fault);
    try_again(self, at_once, now);
    return true;
}

/* The gap began when the node was last heard, if only by ENet. */
static void begin_to_return(bot *self, double now)
{
    double acknowledged_at = now - (enet_time_get() - self->peer->lastReceiveTime) / 1000.0;
    self->heard_at = most(self->heard_at, self->peer->lastReceiveTime ? acknowledged_at : 0);
    self->gap = (absence){.is_open = true, .since = self->heard_at, .seq = self->witness.seq};
    tl_tour_note_stay(&self->tour, (uint32_t)((now - self->joined_at) * 1000));
    bot_forget_stay(self);
    begin_joining(self, now);
}

bool bot_return(bot *self, tl_status fault, double now)
{
    if (fault == TL_ERR_UNAUTHORIZED && self->pass) {
        bot_drop_pass(self);
        try_again(self, true, now);
        return true;
    }
    if (!troupe_is_in_cluster(self->all) || !tl_is_fault_of_node(fault))
        return false;
    if (self->state != BOT_JOINING)
        begin_to_return(self, now);
    return try_elsewhere(self, fault, now);
}

void bot_follow(bot *self, const tl_event *redirect, double now)
{
    troupe *all = self->all;
    const char *pass = tl_as_text(tl_get(redirect->details, "token"));
    uint32_t named, learnt = all->nodes.learnt;
    tl_error err;
    if (tl_nodes_learn(&all->nodes, redirect, &named, &err) != TL_OK) {
        bot_fail(self, err.message);
        return;
    }
    if (all->nodes.learnt != learnt)
        resolve(&all->nodes.all[named], &all->addresses[named]);
    all->counts->redirects++;
    if (pass) {
        bot_drop_pass(self);
        self->pass = checked(strdup(pass));
    }
    if (self->state != BOT_JOINING)
        begin_to_return(self, now);
    bool at_once = tl_tour_follow(&self->tour, named);
    if (!at_once)
        self->setback = TL_REDIRECT_LOOP;
    try_again(self, at_once, now);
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
    self->try_due = INFINITY;
    tl_tour_note_answer(&self->tour, self->peer);
    tl_client_def def = {.room = self->room,
                         .prefab = self->all->asked->prefab,
                         .pos = &self->position.pos,
                         .token = self->pass ? self->pass : make_token(self)};
    tl_post(self->peer, TL_COMMAND_CHANNEL, tl_compose_hello(&self->all->composer, &def));
}

void bot_go_on_joining(bot *self, double now)
{
    tl_error why;
    if (now > self->due) {
        tl_fail(&why, TL_ERR_TIMEOUT, "could not %s: %s", self->gap.is_open ? "rejoin" : "join",
                self->setback);
        bot_fail(self, why.message);
    } else if (now >= self->try_due && self->is_pausing) {
        dial(self, now);
    } else if (now >= self->try_due) {
        bot_disconnected(self, TL_OK, now);
    }
}

void bot_watch_node(bot *self, double now)
{
    ENetPeer *peer = self->peer;
    if (peer && peer->state == ENET_PEER_STATE_CONNECTED &&
        tl_nodes_are_cluster(&self->all->nodes) &&
        tl_watch_finds_dead(&self->watch, peer, peer->lastReceiveTime + self->packets))
        bot_disconnected(self, TL_OK, now);
}
