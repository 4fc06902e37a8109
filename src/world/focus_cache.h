/* What an interactor's last update of its focus has found, and how long that stays true. It lets
 * most ticks skip the update, and lets a crossing judge only its own target. It is not saved, so no
 * event may depend on it. Only the world's thread uses it; see rules/focus_updates.h. */
#pragma once

#include "world/entity.h"

/* Whether one target is hidden. That usually outlasts the verdict on its angle. */
typedef struct tl_sight_verdict {
    const tl_entity *target;               /* NULL if nothing is known */
    float slack, eye_radius, sight_radius; /* as below */
    bool is_blocked;
} tl_sight_verdict;

/* How far a viewer may go before the angle or the sight of any of its targets can change. At 0, it
 * may not move at all. */
typedef struct tl_view_slack {
    float angle, sight;     /* metres that a target may shift in its frame, and that its eye may */
    float target_radius;    /* how far its targets are from the axis that it turns about */
    float eye_radius;       /* likewise */
    float sight_radius;     /* how far from the root a solid could matter */
    bool depends_on_pose;   /* the fields above apply */
    bool depends_on_solids; /* a change of such a solid uses it up */
    bool is_volatile;       /* something may change that none of this follows */
    tl_sight_verdict last_sight;
} tl_view_slack;

typedef struct tl_focus_cache {
    bool is_valid;
    bool is_expired; /* all targets are due to be judged again, though nothing else has changed */
    bool is_partial; /* single targets have been judged since all were */
    bool wants_poll;
    bool has_rivals; /* with `prefer: nearest`, any move may change which candidate is nearest */
    uint32_t root;   /* the slot whose pose carries the interactor */
    uint32_t shapes_version; /* see tl_space */
    uint64_t solids_clock;   /* see tl_solid_changes */
    tl_view_slack slack;
    double travelled; /* all the slack that it had used up at `pos`, in metres */
    tl_vec3 pos;      /* the root's, from which the slack counts */
    tl_yaw yaw;
    tl_entity *changed; /* the one target whose colliders have entered or left since; or NULL */
    tl_entity *focus;   /* with `single_focus`: the only target that may be focused; or NULL */
} tl_focus_cache;
