#include "sdk/view_poses.h"

#include "base/base.h"
#include "base/limits.h"
#include "sdk/pose_values.h"

tl_client_ride_mode tl_ride_mode_of(const tl_value *details)
{
    const char *mode = tl_get_text(details, "mode");
    if (!mode)
        return TL_CLIENT_RIDE_NONE;
    return strcmp(mode, "walk") == 0    ? TL_CLIENT_RIDE_WALK
           : strcmp(mode, "drive") == 0 ? TL_CLIENT_RIDE_DRIVE
                                        : TL_CLIENT_RIDE_SEAT;
}

static bool is_riding(const tl_view_record *record)
{
    return record->object.mode != TL_CLIENT_RIDE_NONE;
}

/* A local pose may be the only sign of a parent that the player does not see. */
static bool has_base(const tl_view_record *record)
{
    return record->has_local_pose || record->object.parent || is_riding(record);
}

/* Returns NULL if the object has no base, or if that is not in view. */
static const tl_view_record *base_of(const tl_client_view *view, const tl_view_record *record)
{
    return tl_view_find_shown(view,
                              is_riding(record) ? record->object.carrier : record->object.parent);
}

static void update_derived_list(tl_client_view *view, tl_view_record *record)
{
    bool is_derived = record->is_visible && (record->trajectory || has_base(record));
    view->has_new_reports = true;
    if (is_derived == (record->derived_link != NULL))
        return;
    if (is_derived) {
        record->next_derived = view->first_derived;
        if (record->next_derived)
            record->next_derived->derived_link = &record->next_derived;
        record->derived_link = &view->first_derived;
        view->first_derived = record;
    } else {
        *record->derived_link = record->next_derived;
        if (record->next_derived)
            record->next_derived->derived_link = record->derived_link;
        record->derived_link = NULL;
    }
}

static void store_rotation(double out[4], tl_quat rot)
{
    memcpy(out, (double[]){rot.x, rot.y, rot.z, rot.w}, 4 * sizeof *out);
}

static tl_quat rotation_or_yaw(const tl_client_view *view, const tl_value *rot, double yaw)
{
    tl_quat found;
    return tl_read_rotation(rot, &found) ? found : tl_rotation_of_yaw(yaw, view->is_z_up);
}

void tl_view_report_pose(tl_client_view *view, tl_view_record *record, uint64_t tick,
                         const tl_vec3 *pos, double yaw, const tl_value *details)
{
    if (tick < record->report_tick)
        return;
    tl_client_object *object = &record->object;
    record->report_tick = tick;
    object->pose_tick = (double)tick;
    object->has_pos = pos != NULL;
    object->pos = pos ? *pos : (tl_vec3){0};
    object->yaw = yaw;
    store_rotation(object->rot, rotation_or_yaw(view, tl_get(details, "rot"), yaw));

    object->local_pos = (tl_vec3){0};
    object->local_yaw = tl_as_number(tl_get(details, "local_yaw"), 0);
    record->has_local_pose = tl_read_point(tl_get(details, "local_pos"), &object->local_pos);
    if (record->has_local_pose)
        record->local_rot = rotation_or_yaw(view, tl_get(details, "local_rot"), object->local_yaw);
    update_derived_list(view, record);
    tl_view_changes_add(view->changes, record->name);
}

void tl_view_add_local_pose(const tl_view_record *record, tl_arena *arena, tl_value *map)
{
    if (!record->has_local_pose)
        return;
    tl_map_add(arena, map, "local_pos", tl_vector(arena, record->object.local_pos));
    tl_map_add(arena, map, "local_yaw", tl_float(record->object.local_yaw));
    tl_map_add(arena, map, "local_rot", tl_quat_to_value(arena, record->local_rot));
}

static bool read_trajectory(tl_client_view *view, tl_view_record *record)
{
    if (record->trajectory) {
        record->trajectory = tl_resize(&view->allocator, record->trajectory, 0);
        view->bytes -= sizeof(tl_trajectory);
        view->motion_count--;
    }
    tl_trajectory trajectory;
    /* A motion pauses while its entity rides. */
    if (is_riding(record) || !tl_trajectory_read(tl_get(&record->object.description, "motion"),
                                                 view->is_z_up, &trajectory))
        return true;
    record->trajectory = tl_resize(&view->allocator, NULL, sizeof trajectory);
    if (!record->trajectory)
        return false;
    *record->trajectory = trajectory;
    view->bytes += sizeof trajectory;
    view->motion_count++;
    view->tick_rate = trajectory.tick_rate;
    return true;
}

bool tl_view_read_description(tl_client_view *view, tl_view_record *record)
{
    tl_client_object *object = &record->object;
    object->prefab = tl_get_text(&object->description, "prefab");
    object->parent = tl_get_text(&object->description, "parent");
    object->carrier = tl_get_text(&object->description, "carrier");
    object->mode = tl_ride_mode_of(&object->description);

    const tl_value *scale = tl_get(&object->description, "scale");
    double factor = tl_as_number(scale, 1);
    record->own_scale = (tl_vec3){factor, factor, factor};
    tl_read_point(scale, &record->own_scale);
    object->scale = record->own_scale;

    bool had_memory = read_trajectory(view, record);
    update_derived_list(view, record);
    return had_memory;
}

tl_transform tl_view_shown_pose(const tl_view_record *record)
{
    const tl_client_object *object = &record->object;
    const double *rot = object->rot;
    return (tl_transform){object->pos, {rot[0], rot[1], rot[2], rot[3]}, object->scale};
}

typedef struct derivation {
    tl_transform pose;
    bool has_motion;      /* in the object or one of its bases */
    uint64_t report_tick; /* the newest of those */
} derivation;

/* The depth is limited, because reports that overtake each other can make a cycle. */
static derivation derive(const tl_client_view *view, const tl_view_record *record, double tick,
                         int depth)
{
    derivation own = {tl_view_shown_pose(record), record->trajectory != NULL, record->report_tick};
    const tl_view_record *base = record->has_local_pose ? base_of(view, record) : NULL;
    bool follows_base = base && base->object.has_pos && depth < TL_MAX_HIERARCHY;
    tl_transform local = {own.pose.pos, own.pose.rot, record->own_scale};
    if (follows_base)
        local = (tl_transform){record->object.local_pos, record->local_rot, local.scale};
    if (record->trajectory)
        tl_trajectory_apply(record->trajectory, tick, &local);

    if (!has_base(record)) {
        own.pose = local;
    } else if (!follows_base) {
        own.pose.scale = local.scale;
        own.has_motion = false;
    } else {
        derivation of_base = derive(view, base, tick, depth + 1);
        own.pose = tl_transform_compose(of_base.pose, local);
        if (is_riding(record))
            own.pose.scale = local.scale; /* A carrier scales only its riders' positions. */
        own.has_motion |= of_base.has_motion;
        own.report_tick =
            of_base.report_tick > own.report_tick ? of_base.report_tick : own.report_tick;
    }
    return own;
}

/* A yaw that has not changed keeps the digits that the server gave it. */
static tl_client_pose to_client_pose(const tl_client_view *view, const tl_client_object *shown,
                                     tl_transform pose)
{
    tl_client_pose out = {.pos = pose.pos, .yaw = shown->yaw, .scale = pose.scale};
    store_rotation(out.rot, pose.rot);
    for (size_t i = 0; i < TL_COUNT(out.rot); i++) {
        if (out.rot[i] != shown->rot[i]) {
            out.yaw = tl_rotation_yaw(pose.rot, view->is_z_up);
            break;
        }
    }
    return out;
}

bool tl_view_pose_at(const tl_client_view *view, const tl_view_record *record, double tick,
                     tl_client_pose *out)
{
    if (record->object.has_pos)
        *out = to_client_pose(view, &record->object, derive(view, record, tick, 0).pose);
    return record->object.has_pos;
}

static void advance_object(tl_client_view *view, tl_view_record *record)
{
    tl_client_object *object = &record->object;
    if (record->trajectory)
        tl_trajectory_seek(record->trajectory, view->tick);
    derivation derived = derive(view, record, view->tick, 0);
    tl_client_pose pose = to_client_pose(view, object, derived.pose);
    double pose_tick = derived.has_motion ? view->tick : (double)derived.report_tick;
    if (pose_tick != object->pose_tick || pose.yaw != object->yaw ||
        tl_point_distance(pose.pos, object->pos) != 0 ||
        tl_point_distance(pose.scale, object->scale) != 0)
        tl_view_changes_add(view->changes, record->name);
    object->pos = pose.pos;
    object->yaw = pose.yaw;
    store_rotation(object->rot, derived.pose.rot);
    object->scale = pose.scale;
    object->pose_tick = pose_tick;
}

void tl_view_advance(tl_client_view *view, double tick)
{
    bool is_due = view->has_new_reports || (view->motion_count > 0 && tick != view->tick);
    view->tick = tick;
    view->has_new_reports = false;
    for (tl_view_record *each = view->first_derived; is_due && each; each = each->next_derived)
        if (each->object.has_pos)
            advance_object(view, each);
}
