/* Changes the objects in view as events arrive, by the table under "Views" in docs/protocol.md. A
 * field that is missing or has the wrong type counts as empty. */
#include "sdk/view.h"

#include "base/each.h"
#include "sdk/pose_values.h"
#include "sdk/view_poses.h"

/* The player's own object may take this much beyond `max_bytes`, so others cannot crowd it out. */
enum { OWN_RESERVE_BYTES = 16 << 20 };

typedef struct update {
    tl_client_view *view;
    const char *own_name;
    const tl_event *event;
    bool failed; /* Memory ran out. */
} update;

static tl_view_record *ensure_record(update *self, const char *name)
{
    tl_view_record *record = name ? tl_view_ensure_record(self->view, name) : NULL;
    self->failed |= name && !record;
    return record;
}

/* An object that no longer fits is dropped whole, so that the view never has a part out of date. */
static void commit(const update *self, tl_view_record *record)
{
    tl_client_view *view = self->view;
    size_t excess = view->bytes > view->max_bytes ? view->bytes - view->max_bytes : 0;
    if (excess > OWN_RESERVE_BYTES || (excess > 0 && strcmp(record->name, self->own_name) != 0))
        tl_view_hide(view, record);
    tl_view_commit(view, record);
}

/* `value` may be in the scratch arena, which is reset. */
static void store(update *self, tl_value *field, tl_value value)
{
    tl_client_view *view = self->view;
    self->failed |= tl_arena_failed(view->scratch) || !tl_view_store(view, field, &value);
    tl_arena_reset(view->scratch);
}

static void store_vars(update *self, tl_view_record *record, const tl_value *vars)
{
    store(self, &record->object.vars, vars && vars->kind == TL_MAP ? *vars : tl_map());
}

static tl_value tags_without(const update *self, const tl_value *tags, const char *unwanted)
{
    tl_value kept = tl_list();
    EACH_ITEM (tag, tags)
        if (tag->kind == TL_TEXT && !(unwanted && strcmp(tag->text, unwanted) == 0))
            tl_list_add(self->view->scratch, &kept, *tag);
    return kept;
}

static bool is_description_key(const char *key)
{
    static const char *const others[] = {
        "entity",     "pos",       "rot",       "yaw",       "tags",        "vars",
        "child_vars", "disabled",  "used",      "inside",    "children",    "inside_ids",
        "focused",    "local_pos", "local_yaw", "local_rot", "carrier_pos", "carrier_yaw"};
    for (size_t i = 0; i < TL_COUNT(others); i++)
        if (strcmp(key, others[i]) == 0)
            return false;
    return true;
}

static void store_description(update *self, tl_view_record *record, tl_value description)
{
    store(self, &record->object.description, description);
    self->failed |= !tl_view_read_description(self->view, record);
}

static tl_value description_in(const update *self, const tl_value *row)
{
    tl_value description = tl_map();
    EACH_MEMBER (member, row)
        if (is_description_key(member->key.text))
            tl_map_add(self->view->scratch, &description, member->key.text, member->value);
    return description;
}

static void describe(update *self, const char *name, const tl_value *row)
{
    tl_view_record *record = ensure_record(self, name);
    if (!record)
        return;
    tl_client_object *object = &record->object;
    /* Only a `configured` can have been overtaken by a `moved` of the same object. */
    if (!record->is_visible || self->event->kind != TL_EVENT_CONFIGURED)
        record->report_tick = 0;
    self->failed |= !tl_view_show(self->view, record);
    tl_vec3 pos;
    tl_view_report_pose(self->view, record, self->event->tick,
                        tl_read_point(tl_get(row, "pos"), &pos) ? &pos : NULL,
                        tl_as_number(tl_get(row, "yaw"), 0), row);
    store_description(self, record, description_in(self, row));
    store(self, &object->tags, tags_without(self, tl_get(row, "tags"), NULL));
    store_vars(self, record, tl_get(row, "vars"));
    object->enabled = true;
    object->used &= self->event->kind == TL_EVENT_CONFIGURED; /* which does not tell of it */
    commit(self, record);
}

static void describe_rows(update *self, const tl_value *rows)
{
    EACH_ITEM (row, rows)
        describe(self, tl_get_text(row, "entity"), row);
}

static void set_enabled(const update *self, const char *name, const char *component, bool enabled)
{
    tl_view_record *record = component ? NULL : tl_view_find_shown(self->view, name);
    if (!record)
        return;
    record->object.enabled = enabled;
    tl_view_commit(self->view, record);
}

/* It is kept for entities out of view too, because a `configured` may bring one into view. */
static void set_used(update *self, const char *name, bool used)
{
    tl_view_record *record = ensure_record(self, name);
    if (!record)
        return;
    record->object.used = used;
    commit(self, record);
}

static void read_state(update *self, const tl_value *vars_by_entity)
{
    EACH_MEMBER (member, vars_by_entity) {
        tl_view_record *record = tl_view_find_shown(self->view, member->key.text);
        if (record) {
            store_vars(self, record, &member->value);
            commit(self, record);
        }
    }
    EACH_ITEM (row, tl_get(self->event->details, "disabled"))
        set_enabled(self, tl_get_text(row, "entity"), tl_get_text(row, "component"), false);
    EACH_ITEM (name, tl_get(self->event->details, "used"))
        set_used(self, tl_as_text(name), true);
}

static void remove_object(const update *self, const char *name)
{
    tl_view_record *record = tl_view_find_record(self->view, name);
    if (!record)
        return;
    tl_view_hide(self->view, record);
    tl_view_commit(self->view, record);
}

static void move_object(const update *self)
{
    const tl_event *event = self->event;
    tl_view_record *record = tl_view_find_shown(self->view, event->entity);
    if (record)
        tl_view_report_pose(self->view, record, event->tick, &event->pos, event->yaw,
                            event->details);
}

static void change_ride(update *self)
{
    const tl_event *event = self->event;
    tl_view_record *record = tl_view_find_shown(self->view, event->entity);
    if (!record)
        return;
    tl_arena *scratch = self->view->scratch;
    tl_value description = tl_map_without(scratch, &record->object.description, "carrier");
    description = tl_map_without(scratch, &description, "mode");
    const char *mode = tl_get_text(event->details, "mode");
    if (event->kind == TL_EVENT_ATTACHED && event->target)
        tl_map_add(scratch, &description, "carrier", tl_text(event->target));
    if (event->kind == TL_EVENT_ATTACHED && mode)
        tl_map_add(scratch, &description, "mode", tl_text(mode));
    store_description(self, record, description);
    move_object(self);
    commit(self, record);
}

static void change_var(update *self)
{
    const tl_event *event = self->event;
    tl_view_record *record = tl_view_find_shown(self->view, event->entity);
    if (!record || !event->name)
        return;
    tl_arena *scratch = self->view->scratch;
    tl_value vars = tl_map_without(scratch, &record->object.vars, event->name);
    if (event->value && event->value->kind != TL_NULL)
        tl_map_add(scratch, &vars, event->name, *event->value);
    store(self, &record->object.vars, vars);
    commit(self, record);
}

static void change_tag(update *self)
{
    const tl_event *event = self->event;
    tl_view_record *record = tl_view_find_shown(self->view, event->entity);
    if (!record || !event->name)
        return;
    tl_value tags = tags_without(self, &record->object.tags, event->name);
    if (event->kind == TL_EVENT_TAGGED)
        tl_list_add(self->view->scratch, &tags, tl_text(event->name));
    store(self, &record->object.tags, tags);
    commit(self, record);
}

/* The reason `used` holds only for its own object, because the target may be `once_per_object`. */
static bool finds_target_used(const update *self)
{
    const tl_event *event = self->event;
    if (event->kind == TL_EVENT_INTERACT)
        return tl_get_flag(event->details, "used");
    return event->reason == TL_REASON_USED && event->object &&
           strcmp(event->object, self->own_name) == 0;
}

static void read_up_axis(const update *self)
{
    const char *up = tl_get_text(self->event->details, "up");
    self->view->is_z_up = up && strcmp(up, "z") == 0;
}

static void apply(update *self)
{
    const tl_event *event = self->event;
    switch (event->kind) {
    case TL_EVENT_WELCOME:
        read_up_axis(self);
        break;
    case TL_EVENT_SNAPSHOT:
        describe_rows(self, tl_get(event->details, "entities"));
        read_state(self, tl_get(event->details, "vars"));
        break;
    case TL_EVENT_APPEARED:
    case TL_EVENT_SPAWNED:
    case TL_EVENT_CONFIGURED:
        describe(self, event->entity, event->details);
        describe_rows(self, tl_get(event->details, "children"));
        read_state(self, tl_get(event->details, "child_vars"));
        break;
    case TL_EVENT_DISAPPEARED:
    case TL_EVENT_DESPAWNED:
        remove_object(self, event->entity);
        EACH_ITEM (child, tl_get(event->details, "children"))
            remove_object(self, tl_as_text(child));
        break;
    case TL_EVENT_MOVED:
    case TL_EVENT_TELEPORTED:
        move_object(self);
        break;
    case TL_EVENT_ATTACHED:
    case TL_EVENT_DETACHED:
        change_ride(self);
        break;
    case TL_EVENT_CHANGED:
        change_var(self);
        break;
    case TL_EVENT_TAGGED:
    case TL_EVENT_UNTAGGED:
        change_tag(self);
        break;
    case TL_EVENT_ENABLED:
    case TL_EVENT_DISABLED:
        set_enabled(self, event->entity, event->component, event->kind == TL_EVENT_ENABLED);
        break;
    case TL_EVENT_USED:
    case TL_EVENT_INTERACT:
    case TL_EVENT_UNFOCUS:
    case TL_EVENT_DENIED:
        if (event->kind == TL_EVENT_USED || finds_target_used(self))
            set_used(self, event->target, true);
        break;
    case TL_EVENT_RESTARTED:
        set_used(self, event->entity, false);
        break;
    default:
        break;
    }
}

bool tl_view_apply(tl_client_view *view, const char *own_name, const tl_event *event)
{
    if (view->max_bytes == 0)
        return true;
    if (!view->scratch)
        view->scratch = tl_arena_create(&view->allocator);
    if (!view->scratch)
        return false;
    update self = {view, own_name, event, false};
    apply(&self);
    return !self.failed;
}
