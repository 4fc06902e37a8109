/* What this node has heard of all nodes, itself among them. Any thread may call these. No node's
 * clock is compared with another's: a silence is timed by whoever listens to it. */
#pragma once

#include "cluster/node.h"

typedef struct tl_peers tl_peers;
typedef TL_ARRAY(tl_node_instance) tl_node_instances;

typedef enum tl_peer_liveness {
    TL_PEER_UNKNOWN,
    TL_PEER_ALIVE,
    TL_PEER_SILENT, /* it will soon be one of the other two */
    TL_PEER_GONE
} tl_peer_liveness;

tl_peers *tl_peers_create(tl_nats *nats); /* to pulses, from now on */
void tl_peers_destroy(tl_peers *peers);

/* `call` comes from any thread, when a pulse shows a run that had sent none. */
void tl_peers_on_new_instance(tl_peers *peers, void (*call)(void *context), void *context);

/* These ask NATS. The first never answers TL_PEER_UNKNOWN. */
tl_status tl_peers_fetch_liveness(tl_peers *peers, const tl_node_instance *holder,
                                  tl_peer_liveness *out, tl_error *err);
tl_status tl_peers_fetch_all(tl_peers *peers, tl_error *err);

/* For a program that is no node: waits until one is heard, or all leases have run out. `out` is
 * gone if none is alive. */
tl_status tl_peers_find_alive(tl_nats *nats, tl_node_record *out, tl_error *err);

/* Ends the runs of others that have been silent for their lease, counting from `since` at most. */
void tl_peers_revoke_silent(tl_peers *peers, const char *own_name, uint64_t since);

/* The rest do not. `out` may be NULL. */
void tl_peers_update(tl_peers *peers, const tl_node_record *node);
tl_peer_liveness tl_peers_liveness(tl_peers *peers, const tl_node_instance *holder,
                                   tl_node_record *out);

/* The open node that should have a room. Nodes that know the same nodes choose the same. */
bool tl_peers_choose_successor(tl_peers *peers, const char *room, const char *except,
                               tl_node_record *out);

/* Of the nodes with this world file, the one that is most alive. */
tl_peer_liveness tl_peers_with_world(tl_peers *peers, uint64_t world, tl_node_record *out);

void tl_peers_take_departed(tl_peers *peers, tl_node_instances *onto); /* since the last call */

typedef struct tl_peers_summary {
    uint32_t nodes;              /* that are not gone */
    uint64_t lowest_instance_id; /* of those */
    double history;              /* the longest */
} tl_peers_summary;

tl_peers_summary tl_peers_summarize(tl_peers *peers);
