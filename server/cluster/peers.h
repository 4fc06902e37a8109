/* What this node has heard of all nodes, itself among them. Any thread may call these. No node's
 * clock is compared with another's: a silence is timed by whoever listens to it. */
#pragma once

#include "cluster/node.h"

typedef struct tl_peers tl_peers;
typedef TL_ARRAY(tl_holder) tl_holders;

typedef enum tl_standing {
    TL_UNHEARD_OF,
    TL_ALIVE,
    TL_SILENT, /* it will soon be one of the other two */
    TL_GONE
} tl_standing;

tl_peers *tl_peers_listen(tl_nats *nats); /* to pulses, from now on */
void tl_peers_destroy(tl_peers *peers);

/* `call` comes from any thread, when a pulse shows a run that had sent none. */
void tl_peers_on_newcomer(tl_peers *peers, void (*call)(void *context), void *context);

/* These ask NATS. The first never answers TL_UNHEARD_OF. */
tl_status tl_peers_inquire(tl_peers *peers, const tl_holder *holder, tl_standing *out,
                           tl_error *err);
tl_status tl_peers_call_roll(tl_peers *peers, tl_error *err);

/* For a program that is no node: waits until one is heard, or all leases have run out. `out` is
 * gone if none is alive. */
tl_status tl_peers_find_alive(tl_nats *nats, tl_node *out, tl_error *err);

/* Ends the runs of others that have been silent for their lease, counting from `since` at most. */
void tl_peers_revoke_silent(tl_peers *peers, const char *own_name, uint64_t since);

/* The rest do not. `out` may be NULL. */
void tl_peers_note(tl_peers *peers, const tl_node *node);
tl_standing tl_peers_standing(tl_peers *peers, const tl_holder *holder, tl_node *out);

/* The open node that should have a room. Nodes that know the same nodes choose the same. */
bool tl_peers_heir(tl_peers *peers, const char *room, const char *except, tl_node *out);

/* Of the nodes with this world file, the one that is most alive. */
tl_standing tl_peers_with_world(tl_peers *peers, uint64_t world, tl_node *out);

void tl_peers_take_departed(tl_peers *peers, tl_holders *onto); /* since the last call */

typedef struct tl_census {
    uint32_t nodes;      /* that are not gone */
    uint64_t lowest_run; /* of those */
    double history;      /* the longest */
} tl_census;

tl_census tl_peers_count(tl_peers *peers);
