/* Where an entity is, and how far it may go without being tested. */
#pragma once

#include "geometry/geometry.h"

/* Everything that a linear move touches, in one cache line of a dense array. */
typedef struct tl_entity_motion {
    tl_vec3 pos;         /* in the world */
    tl_vec3 from;        /* where this tick's linear move began */
    float safe_distance; /* metres that it may travel untested; see space/space.h */
    uint32_t generation; /* changes when the slot is freed, so that stale ids fail */
    uint64_t moved_tick : 47;
    uint64_t moved_linearly : 1;    /* its only move in moved_tick was a straight line */
    uint64_t can_move_linearly : 1; /* see tl_update_motion_flags */
    uint64_t has_mover : 1;         /* so a command's move must go through tl_move_entity */
    uint64_t ignores_yaw : 1;       /* a change of yaw cannot cause a crossing */
    uint64_t dirty : 1;             /* the next search for crossings must test it */
    uint64_t volumes : 5;           /* a bit for each active tl_volume_kind */
    uint64_t stale_volumes : 5;     /* volumes whose box in the index is out of date */
    uint64_t halvings : 2;          /* times to halve its next safe distance */
} tl_entity_motion;
