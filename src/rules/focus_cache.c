/* Follows how much of its slack an interactor has used. See world/focus_cache.h. */
#include "rules/focus_updates.h"

typedef struct upright_pose {
    tl_vec3 pos;
    tl_yaw yaw;
} upright_pose;

/* Returns false if the root is tilted, or if its descendants may move by themselves. */
TL_ALWAYS_INLINE bool find_rigid_pose(const tl_world *world, uint32_t root, upright_pose *out)
{
    const tl_entity_motion *motion = &world->entities.motions.items[root];
    if (motion->role == TL_GROUP_ROOT && world->phase == TL_PHASE_END) {
        *out = (upright_pose){motion->pos, motion->root.yaw};
        return true;
    }
    const tl_entity *entity = tl_entity_at(world, root);
    if (motion->role != TL_GROUP_ROOT && entity->hierarchy)
        return false;
    tl_pose pose = tl_pose_now(world, entity);
    out->pos = pose.pos;
    tl_yaw_from_quat(pose.rot, world->settings.up, &out->yaw);
    return tl_is_yaw_only(pose.rot, world->settings.up);
}

/* Negative fields mean that the slack is used up. */
TL_ALWAYS_INLINE tl_view_slack slack_left(const tl_focus_cache *cache, const upright_pose *now)
{
    tl_view_slack left = cache->slack;
    if (tl_vec3_equal(now->pos, cache->pos) && now->yaw.sine == cache->yaw.sine &&
        now->yaw.cosine == cache->yaw.cosine)
        return left;
    float metres = (float)tl_length(tl_sub(now->pos, cache->pos)) + 2e-6F; /* covers rounding */
    float turn = (float)tl_yaw_turn_bound(cache->yaw, now->yaw);
    left.angle -= metres + turn * left.target_radius;
    left.sight -= metres + turn * left.eye_radius;
    left.last_sight.slack -= metres + turn * left.last_sight.eye_radius;
    left.target_radius += metres;
    left.sight_radius += metres;
    left.last_sight.sight_radius += metres;
    return left;
}

bool tl_focus_cache_holds(const tl_world *world, const tl_interactor *interactor)
{
    const tl_focus_cache *cache = &interactor->cache;
    if (!cache->is_valid || cache->is_expired ||
        (cache->slack.depends_on_solids &&
         tl_solids_may_have_changed(world, cache->solids_clock, cache->pos,
                                    cache->slack.sight_radius)))
        return false;
    if (!cache->slack.depends_on_pose)
        return true;
    upright_pose now;
    if (cache->shapes_version != world->space.shapes_version ||
        !find_rigid_pose(world, cache->root, &now))
        return false;
    tl_view_slack left = slack_left(cache, &now);
    return glm_min(left.angle, left.sight) >= 0;
}

tl_view_slack tl_focus_cache_begin(const tl_world *world, const tl_interactor *interactor)
{
    const tl_focus_cache *cache = &interactor->cache;
    tl_view_slack slack = {.angle = INFINITY, .sight = INFINITY};
    const tl_entity *seen = cache->slack.last_sight.target;
    upright_pose now;
    if (!cache->is_valid || !seen || seen == cache->changed ||
        tl_solids_may_have_changed(world, cache->solids_clock, cache->pos,
                                   cache->slack.last_sight.sight_radius) ||
        cache->shapes_version != world->space.shapes_version ||
        !find_rigid_pose(world, cache->root, &now))
        return slack;
    tl_sight_verdict verdict = slack_left(cache, &now).last_sight;
    if (verdict.slack > 0)
        slack.last_sight = verdict;
    return slack;
}

/* `a` is the newer. */
static tl_view_slack narrower(tl_view_slack a, tl_view_slack b)
{
    return (tl_view_slack){glm_min(a.angle, b.angle),
                           glm_min(a.sight, b.sight),
                           glm_max(a.target_radius, b.target_radius),
                           glm_max(a.eye_radius, b.eye_radius),
                           glm_max(a.sight_radius, b.sight_radius),
                           a.depends_on_pose || b.depends_on_pose,
                           a.depends_on_solids || b.depends_on_solids,
                           a.is_volatile || b.is_volatile,
                           a.last_sight};
}

void tl_focus_cache_update(const tl_world *world, tl_interactor *interactor, tl_view_slack slack)
{
    tl_focus_cache *cache = &interactor->cache;
    cache->root = tl_root_slot(world, interactor->sensor.base.entity->slot);
    bool had_pose = cache->is_partial && cache->slack.depends_on_pose;
    upright_pose now = {0};
    bool is_rigid =
        !(slack.depends_on_pose || had_pose) || find_rigid_pose(world, cache->root, &now);
    if (cache->is_partial)
        slack = narrower(slack, had_pose ? slack_left(cache, &now) : cache->slack);
    cache->is_valid = is_rigid && !slack.is_volatile && !world->avoids_caches;
    cache->is_expired = false;
    cache->slack = slack;
    if (!slack.depends_on_pose)
        cache->slack.last_sight.target = NULL;
    cache->pos = now.pos;
    cache->yaw = now.yaw;
    cache->shapes_version = world->space.shapes_version;
    cache->solids_clock = world->space.solid_changes.clock;
}
