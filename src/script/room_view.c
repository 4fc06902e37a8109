/* Implements Lua's view of a room. The sandbox's tests link a fake room in place of this file. */
#include "script/room_view.h"
#include "space/occupants.h"

static tl_status execute_command(tl_world *world, void *command, tl_error *err)
{
    tl_status status =
        world->callbacks->execute(world, command, world->rules.script_context, false, err);
    if (world->rules.chain_aborted)
        return tl_fail(err, TL_ERR_REACTION_LOOP, "its reactions were abandoned");
    return status;
}

tl_status tl_room_view_command(tl_world *world, const tl_value *command, tl_error *err)
{
    return tl_guarded_call(world, execute_command, (void *)command, err);
}

tl_entity_id tl_room_view_find(const tl_world *world, const char *name)
{
    tl_note_entity_read(world, name);
    return tl_world_find(world, name);
}

uint64_t tl_room_view_tick(const tl_world *world)
{
    tl_note_untracked_read(world);
    return world->tick;
}

double tl_room_view_unix_time(const tl_world *world)
{
    double time = (double)tl_room_view_tick(world) / world->settings.tick_rate;
    return world->unix_time > 0 ? world->unix_time : time;
}

/* A name never changes, and whatever led Lua to the entity changes before the entity is freed. */
const char *tl_room_view_name(const tl_world *world, tl_entity_id entity)
{
    return tl_name_of(tl_entity_by_id(world, entity));
}

static const tl_entity *read_entity(const tl_world *world, tl_entity_id id)
{
    const tl_entity *entity = tl_entity_by_id(world, id);
    tl_note_entity_read(world, entity->name);
    return entity;
}

/* A team may be inherited from any ancestor within the object. */
const char *tl_room_view_team(const tl_world *world, tl_entity_id entity)
{
    const tl_entity *seen = tl_entity_by_id(world, entity);
    tl_note_entity_read(world, seen->object->name);
    for (const tl_entity *part = seen; part && part != part->object; part = tl_parent_of(part))
        tl_note_entity_read(world, part->name);
    return tl_team_of(world, seen);
}

bool tl_room_view_enabled(const tl_world *world, tl_entity_id entity)
{
    return read_entity(world, entity)->live;
}

tl_entity_id tl_room_view_parent(const tl_world *world, tl_entity_id entity)
{
    return tl_id_of(world, tl_parent_of(read_entity(world, entity)));
}

tl_entity_id tl_room_view_carrier(const tl_world *world, tl_entity_id entity)
{
    return tl_id_of(world, tl_carrier_of(read_entity(world, entity)));
}

tl_entity_id tl_room_view_driver(const tl_world *world, tl_entity_id entity)
{
    return tl_id_of(world, tl_driver_of(read_entity(world, entity)));
}

static tl_pose read_pose(const tl_world *world, const tl_entity *entity)
{
    tl_pose pose = tl_pose_now(world, entity);
    tl_note_pose_read(world, entity, pose);
    return pose;
}

bool tl_room_view_position(const tl_world *world, tl_entity_id entity, tl_vec3 *out)
{
    const tl_entity *seen = tl_entity_by_id(world, entity);
    *out = read_pose(world, seen).pos;
    return seen->placed;
}

tl_vec3 tl_room_view_forward(const tl_world *world, tl_entity_id entity, double *yaw)
{
    tl_quat rot = read_pose(world, tl_entity_by_id(world, entity)).rot;
    *yaw = tl_quat_yaw(rot, world->settings.up) + 0.0;
    return tl_forward(rot, world->settings.up);
}

static const tl_vars *read_vars(const tl_world *world, tl_entity_id id, const char *name)
{
    const tl_entity *entity = tl_entity_by_id(world, id);
    tl_note_read(world, entity, TL_ASPECT_VARS, name);
    return entity ? &tl_extras_of(entity)->vars : &world->vars;
}

const tl_value *tl_room_view_var(const tl_world *world, tl_entity_id entity, const char *name)
{
    return tl_var_get(read_vars(world, entity, name), name);
}

tl_value tl_room_view_vars(const tl_world *world, tl_entity_id entity)
{
    return tl_vars_value(read_vars(world, entity, NULL));
}

static const tl_atom_set *read_tags(const tl_world *world, tl_entity_id id, const char *tag)
{
    const tl_entity *entity = tl_entity_by_id(world, id);
    tl_note_read(world, entity, TL_ASPECT_TAGS, tag);
    return &tl_extras_of(entity)->tags;
}

bool tl_room_view_has_tag(const tl_world *world, tl_entity_id entity, const char *tag)
{
    return tl_atom_set_contains(read_tags(world, entity, tag), tag);
}

tl_texts tl_room_view_tags(const tl_world *world, tl_entity_id entity)
{
    const tl_atom_set *tags = read_tags(world, entity, NULL);
    return (tl_texts){tags->items, tags->count};
}

bool tl_room_view_is_trigger(const tl_world *world, tl_entity_id entity)
{
    return tl_entity_by_id(world, entity) && tl_trigger_of(read_entity(world, entity));
}

bool tl_room_view_is_inside(const tl_world *world, tl_entity_id trigger, tl_entity_id object)
{
    const tl_entity *owner = tl_entity_by_id(world, trigger);
    const tl_entity *visitor = tl_entity_by_id(world, object);
    if (!visitor || owner->despawned)
        return false;
    tl_note_read(world, owner, TL_ASPECT_OCCUPANTS, visitor->name);
    const tl_presence *presence = tl_presence_find(world, &tl_trigger_of(owner)->sensor, visitor);
    return presence && presence->announced;
}

/* Returns NULL for a trigger that has been despawned. */
static const tl_sensor *read_occupants(const tl_world *world, tl_entity_id id, const char *tag)
{
    const tl_entity *owner = tl_entity_by_id(world, id);
    tl_note_read(world, owner, TL_ASPECT_OCCUPANTS, NULL);
    if (tag)
        tl_note_read(world, owner, TL_ASPECT_OCCUPANT_TAGS, tag);
    return owner->despawned ? NULL : &tl_trigger_of(owner)->sensor;
}

typedef struct count_job {
    const tl_sensor *trigger;
    const char *tag;
    tl_occupancy *out;
} count_job;

static tl_status count(tl_world *world, void *context, tl_error *err)
{
    (void)err;
    const count_job *job = context;
    job->out->all = tl_count_occupants(world, job->trigger, NULL);
    job->out->matching = tl_count_occupants(world, job->trigger, job->tag);
    return TL_OK;
}

bool tl_room_view_count(tl_world *world, tl_entity_id trigger, const char *tag, tl_occupancy *out)
{
    *out = (tl_occupancy){0};
    count_job job = {read_occupants(world, trigger, tag), tag, out};
    return !job.trigger || tl_guarded_call(world, count, &job, NULL) == TL_OK;
}

void tl_room_view_each_inside(const tl_world *world, tl_entity_id trigger, const char *tag,
                              tl_entity_visitor *visit, void *context)
{
    const tl_sensor *sensor = read_occupants(world, trigger, tag);
    if (sensor)
        TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor)
            if (presence->announced && (!tag || tl_has_tag(presence->entity, tag)))
                visit(context, tl_id_of(world, presence->entity));
}

uint64_t *tl_room_view_random(tl_world *world)
{
    return &world->random;
}
