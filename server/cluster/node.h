/* What a node says of itself: in the bucket of nodes, where that is its lease, and in its pulses.
 */
#pragma once

#include "nats/client.h"

/* A node holds its rooms for one run, which ends when it leaves or has been silent for too long. */
typedef struct tl_node_instance {
    char name[TL_MAX_NAME + 1];
    uint64_t id; /* random; 0 is nobody */
} tl_node_instance;

enum { TL_MAX_LOCATION = sizeof "https://:65535" + 255 };

typedef struct tl_node_record {
    tl_node_instance instance;
    char address[TL_MAX_LOCATION], http[TL_MAX_LOCATION]; /* `http` may be empty */
    uint64_t world;                                       /* its world file's number */
    double lease, history;                                /* seconds */
    bool accepts_rooms;                                   /* it would take another room */
    bool gone;

    uint64_t renewals; /* so that no two renewals are alike */
    uint64_t revision; /* of this record in the bucket */
    int64_t stored_at; /* by the clock of NATS, if it was fetched */
} tl_node_record;

static inline bool tl_node_instance_equal(const tl_node_instance *a, const tl_node_instance *b)
{
    return a->id == b->id && strcmp(a->name, b->name) == 0;
}

/* As members of a JSON object. A number of 64 bits is hex, which every reader keeps whole. */
void tl_map_add_hex(tl_arena *arena, tl_value *map, const char *key, uint64_t number);
uint64_t tl_get_hex(const tl_value *map, const char *key);
tl_value tl_node_instance_to_value(const tl_node_instance *holder, tl_arena *arena);
tl_node_instance tl_node_instance_from_value(const tl_value *map);

/* A node that the bucket does not have is one that is gone, at revision 0. */
tl_status tl_node_record_fetch(tl_nats *nats, const char *name, tl_node_record *out, tl_error *err);

/* Replaces its `revision`, or fails with TL_ERR_REPLACED. Then it tells all nodes, in a pulse. */
tl_status tl_node_record_store(tl_nats *nats, tl_node_record *node, tl_error *err);

/* The fields of a `redirect` to it, which borrow from it. */
tl_value tl_redirect_details(const tl_node_record *node, tl_arena *arena);

tl_nats_subject tl_heartbeat_subject(const tl_nats *nats);
bool tl_heartbeat_read(const natsMsg *heartbeat, tl_node_record *out);
