#include "bots/lookahead.h"

#include "sdk/view_poses.h"

/* A step may arrive a little early, and is late if it is lost and the next one makes up for it. */
static const double seconds_late[] = {-0.05, 0.05, 0.15, 0.25};

typedef struct step_query {
    const bot_entity *only; /* or NULL for every solid that is not a door */
    bot_sweep sweep;
    const char *obstacle;
} step_query;

static void test_piece(void *context, void *data)
{
    step_query *query = context;
    const bot_piece *piece = data;
    if ((query->only ? piece->entity == query->only : !piece->entity->is_door) &&
        bot_primitive_sweep(piece->shape, &query->sweep) < query->sweep.length)
        query->obstacle = piece->entity->name;
}

static tl_quat rotation_of(const tl_client_pose *pose, double sign)
{
    return (tl_quat){sign * pose->rot[0], sign * pose->rot[1], sign * pose->rot[2], pose->rot[3]};
}

static tl_vec3 to_world(const tl_client_pose *frame, tl_vec3 local)
{
    tl_vec3 scaled = {local.x * frame->scale.x, local.y * frame->scale.y, local.z * frame->scale.z};
    return vec_add(frame->pos, tl_rotation_apply(rotation_of(frame, 1), scaled));
}

/* Returns the point that is to the solid in the world file as `point` is to it at this pose. */
static tl_vec3 to_file(const bot_entity *solid, const tl_client_pose *pose, tl_vec3 point)
{
    tl_vec3 offset = tl_rotation_apply(rotation_of(pose, -1), vec_sub(point, pose->pos));
    tl_vec3 local = {offset.x / pose->scale.x, offset.y / pose->scale.y, offset.z / pose->scale.z};
    return bot_transform_child(&solid->node->transform, local, (tl_orientation){0},
                               (tl_vec3){1, 1, 1})
        .origin;
}

/* The step of a core in the world, if it arrives at this tick. */
typedef struct core_step {
    double tick, radius;
    tl_vec3 from, to;
} core_step;

static const char *test_moving_solid(const bot_lookahead *self, const tl_view_record *record,
                                     const core_step *step)
{
    const bot_world *world = self->room->world;
    const bot_entity *solid = bot_world_find(world, record->object.entity);
    tl_client_pose pose;
    if (!solid || !solid->is_solid || !solid->node || solid->node->is_static ||
        !record->object.enabled || bot_ride_drives(self->ride, solid) ||
        !tl_view_pose_at(self->view, record, step->tick, &pose))
        return NULL;
    step_query query = {solid,
                        .sweep = bot_sweep_between(to_file(solid, &pose, step->from),
                                                   to_file(solid, &pose, step->to), step->radius)};
    bot_bvh_query(world->solids.items, world->solids.count, bot_sweep_bounds(&query.sweep),
                  test_piece, &query);
    return query.obstacle;
}

static const char *find_obstacle_at(const bot_lookahead *self, double tick, tl_vec3 from,
                                    tl_vec3 to)
{
    const bot_ride *ride = self->ride;
    const char *obstacle = NULL;
    bot_core core = bot_is_riding(ride) ? ride->core : self->room->world->player.core;
    core_step step = {tick, bot_core_safe_radius(core), vec_add(from, core.offset),
                      vec_add(to, core.offset)};
    if (ride->mode == TL_CLIENT_RIDE_WALK) {
        const tl_view_record *carrier = tl_view_find_shown(self->view, self->carrier);
        tl_client_pose frame;
        if (!carrier || !tl_view_pose_at(self->view, carrier, tick, &frame))
            return NULL;
        step.from = vec_add(to_world(&frame, from), core.offset);
        step.to = vec_add(to_world(&frame, to), core.offset);
        step_query query = {.sweep = bot_sweep_between(step.from, step.to, step.radius)};
        bot_room_solids_query(self->room, bot_sweep_bounds(&query.sweep), test_piece, &query);
        obstacle = query.obstacle ? query.obstacle : test_moving_solid(self, carrier, &step);
    }
    for (const tl_view_record *each = self->view->first_derived; each && !obstacle;
         each = each->next_derived)
        obstacle = test_moving_solid(self, each, &step);
    return obstacle;
}

const char *bot_lookahead_find_obstacle(const bot_lookahead *self, tl_vec3 from, tl_vec3 to)
{
    bool is_needed = self->ride->mode == TL_CLIENT_RIDE_WALK ||
                     (self->view->motion_count > 0 && self->room->world->solids_may_move);
    const char *obstacle = NULL;
    for (size_t i = 0; is_needed && !obstacle && i < TL_COUNT(seconds_late); i++)
        obstacle = find_obstacle_at(self, self->tick + seconds_late[i] * self->tick_rate, from, to);
    return obstacle;
}
