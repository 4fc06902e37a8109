/* Which run of which node has a room. A lease is good for as long as that run lasts, and decides
 * where clients go; what may be announced is decided by the journal's fence. All of these block. */
#pragma once

#include "cluster/node.h"

typedef struct tl_lease {
    tl_holder holder;  /* nobody, if the room has no lease */
    uint64_t revision; /* likewise 0 */
} tl_lease;

tl_status tl_lease_fetch(tl_nats *nats, const char *room, tl_lease *out, tl_error *err);

/* For its `holder`, in place of its `revision`. TL_ERR_REPLACED if another node was first. */
tl_status tl_lease_take(tl_nats *nats, const char *room, tl_lease *lease, tl_error *err);
tl_status tl_lease_give_up(tl_nats *nats, const char *room, const tl_lease *lease, tl_error *err);
tl_status tl_leases_remove_all(tl_nats *nats, tl_error *err); /* and all deeds */

/* A deed is a key that names a holder and a room, so that a run's rooms can be listed. It is made
 * before the lease and removed after it, and so may stand without one. */
typedef void tl_deed_visitor(void *context, const tl_holder *holder, const char *room);

/* Those of one holder, or with NULL those of all, each holder's together. */
tl_status tl_deeds_list(tl_nats *nats, const tl_holder *holder, tl_deed_visitor *visit,
                        void *context, tl_error *err);
tl_status tl_deed_remove(tl_nats *nats, const tl_holder *holder, const char *room, tl_error *err);
