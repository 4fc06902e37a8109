/* Works out from the world file what a bot sees, by the rules in docs/players.md. All bots have one
 * prefab, so they share its `audience`. */
#include "bots/world/model.h"

#define LEAVING_FACTOR 1.1 /* An object leaves the view at this many times `near_radius`. */
#define RANGE_TOLERANCE 0.2

static const bot_node *parent_within_object(const bot_node *node)
{
    return node->def.root ? NULL : node->parent;
}

static tl_audience audience_of(const bot_node *node, const tl_settings *settings)
{
    if (node->def.audience)
        return node->def.audience;
    return parent_within_object(node) || node->is_static ? TL_AUDIENCE_ALL : settings->audience;
}

static bool is_on_a_bots_team(const bot_world *world, const bot_node *node)
{
    while (node && !node->def.team)
        node = parent_within_object(node);
    return node && tl_texts_have(world->player.teams, node->def.team);
}

static bool has_announcing_component(const bot_node *node)
{
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++) {
        if (tl_get(node->def.components[component], "audience"))
            return true;
    }
    return false;
}

void bot_entity_read_audience(const bot_world *world, bot_entity *out, const bot_node *node,
                              const tl_settings *settings)
{
    out->announces = has_announcing_component(node);
    bool is_static = node->is_static;
    for (; node; node = parent_within_object(node)) {
        tl_audience audience = audience_of(node, settings);
        if (audience & TL_AUDIENCE_ALL)
            continue;
        if (!out->seen_with)
            out->seen_with = node->blueprint->name;
        out->is_hidden |= !(audience & TL_AUDIENCES_BY_TOUCH) &&
                          !(audience & TL_AUDIENCE_TEAM && is_on_a_bots_team(world, node));
    }
    out->is_scenery = is_static && !out->seen_with;
}

/* The range to a large object is to its nearest shape. */
static double reach_of(const bot_body *player)
{
    if (player->has_motion)
        return INFINITY;
    return vec_length(aabb_centre(player->bounds)) + vec_length(aabb_size(player->bounds)) / 2;
}

void bot_world_read_range(bot_world *world, const tl_settings *settings)
{
    const bot_body *player = &world->player;
    tl_audience audience = player->audience;
    double margin = reach_of(player) + RANGE_TOLERANCE;
    if (audience & TL_AUDIENCE_ALL)
        world->range = (bot_range){INFINITY, INFINITY};
    else if (audience & TL_AUDIENCE_NEAR)
        world->range = (bot_range){settings->near_radius - margin,
                                   settings->near_radius * LEAVING_FACTOR + margin};
    else
        world->range = (bot_range){-INFINITY, -INFINITY};
    if (audience & TL_AUDIENCE_INSIDE ||
        (audience & TL_AUDIENCES_BY_TOUCH && player->can_be_touched))
        world->range.unseen_beyond = INFINITY;
    world->team_range =
        audience & TL_AUDIENCE_TEAM ? (bot_range){INFINITY, INFINITY} : world->range;
}
