/* Where an entity is, and how far it may go without being tested. */
#pragma once

#include "base/limits.h"
#include "geometry/upright_set.h"

/* See group.h. */
typedef enum tl_group_role { TL_UNGROUPED, TL_GROUP_ROOT, TL_GROUP_MEMBER } tl_group_role;

enum { TL_TICK_BITS = 42 };
_Static_assert(TL_MAX_TICK < UINT64_C(1) << TL_TICK_BITS, "a world may run on from the last tick");

/* All that most moves touch, in one cache line of a dense array. Read poses with tl_pose_of. */
typedef struct tl_entity_motion {
    tl_vec3 pos;      /* in the world */
    union {           /* by `role` */
        tl_vec3 from; /* where this tick's linear move began */
        struct {
            tl_yaw yaw;
            uint32_t group;    /* an index of tl_groups.list */
            float turn_radius; /* how far a turn of one radian can move any of its volumes */
        } root;
        struct {
            uint32_t root, next; /* slots; the last member's `next` is the root */
        } member;
        tl_upright summary; /* if `has_summary`; it is centred on `pos` */
    };
    float safe_distance; /* metres that it may travel untested; see space/space.h */
    uint32_t generation; /* changes when the slot is freed, so that stale ids fail */
    uint64_t moved_tick : TL_TICK_BITS;
    uint64_t moved_linearly : 1;    /* its only move in moved_tick was a straight line */
    uint64_t can_move_linearly : 1; /* see tl_update_motion_flags */
    uint64_t has_mover : 1;         /* so a command's move must go through tl_move_entity */
    uint64_t ignores_yaw : 1;       /* a change of yaw cannot cause a crossing */
    uint64_t role : 2;              /* tl_group_role */
    uint64_t dirty : 1;             /* it is listed for the next search for crossings */
    uint64_t has_neighbours : 1;    /* its neighbour list is valid; see space/neighbours.h */
    uint64_t searches : 1;          /* the running search looks it up in the indexes */
    uint64_t has_summary : 1;       /* it is at rest, and the summary stands for all its volumes */
    uint64_t volumes : 5;           /* a bit for each active tl_volume_kind */
    uint64_t stale_volumes : 5;     /* volumes whose box in the index is out of date */
    uint64_t halvings : 2;          /* times to halve its next safe distance */
} tl_entity_motion;
