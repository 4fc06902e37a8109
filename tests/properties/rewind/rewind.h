/* Judges presses and shots by docs/moving.md, from a copy of the oracle's model for every tick. */
#pragma once

#include "oracle/model.h"

#define PLAYER "p"
#define NARROW_GAP_METRES 0.11 /* a narrower gap between two solids may act like a wall */

/* Where every entity of the model is, by its index. */
typedef struct scene {
    const model *model;
    const model_entity *player;
    tl_pose poses[MAX_MODEL_ENTITIES];
} scene;

enum { READINGS = 2 };

/* A press or an `act`, with the room as it is and as the player saw it. The manual allows two
 * readings of each. A solid may have made this tick's moves already, and between two ticks a client
 * may draw the true way or a straight one. */
typedef struct attempt {
    const tl_value *command;
    const tl_world *world; /* after the tick */
    scene now[READINGS], seen[READINGS];
} attempt;

static inline tl_body body_in(const scene *at, const model_entity *entity)
{
    return (tl_body){&entity->shape, at->poses[entity - at->model->entities]};
}

static inline tl_vec3 middle_of(tl_body body)
{
    return tl_add(body.pose.pos, tl_rotate(body.pose.rot, body.shape->offset));
}

static inline tl_vec3 corner_signs(int corner)
{
    return (tl_vec3){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
}

/* The generator's only condition for a solid is false. */
static inline bool is_solid(const model_entity *entity)
{
    const tl_value *solid = tl_get(&entity->keys, "solid");
    return solid && !tl_get(solid, "when");
}

/* boxes.c. Every solid here is a box. A distance is negative inside it. */
double distance_to_box(tl_body box, tl_vec3 point);
double least_distance_to_box(tl_body box, tl_vec3 from, tl_vec3 to);

/* history.c. Plays the case, and calls `judge` for the press or the `act` of each tick. */
void judge_attempts(const test_case *input, void (*judge)(const attempt *made));

/* presses.c, shots.c. They count only the attempts whose outcome the rewind changes. */
void check_presses(const test_case *input);
void check_shots(const test_case *input);

/* generator.c */
test_case generate_presses(generator *gen);
test_case generate_shots(generator *gen);
