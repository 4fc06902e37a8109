/* Room leases in NATS, which record the node instance that owns each room. A lease is valid for as
 * long as that instance lasts. It only decides where clients are sent; fenced writes to the journal
 * are what keeps two nodes from both running a room. These calls block, and share no state. */
#pragma once

#include "cluster/node.h"

typedef struct tl_room_lease {
    tl_node_instance holder; /* its id is 0 if the room has no lease */
    uint64_t revision;       /* 0 if the room has no lease */
} tl_room_lease;

tl_status tl_room_lease_fetch(tl_nats *nats, const char *room, tl_room_lease *out, tl_error *err);

/* Stores the lease for its `holder`, replacing the one at its `revision`. It fails with
 * TL_ERR_REPLACED if another node was first. */
tl_status tl_room_lease_acquire(tl_nats *nats, const char *room, tl_room_lease *lease,
                                tl_error *err);
tl_status tl_room_lease_release(tl_nats *nats, const char *room, const tl_room_lease *lease,
                                tl_error *err);
tl_status tl_room_leases_remove_all(tl_nats *nats, tl_error *err); /* and the index */

/* The lease index has a key for each holder and room, so that an instance's rooms can be listed.
 * The key is written before the lease and removed after it, so it may exist without a lease. */
typedef void tl_lease_index_visitor(void *context, const tl_node_instance *holder,
                                    const char *room);

/* Visits the rooms of one holder. If `holder` is NULL it visits all rooms, grouped by holder. */
tl_status tl_lease_index_list(tl_nats *nats, const tl_node_instance *holder,
                              tl_lease_index_visitor *visit, void *context, tl_error *err);
tl_status tl_lease_index_remove(tl_nats *nats, const tl_node_instance *holder, const char *room,
                                tl_error *err);
