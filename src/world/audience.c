#include "world/world.h"

static const tl_entity *parent_within_object(const tl_entity *entity)
{
    if (entity->object == entity)
        return NULL;
    return tl_parent_of(entity) ? tl_parent_of(entity) : entity->object; /* once it is despawned */
}

tl_audience tl_audience_of(const tl_world *world, const tl_entity *entity)
{
    if (tl_extras_of(entity)->audience)
        return entity->extras->audience;
    bool is_scenery = entity->is_static && tl_is_from_world_file(world, entity);
    return entity->object != entity || is_scenery ? TL_AUDIENCE_ALL : world->settings.audience;
}

static const tl_participant *participant_of(const tl_world *world, const tl_entity *entity)
{
    bool may_have_one = world->participants.by_name.count > 0 && !entity->name_released;
    return may_have_one ? tl_participant_named(world, entity->name) : NULL;
}

const char *tl_own_team_of(const tl_world *world, const tl_entity *entity)
{
    const tl_participant *participant = participant_of(world, entity);
    return participant && participant->team ? participant->team : tl_extras_of(entity)->team;
}

const char *tl_team_of(const tl_world *world, const tl_entity *entity)
{
    const char *team = NULL;
    for (; entity && !team; entity = parent_within_object(entity))
        team = tl_own_team_of(world, entity);
    return team;
}

bool tl_is_public(const tl_world *world, const tl_entity *entity)
{
    while (entity && tl_audience_of(world, entity) & TL_AUDIENCE_ALL)
        entity = parent_within_object(entity);
    return !entity;
}

static bool excludes(const tl_world *world, const tl_entity *entity, const tl_entity *object)
{
    tl_audience audience = tl_audience_of(world, entity);
    if (audience & (TL_AUDIENCE_ALL | TL_AUDIENCES_BY_TOUCH))
        return false;
    /* Where the room tells its players nothing, they still focus and press what is in reach. */
    if (!(audience & TL_AUDIENCE_TEAM))
        return tl_extras_of(entity)->audience;
    const char *team = tl_team_of(world, entity), *other = tl_team_of(world, object);
    return !team || !other || strcmp(team, other) != 0;
}

bool tl_is_hidden_from(const tl_world *world, const tl_entity *entity, const tl_entity *object)
{
    while (entity && !excludes(world, entity, object))
        entity = parent_within_object(entity);
    return entity && (tl_player_of(object) || participant_of(world, object));
}
