/* Chooses where a joining player starts. */
#include "absent/capture.h"

static const tl_value *prefab_of(const tl_world *world, const tl_start_def *def)
{
    return tl_get(&world->prefabs, def->prefab ? def->prefab : TL_PLAYER_PREFAB);
}

static tl_texts tags_of(tl_world *world, const tl_start_def *def)
{
    TL_ARRAY(const char *) tags = {0};
    const tl_entity *entity = tl_existing_entity_by_id(world, def->entity);
    const tl_value *prefab = entity ? NULL : prefab_of(world, def);
    if (entity)
        TL_EACH (tag, tl_extras_of(entity)->tags)
            TL_APPEND_IN(world->scratch, tags) = *tag;
    else if (!prefab)
        TL_APPEND_IN(world->scratch, tags) = TL_PLAYER_TAG;
    EACH_ITEM (tag, tl_get(prefab, "tags"))
        TL_APPEND_IN(world->scratch, tags) = tag->text;
    for (size_t i = 0; i < def->tag_count; i++)
        TL_APPEND_IN(world->scratch, tags) = def->tags[i];
    return (tl_texts){tags.items, tags.count};
}

/* Solid players count before the first has joined, so that it is treated like the others. */
static bool room_decides(const tl_world *world, const tl_start_def *def)
{
    return !def->is_trusted && (world->space.solid_count > 0 || world->spawn_points.first ||
                                tl_is_set(tl_get(prefab_of(world, def), "solid")));
}

typedef struct start_job {
    const tl_start_def *def;
    tl_start *out;
} start_job;

static tl_status choose_start(tl_world *world, void *job, tl_error *err)
{
    const tl_start_def *def = ((const start_job *)job)->def;
    tl_start start = {0};
    bool is_decided = room_decides(world, def);
    bool is_remembered =
        def->account && tl_world_remembered_pose(world, def->account, &start.pos, &start.yaw);
    tl_entity *spawn_point = NULL;
    if (def->granted_pos) {
        start.source = TL_START_GRANTED;
        start.pos = *def->granted_pos;
    } else if (def->requested_pos && !is_decided &&
               tl_is_within_bounds(world, *def->requested_pos)) {
        start.source = TL_START_REQUESTED;
        start.pos = *def->requested_pos;
    } else if (is_remembered) {
        start.source = TL_START_REMEMBERED;
    } else if ((spawn_point = tl_next_spawn_point(world, tags_of(world, def)))) {
        tl_use_spawn_point(world, spawn_point);
        tl_pose pose = tl_pose_after_moves(world, spawn_point);
        start = (tl_start){TL_START_SPAWN_POINT, pose.pos,
                           tl_quat_yaw(pose.rot, world->settings.up), tl_id_of(world, spawn_point)};
    } else if (is_decided) {
        return tl_fail(err, TL_ERR_FORBIDDEN,
                       "the player has nowhere to start: this world has solids or spawn points, so "
                       "it needs a `pos` in its token, or a `spawn_point` that it may use");
    }
    /* A turn could swing a core that is off the player's axis through the wall that it left by. */
    if (def->requested_yaw && !(is_decided && (is_remembered || spawn_point)))
        start.yaw = *def->requested_yaw;
    *((const start_job *)job)->out = start;
    return TL_OK;
}

tl_status tl_world_choose_start(tl_world *world, const tl_start_def *def, tl_start *out,
                                tl_error *err)
{
    return tl_guarded_call(world, choose_start, &(start_job){def ? def : &(tl_start_def){0}, out},
                           err);
}

void tl_world_use_spawn_point(tl_world *world, const char *name)
{
    const tl_entity *entity = world->heap.failed ? NULL : tl_peek_named(world, name);
    if (entity && tl_extras_of(entity)->spawn_point) /* so it is not shared */
        tl_use_spawn_point(world, tl_entity_at(world, entity->slot));
}
