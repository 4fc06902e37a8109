/* The tables of keys for a world file's top level, settings, entities and graphs. */
#include "base/each.h"
#include "schema/check.h"

static const char *const axes[] = {"y", "z"};

static const tl_field bounds_fields[] = {
    {TL_KEY("min", &tl_position_type), .value_at = TL_MEMBER_AT(tl_bounds, min),
     .flags = TL_REQUIRED, .doc = "The corner with the lowest coordinates."},
    {TL_KEY("max", &tl_position_type), .value_at = TL_MEMBER_AT(tl_bounds, max),
     .flags = TL_REQUIRED, .doc = "The corner with the highest coordinates."},
};

static void bounds_rule(const tl_key_path *bounds_path, const tl_value *bounds)
{
    const tl_value *min = tl_get(bounds, "min"), *max = tl_get(bounds, "max");
    if (!min || !max || min->kind != TL_LIST || max->kind != TL_LIST)
        return;
    tl_key_path path = tl_key_path_member(bounds_path, "max");
    for (int axis = 0; axis < 3; axis++)
        if (tl_as_number(&max->items[axis], NAN) < tl_as_number(&min->items[axis], NAN))
            tl_report_fault(&path, max, TL_ERR_BAD_VALUE, "is below `min` in %c", "xyz"[axis]);
}

static const tl_record bounds_keys = {"bounds", "A box along the world's axes.",
                                      TL_FIELDS(bounds_fields), .size = sizeof(tl_bounds),
                                      .rule = bounds_rule};

#define SETTING(member) .value_at = TL_MEMBER_AT(tl_settings, member)

static const tl_field settings_fields[] = {
    {TL_KEY("tick_rate", TL_TYPE(NUMBER, .min = 1, .max = 240)), SETTING(tick_rate),
     .default_number = 30, .doc = "Ticks in a second."},
    {TL_KEY("up", TL_CHOICE(axes, TL_UP_Y, TL_UP_Z)), SETTING(up),
     .doc = "The axis that `yaw` turns about, and along which round shapes and prisms stand."},
    {TL_KEY("audience", &tl_audience_type), SETTING(audience), .default_number = TL_AUDIENCE_NEAR,
     .doc = "Which players see an object that has no `audience` of its own. Everyone sees the "
            "file's static objects."},
    {TL_KEY("near_radius", &tl_metres_type), SETTING(near_radius), .default_number = 50,
     .doc = "How many metres the audience `near` reaches."},
    {TL_KEY("public_vars", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_VARS)), SETTING(public_vars),
     .doc = "Vars that are sent to every player who sees their entity."},
    {TL_KEY("team_vars", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_VARS)), SETTING(team_vars),
     .doc = "Vars that are sent only to those who see their entity and share its `team`."},
    {TL_KEY("actor_vars", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_VARS)), SETTING(actor_vars),
     .doc = "Vars that are sent only to the player whose object has them."},
    {TL_KEY("reconnect_grace", &tl_seconds_type), SETTING(reconnect_grace),
     .doc = "Seconds to keep the entity of a player whose connection dropped."},
    {TL_KEY("max_rewind", TL_TYPE(NUMBER, .max = TL_MAX_REWIND)), SETTING(max_rewind),
     .default_number = 0.25,
     .doc = "How many seconds back a `seen_tick` may reach. 0 turns lag compensation off."},
    {TL_KEY("remember", &tl_bool_type), SETTING(remember), .default_number = true,
     .doc = "Keep the state of players who leave. With false, everyone starts afresh."},
    {TL_KEY("bounds", TL_RECORD(bounds_keys)), TL_OPTIONAL_AT(tl_settings, bounds),
     .doc = "A box that a player's own moves cannot take its `pos` out of."},
};

const tl_record tl_settings_keys = {"settings", "Settings for the whole room.",
                                    TL_FIELDS(settings_fields), .size = sizeof(tl_settings)};

static const tl_field solid_fields[] = {
    {TL_KEY("when", &tl_conditions_type), .value_at = TL_MEMBER_AT(tl_solid_def, when),
     .doc = "It blocks only an `object` for which all of these hold."},
    {TL_KEY("transparent", &tl_bool_type), .value_at = TL_MEMBER_AT(tl_solid_def, transparent),
     .doc = "It blocks moves but not sight, so players can press things through it."},
};

const tl_record tl_solid_keys = {"solid", "Makes a shape block players' own moves, and sight.",
                                 TL_FIELDS(solid_fields), .size = sizeof(tl_solid_def)};

static const tl_field core_fields[] = {
    {TL_KEY("shape", TL_CHOICE(tl_shapes, TL_SHAPE_SPHERE, TL_SHAPE_SPHERE)),
     .default_number = TL_SHAPE_SPHERE, .doc = "A core is always a ball."},
    {TL_KEY("radius", TL_TYPE(NUMBER, .exclusive_min = true, .max = TL_MAX_LENGTH)),
     TL_OPTIONAL_AT(tl_core_def, radius),
     .default_doc = "half the body's smallest radius, and at least 0.05", .doc = "Metres."},
    {TL_KEY("offset", &tl_position_type), TL_OPTIONAL_AT(tl_core_def, offset),
     .default_doc = "the body's middle", .doc = "Its centre, relative to the entity."},
};

static const tl_record core_keys = {"core", "The ball in a player's body that solids stop.",
                                    TL_FIELDS(core_fields), .size = sizeof(tl_core_def)};

#define ACTION(member) .value_at = TL_MEMBER_AT(tl_player_action_def, member)

static const tl_field player_action_fields[] = {
    {TL_KEY("cooldown", &tl_seconds_type), ACTION(cooldown),
     .doc = "Seconds after an accepted `act` in which the next is denied."},
    {TL_KEY("clock", &tl_clock_type), ACTION(clock),
     .doc = "With `real`, `cooldown` runs on while the room is closed or paused."},
    {TL_KEY("when", &tl_conditions_type), ACTION(when),
     .doc = "An `act` is accepted only if all of these hold."},
    {TL_KEY("do", &tl_reaction_type), ACTION(reaction), .flags = TL_KEEP_AS_VALUE,
     .doc = "The commands to run, after the `act` event."},
    {TL_KEY("audience", &tl_audience_type), ACTION(audience), .default_doc = "those who see it",
     .doc = "Which players hear its `act`, `hit` and `emit` events."},
};

const tl_record tl_player_action_keys = {
    "player_action", "Something that `act` can make an entity do.", TL_FIELDS(player_action_fields),
    .size = sizeof(tl_player_action_def)};

static void check_connector(const tl_key_path *trigger_path, const tl_value *entity,
                            const char *key)
{
    const tl_value *connector_name = tl_get(tl_get(entity, "trigger"), key);
    const tl_value *connectors = tl_get(entity, "connectors");
    const char *name = tl_as_text(connector_name);
    if (!name || tl_is_invalid(connectors) || tl_get(connectors, name))
        return;
    tl_suggestion suggestion = {.word = name};
    EACH_MEMBER (connector, connectors)
        tl_suggestion_consider(&suggestion, connector->key.text);
    tl_key_path path = tl_key_path_member(trigger_path, key);
    tl_report_fault(&path, connector_name, TL_ERR_BAD_VALUE,
                    "is %s, which is not a key of the entity's `connectors`%s", tl_quote(name).text,
                    tl_did_you_mean(suggestion.best).text);
}

static void entity_rule(const tl_key_path *entity_path, const tl_value *entity)
{
    const tl_value *solid = tl_get(entity, "solid"), *trigger = tl_get(entity, "trigger");
    tl_key_path solid_path = tl_key_path_member(entity_path, "solid");
    if (tl_is_set(solid) && !tl_is_invalid(solid) && !tl_get(entity, "shape"))
        tl_report_fault(&solid_path, solid, TL_ERR_BAD_VALUE,
                        "has no volume: give the entity a `shape`");
    tl_key_path static_path = tl_key_path_member(entity_path, "static");
    if (tl_get(entity, "motion") && tl_get_flag(entity, "static"))
        tl_report_fault(&static_path, tl_get(entity, "static"), TL_ERR_BAD_VALUE,
                        "cannot be true for an entity with `motion`");
    if (!trigger || trigger->kind != TL_MAP)
        return;
    tl_key_path path = tl_key_path_member(entity_path, "trigger");
    if (!tl_get(entity, "shape") && !tl_get(trigger, "area"))
        tl_report_fault(&path, trigger, TL_ERR_BAD_VALUE,
                        "has no volume: give the entity a `shape`, or the trigger an `area`");
    check_connector(&path, entity, "activates");
    check_connector(&path, entity, "deactivates");
}

#define ENTITY(member) .value_at = TL_MEMBER_AT(tl_entity_def, member)
#define COMPONENT(key, index, text)                                                                \
    {                                                                                              \
        TL_KEY(#key, TL_RECORD(tl_##key##_keys)), ENTITY(components[index]),                       \
            .flags = TL_KEEP_AS_VALUE, .not_in = TL_IN_SWEEP, .doc = text                          \
    }

static const tl_field entity_fields[] = {
    {TL_KEY("name", TL_NAME_OF(NEW_ENTITY)), ENTITY(name), .flags = TL_REQUIRED_IN_PATCH,
     .not_in = TL_IN_PREFAB | TL_IN_CONFIGURE,
     .doc = "Unique in the room. It cannot start with `$`."},
    {TL_KEY("prefab", TL_NAME_OF(PREFAB)), ENTITY(prefab), .not_in = TL_IN_CONFIGURE | TL_IN_SWEEP,
     .doc =
         "A prefab whose keys to start from. Maps are merged, and all other values are replaced."},
    {TL_KEY("parent", &tl_entity_type), ENTITY(parent), .not_in = TL_IN_CHILD | TL_IN_SWEEP,
     .doc = "The entity that it is part of, and moves with."},
    {TL_KEY("children", TL_LIST_OF(TL_KEYS_IN(CHILD), TL_MAX_ENTITIES)), ENTITY(children),
     .flags = TL_KEEP_AS_VALUE, .not_in = TL_IN_CONFIGURE | TL_IN_SWEEP,
     .doc = "Entities that have this one as parent. A child `hand` of `ann` is called `ann/hand`."},
    {TL_KEY("root", &tl_bool_type), ENTITY(root), .not_in = TL_IN_SWEEP,
     .doc = "Counts as an object of its own, even below a parent."},
    {TL_KEY("pos", &tl_position_type), TL_OPTIONAL_AT(tl_entity_def, pos), .not_in = TL_IN_SWEEP,
     .default_doc = "the origin",
     .doc = "The position in metres, relative to its parent. An entity that is spawned with "
            "neither `pos` nor a parent is nowhere until it moves."},
    {.type = TL_RECORD(tl_orientation_keys), ENTITY(orientation)},
    {TL_KEY("scale", TL_TYPE(SCALE, .min = 1e-6, .max = 1e6)), ENTITY(scale), .default_number = 1,
     .not_in = TL_IN_SWEEP,
     .doc = "Scales its shapes and children. A radius is scaled by the largest factor of the axes "
            "that it spans."},
    {TL_KEY("static", &tl_bool_type), ENTITY(is_static),
     .present_at = TL_MEMBER_AT(tl_entity_def, has_static), .not_in = TL_IN_SWEEP,
     .default_doc = "false with `motion`; else the parent's; else true in a file, false if spawned",
     .doc = "It cannot be moved or teleported."},
    {TL_KEY("enabled", &tl_bool_type), ENTITY(enabled), .default_number = true,
     .not_in = TL_IN_SWEEP, .doc = "False takes it and its descendants out of play."},
    {TL_KEY("layer", TL_NAME_OF(LAYER_GIVEN)), ENTITY(layer),
     .default_doc = "the parent's, else `default`",
     .doc = "The layer, which the filters `layers` and `blocked_by` select."},
    {TL_KEY("tags", TL_ONE_OR_LIST(TL_NAME_OF(TAG_GIVEN), TL_MAX_TAGS)), ENTITY(tags),
     .doc = "Labels for filters and conditions. Case matters."},
    {TL_KEY("vars", &tl_vars_type), ENTITY(vars), .not_in = TL_IN_SWEEP,
     .doc = "The entity's own state, for reactions and conditions."},
    {TL_KEY("audience", &tl_audience_type), ENTITY(audience),
     .default_doc = "`all` if static in a file, else the room's",
     .doc = "Which players see it. On a child, it narrows who sees that part of the object."},
    {TL_KEY("team", &tl_name_type), ENTITY(team), .default_doc = "its object's",
     .doc = "Its team, for the audience `team` and for `team_vars`. Players are not told it."},
    {TL_KEY("solid", TL_TYPE(RECORD, .record = &tl_solid_keys, .or_true = true, .or_false = true)),
     ENTITY(solid), .flags = TL_KEEP_AS_VALUE, .not_in = TL_IN_SWEEP,
     .doc = "Its shape blocks players' own moves, and sight. Children do not inherit this key."},
    {TL_KEY("spawn_point", TL_TYPE(NAME, .or_true = true, .or_false = true)), ENTITY(spawn_point),
     .flags = TL_KEEP_AS_VALUE, .not_in = TL_IN_SWEEP,
     .doc = "Players may start at its position and yaw. A name is a tag that they must have."},
    {TL_KEY("max_speed", TL_TYPE(NUMBER, .max = TL_MAX_LENGTH, .or_false = true)),
     ENTITY(max_speed), .flags = TL_KEEP_AS_VALUE, .not_in = TL_IN_SWEEP, .default_doc = "50",
     .doc = "The fastest, in metres a second, that a player may move it. False lifts the limit."},
    {TL_KEY("core", TL_RECORD(core_keys)), TL_OPTIONAL_AT(tl_entity_def, core),
     .not_in = TL_IN_SWEEP, .doc = "For a player: the ball that solids stop."},
    {TL_KEY("tilt", &tl_bool_type), ENTITY(tilt), .not_in = TL_IN_SWEEP,
     .doc = "A player may turn it about any axis. Otherwise only the yaw of a `rot` is used."},
    {TL_KEY("motion", TL_RECORD(tl_motion_keys)), ENTITY(motion), .flags = TL_KEEP_AS_VALUE,
     .not_in = TL_IN_SWEEP, .doc = "Makes it move by itself."},
    {TL_KEY("actions", TL_TYPE(MAP, .item = TL_RECORD(tl_player_action_keys), .max = TL_MAX_ITEMS)),
     ENTITY(actions), .not_in = TL_IN_SWEEP, .doc = "What its player can do with `act`, by name."},
    {TL_KEY("joinable", &tl_bool_type), ENTITY(joinable), .not_in = (uint8_t)~TL_IN_PREFAB,
     .doc = "On a prefab only: a player may ask for it in `hello`. Other prefabs do not inherit "
            "this key."},
    {TL_KEY("transient", &tl_bool_type), ENTITY(transient), .not_in = (uint8_t)~TL_IN_SPAWN,
     .doc = "In `spawn` only: it despawns when its sender disconnects."},
    {.type = TL_RECORD(tl_shape_keys), ENTITY(shape)},
    COMPONENT(trigger, TL_TRIGGER, "Makes it report what enters and leaves."),
    COMPONENT(interactor, TL_INTERACTOR, "Lets it focus and press things."),
    COMPONENT(interactable, TL_INTERACTABLE, "Lets it be focused and pressed."),
    COMPONENT(controller, TL_CONTROLLER, "Lets it be activated and deactivated."),
    {TL_KEY("connectors", TL_TYPE(MAP, .item = &tl_entity_type, .max = TL_MAX_ITEMS)),
     ENTITY(connectors), .not_in = TL_IN_SWEEP,
     .doc = "Entities under keys of your choice, for a trigger's `activates` and `deactivates`."},
};

const tl_record tl_entity_keys = {"entity",
                                  "A thing in the room. With a shape it is a collider, and it may "
                                  "have any of the four components.",
                                  TL_FIELDS(entity_fields), .size = sizeof(tl_entity_def),
                                  .rule = entity_rule};

#define GATE(member) .value_at = TL_MEMBER_AT(tl_gate_def, member)

static const tl_field gate_fields[] = {
    {TL_KEY("name", &tl_name_type), GATE(name), .flags = TL_REQUIRED,
     .doc = "Unique among the graph's gates."},
    {TL_KEY("when", &tl_conditions_type), GATE(when),
     .doc = "It becomes triggered once all of these hold."},
    {TL_KEY("reset_when", &tl_conditions_type), GATE(reset_when),
     .doc = "It resets once all of these hold, unless it has `auto_reset`."},
    {TL_KEY("auto_reset", &tl_bool_type), GATE(auto_reset),
     .doc = "It resets after one of its roots has run."},
};

static const tl_record gate_keys = {"gate",
                                    "Conditions whose result is remembered until it is reset.",
                                    TL_FIELDS(gate_fields), .size = sizeof(tl_gate_def)};

#define ROOT(member) .value_at = TL_MEMBER_AT(tl_graph_root_def, member)

static const tl_field root_fields[] = {
    {TL_KEY("name", &tl_name_type), ROOT(name), .flags = TL_REQUIRED,
     .doc = "Unique among the graph's roots."},
    {TL_KEY("gates", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_ITEMS)), ROOT(gates),
     .doc = "It runs while all of these are triggered; with none, in every evaluation."},
    {TL_KEY("once", &tl_bool_type), ROOT(once),
     .doc = "After running, it waits until one of its gates has reset."},
    {TL_KEY("do", &tl_reaction_type), ROOT(reaction),
     .doc = "The commands to run, after the `run` event."},
};

static const tl_record root_keys = {"root", "A reaction that runs when its gates are triggered.",
                                    TL_FIELDS(root_fields), .size = sizeof(tl_graph_root_def)};

static const char *const run_modes[] = {"tick", "call"};

#define GRAPH(member) .value_at = TL_MEMBER_AT(tl_graph_def, member)

static const tl_field graph_fields[] = {
    {TL_KEY("name", &tl_name_type), GRAPH(name), .flags = TL_REQUIRED,
     .doc = "Unique among the graphs."},
    {TL_KEY("run", TL_CHOICE(run_modes, TL_RUN_TICK, TL_RUN_CALL)), GRAPH(run),
     .doc = "Evaluate it at the end of every tick, or only on `evaluate`."},
    {TL_KEY("per", TL_NAME_OF(TAG_WANTED)), GRAPH(per),
     .doc = "A tag. Each object that has it gets gates of its own."},
    {TL_KEY("gates", TL_LIST_OF(TL_RECORD(gate_keys), TL_MAX_ITEMS)), GRAPH(gates),
     .doc = "The gates, which are evaluated first, in order."},
    {TL_KEY("roots", TL_LIST_OF(TL_RECORD(root_keys), TL_MAX_ITEMS)), GRAPH(roots),
     .doc = "The roots, which run after the gates, in order."},
};

const tl_record tl_graph_keys = {"graph", "Logic that waits for several things at once.",
                                 TL_FIELDS(graph_fields), .size = sizeof(tl_graph_def)};

static const tl_field import_flags_fields[] = {
    {TL_KEY("solid", TL_LIST_OF(&tl_text_type, 64)), .doc = "The names given with `--solid`."},
    {TL_KEY("height", TL_TYPE(NUMBER, .min = 1e-3, .max = TL_MAX_LENGTH)),
     .doc = "The value of `--height`."},
    {TL_KEY("units", TL_TYPE(NUMBER, .min = 1e-3, .max = 1e6)), .doc = "The value of `--units`."},
    {TL_KEY("max_points", TL_TYPE(INT, .min = 4, .max = TL_MAX_POINTS)),
     .doc = "The value of `--max-points`."},
    {TL_KEY("max_layers", TL_TYPE(INT, .min = 1, .max = TL_MAX_LAYERS)),
     .doc = "The value of `--max-layers`."},
};

static const tl_record import_flags_keys = {
    "import_flags", "The flags of `tripline import` that shaped this world.",
    TL_FIELDS(import_flags_fields)};

static const tl_field imported_fields[] = {
    {TL_KEY("flags", TL_RECORD(import_flags_keys)),
     .doc = "`--merge` reuses each of these, unless its command line gives that flag."},
    {TL_KEY("bounds", TL_RECORD(bounds_keys)),
     .doc = "`--merge` updates `settings.bounds` only while they are equal to these."},
    {TL_KEY("logic", TL_TYPE(MAP, .item = &tl_text_type, .max = TL_MAX_ENTITIES)),
     .doc = "By entity, checksums of the commands and keys that the import wrote."},
};

static const tl_record imported_keys = {
    "imported", "What `tripline import` wrote, so that it can tell your changes from its own.",
    TL_FIELDS(imported_fields)};

static const tl_field world_fields[] = {
    {TL_KEY("tripline", TL_TYPE(INT, .min = 1, .max = TL_WORLD_VERSION)),
     .default_number = TL_WORLD_VERSION, .doc = "The version of the file's format."},
    {TL_KEY("settings", TL_RECORD(tl_settings_keys)),
     .doc = "The tick rate, the up axis, and what players see."},
    {TL_KEY("vars", &tl_vars_type),
     .doc = "The room's own state: `world` in Lua, `$world` in commands."},
    {TL_KEY("prefabs", TL_TYPE(MAP, .item = TL_KEYS_IN(PREFAB), .max = TL_MAX_ITEMS)),
     .doc = "Named sets of entity keys to start from."},
    {TL_KEY("entities", TL_LIST_OF(TL_KEYS_IN(FILE), TL_MAX_ENTITIES)),
     .doc = "The entities that the room starts with, in order of creation."},
    {TL_KEY("graphs", TL_LIST_OF(TL_RECORD(tl_graph_keys), TL_MAX_ITEMS)),
     .doc = "The graphs, which are evaluated in this order."},
    {TL_KEY("imported", TL_RECORD(imported_keys)),
     .doc = "A note that `tripline import` keeps for itself. It has no effect on a room."},
    {TL_KEY("$schema", &tl_text_type),
     .doc = "Where an editor finds the JSON Schema. Tripline does not read it."},
};

const tl_record tl_world_keys = {"world", "The top level of a world file.",
                                 TL_FIELDS(world_fields)};
