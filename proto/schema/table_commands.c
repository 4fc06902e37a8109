/* The table of commands. Its doc strings become docs/reference.md and the SDKs' comments. */
#include "schema/check.h"
#include "schema/session.h"

#define AT(member) .value_at = TL_MEMBER_AT(tl_command, member)
#define AT_OPTIONAL(member) TL_OPTIONAL_AT(tl_command, member)
#define AT_REQUIRED(member) AT(member), .flags = TL_REQUIRED
// clang-format off
#define ENTITY(text) {TL_KEY("entity", &tl_entity_type), AT(entity), .doc = text}
#define TARGET(text) {TL_KEY("target", &tl_entity_type), AT_REQUIRED(target), .doc = text}
#define FORCE(text) \
    {TL_KEY("force", &tl_bool_type), AT(force), .flags = TL_BACKEND_ONLY, .doc = text}
#define EPOCH \
    {TL_KEY("epoch", TL_TYPE(INT, .max = UINT32_MAX)), AT_OPTIONAL(epoch), \
     .doc = "The last `epoch` that the player was told."}
#define VAR {TL_KEY("var", &tl_name_type), AT_REQUIRED(name), .doc = "The var's name."}
// clang-format on
#define GRAPH                                                                                      \
    {TL_KEY("graph", &tl_name_type), AT_REQUIRED(graph), .doc = "The graph's name."},              \
        ENTITY("The object, if the graph has `per`.")

const tl_type tl_op_type = {.form = TL_FORM_CHOICE, TL_CHOICES(tl_ops, 0, TL_OP_COUNT - 1)};

static const tl_field command_fields[] = {
    {TL_KEY("op", &tl_text_type), .flags = TL_REQUIRED, .doc = "Which command this is."},
    {TL_KEY("ref", &tl_scalar_type), .doc = "Asks for a reply, which will carry the same `ref`."},
    {TL_KEY("key", &tl_scalar_type), .flags = TL_BACKEND_ONLY,
     .doc = "An idempotency key. A command that repeats a recent key changes nothing, and gets the "
            "first reply again."},
};

const tl_record tl_command_keys = {"command", "Every command takes these fields.",
                                   TL_FIELDS(command_fields)};

static const tl_field action_fields[] = {
    {TL_KEY("when", &tl_conditions_type), .value_at = TL_MEMBER_AT(tl_action, when),
     .doc = "Skip the command unless all of these hold. They are checked after the delay."},
    {TL_KEY("delay", &tl_seconds_type), .value_at = TL_MEMBER_AT(tl_action, delay),
     .doc = "Seconds to wait first. The command still runs if the entity that caused it is gone by "
            "then."},
    {TL_KEY("clock", &tl_clock_type), .value_at = TL_MEMBER_AT(tl_action, clock),
     .doc = "With `real`, the delay runs on while the room is closed or paused."},
    {TL_KEY("timer", &tl_name_type), .value_at = TL_MEMBER_AT(tl_action, timer),
     .doc = "A name for the delay. The command replaces a waiting one that has the same timer and "
            "entity."},
};

const tl_record tl_action_keys = {"action", "A command in a reaction also takes these fields.",
                                  TL_FIELDS(action_fields), .size = sizeof(tl_action)};

static const tl_field entity_only[] = {ENTITY("The entity.")};
static const tl_field trigger_only[] = {ENTITY("The trigger.")};
static const tl_field controller_only[] = {ENTITY("The controller.")};
static const tl_field interactor_only[] = {ENTITY("The interactor.")};
static const tl_field spawn[] = {{.type = TL_KEYS_IN(SPAWN)}};
static const tl_field configure[] = {ENTITY("The entity to change."),
                                     {.type = TL_KEYS_IN(CONFIGURE)}};

static const tl_field despawn[] = {
    ENTITY("The entity."),
    {TL_KEY("disconnected", &tl_bool_type), AT(disconnected),
     .doc = "Gives the entity's exits the reason `disconnected` instead of `despawned`."},
};

static const tl_field move_or_teleport[] = {
    ENTITY("The entity to move."),
    {TL_KEY("pos", &tl_position_type), AT_OPTIONAL(pos),
     .doc = "The destination. Without it, the entity only turns."},
    {.type = TL_RECORD(tl_orientation_keys), AT(orientation)},
    EPOCH,
};

static const tl_record move_keys = {TL_FIELDS(move_or_teleport)};

static const tl_field move[] = {
    {.type = TL_RECORD(move_keys)},
    {TL_KEY("as_player", &tl_bool_type), AT(as_player), .flags = TL_BACKEND_ONLY,
     .doc = "Judge it as a player's own move, by `max_speed`, solids and bounds."},
    {TL_KEY("from", &tl_position_type), AT_OPTIONAL(from), .flags = TL_BACKEND_ONLY,
     .doc = "Drop the move as `stale_epoch` unless it starts within 1 mm of here."},
};

static const char *const teleport_reasons[] = {"teleport", "too_fast"};

static const tl_field teleport[] = {
    {.type = TL_RECORD(move_keys)},
    {TL_KEY("reason", TL_CHOICE(teleport_reasons, TL_TELEPORT_ORDINARY, TL_TELEPORT_TOO_FAST)),
     AT(teleport_reason),
     .doc = "The `reason` of the `teleported` event. The server uses `too_fast` when it moves a "
            "speeding player back."},
};

static void move_rule(const tl_key_path *path, const tl_value *map)
{
    if (!tl_get(map, "pos") && !tl_get(map, "yaw") && !tl_get(map, "rot"))
        tl_report_missing(path, map, "pos");
}

static const tl_field moves[] = {
    {TL_KEY("entities", TL_TYPE(NAMES, .item = &tl_entity_type, .max = TL_MAX_ENTITIES)),
     AT_REQUIRED(names),
     .doc = "The entities to move. The reply lists unknown names and seated riders in `skipped`."},
    {TL_KEY("pos", TL_TYPE(NUMBERS, .min = -TL_MAX_COORDINATE, .max = TL_MAX_COORDINATE)),
     AT_REQUIRED(positions),
     .doc = "x, y and z for each entity: one flat list, or bytes of little-endian float32 or "
            "float64."},
    {TL_KEY("yaw", TL_TYPE(NUMBERS, .min = -TL_MAX_DEGREES, .max = TL_MAX_DEGREES)), AT(yaws),
     .doc = "A yaw in degrees for each entity, as a list or as bytes, like `pos`."},
};

static void moves_rule(const tl_key_path *path, const tl_value *map)
{
    const tl_value *names = tl_get(map, "entities");
    if (names && names->kind == TL_LIST) {
        tl_check_numbers_per_entity(path, &moves[1], map, names->size, 3);
        tl_check_numbers_per_entity(path, &moves[2], map, names->size, 1);
    }
}

static const tl_field sweep[] = {
    {TL_KEY("from", &tl_position_type), AT_OPTIONAL(from),
     .doc = "Where the sweep starts. With `range`, the default is where the actor looks from."},
    {TL_KEY("to", &tl_position_type), AT_OPTIONAL(to), .excludes = "range",
     .doc = "Where the sweep ends. It is required unless there is a `range`."},
    {TL_KEY("range", &tl_metres_type), AT_OPTIONAL(range), .excludes = "to",
     .doc = "In an action only: how many metres it goes in the action's `dir`."},
    {TL_KEY("on_hit", &tl_reaction_type), AT(on_hit), .flags = TL_KEEP_AS_VALUE,
     .doc = "In an action only: makes it stop at the first object too, and runs with each `hit`."},
    {TL_KEY("pierce", &tl_bool_type), AT(pierce),
     .doc = "With `on_hit`: it hits every object up to the first solid."},
    {TL_KEY("layers", TL_ONE_OR_LIST(TL_NAME_OF(LAYER_WANTED), TL_MAX_LAYERS)), AT(layers),
     .default_doc = "all",
     .doc = "With `on_hit`: apart from solids, it hits only colliders on these layers."},
    {.type = TL_KEYS_IN(SWEEP)},
};

static void sweep_rule(const tl_key_path *path, const tl_value *map)
{
    tl_key_path from = tl_key_path_member(path, "from"),
                on_hit = tl_key_path_member(path, "on_hit");
    if (!tl_get(map, "range") && !tl_get(map, "from"))
        tl_report_fault(&from, map, TL_ERR_BAD_VALUE,
                        "is missing; give `from` and `to`, or in an action `range`");
    else if (!tl_get(map, "range") && !tl_get(map, "to"))
        tl_report_missing(path, map, "to");
    if (!tl_get(map, "on_hit") && (tl_get(map, "pierce") || tl_get(map, "layers")))
        tl_report_fault(&on_hit, map, TL_ERR_BAD_VALUE, "is missing, and `%s` needs it",
                        tl_get(map, "pierce") ? "pierce" : "layers");
    tl_shape_rule(path, map);
}

const char *const tl_ride_mode_names[] = {"seat", "walk", "drive"};

static const tl_field attach[] = {
    ENTITY("The rider."),
    {TL_KEY("to", &tl_entity_type), AT_REQUIRED(carrier), .doc = "The carrier."},
    {TL_KEY("pos", &tl_position_type), AT_OPTIONAL(pos),
     .doc = "The rider's position, relative to the carrier."},
    {TL_KEY("mode", TL_CHOICE(tl_ride_mode_names, TL_RIDE_SEAT, TL_RIDE_DRIVE)), AT(mode),
     .doc = "What the rider's own moves do: only turn it, move it in the carrier's frame, or move "
            "the carrier."},
};

static const tl_field detach[] = {
    ENTITY("The rider."),
    {TL_KEY("from", &tl_entity_type), AT(carrier), .default_doc = "any",
     .doc = "Ends the ride only if this is the carrier."},
};

static const tl_field enable_or_disable[] = {
    ENTITY("The entity."),
    {TL_KEY("component", TL_CHOICE(tl_component_names, 0, TL_COMPONENT_COUNT - 1)),
     AT_OPTIONAL(component), .doc = "Switches only this component, and not the whole entity."},
};

static const tl_field press[] = {
    {TL_KEY("pos", &tl_position_type), AT_OPTIONAL(pos),
     .doc = "A move to make just before the press."},
    {TL_KEY("yaw", &tl_degrees_type), AT(orientation.yaw),
     .present_at = TL_MEMBER_AT(tl_command, orientation.has_yaw), .doc = "The yaw of that move."},
    EPOCH,
    {TL_KEY("seen_tick", TL_TYPE(NUMBER, .max = 0x1p53)), AT_OPTIONAL(seen_tick),
     .doc = "The tick that the player was drawing, which may have a fraction."},
};

static const tl_record press_keys = {TL_FIELDS(press)};

static const tl_field interact[] = {
    ENTITY("The interactor."),
    {TL_KEY("target", &tl_entity_type), AT(target), .default_doc = "all that is focused",
     .doc = "The interactable."},
    FORCE("Press even if the target is not a candidate."),
    {.type = TL_RECORD(press_keys)},
};

static const tl_field act[] = {
    ENTITY("The entity that has the action."),
    {TL_KEY("name", &tl_name_type), AT_REQUIRED(name), .doc = "A key of the entity's `actions`."},
    {TL_KEY("dir", &tl_position_type), AT_OPTIONAL(dir), .default_doc = "the entity's forward",
     .doc = "The direction to act in, in world space. Its length does not matter."},
    {.type = TL_RECORD(press_keys)},
};

static const tl_field focus[] = {ENTITY("The interactor."), TARGET("The candidate to focus."),
                                 FORCE("Focus the target even if it is not a candidate.")};
static const tl_field unfocus_or_drop[] = {ENTITY("The interactor."), TARGET("The interactable.")};
static const tl_field restart[] = {ENTITY("An interactor or an interactable.")};

static const tl_field set[] = {
    ENTITY("The entity that has the var, or `$world` for a var of the room."),
    VAR,
    {TL_KEY("value", &tl_scalar_type), AT(value), .flags = TL_REQUIRED | TL_NULLABLE,
     .doc = "The new value. Null unsets the var."},
};

static const tl_field add[] = {
    ENTITY("The entity that has the var, or `$world` for a var of the room."),
    VAR,
    {TL_KEY("value", &(const tl_type){.form = TL_FORM_INT_OR_FLOAT}), AT_REQUIRED(value),
     .doc = "How much to add; it may be negative."},
};

static const tl_field tag[] = {
    ENTITY("The entity."),
    {TL_KEY("tag", TL_NAME_OF(TAG_GIVEN)), AT_REQUIRED(name), .doc = "The tag to give."}};
static const tl_field untag[] = {
    ENTITY("The entity."),
    {TL_KEY("tag", &tl_name_type), AT_REQUIRED(name), .doc = "The tag to take away."}};
static const tl_field script[] = {
    {TL_KEY("lua", &tl_script_type), AT_REQUIRED(lua), .doc = "The script."}};

static const tl_field emit[] = {
    {TL_KEY("name", &tl_name_type), AT_REQUIRED(name), .doc = "The game's own name for the event."},
    {TL_KEY("data", &(const tl_type){.form = TL_FORM_DATA}), AT(value),
     .doc = "Any data, which the event carries unchanged."},
    ENTITY("The entity that the event is about."),
    {TL_KEY("audience", &tl_audience_type), AT(audience), .default_doc = "its component's",
     .doc = "Which players hear it, in place of the room's `audience`."},
};

static const tl_field evaluate[] = {GRAPH};
static const tl_field reset_gate[] = {
    GRAPH, {TL_KEY("gate", &tl_name_type), AT_REQUIRED(name), .doc = "The gate's name."}};

static const tl_field forget[] = {
    ENTITY("A player, or an entity that the world file no longer has. `$world` forgets everything "
           "that the room keeps from earlier versions of the file."),
    {TL_KEY("graph", &tl_name_type), AT(graph), .excludes = "entity",
     .doc = "A graph that the world file no longer has."},
};

static void forget_rule(const tl_key_path *path, const tl_value *map)
{
    if (!tl_get(map, "entity") && !tl_get(map, "graph"))
        tl_report_missing(path, map, "entity");
}

static const tl_field kick[] = {
    ENTITY("A player or an observer, by its entity's name or else its account's."),
    {TL_KEY("account", TL_NAME_OF(NEW_ENTITY)), AT(name), .excludes = "entity",
     .doc = "An account, which is never taken for the name of another account's entity."},
    {TL_KEY("reason", TL_TYPE(TEXT, .max = TL_MAX_KICK_REASON)), AT(reason),
     .doc = "Up to 256 bytes for the kicked client and the backends."},
    {TL_KEY("ban", &tl_seconds_type), AT(ban),
     .doc = "Keeps the account out for this many seconds of real time, in place of any earlier "
            "ban, which a reaction can only lengthen. The account need not have joined yet."},
};

static void kick_rule(const tl_key_path *path, const tl_value *map)
{
    if (!tl_get(map, "entity") && !tl_get(map, "account"))
        tl_report_missing(path, map, "entity");
}

static const tl_field unban[] = {
    {TL_KEY("entity", &tl_entity_type), AT_REQUIRED(entity),
     .doc = "The banned account, or else the name that its entity had."}};

static const tl_field bans[] = {{TL_KEY("cursor", TL_TYPE(INT, .max = 0x1p53)), AT(value),
                                 .flags = TL_KEEP_AS_VALUE,
                                 .doc = "The `cursor` from the previous page's result."}};

static const char *const why_topics[] = {
    [TL_ABOUT_TRIGGER] = "trigger", [TL_ABOUT_FOCUS] = "focus", [TL_ABOUT_SOLID] = "solid"};

static const tl_field why[] = {
    ENTITY("A trigger, an interactor, an interactable or a solid. With `pos`, a player."),
    {TL_KEY("object", &tl_entity_type), AT(object), .excludes = "pos",
     .doc = "The object to ask about."},
    {TL_KEY("about", TL_CHOICE(why_topics, TL_ABOUT_TRIGGER, TL_ABOUT_SOLID)), AT(about),
     .excludes = "pos",
     .doc = "What `cause` is about, if the two entities allow several questions."},
    {TL_KEY("pos", &tl_position_type), AT_OPTIONAL(pos), .excludes = "object",
     .doc = "Asks instead what would block the player's own move to this position."},
};

static void why_rule(const tl_key_path *path, const tl_value *map)
{
    if (!tl_get(map, "object") && !tl_get(map, "pos"))
        tl_report_missing(path, map, "object");
}

static const tl_field survey[] = {
    {TL_KEY("entities", TL_TYPE(NAMES, .item = &tl_entity_type, .max = TL_MAX_ITEMS)), AT(names),
     .default_doc = "all", .doc = "Lists only these entities. Unknown names are skipped."},
    {TL_KEY("cursor", TL_TYPE(INT, .max = UINT32_MAX)), AT(cursor),
     .doc = "The `cursor` from the previous page's result."},
};

static const tl_field step[] = {
    {TL_KEY("ticks", TL_TYPE(INT, .min = 1, .max = 1e9)), AT(ticks), .default_number = 1,
     .doc = "How many ticks."},
    {TL_KEY("offline", &tl_seconds_type), AT(offline),
     .doc =
         "Seconds of real time that pass before them, with no ticks, as while a server is down."},
};

const char *const tl_role_names[] = {"player", "backend", "observer", NULL};

#define EVENT_KINDS                                                                                \
    TL_TYPE(FLAGS, .item = TL_CHOICE(tl_event_specs, 1, TL_EVENT_KIND_COUNT - 1),                  \
            .max = TL_MAX_ITEMS, .allows_single = true)
#define HELLO(member) .value_at = TL_MEMBER_AT(tl_hello, member)

static const tl_field hello[] = {
    {TL_KEY("version", TL_TYPE(INT, .min = 1, .max = TL_WIRE_VERSION)),
     .default_number = TL_WIRE_VERSION, .doc = "The version of the protocol."},
    {TL_KEY("role", TL_CHOICE(tl_role_names, TL_ROLE_PLAYER, TL_ROLE_OBSERVER)), HELLO(role),
     .doc = "An observer is a player whose entity a backend spawns and moves."},
    {TL_KEY("name", TL_NAME_OF(NEW_ENTITY)), HELLO(name), .default_doc = "chosen by the server",
     .doc = "The name of the player's entity."},
    {TL_KEY("room", &tl_name_type), HELLO(room), .default_text = "main",
     .doc = "Which copy of the world to join. The room is created on first use."},
    {TL_KEY("prefab", &tl_name_type), HELLO(prefab), .default_text = TL_PLAYER_PREFAB,
     .doc = "What to spawn: `player`, or a prefab with `joinable`."},
    {TL_KEY("pos", &tl_position_type), TL_OPTIONAL_AT(tl_hello, pos),
     .default_doc = "its remembered position, else a spawn point, else nowhere",
     .doc = "Where the player asks to start. A server with a secret ignores it in a world that has "
            "solids or spawn points."},
    {TL_KEY("yaw", &tl_degrees_type), TL_OPTIONAL_AT(tl_hello, yaw),
     .doc = "Which way the player faces, in degrees."},
    {TL_KEY("tags", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_TAGS)), HELLO(tags),
     .doc = "Tags to add to the player. A server with a secret takes only the token's."},
    {TL_KEY("team", &tl_name_type), HELLO(team),
     .doc = "The player's team. A server with a secret takes only the token's."},
    {TL_KEY("vars", &tl_vars_type), HELLO(vars),
     .doc = "Vars to set on the player. A server with a secret takes only the token's."},
    {TL_KEY("events", EVENT_KINDS), HELLO(events), .default_doc = "all but `collider_*`",
     .doc = "The kinds of event to send."},
    {TL_KEY("token", &tl_text_type), HELLO(token),
     .doc = "A JWT, for a server with a secret. Its claims override the fields above."},
    {TL_KEY("resume", &tl_text_type), HELLO(resume),
     .doc = "A returning player's resume key, from its last `welcome`. It can be used only once."},
    {TL_KEY("after", TL_TYPE(INT, .max = 0x1p53)), HELLO(after), .flags = TL_KEEP_AS_VALUE,
     .doc = "The last `seq` that a returning backend saw. The backend is sent all later events."},
    {TL_KEY("incarnation", &tl_text_type), HELLO(incarnation), .default_doc = "the current one",
     .doc = "The `incarnation` from the last `welcome`, which `after` refers to. The join is "
            "refused if that room was deleted."},
    {TL_KEY("any_room", &tl_bool_type), HELLO(any_room),
     .doc = "Lets a backend whose token names no room join `room` instead of `main`."},
    {TL_KEY("snapshot", &tl_bool_type), HELLO(wants_snapshot), .default_number = true,
     .doc = "A backend may set this to false to skip the `snapshot`."},
    {TL_KEY("as", TL_NAME_OF(NEW_ENTITY)), HELLO(viewpoint),
     .doc = "For a backend: sends only what the player of this entity sees and hears."},
};

#define JOIN(member) .value_at = TL_MEMBER_AT(tl_join, member)

static const tl_field join[] = {
    {TL_KEY("name", TL_NAME_OF(NEW_ENTITY)), JOIN(name), .flags = TL_REQUIRED},
    {TL_KEY("account", &tl_name_type), JOIN(account)},
    {TL_KEY("prefab", &tl_name_type), JOIN(prefab), .default_text = TL_PLAYER_PREFAB},
    {TL_KEY("pos", &tl_position_type), TL_OPTIONAL_AT(tl_join, pos)},
    {TL_KEY("yaw", &tl_degrees_type), TL_OPTIONAL_AT(tl_join, yaw)},
    {TL_KEY("tags", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_TAGS)), JOIN(tags)},
    {TL_KEY("vars", &tl_vars_type), JOIN(vars)},
    {TL_KEY("team", &tl_name_type), JOIN(team)},
    {TL_KEY("resumed", &tl_bool_type), JOIN(resumed)},
    {TL_KEY("observer", &tl_bool_type), JOIN(is_observer)},
};

const tl_record tl_join_keys = {TL_FIELDS(join), .size = sizeof(tl_join)};

#define SUBSCRIBE(member) .value_at = TL_MEMBER_AT(tl_subscribe, member), .default_doc = "unchanged"

static const tl_field subscribe[] = {
    {TL_KEY("events", EVENT_KINDS), SUBSCRIBE(events),
     .present_at = TL_MEMBER_AT(tl_subscribe, has_events), .doc = "The kinds of event to send."},
    {TL_KEY("entities", TL_ONE_OR_LIST(&tl_entity_type, TL_MAX_ITEMS)), SUBSCRIBE(entities),
     .doc = "Send only events about these entities. An empty list removes the filter."},
    {TL_KEY("positions", TL_TYPE(NUMBER, .max = 240)), SUBSCRIBE(positions),
     .present_at = TL_MEMBER_AT(tl_subscribe, has_positions),
     .doc = "How many times a second to send `moved` events. 0 stops them."},
};

#define HISTORY(member) .value_at = TL_MEMBER_AT(tl_history_query, member)

static const tl_field history[] = {
    {TL_KEY("entities", TL_ONE_OR_LIST(&tl_entity_type, TL_MAX_HISTORY_TERMS)), HISTORY(entities),
     .doc = "Only events about one of these entities."},
    {TL_KEY("events", EVENT_KINDS), HISTORY(events),
     .present_at = TL_MEMBER_AT(tl_history_query, has_events), .default_doc = "all",
     .doc = "Only these kinds of event."},
    {TL_KEY("contains", TL_ONE_OR_LIST(&tl_text_type, TL_MAX_HISTORY_TERMS)), HISTORY(contains),
     .doc = "Only events that have each of these within one of their texts. The case of A to Z is "
            "ignored."},
    {TL_KEY("before", TL_TYPE(INT, .min = 1, .max = 0x1p53)), HISTORY(before),
     .flags = TL_KEEP_AS_VALUE,
     .doc = "Only events with a lower `seq`. Give the previous result's `cursor`."},
    {TL_KEY("after", TL_TYPE(INT, .max = 0x1p53)), HISTORY(after), .flags = TL_KEEP_AS_VALUE,
     .doc = "Only events with a higher `seq`."},
    {TL_KEY("limit", TL_TYPE(INT, .min = 1, .max = TL_MAX_HISTORY_EVENTS)), HISTORY(limit),
     .default_number = TL_DEFAULT_HISTORY_EVENTS, .doc = "The most events to return."},
};

// clang-format off
#define BACKEND(name, rows, doc, ...) {{name, doc, TL_FIELDS(rows), __VA_ARGS__}, false}
#define ANYONE(name, rows, doc, ...) {{name, doc, TL_FIELDS(rows), __VA_ARGS__}, true}
// clang-format on

const tl_op_spec tl_ops[] = {
    [TL_OP_SPAWN] = BACKEND("spawn", spawn, "Creates an entity."),
    [TL_OP_DESPAWN] = BACKEND("despawn", despawn,
                              "Removes an entity and its descendants. A player's remembered state "
                              "is removed too, even if the player is absent."),
    [TL_OP_MOVE] = ANYONE("move", move,
                          "Moves an entity in a straight line, crossing every trigger on the way.",
                          .rule = move_rule),
    [TL_OP_MOVES] = BACKEND("moves", moves, "Moves many entities.", .rule = moves_rule),
    [TL_OP_TELEPORT] =
        BACKEND("teleport", teleport,
                "Moves an entity instantly, crossing nothing on the way. A rider is detached.",
                .rule = move_rule),
    [TL_OP_SWEEP] = BACKEND("sweep", sweep,
                            "Moves a temporary shape along one line segment, as for a shot. The "
                            "shape exists only during the sweep.",
                            .rule = sweep_rule),
    [TL_OP_ATTACH] = BACKEND(
        "attach", attach, "Lets an entity ride on another. The rider remains a separate object."),
    [TL_OP_DETACH] = BACKEND("detach", detach, "Ends a ride, leaving the rider where it is."),
    [TL_OP_ENABLE] = BACKEND("enable", enable_or_disable,
                             "Switches on an entity with all its components, or one component."),
    [TL_OP_DISABLE] =
        BACKEND("disable", enable_or_disable, "Switches off an entity, or one component."),
    [TL_OP_CONFIGURE] =
        BACKEND("configure", configure,
                "Changes an entity's keys. Maps are merged, and null removes a key."),
    [TL_OP_RESET] = BACKEND(
        "reset", trigger_only,
        "Empties a trigger without exits. What was inside must leave before it can enter again."),
    [TL_OP_REFRESH] = BACKEND("refresh", trigger_only,
                              "Releases a trigger's disabled and despawned colliders now."),
    [TL_OP_STAY] = BACKEND("stay", trigger_only, "Sends one round of stay events now."),
    [TL_OP_ACTIVATE] =
        BACKEND("activate", controller_only, "Activates a controller, without a trigger."),
    [TL_OP_DEACTIVATE] =
        BACKEND("deactivate", controller_only, "Deactivates a controller, without a trigger."),
    [TL_OP_INTERACT] = ANYONE("interact", interact, "Presses an interactable."),
    [TL_OP_RELEASE] = ANYONE("release", interactor_only, "Stops holding a press."),
    [TL_OP_FOCUS] = ANYONE("focus", focus, "Chooses what is focused."),
    [TL_OP_UNFOCUS] = ANYONE("unfocus", unfocus_or_drop,
                             "Takes the focus off an interactable, without moving it to another."),
    [TL_OP_FOCUS_NEXT] =
        ANYONE("focus_next", interactor_only, "Focuses the best candidate, if nothing is focused."),
    [TL_OP_DROP] = BACKEND("drop", unfocus_or_drop,
                           "Excludes a candidate until it has left the area and come back. The "
                           "focus moves to the next candidate."),
    [TL_OP_RESTART] =
        BACKEND("restart", restart,
                "Makes an interactor drop all candidates, or makes an interactable usable again."),
    [TL_OP_ACT] = ANYONE("act", act, "Performs one of an entity's `actions`."),
    [TL_OP_SET] = BACKEND("set", set, "Sets a var."),
    [TL_OP_ADD] = BACKEND("add", add, "Adds to a var. An unset one counts as 0."),
    [TL_OP_TAG] = BACKEND("tag", tag, "Gives an entity a tag."),
    [TL_OP_UNTAG] = BACKEND("untag", untag, "Removes a tag from an entity."),
    [TL_OP_SCRIPT] = BACKEND("script", script, "Runs Lua."),
    [TL_OP_EMIT] = BACKEND("emit", emit, "Sends a custom event."),
    [TL_OP_EVALUATE] = BACKEND("evaluate", evaluate, "Evaluates a graph now."),
    [TL_OP_RESET_GATE] = BACKEND("reset_gate", reset_gate, "Resets a gate."),
    [TL_OP_FORGET] =
        BACKEND("forget", forget,
                "Deletes the state that the room keeps for an absent player, entity or graph.",
                .rule = forget_rule),
    [TL_OP_KICK] = BACKEND(
        "kick", kick, "Ends a player's or an observer's session for good, and may ban its account.",
        .rule = kick_rule),
    [TL_OP_UNBAN] = BACKEND("unban", unban, "Lifts an account's ban."),
    [TL_OP_QUERY] =
        BACKEND("query", entity_only,
                "Asks for an entity's keys and contacts, as they are at the end of the tick."),
    [TL_OP_WHY] = BACKEND("why", why,
                          "Asks why an object is, or is not, in a trigger, in focus or blocked, "
                          "and what a press would do.",
                          .rule = why_rule),
    [TL_OP_SURVEY] = BACKEND("survey", survey,
                             "Asks for a page of the room's entities and gates, for drawing a map, "
                             "as the inspector does."),
    [TL_OP_BANS] = BACKEND("bans", bans, "Asks for a page of the room's bans, oldest first."),
    [TL_OP_STEP] =
        BACKEND("step", step, "Advances the world by some ticks. Only `tripline run` accepts it."),
    [TL_OP_HELLO] = ANYONE("hello", hello, "Joins a room. It must be a connection's first command.",
                           .size = sizeof(tl_hello)),
    [TL_OP_SUBSCRIBE] = ANYONE("subscribe", subscribe, "Changes what this connection is sent.",
                               .size = sizeof(tl_subscribe)),
    [TL_OP_PING] = {{.name = "ping", .doc = "Asks for a `pong`."}, true},
    [TL_OP_HISTORY] = BACKEND("history", history,
                              "Searches the room's past events, from the newest backwards. Only a "
                              "server accepts it.",
                              .size = sizeof(tl_history_query)),
};

tl_record tl_command_record(tl_op op, bool in_reaction, tl_command_record_storage *storage)
{
    static const tl_record no_fields;
    static const tl_type common = {.form = TL_FORM_RECORD, .record = &tl_command_keys};
    static const tl_type timing = {.form = TL_FORM_RECORD, .record = &tl_action_keys};
    *storage = (tl_command_record_storage){
        .op_type = {.form = TL_FORM_RECORD,
                    .record = op < TL_OP_COUNT ? &tl_ops[op].record : &no_fields},
        .fields = {{.type = &common}, {.type = &storage->op_type}, {.type = &timing}},
    };
    return (tl_record){.fields = storage->fields, .field_count = in_reaction ? 3 : 2};
}
