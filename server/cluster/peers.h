/* What this node knows about all nodes, including itself, from their heartbeats and records. It has
 * a lock, so any thread may call it. Clocks are never compared between nodes: each node times a
 * peer's silence by its own clock. */
#pragma once

#include "cluster/node.h"

typedef struct tl_peers tl_peers;
typedef TL_ARRAY(tl_node_instance) tl_node_instances;

typedef enum tl_peer_liveness {
    TL_PEER_UNKNOWN,
    TL_PEER_ALIVE,
    TL_PEER_SILENT, /* it has no recent heartbeat, and will soon be either alive or gone */
    TL_PEER_GONE
} tl_peer_liveness;

tl_peers *tl_peers_create(tl_nats *nats); /* and subscribes to heartbeats */
void tl_peers_destroy(tl_peers *peers);

/* `call` runs at each node instance's first heartbeat, on any thread, with the lock held. */
void tl_peers_on_new_instance(tl_peers *peers, void (*call)(void *context), void *context);

/* The next four functions block on NATS. tl_peers_fetch_liveness never gives TL_PEER_UNKNOWN. */
tl_status tl_peers_fetch_liveness(tl_peers *peers, const tl_node_instance *holder,
                                  tl_peer_liveness *out, tl_error *err);
tl_status tl_peers_fetch_all(tl_peers *peers, tl_error *err);

/* For a program that is not a node: waits until some node proves alive, or until all leases have
 * run out. `out->gone` is set if no node is alive. */
tl_status tl_peers_find_alive(tl_nats *nats, tl_node_record *out, tl_error *err);

/* Revokes the instances of other nodes that have been silent for their whole lease. Silence before
 * the time `since` does not count. */
void tl_peers_revoke_silent(tl_peers *peers, const char *own_name, uint64_t since);

/* The functions below do not block. In tl_peers_liveness, `out` may be NULL. */
void tl_peers_update(tl_peers *peers, const tl_node_record *node, bool is_heartbeat);
tl_peer_liveness tl_peers_liveness(tl_peers *peers, const tl_node_instance *holder,
                                   tl_node_record *out);

/* Chooses the node that should take a room, among the live ones that accept rooms and are not named
 * `except`. Nodes that know the same peers make the same choice. False if there is none. */
bool tl_peers_choose_successor(tl_peers *peers, const char *room, const char *except,
                               tl_node_record *out);

/* Prefers a live node to a silent one, and returns TL_PEER_GONE if there is neither. */
tl_peer_liveness tl_peers_find_by_world(tl_peers *peers, uint64_t world_hash, tl_node_record *out);

/* Appends the instances that have ended since the last call. */
void tl_peers_take_departed(tl_peers *peers, tl_node_instances *onto);

typedef struct tl_peers_summary {
    uint32_t nodes;              /* those that are not gone */
    uint64_t lowest_instance_id; /* among those nodes */
    double history;              /* their longest --history */
} tl_peers_summary;

tl_peers_summary tl_peers_summarize(tl_peers *peers);
