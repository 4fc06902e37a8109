/* The objects that a player sees, by name and by index. view.c stores them, view_events.c
 * changes them as events arrive, and view_poses.c moves them. Everything is copied from the events.
 * No shared state. */
#pragma once

#include "base/buffer.h"
#include "base/table.h"
#include "sdk/trajectory.h"
#include "sdk/view_changes.h"
#include <tripline/client.h>

/* A name that is not in view has a record too while it is inside a trigger, focuses a target or is
 * used up. An announcement or the world file's static objects can bring that about. */
typedef struct tl_view_record {
    tl_client_object object;
    bool is_visible;
    uint32_t index; /* in the view's `visible` */
    uint64_t report_tick;
    bool has_local_pose;
    tl_quat local_rot;
    tl_vec3 own_scale;
    tl_trajectory *trajectory; /* or NULL */
    /* For the view's list of derived poses. The second points to what points here, or is NULL. */
    struct tl_view_record *next_derived, **derived_link;
    tl_buffer inside, focused; /* the items of the object's lists of these names */
    char name[];
} tl_view_record;

/* Zero-initialise it, then set `allocator` and `max_bytes`. */
typedef struct tl_client_view {
    tl_allocator allocator;
    size_t max_bytes; /* Objects that would exceed this are left out. 0 keeps none. */
    size_t bytes;
    uint64_t last_revision;
    tl_table records;
    tl_buffer visible;   /* pointers to records */
    tl_view_record *own; /* the player's record, from its first overlap or focus; or NULL */
    tl_arena *scratch;
    tl_view_changes *changes; /* NULL until the game asks for them, and after a clear */

    bool is_z_up;
    double tick;      /* that the motions are shown at */
    double tick_rate; /* of the last motion that was described, or 0 */
    size_t motion_count;
    tl_view_record *first_derived;
    bool has_new_reports; /* since the poses were last derived */
} tl_client_view;

/* Queries, as <tripline/client.h> describes them. */
size_t tl_view_count(const tl_client_view *view);
const tl_client_object *tl_view_at(const tl_client_view *view, size_t index);
const tl_client_object *tl_view_find(const tl_client_view *view, const char *name);

void tl_view_clear(tl_client_view *view); /* frees the memory; `view` stays usable */

/* Applies everything except overlaps and focuses, which come from tl_known_state. Returns false
 * when memory runs out. */
bool tl_view_apply(tl_client_view *view, const char *own_name, const tl_event *event);

/* The rest is for changing records. A NULL or false result means that memory ran out, except from
 * the two that find one. */

tl_view_record *tl_view_find_record(const tl_client_view *view, const char *name);
tl_view_record *tl_view_find_shown(const tl_client_view *view, const char *name); /* if in view */
tl_view_record *tl_view_ensure_record(tl_client_view *view, const char *name);

/* Ends each change other than one of pose. It frees the record if that no longer holds anything. */
void tl_view_commit(tl_client_view *view, tl_view_record *record);

bool tl_view_show(tl_client_view *view, tl_view_record *record);
void tl_view_hide(tl_client_view *view,
                  tl_view_record *record); /* keeps its overlaps and focuses */

/* Replaces the `tags`, `vars` or `description` of an object by a copy of `value`. */
bool tl_view_store(tl_client_view *view, tl_value *field, const tl_value *value);

/* Changes `inside` for TL_EVENT_ENTER, or else `focused`. The list borrows the very pointer
 * `target`, and tl_view_unlink looks for that pointer. Both commit the record. */
bool tl_view_link(tl_client_view *view, tl_view_record *record, tl_event_kind kind,
                  const char *target);
void tl_view_unlink(tl_client_view *view, tl_view_record *record, tl_event_kind kind,
                    const char *target);
