/* The table of keys for an entity's `motion`. */
#include "schema/check.h"

const char *const tl_repeat_names[] = {"once", "loop", "bounce"};

#define MOTION(member) .value_at = TL_MEMBER_AT(tl_motion_def, member)

static const tl_field motion_fields[] = {
    {TL_KEY("path", TL_TYPE(LIST, .item = &tl_position_type, .min = 1, .max = TL_MAX_ITEMS)),
     MOTION(path),
     .doc =
         "The points to visit, in the same frame as `pos`. An entity without `pos` starts at the "
         "first."},
    {TL_KEY("speed", &tl_metres_type), MOTION(speed),
     .doc = "Metres a second, which `path` needs. With 0, the entity waits where it is."},
    {TL_KEY("wait", TL_ONE_OR_LIST(&tl_seconds_type, TL_MAX_ITEMS)), MOTION(wait),
     .doc = "Seconds to wait on arriving at a point: one number for all, or one for each."},
    {TL_KEY("repeat", TL_CHOICE(tl_repeat_names, TL_REPEAT_ONCE, TL_REPEAT_BOUNCE)), MOTION(repeat),
     .doc = "After the last point: stop, go on to the first, or go back the same way."},
    {TL_KEY("face", &tl_bool_type), MOTION(face), .doc = "It turns to face the way that it goes."},
    {TL_KEY("spin", TL_TYPE(NUMBER, .min = -TL_MAX_SPIN, .max = TL_MAX_SPIN)), MOTION(spin),
     .doc = "Degrees a second about its own up axis."},
    {TL_KEY("scale_to", TL_TYPE(SCALE, .min = 1e-6, .max = 1e6)),
     TL_OPTIONAL_AT(tl_motion_def, scale_to), .doc = "Its `scale` changes evenly to this."},
    {TL_KEY("scale_seconds", &tl_seconds_type), MOTION(scale_seconds),
     .doc = "How long it takes to reach `scale_to`, which needs this key."},
    {TL_KEY("on_arrive", &tl_reaction_type), MOTION(on_arrive), .flags = TL_KEEP_AS_VALUE,
     .doc = "Runs with each `arrived`."},
};

static void require_with(const tl_key_path *path, const tl_value *motion, const char *given,
                         const char *needed)
{
    tl_key_path here = tl_key_path_member(path, needed);
    if (tl_get(motion, given) && !tl_get(motion, needed))
        tl_report_fault(&here, motion, TL_ERR_BAD_VALUE, "is missing, and `%s` needs it", given);
}

static void motion_rule(const tl_key_path *path, const tl_value *motion)
{
    require_with(path, motion, "path", "speed");
    require_with(path, motion, "scale_to", "scale_seconds");

    const tl_value *points = tl_get(motion, "path"), *wait = tl_get(motion, "wait");
    tl_key_path wait_path = tl_key_path_member(path, "wait");
    if (points && wait && points->kind == TL_LIST && wait->kind == TL_LIST && wait->size > 1 &&
        wait->size != points->size)
        tl_report_fault(&wait_path, wait, TL_ERR_BAD_VALUE,
                        "has %u numbers, must have one, or one for each of the %u points",
                        wait->size, points->size);

    const tl_value *spin = tl_get(motion, "spin");
    tl_key_path spin_path = tl_key_path_member(path, "spin");
    if (tl_get_flag(motion, "face") && tl_as_number(spin, 0) != 0)
        tl_report_fault(&spin_path, spin, TL_ERR_BAD_VALUE, "cannot be given with `face`");
}

const tl_record tl_motion_keys = {
    "motion", "Makes an entity follow a path, spin, or change its size.", TL_FIELDS(motion_fields),
    .size = sizeof(tl_motion_def), .rule = motion_rule};
