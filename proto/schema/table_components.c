/* The tables of keys for triggers, interactors, interactables and controllers. */
#include "schema/fields.h"

// clang-format off
#define REACTION(type, member, when) \
    {TL_KEY(#member, &tl_reaction_type), .value_at = TL_MEMBER_AT(type, member), \
     .doc = "Runs " when}
// clang-format on
#define LAYERS TL_ONE_OR_LIST(TL_NAME_OF(LAYER_WANTED), TL_MAX_LAYERS)

#define BASE(member) .value_at = TL_MEMBER_AT(tl_component_def, member)

static const tl_field base_fields[] = {
    {TL_KEY("enabled", &tl_bool_type), BASE(enabled), .default_number = true,
     .doc = "False switches off this component and leaves the rest of the entity on."},
    {TL_KEY("audience", &tl_audience_type), BASE(audience), .default_doc = "those who see it",
     .doc = "Which players hear this component's events, in place of the room's `audience`."},
    {TL_KEY("debug", &tl_bool_type), BASE(debug),
     .doc = "Log what this component does, and what it rejects."},
    REACTION(tl_component_def, on_enable, "when it becomes enabled."),
};

static const tl_record base_keys = {TL_FIELDS(base_fields)};

#define FILTER(member) .value_at = TL_MEMBER_AT(tl_filter_def, member)

static const tl_field filter_fields[] = {
    {TL_KEY("layers", LAYERS), FILTER(layers), .default_doc = "all",
     .doc = "Sees only colliders on these layers. With an empty list it sees nothing."},
    {TL_KEY("tags", TL_ONE_OR_LIST(TL_NAME_OF(TAG_WANTED), TL_MAX_TAGS)), FILTER(tags),
     .default_doc = "any",
     .doc = "Sees a collider only if it, or an ancestor up to its object, has one of these. An "
            "empty list accepts every collider."},
    {TL_KEY("hits_triggers", &tl_bool_type), FILTER(hits_triggers),
     .doc = "Also sees colliders that are themselves triggers."},
};

static const tl_record filter_keys = {TL_FIELDS(filter_fields)};

#define TRIGGER(member) .value_at = TL_MEMBER_AT(tl_trigger_def, member)

static const tl_field trigger_fields[] = {
    {TL_KEY("id", &tl_id_type), TRIGGER(id), .default_number = -1,
     .doc = "A number of your own, which its events carry."},
    {TL_KEY("area", TL_RECORD(tl_volume_keys)), TRIGGER(area), .default_doc = "the entity's shape",
     .doc = "A separate volume, which other triggers do not see. The entity's shape then remains a "
            "plain collider."},
    {TL_KEY("owner", &tl_entity_type), TRIGGER(owner),
     .doc = "An object that the trigger ignores, in addition to its own object."},
    {.type = TL_RECORD(filter_keys), TRIGGER(filter)},
    {TL_KEY("ignore_static", &tl_bool_type), TRIGGER(ignore_static),
     .doc = "Sees no static colliders. A static trigger never does."},
    {TL_KEY("when", &tl_conditions_type), TRIGGER(when),
     .doc = "A collider enters only if all of these hold."},
    {TL_KEY("sight", &tl_bool_type), TRIGGER(sight),
     .doc = "A collider is inside only while no solid hides it from the trigger."},
    {TL_KEY("recheck", &tl_bool_type), TRIGGER(recheck),
     .doc = "Check the filters in every tick, and not only when a collider arrives."},
    {TL_KEY("stay", TL_TYPE(PERIOD, .max = TL_MAX_SECONDS)), TRIGGER(stay), .default_number = -1,
     .doc = "Send stay events: in every tick if true, or at this interval from each entry."},
    {TL_KEY("sweep_interval", &tl_seconds_type), TL_OPTIONAL_AT(tl_trigger_def, sweep_interval),
     .default_doc = "immediately",
     .doc = "Release disabled and despawned colliders only at multiples of this many seconds; with "
            "0, only on `refresh`. Has no effect with `stay`."},
    {TL_KEY("once", &tl_bool_type), TRIGGER(once),
     .doc = "Disable the trigger after its first entry, with no exit. `enable` turns it on again."},
    {TL_KEY("continuous", &tl_bool_type), TRIGGER(continuous),
     .doc = "Send `activate` in every tick in which something touches the trigger."},
    {TL_KEY("activates", &tl_name_type), TRIGGER(activates),
     .doc = "The key in `connectors` to follow when it becomes active."},
    {TL_KEY("deactivates", &tl_name_type), TRIGGER(deactivates),
     .doc = "The key in `connectors` to follow when it becomes inactive."},
    {TL_KEY("exit_margin", &tl_metres_type), TRIGGER(exit_margin),
     .doc = "A collider that is inside exits only when it is this many metres outside."},
    {TL_KEY("dwell", &tl_seconds_type), TRIGGER(dwell),
     .doc = "Seconds of unbroken overlap before a collider enters."},
    REACTION(tl_trigger_def, on_collider_enter, "for each collider that enters."),
    REACTION(tl_trigger_def, on_collider_exit, "for each collider that exits."),
    REACTION(tl_trigger_def, on_collider_stay, "with each `collider_stay`."),
    REACTION(tl_trigger_def, on_enter, "when an object's first collider enters."),
    REACTION(tl_trigger_def, on_exit, "when an object's last collider exits."),
    REACTION(tl_trigger_def, on_stay, "with each `stay`."),
    REACTION(tl_trigger_def, on_empty, "when nothing is left inside."),
    {.type = TL_RECORD(base_keys), TRIGGER(base)},
};

const tl_record tl_trigger_keys = {"trigger", "A volume that reports what enters and leaves it.",
                                   TL_FIELDS(trigger_fields), .size = sizeof(tl_trigger_def)};

static const char *const comparisons[] = {"eq", "ne", "gt", "lt", "ge", "le"};

#define ROW(member) .value_at = TL_MEMBER_AT(tl_interactor_row, member)

static const tl_field match_fields[] = {
    {TL_KEY("description", &tl_text_type), ROW(description), .doc = "A note for the reader."},
    {TL_KEY("is", TL_CHOICE(comparisons, TL_EQ, TL_LE)), ROW(is),
     .doc = "How the interactable's index must compare with this `index`."},
    {TL_KEY("index", &tl_id_type), ROW(index),
     .doc = "With 0 or less, it matches every interactable."},
};

static const tl_record match_keys = {TL_FIELDS(match_fields)};

static const tl_field press_row_fields[] = {
    {.type = TL_RECORD(match_keys)},
    {TL_KEY("do", &tl_reaction_type), ROW(on_interact),
     .doc = "Runs on an `interact` that matches."},
};

static const tl_field focus_row_fields[] = {
    {.type = TL_RECORD(match_keys)},
    REACTION(tl_interactor_row, on_focus, "on a `focus` that matches."),
    REACTION(tl_interactor_row, on_unfocus, "on an `unfocus` that matches."),
};

static const tl_record press_row_keys = {"press_row", "One of an interactor's `reactions`.",
                                         TL_FIELDS(press_row_fields),
                                         .size = sizeof(tl_interactor_row)};
static const tl_record focus_row_keys = {"focus_row", "One of an interactor's `focus_reactions`.",
                                         TL_FIELDS(focus_row_fields),
                                         .size = sizeof(tl_interactor_row)};

static const char *const preferences[] = {"newest", "nearest"};

#define INTERACTOR(member) .value_at = TL_MEMBER_AT(tl_interactor_def, member)

static const tl_field interactor_fields[] = {
    {TL_KEY("id", &tl_id_type), INTERACTOR(id),
     .doc = "A number of your own, which an interactable's `interactor_id` can require."},
    {TL_KEY("area", TL_RECORD(tl_interactor_area_keys)), INTERACTOR(area), .flags = TL_REQUIRED,
     .doc = "The volume in which it finds interactables."},
    {.type = TL_RECORD(filter_keys), INTERACTOR(filter)},
    {TL_KEY("single_focus", &tl_bool_type), INTERACTOR(single_focus), .default_number = true,
     .doc = "Focus one candidate at a time. If false, all are focused."},
    {TL_KEY("prefer", TL_CHOICE(preferences, TL_PREFER_NEWEST, TL_PREFER_NEAREST)),
     INTERACTOR(prefer), .doc = "Which candidate has the single focus, among equal priorities."},
    {TL_KEY("max_angle", TL_TYPE(NUMBER, .max = 180)), TL_OPTIONAL_AT(tl_interactor_def, max_angle),
     .doc = "How many degrees left or right of forward a candidate may be."},
    {TL_KEY("blocked_by", LAYERS), INTERACTOR(blocked_by), .default_doc = "only solids",
     .doc = "Colliders on these layers hide what is behind them, as solids do. With an empty list, "
            "not even solids do."},
    {TL_KEY("reactions", TL_ONE_OR_LIST(TL_RECORD(press_row_keys), TL_MAX_ITEMS)),
     INTERACTOR(reactions), .doc = "What to do on a press, by the interactable's index."},
    {TL_KEY("focus_reactions", TL_ONE_OR_LIST(TL_RECORD(focus_row_keys), TL_MAX_ITEMS)),
     INTERACTOR(focus_reactions),
     .doc = "What to do as the focus changes, by the interactable's index."},
    {.type = TL_RECORD(base_keys), INTERACTOR(base)},
};

const tl_record tl_interactor_keys = {
    "interactor", "Finds interactables within reach, focuses them and presses them.",
    TL_FIELDS(interactor_fields), .size = sizeof(tl_interactor_def)};

#define INTERACTABLE(member) .value_at = TL_MEMBER_AT(tl_interactable_def, member)

static const tl_field interactable_fields[] = {
    {TL_KEY("index", &tl_id_type), INTERACTABLE(index),
     .doc = "A number of your own, which events carry and an interactor's `reactions` match."},
    {TL_KEY("interactor_id", &tl_id_type), INTERACTABLE(interactor_id),
     .doc = "If above 0, only an interactor with this `id` may press it. Any may focus it."},
    {TL_KEY("auto", &tl_bool_type), INTERACTABLE(automatic),
     .doc = "It is pressed automatically when it gets the focus."},
    {TL_KEY("single_use", &tl_bool_type), INTERACTABLE(single_use),
     .doc = "One accepted press uses it up for everyone."},
    {TL_KEY("once_per_object", &tl_bool_type), INTERACTABLE(once_per_object),
     .doc = "A press uses it up for that actor, who is remembered by name."},
    {TL_KEY("destroy", &tl_bool_type), INTERACTABLE(destroy),
     .doc = "Like `single_use`, and it despawns after the `interact`."},
    {TL_KEY("cooldown", &tl_seconds_type), INTERACTABLE(cooldown),
     .doc = "Seconds after an accepted press in which all presses are denied."},
    {TL_KEY("cooldown_per_object", &tl_bool_type), INTERACTABLE(cooldown_per_object),
     .doc = "Each actor has a `cooldown` of its own. A player's belongs to its account."},
    {TL_KEY("clock", &tl_clock_type), INTERACTABLE(clock),
     .doc = "With `real`, `cooldown` and `delay` run on while the room is closed or paused."},
    {TL_KEY("delay", &tl_seconds_type), INTERACTABLE(delay),
     .doc = "Seconds from an accepted press to its `interact`."},
    {TL_KEY("hold", &tl_seconds_type), INTERACTABLE(hold),
     .doc = "Seconds for which a press must be held to be accepted."},
    {TL_KEY("priority", TL_TYPE(NUMBER, .min = -1e15, .max = 1e15)), INTERACTABLE(priority),
     .doc = "Among candidates, the highest gets the focus."},
    {TL_KEY("prompt", &tl_text_type), INTERACTABLE(prompt),
     .doc = "Text for the player, which `focus` carries."},
    {TL_KEY("when", &tl_conditions_type), INTERACTABLE(when),
     .doc = "A press is accepted only if all of these hold."},
    {TL_KEY("focus_when", &tl_conditions_type), INTERACTABLE(focus_when),
     .doc = "It is a candidate only while all of these hold."},
    REACTION(tl_interactable_def, on_interact,
             "on its `interact`, before the interactor's `reactions`."),
    REACTION(tl_interactable_def, on_focus, "when an interactor focuses it."),
    REACTION(tl_interactable_def, on_unfocus, "when it loses an interactor's focus."),
    {.type = TL_RECORD(base_keys), INTERACTABLE(base)},
};

const tl_record tl_interactable_keys = {
    "interactable", "Something to focus and press, such as a door, lever or pickup.",
    TL_FIELDS(interactable_fields), .size = sizeof(tl_interactable_def)};

static const char *const handled[] = {"activate", "deactivate"};

#define CONTROLLER(member) .value_at = TL_MEMBER_AT(tl_controller_def, member)

static const tl_field controller_fields[] = {
    REACTION(tl_controller_def, on_activate, "when it is activated."),
    REACTION(tl_controller_def, on_deactivate, "when it is deactivated."),
    {TL_KEY("script", &tl_script_type), CONTROLLER(script),
     .doc = "Runs after the reaction, for the events in `handles`."},
    {TL_KEY("handles", TL_TYPE(FLAGS, .item = TL_CHOICE(handled, 0, 1), .max = TL_MAX_ITEMS,
                               .allows_single = true)),
     CONTROLLER(handles), .default_number = TL_HANDLES_ACTIVATE,
     .doc = "The events on which `script` runs."},
    {.type = TL_RECORD(base_keys), CONTROLLER(base)},
};

const tl_record tl_controller_keys = {
    "controller", "Acts when a trigger, or a command, activates or deactivates it.",
    TL_FIELDS(controller_fields), .size = sizeof(tl_controller_def)};

const char *const tl_component_names[] = {"trigger", "interactor", "interactable", "controller",
                                          NULL};

const tl_record *const tl_component_keys[] = {&tl_trigger_keys, &tl_interactor_keys,
                                              &tl_interactable_keys, &tl_controller_keys};
