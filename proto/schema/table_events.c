/* The table of events and their fields. An ALWAYS field is always sent, and an IF_SET field only if
 * it is not zero. A RENAMED field has another name on the wire than in tl_event, and a DETAIL is a
 * member of tl_event's `details`. */
#include "schema/events.h"

#define FIELD(key, member, as, is_optional, text, sdk_type)                                        \
    (&(const tl_event_field){key, sizeof(key) - 1, is_optional, offsetof(tl_event, member),        \
                             TL_AS_##as, text, sdk_type})
#define RENAMED(key, member, as, is_optional, text) FIELD(key, member, as, is_optional, text, NULL)
#define ALWAYS(member, as, text) RENAMED(#member, member, as, false, text)
#define IF_SET(member, as, text) RENAMED(#member, member, as, true, text)
#define DETAIL(key, sdk_type, text) FIELD(key, details, DETAIL, true, text, sdk_type)
#define REQUIRED_DETAIL(key, sdk_type, text) FIELD(key, details, DETAIL, false, text, sdk_type)
// clang-format off
#define EVENT(name, doc, ...) {name, doc, (const tl_event_field *const[]) { __VA_ARGS__, NULL }}
// clang-format on

#define TRIGGER                                                                                    \
    ALWAYS(trigger, TEXT, "The trigger's entity."), ALWAYS(id, INT32, "The trigger's `id`.")
#define TRIGGER_AND_OBJECT                                                                         \
    TRIGGER, ALWAYS(object, TEXT, "The object that is in, or was in, the trigger.")
#define COLLIDER ALWAYS(collider, TEXT, "Which of the object's colliders.")
#define CROSSING                                                                                   \
    ALWAYS(at, NUMBER, "When in the tick, from 0 to 1."),                                          \
        ALWAYS(pos, VECTOR, "The object's position at that moment, in world space."),              \
        ALWAYS(velocity, VECTOR, "The object's velocity at that moment, in metres a second.")
#define EXIT_REASON                                                                                \
    IF_SET(reason, REASON,                                                                         \
           "`left`, `teleported`, `disabled`, `despawned`, `disconnected`, `filtered`, "           \
           "`trigger_disabled`, `trigger_despawned`, `restart` or `unseen`.")
#define CONTROLLER                                                                                 \
    ALWAYS(controller, TEXT, "The controller's entity."),                                          \
        IF_SET(trigger, TEXT, "The trigger, unless a command caused the event or it is unseen.")
#define INTERACTION                                                                                \
    ALWAYS(interactor, TEXT, "The interactor's entity."),                                          \
        ALWAYS(interactor_id, INT32, "The interactor's `id`."),                                    \
        ALWAYS(object, TEXT, "The actor: the interactor's object."),                               \
        FIELD("target", target, TEXT, false,                                                       \
              "The interactable; null after `restart`, with `no_focus` and for an `act`.",         \
              "text?"),                                                                            \
        ALWAYS(index, INT32, "The interactable's `index`.")
#define PROMPT_AND_HOLD                                                                            \
    IF_SET(prompt, TEXT, "Its `prompt`."), RENAMED("hold", seconds, NUMBER, true, "Its `hold`.")
#define ENTITY ALWAYS(entity, TEXT, "The entity.")
#define LOCAL_POSE                                                                                 \
    DETAIL("local_pos", "vector",                                                                  \
           "Its position relative to its carrier or else its parent, if that is seen."),           \
        DETAIL("local_yaw", "number", "The yaw that goes with `local_pos`."),                      \
        DETAIL("local_rot", "rotation", "Its relative rotation, unless that is only `local_yaw`.")
#define RIDE_POSES                                                                                 \
    LOCAL_POSE,                                                                                    \
        DETAIL("carrier_pos", "vector",                                                            \
               "While it drives: the position that its moves start from."),                        \
        DETAIL("carrier_yaw", "number", "The yaw that goes with `carrier_pos`.")
#define RIDE                                                                                       \
    DETAIL("carrier", "text", "The entity that it rides on, if that is seen."),                    \
        DETAIL("mode", "text", "While it rides: `seat`, `walk` or `drive`."), RIDE_POSES
#define CARRIER RENAMED("carrier", target, TEXT, true, "The carrier, if it is seen.")
#define MOVES_EPOCH                                                                                \
    ALWAYS(epoch, UINT32, "The `epoch` that its player's moves must carry from now on.")
#define TILTED_ROT DETAIL("rot", "rotation", "Its rotation, unless that is only its `yaw`.")
#define REWIND                                                                                     \
    RENAMED("rewind", seconds, NUMBER, true, "How many seconds in the past the actor saw the room.")
#define ENTITY_DESCRIPTION                                                                         \
    ENTITY, DETAIL("prefab", "text", "The prefab that it was made from."),                         \
        DETAIL("parent", "text", "Its parent."),                                                   \
        DETAIL("pos", "vector", "Its position, unless it is nowhere."),                            \
        DETAIL("rot", "rotation", "Its rotation."),                                                \
        DETAIL("yaw", "number", "Which way it faces, in degrees."),                                \
        DETAIL("tags", "text[]", "Its tags."), RIDE,                                               \
        DETAIL("motion", "trajectory", "How it moves by itself from now on."),                     \
        DETAIL("solid", "boolean", "True if it is a solid, with or without conditions."),          \
        DETAIL("shape", "text",                                                                    \
               "Its shape. The event also has the shape's other keys, such as `radius`.")
#define VARS_AND_DISABLED                                                                          \
    DETAIL("vars", "scalar{}", "For players: all of its vars that they may see."),                 \
        DETAIL("disabled", "outage[]", "For players: what is switched off, as in `snapshot`.")
#define STATE_OF_TREE                                                                              \
    VARS_AND_DISABLED,                                                                             \
        DETAIL("children", "appearance[]", "For players: the descendants that are seen with it."), \
        DETAIL("child_vars", "scalar{}{}", "For players: its descendants' vars, by entity."),      \
        DETAIL("used", "text[]", "For players: its interactables that are used up.")
#define ENTITY_AND_CHILDREN                                                                        \
    ENTITY, DETAIL("children", "text[]", "For players: the descendants that go with it.")
#define ENTITY_AND_COMPONENT ENTITY, IF_SET(component, TEXT, "The component, if just one is meant.")
#define TAG ENTITY, RENAMED("tag", name, TEXT, false, "The tag.")
#define POSE                                                                                       \
    ENTITY, ALWAYS(pos, VECTOR, "Where it is, in world space."),                                   \
        ALWAYS(yaw, NUMBER, "Which way it faces, in degrees.")
#define GRAPH                                                                                      \
    ALWAYS(graph, TEXT, "The graph."), IF_SET(entity, TEXT, "The object, if the graph has `per`.")
#define PLAYER_STATE                                                                               \
    ALWAYS(entity, TEXT, "The player's entity."),                                                  \
        DETAIL("account", "text",                                                                  \
               "Its token's `sub`, or else its `hello`'s `name`. A guest has none."),              \
        REQUIRED_DETAIL("vars", "scalar{}", "Its vars."),                                          \
        REQUIRED_DETAIL("tags", "text[]", "Its tags."),                                            \
        DETAIL("pos", "vector", "Where it was, unless it was nowhere."),                           \
        DETAIL("yaw", "number", "The yaw that goes with `pos`.")
#define VERDICT_DETAILS                                                                            \
    DETAIL("condition", "text", "For backends: the `when` or `focus_when` that failed."),          \
        DETAIL("seconds", "number", "For backends: how much of the cooldown is left."),            \
        DETAIL("by", "text",                                                                       \
               "For backends: what is in the way, or the object that holds the target.")
#define KICK_REASON DETAIL("reason", "text", "The `reason` of the `kick`, if it had one.")
#define BANNED_ACCOUNT                                                                             \
    ALWAYS(entity, TEXT, "The account's entity, or the account if the room knew of none."),        \
        REQUIRED_DETAIL("account", "text", "The account.")
#define REF IF_SET(ref, VALUE, "The command's `ref`.")

const tl_event_spec tl_event_specs[] = {
    [TL_EVENT_UNKNOWN] = EVENT("unknown", NULL, REF),
    [TL_EVENT_ENTER] = EVENT("enter", "An object's first collider has come into a trigger.",
                             TRIGGER_AND_OBJECT, CROSSING),
    [TL_EVENT_STAY] = EVENT("stay", "An object is still inside.", TRIGGER_AND_OBJECT),
    [TL_EVENT_EXIT] = EVENT("exit", "An object's last collider has gone out of a trigger.",
                            TRIGGER_AND_OBJECT, EXIT_REASON, CROSSING),
    [TL_EVENT_COLLIDER_ENTER] = EVENT("collider_enter", "A collider has come into a trigger.",
                                      TRIGGER_AND_OBJECT, COLLIDER, CROSSING),
    [TL_EVENT_COLLIDER_STAY] =
        EVENT("collider_stay", "A collider is still inside.", TRIGGER_AND_OBJECT, COLLIDER),
    [TL_EVENT_COLLIDER_EXIT] = EVENT("collider_exit", "A collider has gone out of a trigger.",
                                     TRIGGER_AND_OBJECT, COLLIDER, EXIT_REASON, CROSSING),
    [TL_EVENT_EMPTY] = EVENT("empty", "Nothing is left in a trigger.", TRIGGER),
    [TL_EVENT_ACTIVATE] = EVENT("activate", "A controller was activated.", CONTROLLER,
                                IF_SET(object, TEXT, "What touched the trigger.")),
    [TL_EVENT_DEACTIVATE] = EVENT("deactivate", "A controller was deactivated.", CONTROLLER),
    [TL_EVENT_FOCUS] = EVENT("focus", "An interactable has gained an interactor's focus.",
                             INTERACTION, PROMPT_AND_HOLD),
    [TL_EVENT_UNFOCUS] =
        EVENT("unfocus", "An interactable has lost an interactor's focus.", INTERACTION,
              IF_SET(reason, REASON,
                     "`left`, `replaced`, `used`, `disabled`, `despawned`, "
                     "`disconnected`, `manual`, `restart` or `unseen`.")),
    [TL_EVENT_HOLD] = EVENT("hold", "A press has begun that must be held.", INTERACTION,
                            ALWAYS(seconds, NUMBER, "How many seconds the press must be held.")),
    [TL_EVENT_HOLD_END] = EVENT("hold_end", "A hold ended before it was complete.", INTERACTION),
    [TL_EVENT_INTERACT] =
        EVENT("interact", "A press has taken effect.", INTERACTION,
              DETAIL("used", "boolean", "True if the target is now used up for everyone.")),
    [TL_EVENT_DENIED] = EVENT(
        "denied",
        "A reply: the press or the `act` was refused. Backends also get a copy with a `seq`.",
        INTERACTION, RENAMED("action", name, TEXT, true, "For an `act`: the action's name."),
        IF_SET(
            reason, REASON,
            "The first that applies of `no_focus`, `disabled`, `used`, `out_of_range`, `blocked`, "
            "`wrong_interactor`, `busy`, `cooldown` and `condition`; or `cancelled`."),
        VERDICT_DETAILS, REF),
    [TL_EVENT_SPAWNED] =
        EVENT("spawned", "An entity was spawned. Its descendants get no event of their own.",
              ENTITY_DESCRIPTION, STATE_OF_TREE),
    [TL_EVENT_CONFIGURED] =
        EVENT("configured", "An entity's keys were changed, or its motion was interrupted.",
              ENTITY_DESCRIPTION, VARS_AND_DISABLED),
    [TL_EVENT_DESPAWNED] =
        EVENT("despawned", "An entity was removed. Its exits come first.", ENTITY_AND_CHILDREN),
    [TL_EVENT_ENABLED] =
        EVENT("enabled", "An entity or component was switched on.", ENTITY_AND_COMPONENT,
              DETAIL("disabled", "outage[]", "Without `component`: any components that stay off.")),
    [TL_EVENT_DISABLED] =
        EVENT("disabled", "An entity or component was switched off. Its exits follow.",
              ENTITY_AND_COMPONENT),
    [TL_EVENT_RESTARTED] =
        EVENT("restarted", "An interactable can be used again.", ENTITY_AND_COMPONENT),
    [TL_EVENT_TAGGED] = EVENT("tagged", "An entity has gained a tag.", TAG),
    [TL_EVENT_UNTAGGED] = EVENT("untagged", "An entity has lost a tag.", TAG),
    [TL_EVENT_TELEPORTED] =
        EVENT("teleported", "An entity was teleported.", POSE, TILTED_ROT, MOVES_EPOCH, RIDE_POSES,
              IF_SET(reason, REASON,
                     "`teleport`, or else `too_fast` or `blocked` if a player was put back."),
              DETAIL("by", "text",
                     "With `blocked`: the solid that was in the way, if seen, or `$bounds`.")),
    [TL_EVENT_CHANGED] = EVENT("changed", "A var has a new value.",
                               ALWAYS(entity, TEXT, "The entity that has the var, or `$world`."),
                               RENAMED("var", name, TEXT, false, "The var."),
                               ALWAYS(value, VALUE, "Its value; null if it was unset.")),
    [TL_EVENT_GATE] = EVENT("gate", "A gate was triggered or reset.", GRAPH,
                            RENAMED("gate", name, TEXT, false, "The gate."),
                            ALWAYS(triggered, BOOL, "Its new state.")),
    [TL_EVENT_RUN] = EVENT("run", "A root is about to run.", GRAPH,
                           RENAMED("root", name, TEXT, false, "The root.")),
    [TL_EVENT_EMIT] = EVENT("emit", "A custom event, from the `emit` command.",
                            ALWAYS(name, TEXT, "The game's own name for the event."),
                            RENAMED("data", value, VALUE, true, "The command's `data`."),
                            IF_SET(entity, TEXT, "The entity that the event is about.")),
    [TL_EVENT_OK] = EVENT("ok", "A reply: the command was carried out.", REF,
                          DETAIL("skipped", "text[]",
                                 "For `moves`: the names that no entity has, and seated riders.")),
    [TL_EVENT_RESULT] = EVENT(
        "result",
        "A reply to `query`, `why`, `survey`, `bans` or `history`. The reply to `query` also has "
        "the entity's keys.",
        REF, IF_SET(entity, TEXT, "The entity that was asked about."),
        DETAIL("inside", "text[]", "The objects in its trigger."),
        DETAIL("colliders", "text[]", "The colliders in its trigger."),
        DETAIL("focused", "text[]", "What its interactor has in focus."),
        DETAIL("candidates", "text[]", "What its interactor could focus."),
        DETAIL("within", "text[]", "The triggers that it is in."),
        DETAIL("cause", "text", "The answer to `why`."),
        DETAIL("by", "text", "For `why`: the entity that is in the way, or has the focus."),
        DETAIL("which", "text", "For `why`: the entity that is disabled, nowhere or shapeless."),
        DETAIL("metres", "number", "For `why`: the distance between the two."),
        DETAIL("too_high", "number", "For `why`: how many metres lower they would touch."),
        DETAIL("too_low", "number", "For `why`: how many metres higher they would touch."),
        DETAIL("condition", "text", "For `why`: the condition that failed."),
        DETAIL("seconds", "number", "For `why`: how much of the `dwell` is left."),
        DETAIL("error", "text", "For `why`: the first error that a condition has raised."),
        DETAIL("now", "filtering", "For `why`: what the filters say now, if that has changed."),
        DETAIL("press", "verdict", "For `why`: what a press would do."),
        DETAIL("entities", "any[]", "A page of a `survey`."),
        DETAIL("bans", "ban[]", "A page of the room's `bans`."),
        DETAIL("events", "any[]", "A page of `history`, oldest first."),
        DETAIL("from_seq", "integer", "For `history`: the `seq` back to which it has searched."),
        DETAIL("from_time", "number", "The `unix_time` of the oldest event that it has read."),
        DETAIL("cursor", "integer",
               "The `cursor` for the next page. It is absent on the last page.")),
    [TL_EVENT_ERROR] =
        EVENT("error", "A reply: the command changed nothing. Also sent when a reaction fails.",
              ALWAYS(code, STATUS, "One of the error codes."),
              ALWAYS(message, TEXT, "The cause, for a person to read."),
              IF_SET(entity, TEXT, "The entity that it concerns."), REF,
              DETAIL("reason", "text",
                     "With `kicked` and `banned`: the `reason` of the `kick`, if it had one."),
              DETAIL("ban", "number",
                     "With `kicked` and `banned`: the seconds that are left of any ban.")),
    [TL_EVENT_WELCOME] = EVENT(
        "welcome", "The answer to `hello`.",
        IF_SET(entity, TEXT,
               "The player's entity. Its name is the account's, unless that is taken."),
        ALWAYS(epoch, UINT32, "The `epoch` that the player's moves must carry."), REF,
        REQUIRED_DETAIL("room", "text", "The room's name."),
        REQUIRED_DETAIL("incarnation", "text", "Changes whenever the room's `seq` starts again."),
        REQUIRED_DETAIL("tick_rate", "number", "Ticks in a second."),
        REQUIRED_DETAIL("up", "text", "The world's up axis: `y` or `z`."),
        DETAIL("resume", "text", "The resume key for the player's next `hello`."),
        DETAIL("resumed", "boolean",
               "True if a player has got its entity back, or if a backend has missed no event."),
        DETAIL("pos", "vector", "Where the player starts or resumes, unless it is nowhere."),
        DETAIL("yaw", "number", "The yaw that goes with `pos`."), RIDE),
    [TL_EVENT_SNAPSHOT] = EVENT(
        "snapshot", "The room's state as of `seq`, limited to what this client sees.",
        REQUIRED_DETAIL("inside", "visit[]", "Maps of `trigger` and `object`."),
        DETAIL("inside_ids", "integer[]",
               "The trigger's `id` for each item of `inside`. It is absent if all are -1."),
        REQUIRED_DETAIL(
            "focused", "attention[]",
            "Maps of `interactor`, `object`, `target`, `index`, and any `prompt` and `hold`."),
        REQUIRED_DETAIL("disabled", "outage[]", "Maps of `entity` and any `component`."),
        REQUIRED_DETAIL("used", "text[]", "Interactables that are used up."),
        REQUIRED_DETAIL("vars", "scalar{}{}", "Vars, under their entity's name or `$world`."),
        REQUIRED_DETAIL(
            "entities",
            "appearance[]",
            "Each described as in `spawned`: the spawned and configured entities, and for a player "
            "every other object in view that the file alone does not tell it of."),
        REQUIRED_DETAIL("despawned", "text[]",
                        "The world file's entities that have been despawned. A player is told only "
                        "of those that the file shows to all."),
        DETAIL("disappeared", "text[]",
               "Entities that the file shows to all, but that this player no longer sees.")),
    [TL_EVENT_PONG] = EVENT("pong", "A reply to `ping`.", REF),
    [TL_EVENT_MOVED] =
        EVENT("moved",
              "An object's position, for clients that `subscribe` to positions. It has no `seq`.",
              POSE, TILTED_ROT, LOCAL_POSE, IF_SET(epoch, UINT32, "Its `epoch`.")),
    [TL_EVENT_REDIRECT] = EVENT(
        "redirect", "Another node has the room: send `hello` there. The connection ends.", REF,
        REQUIRED_DETAIL("address", "text",
                        "That node's `HOST:PORT` for ENet. An IPv6 address is in brackets."),
        DETAIL("http", "text", "Its `http://HOST:PORT` or `https://HOST:PORT`, if it has one."),
        REQUIRED_DETAIL("node", "text", "That node's name."),
        DETAIL("token", "text", "A handover token, which admits the player to that node once.")),
    [TL_EVENT_LEFT] = EVENT(
        "left", "For backends: a player has left. It comes between its exits and its `despawned`.",
        PLAYER_STATE,
        IF_SET(reason, REASON,
               "`disconnected`, `restart`, or `despawned` if its parent was despawned.")),
    [TL_EVENT_EVICTED] = EVENT("evicted",
                               "For backends: the room has forgotten the player that was absent "
                               "for longest, to stay within `--max-remembered`.",
                               PLAYER_STATE),
    [TL_EVENT_APPEARED] =
        EVENT("appeared", "For players: an object has come into view. It has no `seq`.",
              ENTITY_DESCRIPTION, STATE_OF_TREE,
              REQUIRED_DETAIL("inside", "visit[]", "The triggers that it is in, as in `snapshot`."),
              DETAIL("inside_ids", "integer[]", "As in `snapshot`."),
              REQUIRED_DETAIL("focused", "attention[]", "What it has in focus, as in `snapshot`.")),
    [TL_EVENT_DISAPPEARED] = EVENT("disappeared",
                                   "For players: an object has gone out of view. This ends every "
                                   "`enter` and `focus` that has it as `object`. It has no `seq`.",
                                   ENTITY_AND_CHILDREN),
    [TL_EVENT_USED] = EVENT("used",
                            "For players: an interactable was used up. It replaces an `interact` "
                            "that the player may not hear, and has its `seq`.",
                            ALWAYS(target, TEXT, "The interactable.")),
    [TL_EVENT_ATTACHED] = EVENT(
        "attached", "An entity has begun to ride on another.", POSE, TILTED_ROT, CARRIER,
        REQUIRED_DETAIL("mode", "text", "`seat`, `walk` or `drive`."), MOVES_EPOCH, RIDE_POSES),
    [TL_EVENT_DETACHED] = EVENT("detached", "An entity has stopped riding.", POSE, TILTED_ROT,
                                CARRIER, MOVES_EPOCH, LOCAL_POSE),
    [TL_EVENT_ARRIVED] =
        EVENT("arrived",
              "An entity's `motion` has reached a point of its `path`, or its `scale_to`.", ENTITY,
              RENAMED("point", index, INT32, true,
                      "Which point, counting from 1. It is absent for `scale_to`."),
              ALWAYS(at, NUMBER, "When in the tick, from 0 to 1.")),
    [TL_EVENT_ACT] =
        EVENT("act", "An entity has begun one of its `actions`.", ENTITY,
              ALWAYS(name, TEXT, "The action's name."),
              ALWAYS(pos, VECTOR, "Where the entity looks from, in world space."),
              ALWAYS(dir, VECTOR, "The direction of the action, of length 1."), REWIND),
    [TL_EVENT_HIT] = EVENT(
        "hit", "An action's `sweep` has hit a solid or, with `on_hit`, a collider.",
        ALWAYS(entity, TEXT, "The entity that acted."), ALWAYS(name, TEXT, "The sweep's `name`."),
        ALWAYS(target, TEXT, "The object that was hit."), COLLIDER,
        ALWAYS(pos, VECTOR, "Where the sweep was at that moment, in world space."),
        ALWAYS(dir, VECTOR, "The direction of the sweep, of length 1."), REWIND),
    [TL_EVENT_DENIALS_OMITTED] = EVENT(
        "denials_omitted", "For backends: some of an object's denials were beyond `--max-denials`.",
        ALWAYS(object, TEXT, "The object that was denied."),
        REQUIRED_DETAIL("count", "integer", "How many were left out in the last 10 s.")),
    [TL_EVENT_KICKED] = EVENT(
        "kicked",
        "For backends: a player or an observer was kicked. A player's exits and `left` follow.",
        ALWAYS(entity, TEXT, "Its entity, or its account if the room knows of none."),
        DETAIL("account", "text", "Its account. A guest has none."), KICK_REASON,
        DETAIL("banned_until", "number", "With a `ban`: when that ends, in Unix time.")),
    [TL_EVENT_UNBANNED] =
        EVENT("unbanned", "For backends: `unban` has lifted a ban. One that runs out has no event.",
              BANNED_ACCOUNT),
};

const tl_event_spec tl_snapshot_row_specs[] = {
    EVENT("visit", "An object that is in a trigger.",
          ALWAYS(trigger, TEXT, "The trigger's entity."),
          ALWAYS(object, TEXT, "The object that is in, or was in, the trigger.")),
    EVENT("attention", "An interactable that has an interactor's focus.", INTERACTION,
          PROMPT_AND_HOLD),
    EVENT("ban", "An account that is banned.", BANNED_ACCOUNT, KICK_REASON,
          REQUIRED_DETAIL("banned_until", "number", "When the ban ends, in Unix time.")),
    EVENT("outage", "An entity or component that is switched off.", ENTITY_AND_COMPONENT),
    EVENT("appearance", "What a client needs to draw an entity.", ENTITY_DESCRIPTION),
    EVENT(
        "trajectory", "An entity's motion, from which a client computes its pose at any tick.",
        REQUIRED_DETAIL("tick_rate", "number", "Ticks in a second."),
        REQUIRED_DETAIL("pos", "vector", "Where it is until `departs`, relative to any parent."),
        REQUIRED_DETAIL("rot", "rotation",
                        "Its rotation at `departs` or `spin_tick`, relative to any parent."),
        DETAIL("path", "vector[]",
               "Its points. This and the next seven are absent unless it is on its way."),
        DETAIL("speed", "number", "Metres a second."),
        DETAIL("wait", "number[]", "The seconds that it waits at each point."),
        DETAIL("repeat", "text", "`once`, `loop` or `bounce`."),
        DETAIL("next", "integer", "The index in `path`, from 0, of the point that it goes to."),
        DETAIL("backward", "boolean", "With `bounce`: true while it goes towards the first point."),
        DETAIL("departs", "number", "The tick at which it leaves `pos`."),
        DETAIL("yaw", "number", "Only with `face`: its yaw at `departs`."),
        DETAIL("spin", "number", "Degrees a second about its own up axis."),
        DETAIL("spin_tick", "number", "The tick at which the spin starts from `rot`."),
        DETAIL("scale_from", "vector", "Its own scale until `scale_start`."),
        DETAIL("scale_to", "vector", "Its own scale from `scale_end` on."),
        DETAIL("scale_start", "number", "A tick."), DETAIL("scale_end", "number", "A tick.")),
    EVENT("verdict", "What a press would do.",
          ALWAYS(interactor, TEXT, "The interactor that it would go through."),
          ALWAYS(target, TEXT, "The interactable."),
          REQUIRED_DETAIL("accepted", "boolean", "Whether it would be accepted, or begin a hold."),
          IF_SET(reason, REASON, "The `reason` with which it would be denied."), VERDICT_DETAILS),
    EVENT("filtering", "What a sensor's filters would say if the object arrived now.",
          REQUIRED_DETAIL("passes", "boolean", "Whether they would let it in."),
          DETAIL("cause", "text", "If not: `tags`, `condition` or another cause of `why`."),
          DETAIL("condition", "text", "The condition that would fail."),
          DETAIL("by", "text", "The entity that would be in the way.")),
};
