/* Tells what an entity does, from its class, its spawnflags and the game. */
#include "import/quake/reader.h"

#include <fnmatch.h>

/* The first match wins. */
static const struct {
    const char *pattern;
    tl_quake_role role;
} classes[] = {
    {"worldspawn", TL_QUAKE_WORLD},
    {"func_group", TL_QUAKE_WORLD},
    {"func_detail_illusionary", TL_QUAKE_OTHER},
    {"func_detail*", TL_QUAKE_WORLD},
    {"func_geo", TL_QUAKE_WORLD},
    {"func_wall", TL_QUAKE_WALL},
    {"func_static", TL_QUAKE_WALL},
    {"func_conveyor", TL_QUAKE_WALL},
    {"func_door*", TL_QUAKE_DOOR},
    {"func_wall_toggle", TL_QUAKE_DOOR},
    {"func_togglewall", TL_QUAKE_DOOR},
    {"func_breakable", TL_QUAKE_DOOR},
    {"func_explosive", TL_QUAKE_DOOR},
    {"func_button", TL_QUAKE_BUTTON},
    {"func_rot_button", TL_QUAKE_BUTTON},
    {"func_train", TL_QUAKE_TRAIN},
    {"func_plat", TL_QUAKE_PLATFORM},
    {"func_rotating", TL_QUAKE_ROTATOR},
    {"func_plat*", TL_QUAKE_OTHER_MOVER},
    {"func_*train", TL_QUAKE_OTHER_MOVER},
    {"func_bobbing", TL_QUAKE_OTHER_MOVER},
    {"func_pendulum", TL_QUAKE_OTHER_MOVER},
    {"func_pushable", TL_QUAKE_OTHER_MOVER},
    {"trigger_relay", TL_QUAKE_RELAY},
    {"trigger_counter", TL_QUAKE_RELAY},
    {"target_relay", TL_QUAKE_RELAY},
    {"target_delay", TL_QUAKE_RELAY},
    {"multi_manager", TL_QUAKE_RELAY},
    {"trigger_*", TL_QUAKE_TRIGGER},
    {"info_player_intermission", TL_QUAKE_OTHER},
    {"info_player_*", TL_QUAKE_SPAWN_POINT},
    {"item_key[12]", TL_QUAKE_KEY},
};

static bool is_class(const tl_quake_entity *entity, const char *pattern)
{
    return fnmatch(pattern, tl_quake_text(entity, "classname"), 0) == 0;
}

static bool has_health(const tl_quake_entity *entity)
{
    return tl_quake_number(entity, "health", 0) > 0;
}

static tl_quake_role role_of_class(const tl_quake_entity *entity)
{
    for (size_t i = 0; i < TL_COUNT(classes); i++)
        if (is_class(entity, classes[i].pattern))
            return classes[i].role;
    return TL_QUAKE_OTHER;
}

static bool has_name(const tl_quake_entity *entity)
{
    return tl_quake_text(entity, "targetname")[0] != '\0';
}

/* In Quake, a named teleporter works only at the moment of an activation, and is for monsters. */
static bool teleports_players(const tl_quake_entity *entity, tl_quake_game game)
{
    enum { QUAKE_3_ONLY_SPECTATORS = 1, HALF_LIFE_NO_PLAYERS = 2 };
    return is_class(entity, "trigger_teleport") && !(game == TL_QUAKE && has_name(entity)) &&
           !(game == TL_QUAKE_3 && tl_quake_has_flag(entity, QUAKE_3_ONLY_SPECTATORS)) &&
           !(game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_NO_PLAYERS));
}

static void read_trigger(tl_quake_behavior *does, const tl_quake_entity *entity, tl_quake_game game)
{
    enum { QUAKE_NO_TOUCH = 1, NO_PLAYERS = 2, QUAKE_2_STARTS_OFF = 4 };
    bool once = is_class(entity, "trigger_once") || is_class(entity, "trigger_secret");
    if (!once && !is_class(entity, "trigger_multiple")) {
        does->role = entity->brushes.count ? TL_QUAKE_TRIGGER : TL_QUAKE_OTHER;
        does->teleports = teleports_players(entity, game);
        return;
    }
    does->wait = tl_quake_number(entity, "wait", 0);
    does->count = once || does->wait < 0;
    does->shootable = has_health(entity);
    bool no_touch = game == TL_QUAKE ? tl_quake_has_flag(entity, QUAKE_NO_TOUCH)
                                     : game != TL_QUAKE_3 && tl_quake_has_flag(entity, NO_PLAYERS);
    if (no_touch || does->shootable || !entity->brushes.count)
        does->role = TL_QUAKE_RELAY;
    else
        does->starts_disabled = game == TL_QUAKE_2 && tl_quake_has_flag(entity, QUAKE_2_STARTS_OFF);
    does->passes_on = !does->starts_disabled;
}

static void read_relay(tl_quake_behavior *does, const tl_quake_entity *entity)
{
    does->passes_on = true;
    if (is_class(entity, "trigger_counter"))
        does->count = (int64_t)tl_max(1, tl_quake_number(entity, "count", 2));
    if (is_class(entity, "target_delay") && does->delay == 0)
        does->delay = tl_max(0, tl_quake_number(entity, "wait", 1));
}

static void read_button(tl_quake_behavior *does, const tl_quake_entity *entity)
{
    does->passes_on = true;
    does->shootable = has_health(entity);
    does->wait = tl_quake_number(entity, "wait", 1);
    does->count = does->wait < 0;
}

static void read_secret_door(tl_quake_behavior *does, const tl_quake_entity *entity,
                             tl_quake_game game)
{
    enum { QUAKE_OPENS_ONCE = 1, QUAKE_2_ALWAYS_SHOOTABLE = 1, QUAKE_ALWAYS_SHOOTABLE = 16 };
    bool once = game == TL_QUAKE && tl_quake_has_flag(entity, QUAKE_OPENS_ONCE);
    does->wait = once ? -1 : tl_quake_number(entity, "wait", 5);
    does->shootable =
        !has_name(entity) || tl_quake_has_flag(entity, game == TL_QUAKE ? QUAKE_ALWAYS_SHOOTABLE
                                                                        : QUAKE_2_ALWAYS_SHOOTABLE);
}

static void read_plain_door(tl_quake_behavior *does, const tl_quake_entity *entity,
                            tl_quake_game game)
{
    enum { STARTS_OPEN = 1, TOGGLES = 32 };
    enum { QUAKE_UNLINKED = 4, QUAKE_GOLD_KEY = 8, QUAKE_SILVER_KEY = 16 };
    enum { HALF_LIFE_PASSABLE = 8, HALF_LIFE_USE_ONLY = 256 };
    does->wait = tl_quake_number(entity, "wait", 3);
    does->starts_disabled = tl_quake_has_flag(entity, STARTS_OPEN);
    does->toggles = tl_quake_has_flag(entity, TOGGLES);
    does->shootable = game != TL_HALF_LIFE && has_health(entity);
    does->links_by_touch = game == TL_QUAKE && !tl_quake_has_flag(entity, QUAKE_UNLINKED);
    does->opens_on_press |= game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_USE_ONLY);
    does->opens_on_approach = !has_name(entity) && !does->shootable && !does->opens_on_press;
    if (game == TL_QUAKE && tl_quake_has_flag(entity, QUAKE_GOLD_KEY | QUAKE_SILVER_KEY))
        does->key = tl_quake_has_flag(entity, QUAKE_GOLD_KEY) ? "gold_key" : "silver_key";
    /* A negative `skin` gives other contents, such as water. */
    if (game == TL_HALF_LIFE &&
        (tl_quake_has_flag(entity, HALF_LIFE_PASSABLE) || tl_quake_number(entity, "skin", 0) < 0))
        does->role = TL_QUAKE_OTHER;
}

static void read_door(tl_quake_behavior *does, const tl_quake_entity *entity, tl_quake_game game)
{
    enum { STARTS_OFF = 1, ONLY_BY_TRIGGER = 1 };
    if (is_class(entity, "func_door_secret")) {
        read_secret_door(does, entity, game);
    } else if (is_class(entity, "func_door*")) {
        read_plain_door(does, entity, game);
    } else if (is_class(entity, "*toggle*")) {
        does->toggles = true;
        does->starts_disabled = tl_quake_has_flag(entity, STARTS_OFF);
    } else {
        does->wait = -1;
        does->shootable = !tl_quake_has_flag(entity, ONLY_BY_TRIGGER);
    }
}

/* In Quake II, a wall may wait for an activation to appear or to vanish. */
static void read_quake_2_wall(tl_quake_behavior *does, const tl_quake_entity *entity)
{
    enum { APPEARS = 1, TOGGLES = 2, STARTS_ON = 4 };
    if (!is_class(entity, "func_wall") || !tl_quake_has_flag(entity, APPEARS | TOGGLES | STARTS_ON))
        return;
    does->role = TL_QUAKE_DOOR;
    does->wait = -1;
    does->toggles = tl_quake_has_flag(entity, TOGGLES | STARTS_ON);
    does->starts_disabled = !tl_quake_has_flag(entity, STARTS_ON);
}

static void read_train(tl_quake_behavior *does, const tl_quake_entity *entity, tl_quake_game game)
{
    enum { QUAKE_2_STARTS_ON = 1, QUAKE_2_TOGGLES = 2, HALF_LIFE_PASSABLE = 8 };
    does->speed = fabs(tl_quake_number(entity, "speed", 100));
    does->obeys_use = game != TL_QUAKE_3 && has_name(entity);
    does->awaits_use =
        does->obeys_use && !(game == TL_QUAKE_2 && tl_quake_has_flag(entity, QUAKE_2_STARTS_ON));
    does->toggles =
        game == TL_HALF_LIFE || (game == TL_QUAKE_2 && tl_quake_has_flag(entity, QUAKE_2_TOGGLES));
    does->uses_pivot = game == TL_QUAKE_3;
    does->is_passable |= game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_PASSABLE);
}

/* A named platform starts raised, except in Quake III, where only an activation raises it. */
static void read_platform(tl_quake_behavior *does, const tl_quake_entity *entity,
                          tl_quake_game game)
{
    enum { LOW_TRIGGER = 1, HALF_LIFE_TOGGLES = 1 };
    bool is_faster = game == TL_QUAKE_2 || game == TL_QUAKE_3;
    does->speed = fabs(tl_quake_number(entity, "speed", is_faster ? 200 : 150));
    does->wait = game == TL_QUAKE_3 ? 1 : 3;
    does->obeys_use = has_name(entity);
    does->awaits_use = does->obeys_use && game != TL_QUAKE_3;
    does->toggles = game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_TOGGLES);
    does->opens_on_approach = !does->toggles && !(game == TL_QUAKE_3 && does->obeys_use);
    does->senses_only_lowered = game <= TL_QUAKE_2 && tl_quake_has_flag(entity, LOW_TRIGGER);
}

/* Quake itself has no func_rotating, so that of a mod is read as in Quake II. */
static void read_rotator(tl_quake_behavior *does, const tl_quake_entity *entity, tl_quake_game game)
{
    enum { STARTS_ON = 1, REVERSE = 2, X_AXIS = 4, Y_AXIS = 8, HALF_LIFE_PASSABLE = 64 };
    bool has_switch = game != TL_QUAKE_3;
    does->speed = tl_quake_number(entity, "speed", 100) *
                  (has_switch && tl_quake_has_flag(entity, REVERSE) ? -1 : 1);
    does->axis = tl_quake_has_flag(entity, X_AXIS)   ? TL_QUAKE_ABOUT_X
                 : tl_quake_has_flag(entity, Y_AXIS) ? TL_QUAKE_ABOUT_Y
                                                     : TL_QUAKE_ABOUT_Z;
    does->obeys_use = has_switch && has_name(entity);
    does->awaits_use = has_switch && !tl_quake_has_flag(entity, STARTS_ON);
    does->uses_pivot = true;
    does->is_passable |= game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_PASSABLE);
}

/* The keys that every format shares overrule the class. */
static tl_quake_role role_of(tl_import_ctx *ctx, const tl_quake_entity *entity)
{
    tl_quake_role role = role_of_class(entity);
    bool is_solid = role == TL_QUAKE_WORLD || role == TL_QUAKE_WALL || role == TL_QUAKE_DOOR;
    if (is_class(entity, "worldspawn"))
        return role;
    if (!entity->brushes.count && (role == TL_QUAKE_BUTTON || tl_quake_is_mover(role) ||
                                   (is_solid && role != TL_QUAKE_WORLD)))
        return TL_QUAKE_OTHER;
    if (!entity->brushes.count && role == TL_QUAKE_OTHER &&
        tl_quake_text(entity, "spawn_point")[0] &&
        tl_flag_property(ctx, &entity->keys, "spawn_point", true))
        return TL_QUAKE_SPAWN_POINT;
    if (!entity->brushes.count)
        return role;
    if (is_solid && !tl_flag_property(ctx, &entity->keys, "solid", true))
        return TL_QUAKE_OTHER;
    if (role == TL_QUAKE_WORLD &&
        (tl_quake_text(entity, "name")[0] || tl_is_interactable(ctx, &entity->keys)))
        return TL_QUAKE_WALL;
    if ((role == TL_QUAKE_OTHER || role == TL_QUAKE_OTHER_MOVER) &&
        tl_flag_property(ctx, &entity->keys, "solid", false))
        return TL_QUAKE_WALL;
    return role;
}

tl_quake_behavior tl_quake_behavior_of(tl_import_ctx *ctx, const tl_quake_entity *entity,
                                       tl_quake_game game)
{
    tl_quake_behavior does = {role_of(ctx, entity),
                              .delay = tl_max(0, tl_quake_number(entity, "delay", 0))};
    does.opens_on_press = tl_is_interactable(ctx, &entity->keys);
    does.is_passable = !tl_flag_property(ctx, &entity->keys, "solid", true);
    if (does.role == TL_QUAKE_TRIGGER)
        read_trigger(&does, entity, game);
    else if (does.role == TL_QUAKE_RELAY)
        read_relay(&does, entity);
    else if (does.role == TL_QUAKE_BUTTON)
        read_button(&does, entity);
    else if (does.role == TL_QUAKE_DOOR)
        read_door(&does, entity, game);
    else if (does.role == TL_QUAKE_WALL && game == TL_QUAKE_2)
        read_quake_2_wall(&does, entity);
    else if (does.role == TL_QUAKE_TRAIN)
        read_train(&does, entity, game);
    else if (does.role == TL_QUAKE_PLATFORM)
        read_platform(&does, entity, game);
    else if (does.role == TL_QUAKE_ROTATOR)
        read_rotator(&does, entity, game);
    else if (does.role == TL_QUAKE_KEY)
        does.key = is_class(entity, "item_key2") ? "gold_key" : "silver_key";
    return does;
}
