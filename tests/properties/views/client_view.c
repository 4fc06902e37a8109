#include "views/client_view.h"

#include "base/buffer.h"
#include <stdio.h>
#include <stdlib.h>

belief *client_view_find(client_view *view, belief_kind kind, const char *entity, const char *key)
{
    for (belief *each = view->beliefs; each < view->beliefs + view->count; each++)
        if (each->kind == kind && (!entity || same(each->entity, entity)) &&
            (!key || same(each->key, key)))
            return each;
    return NULL;
}

static void drop(client_view *view, belief *old)
{
    free(old->value);
    *old = view->beliefs[--view->count];
}

void client_view_forget(client_view *view, belief_kind kind, const char *entity, const char *key)
{
    for (belief *old; (old = client_view_find(view, kind, entity, key));)
        drop(view, old);
}

void client_view_release(client_view *view)
{
    while (view->count > 0)
        drop(view, view->beliefs);
}

static void add(client_view *view, belief_kind kind, const char *entity, const char *key,
                const char *value)
{
    if (view->count == TL_COUNT(view->beliefs))
        discard_case();
    belief *added = &view->beliefs[view->count++];
    *added = (belief){kind, .value = strdup(value)};
    snprintf(added->entity, sizeof added->entity, "%s", entity);
    snprintf(added->key, sizeof added->key, "%s", key);
}

static void set(client_view *view, belief_kind kind, const char *entity, const char *key,
                const tl_value *value)
{
    tl_buffer json = {0};
    if (value)
        tl_json_write(&json, value);
    tl_buffer_append(&json, "", 1);
    client_view_forget(view, kind, entity, key);
    add(view, kind, entity, key, (const char *)json.bytes);
    tl_buffer_release(&json);
}

void client_view_move(client_view *view, const char *entity, tl_vec3 pos)
{
    char text[96];
    snprintf(text, sizeof text, "%.6f %.6f %.6f", pos.x + 1e3, pos.y + 1e3, pos.z + 1e3);
    client_view_forget(view, PLACED, entity, NULL);
    add(view, PLACED, entity, "", text);
}

static void read_ride(client_view *view, const tl_value *row)
{
    const char *entity = tl_get_text(row, "entity");
    client_view_forget(view, RIDING, entity, NULL);
    if (tl_get(row, "mode"))
        set(view, RIDING, entity, "", tl_get(row, "mode"));
    if (tl_get(row, "mode") && tl_get(row, "carrier"))
        set(view, RIDING, entity, "carrier", tl_get(row, "carrier"));
    if (tl_get(row, "pos"))
        client_view_move(view, entity, vector_of(tl_get(row, "pos")));
}

static void read_description(client_view *view, const tl_value *row)
{
    static const char *const keys[] = {"prefab", "parent", "shape", "radius", "size", "solid"};
    const char *entity = tl_get_text(row, "entity");
    client_view_forget(view, GONE, entity, NULL);
    for (belief_kind kind = DESCRIBED; kind <= TAGGED; kind++)
        client_view_forget(view, kind, entity, NULL);
    set(view, DESCRIBED, entity, "", NULL);
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        if (tl_get(row, keys[i]))
            set(view, DESCRIBED, entity, keys[i], tl_get(row, keys[i]));
    read_ride(view, row);
    if (tl_get(row, "motion"))
        set(view, MOVING, entity, "", tl_get(row, "motion"));
    EACH_ITEM (tag, tl_get(row, "tags"))
        set(view, TAGGED, entity, tag->text, NULL);
}

static void read_vars(client_view *view, const char *entity, const tl_value *vars)
{
    EACH_MEMBER (var, vars)
        set(view, HAS_VAR, entity, var->key.text, &var->value);
}

static const char *component_of(const tl_value *row)
{
    return tl_get(row, "component") ? tl_get_text(row, "component") : "";
}

static void begin_relation(client_view *view, const tl_value *row)
{
    const char *trigger = tl_get_text(row, "trigger"), *object = tl_get_text(row, "object");
    if (trigger)
        add(view, VISITING, object, trigger, "");
    else if (tl_get_text(row, "target"))
        add(view, FOCUSING, object, tl_get_text(row, "interactor"), tl_get_text(row, "target"));
}

static void end_relation(client_view *view, const tl_value *event)
{
    const char *trigger = tl_get_text(event, "trigger"), *object = tl_get_text(event, "object");
    const char *interactor = tl_get_text(event, "interactor");
    const char *target = tl_get_text(event, "target");
    if (!trigger && !target)
        return;
    for (belief *each = view->beliefs; each < view->beliefs + view->count; each++) {
        if (trigger
                ? each->kind == VISITING && same(each->key, trigger) && same(each->entity, object)
                : each->kind == FOCUSING && same(each->key, interactor) &&
                      same(each->value, target)) {
            drop(view, each);
            return;
        }
    }
    fail_case("%s hears an %s of %s and %s, which never began", view->name,
              tl_get_text(event, "ev"), object, trigger ? trigger : target);
}

/* These fields are the same in a snapshot and in `appeared`. */
static void read_state(client_view *view, const tl_value *map)
{
    EACH_ITEM (row, tl_get(map, "disabled"))
        set(view, DISABLED, tl_get_text(row, "entity"), component_of(row), NULL);
    EACH_ITEM (name, tl_get(map, "used"))
        set(view, USED, name->text, "", NULL);
    EACH_ITEM (row, tl_get(map, "inside"))
        begin_relation(view, row);
    EACH_ITEM (row, tl_get(map, "focused"))
        begin_relation(view, row);
}

void client_view_load(client_view *view, const char *name, const tl_value *snapshot)
{
    client_view_release(view);
    view->name = name;
    EACH_ITEM (gone, tl_get(snapshot, "despawned"))
        set(view, GONE, gone->text, "", NULL);
    EACH_ITEM (gone, tl_get(snapshot, "disappeared"))
        set(view, GONE, gone->text, "", NULL);
    EACH_ITEM (row, tl_get(snapshot, "entities"))
        read_description(view, row);
    EACH_MEMBER (vars, tl_get(snapshot, "vars"))
        read_vars(view, vars->key.text, &vars->value);
    read_state(view, snapshot);
}

static void remove_entity(client_view *view, const char *entity)
{
    for (belief_kind kind = DESCRIBED; kind <= USED; kind++)
        client_view_forget(view, kind, entity, NULL);
    set(view, GONE, entity, "", NULL);
}

static void end_relations_of(client_view *view, const char *object)
{
    client_view_forget(view, VISITING, object, NULL);
    client_view_forget(view, FOCUSING, object, NULL);
}

static void apply_removal(client_view *view, const tl_value *event, bool ends_relations)
{
    const char *entity = tl_get_text(event, "entity");
    remove_entity(view, entity);
    EACH_ITEM (child, tl_get(event, "children"))
        remove_entity(view, child->text);
    if (ends_relations)
        end_relations_of(view, entity);
}

static void apply_description(client_view *view, const tl_value *event, tl_event_kind kind)
{
    const char *entity = tl_get_text(event, "entity");
    client_view_forget(view, HAS_VAR, entity, NULL);
    client_view_forget(view, DISABLED, entity, NULL);
    if (kind != TL_EVENT_CONFIGURED)
        client_view_forget(view, USED, entity, NULL);
    read_description(view, event);
    read_vars(view, entity, tl_get(event, "vars"));
    EACH_ITEM (child, tl_get(event, "children"))
        read_description(view, child);
    EACH_MEMBER (vars, tl_get(event, "child_vars"))
        read_vars(view, vars->key.text, &vars->value);
    read_state(view, event);
}

void client_view_apply(client_view *view, const tl_value *event, bool is_filtered)
{
    tl_event_kind kind = tl_event_kind_of(tl_get_text(event, "ev"));
    const char *entity = tl_get_text(event, "entity");
    switch (kind) {
    case TL_EVENT_APPEARED:
    case TL_EVENT_SPAWNED:
    case TL_EVENT_CONFIGURED:
        if (kind == TL_EVENT_APPEARED && !is_filtered)
            end_relations_of(view, entity);
        apply_description(view, event, kind);
        break;
    case TL_EVENT_DISAPPEARED:
    case TL_EVENT_DESPAWNED:
        apply_removal(view, event, kind == TL_EVENT_DISAPPEARED && !is_filtered);
        break;
    case TL_EVENT_ATTACHED:
    case TL_EVENT_DETACHED:
        if (client_view_find(view, DESCRIBED, entity, NULL))
            read_ride(view, event);
        break;
    case TL_EVENT_ENTER:
    case TL_EVENT_FOCUS:
        begin_relation(view, event);
        break;
    case TL_EVENT_EXIT:
    case TL_EVENT_UNFOCUS:
        end_relation(view, event);
        break;
    case TL_EVENT_EMPTY:
        client_view_forget(view, VISITING, NULL, tl_get_text(event, "trigger"));
        break;
    case TL_EVENT_DISABLED:
        set(view, DISABLED, entity, component_of(event), NULL);
        break;
    case TL_EVENT_ENABLED:
        client_view_forget(view, DISABLED, entity, tl_get_text(event, "component"));
        read_state(view, event);
        break;
    case TL_EVENT_CHANGED:
        client_view_forget(view, HAS_VAR, entity, tl_get_text(event, "var"));
        if (tl_get(event, "value")->kind != TL_NULL)
            set(view, HAS_VAR, entity, tl_get_text(event, "var"), tl_get(event, "value"));
        break;
    case TL_EVENT_TAGGED:
        if (client_view_find(view, DESCRIBED, entity, NULL))
            set(view, TAGGED, entity, tl_get_text(event, "tag"), NULL);
        break;
    case TL_EVENT_UNTAGGED:
        client_view_forget(view, TAGGED, entity, tl_get_text(event, "tag"));
        break;
    case TL_EVENT_INTERACT:
    case TL_EVENT_USED:
        if (kind == TL_EVENT_USED || tl_get_flag(event, "used"))
            set(view, USED, tl_get_text(event, "target"), "", NULL);
        break;
    case TL_EVENT_RESTARTED:
        client_view_forget(view, USED, entity, NULL);
        break;
    default:
        break;
    }
}
