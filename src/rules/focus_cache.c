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

/* Uses up slack for the way to `now`. Returns the most that this takes from any verdict. */
TL_ALWAYS_INLINE float consume(const tl_focus_cache *cache, const upright_pose *now,
                               tl_view_slack *left)
{
    if (tl_vec3_equal(now->pos, cache->pos) && now->yaw.sine == cache->yaw.sine &&
        now->yaw.cosine == cache->yaw.cosine)
        return 0;
    float metres = (float)tl_length(tl_sub(now->pos, cache->pos)) + 2e-6F; /* covers rounding */
    float turn = (float)tl_yaw_turn_bound(cache->yaw, now->yaw);
    float most = metres + turn * glm_max(left->target_radius, left->eye_radius);
    left->angle -= metres + turn * left->target_radius;
    left->sight -= metres + turn * left->eye_radius;
    left->last_sight.slack -= metres + turn * left->last_sight.eye_radius;
    left->target_radius += metres;
    left->sight_radius += metres;
    left->last_sight.sight_radius += metres;
    return most;
}

/* Whether nothing but the interactor's own pose has changed. Before a tick begins, a target may
 * have turned without that being known yet. */
static bool is_undisturbed(const tl_world *world, const tl_focus_cache *cache)
{
    const tl_view_slack *slack = &cache->slack;
    float radius = glm_max(slack->sight_radius, slack->last_sight.sight_radius);
    return cache->is_valid &&
           !((slack->depends_on_solids || slack->last_sight.target) &&
             tl_solids_may_have_changed(world, cache->solids_clock, cache->pos, radius)) &&
           (!slack->depends_on_pose || (cache->shapes_version == world->space.shapes_version &&
                                        world->phase != TL_PHASE_COMMANDS));
}

bool tl_focus_cache_holds(const tl_world *world, const tl_interactor *interactor)
{
    const tl_focus_cache *cache = &interactor->cache;
    if (cache->is_expired || !is_undisturbed(world, cache))
        return false;
    if (!cache->slack.depends_on_pose)
        return true;
    upright_pose now;
    if (!find_rigid_pose(world, cache->root, &now))
        return false;
    tl_view_slack left = cache->slack;
    consume(cache, &now, &left);
    return glm_min(left.angle, left.sight) >= 0;
}

#define UNLIMITED_SLACK ((tl_view_slack){.angle = INFINITY, .sight = INFINITY})

tl_judging tl_judging_begin(const tl_world *world, tl_interactor *interactor)
{
    tl_focus_cache *cache = &interactor->cache;
    tl_judging judging = {UNLIMITED_SLACK, cache->slack, INFINITY,
                          .keeps_verdicts = is_undisturbed(world, cache)};
    cache->root = tl_root_slot(world, interactor->sensor.base.entity->slot);
    upright_pose now = {0};
    judging.is_rigid = find_rigid_pose(world, cache->root, &now);
    judging.keeps_verdicts &= judging.is_rigid || !cache->slack.depends_on_pose;
    if (judging.keeps_verdicts && cache->slack.depends_on_pose)
        cache->travelled += consume(cache, &now, &judging.kept);
    cache->pos = now.pos;
    cache->yaw = now.yaw;

    const tl_sight_verdict *sight = &judging.kept.last_sight;
    if (judging.keeps_verdicts && sight->slack > 0 && sight->target != cache->changed)
        judging.slack.last_sight = *sight;
    return judging;
}

/* Leaves `last_sight` as it is. */
static void narrow(tl_view_slack *slack, const tl_view_slack *other)
{
    slack->angle = glm_min(slack->angle, other->angle);
    slack->sight = glm_min(slack->sight, other->sight);
    slack->target_radius = glm_max(slack->target_radius, other->target_radius);
    slack->eye_radius = glm_max(slack->eye_radius, other->eye_radius);
    slack->sight_radius = glm_max(slack->sight_radius, other->sight_radius);
    slack->depends_on_pose |= other->depends_on_pose;
    slack->depends_on_solids |= other->depends_on_solids;
    slack->is_volatile |= other->is_volatile;
}

tl_cause tl_judging_verdict(tl_world *world, const tl_interactor *interactor, tl_judging *judging,
                            tl_presence *presence)
{
    const tl_focus_cache *cache = &interactor->cache;
    if (judging->keeps_verdicts && presence->expires_at >= cache->travelled &&
        presence->entity != cache->changed) {
        judging->first_expiry = tl_min(judging->first_expiry, presence->expires_at);
        judging->has_kept = true;
        return presence->cause;
    }
    tl_view_slack own = UNLIMITED_SLACK;
    own.last_sight = judging->slack.last_sight;
    presence->cause = tl_judge_candidate(world, interactor, presence, &own);
    presence->expires_at = cache->travelled + glm_min(own.angle, own.sight);
    judging->slack.last_sight = own.last_sight;
    narrow(&judging->slack, &own);
    return presence->cause;
}

void tl_judging_end(const tl_world *world, tl_interactor *interactor, const tl_judging *judging)
{
    tl_focus_cache *cache = &interactor->cache;
    cache->slack = judging->slack;
    tl_view_slack kept = judging->kept;
    if (judging->has_kept)
        kept.angle = kept.sight = tl_distance_as_float(judging->first_expiry - cache->travelled);
    if (judging->has_kept || cache->is_partial)
        narrow(&cache->slack, &kept);
    if (!cache->slack.depends_on_pose)
        cache->slack.last_sight = (tl_sight_verdict){0};
    cache->is_valid = (judging->is_rigid || !cache->slack.depends_on_pose) &&
                      !cache->slack.is_volatile && !world->avoids_caches;
    cache->is_expired = false;
    cache->changed = NULL;
    cache->shapes_version = world->space.shapes_version;
    cache->solids_clock = world->space.solid_changes.clock;
}
