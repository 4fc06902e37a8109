/* Which run of which node has a room. A lease is good for as long as that run lasts, and decides
 * where clients go; what may be announced is decided by the journal's fence. All of these block. */
#pragma once

#include "cluster/node.h"

typedef struct tl_room_lease {
    tl_node_instance holder; /* nobody, if the room has no lease */
    uint64_t revision;       /* likewise 0 */
} tl_room_lease;

tl_status tl_room_lease_fetch(tl_nats *nats, const char *room, tl_room_lease *out, tl_error *err);

/* For its `holder`, in place of its `revision`. TL_ERR_REPLACED if another node was first. */
tl_status tl_room_lease_acquire(tl_nats *nats, const char *room, tl_room_lease *lease,
                                tl_error *err);
tl_status tl_room_lease_release(tl_nats *nats, const char *room, const tl_room_lease *lease,
                                tl_error *err);
tl_status tl_room_leases_remove_all(tl_nats *nats, tl_error *err); /* and all deeds */

/* A deed is a key that names a holder and a room, so that a run's rooms can be listed. It is made
 * before the lease and removed after it, and so may stand without one. */
typedef void tl_lease_index_visitor(void *context, const tl_node_instance *holder,
                                    const char *room);

/* Those of one holder, or with NULL those of all, each holder's together. */
tl_status tl_lease_index_list(tl_nats *nats, const tl_node_instance *holder,
                              tl_lease_index_visitor *visit, void *context, tl_error *err);
tl_status tl_lease_index_remove(tl_nats *nats, const tl_node_instance *holder, const char *room,
                                tl_error *err);
