/* The entries form a treap, ordered so that all the objects in one trigger are adjacent. */
#include "sdk/known_state.h"

#include "base/base.h"

typedef struct entry_key {
    tl_event_kind kind; /* of the event that begins the entry */
    const char *target; /* the trigger or the interactable */
    const char *actor;  /* the object or the interactor; in a search, NULL matches any */
} entry_key;

typedef struct tl_known_entry {
    struct tl_known_entry *child[2];
    uint32_t priority;
    tl_event_kind kind;
    int32_t id;
    bool is_in_own_list;
    tl_client_focus focus; /* For an overlap, `target` is the trigger, `interactor` the object. */
    const char *object;
    char strings[];
} entry;

static entry_key key_of_event(tl_event_kind kind, const tl_event *event)
{
    return kind == TL_EVENT_ENTER ? (entry_key){kind, event->trigger, event->object}
                                  : (entry_key){kind, event->target, event->interactor};
}

static entry_key key_of_entry(const entry *known)
{
    return (entry_key){known->kind, known->focus.target, known->focus.interactor};
}

static int compare(entry_key key, const entry *known)
{
    if (key.kind != known->kind)
        return key.kind < known->kind ? -1 : 1;
    int order = strcmp(key.target, known->focus.target);
    return order == 0 && key.actor ? strcmp(key.actor, known->focus.interactor) : order;
}

static entry **treap_find(entry **link, entry_key key)
{
    for (int order; *link && (order = compare(key, *link)) != 0;)
        link = &(*link)->child[order > 0];
    return link;
}

static void treap_insert(entry **link, entry *added)
{
    entry *parent = *link;
    if (!parent) {
        *link = added;
        return;
    }
    int side = compare(key_of_entry(added), parent) > 0;
    treap_insert(&parent->child[side], added);
    entry *child = parent->child[side];
    if (child->priority > parent->priority) {
        parent->child[side] = child->child[!side];
        child->child[!side] = parent;
        *link = child;
    }
}

static entry *treap_merge(entry *left, entry *right)
{
    if (!left || !right)
        return left ? left : right;
    if (left->priority > right->priority) {
        left->child[1] = treap_merge(left->child[1], right);
        return left;
    }
    right->child[0] = treap_merge(left, right->child[0]);
    return right;
}

static void treap_destroy(const tl_allocator *allocator, entry *tree)
{
    if (!tree)
        return;
    treap_destroy(allocator, tree->child[0]);
    treap_destroy(allocator, tree->child[1]);
    tl_resize(allocator, tree, 0);
}

static tl_buffer *own_list(tl_known_state *state, tl_event_kind kind)
{
    return kind == TL_EVENT_ENTER ? &state->own_inside : &state->own_focused;
}

static entry *list_get(const tl_buffer *list, size_t index)
{
    return index < list->size / sizeof(entry *) ? ((entry **)list->bytes)[index] : NULL;
}

static void remove_from_own_list(tl_known_state *state, entry *removed)
{
    if (!removed || !removed->is_in_own_list)
        return;
    removed->is_in_own_list = false;
    tl_buffer *list = own_list(state, removed->kind);
    size_t index = 0;
    while (list_get(list, index) != removed)
        index++;
    size_t offset = index * sizeof removed;
    list->size -= sizeof removed;
    memmove(list->bytes + offset, list->bytes + offset + sizeof removed, list->size - offset);
}

static entry *find_own_overlap(const tl_known_state *state, const char *trigger)
{
    entry *overlap;
    for (size_t i = 0; (overlap = list_get(&state->own_inside, i)); i++)
        if (strcmp(overlap->focus.target, trigger) == 0)
            break;
    return overlap;
}

static void remove_matching(tl_known_state *state, entry_key key)
{
    for (entry **link = &state->root; key.target && *(link = treap_find(link, key));) {
        entry *removed = *link;
        *link = treap_merge(removed->child[0], removed->child[1]);
        remove_from_own_list(state, removed);
        tl_resize(&state->allocator, removed, 0);
        state->count--;
    }
}

/* The entry and copies of its strings share one allocation. */
static entry *create_entry(tl_known_state *state, entry_key key, const tl_event *event)
{
    entry fields = {.priority = (uint32_t)tl_hash(&state->total_added, sizeof state->total_added),
                    .kind = key.kind,
                    .id = key.kind == TL_EVENT_ENTER ? event->id : event->interactor_id,
                    .focus = {key.target, key.actor, event->prompt, event->seconds, event->index},
                    .object = event->object};
    const char **strings[] = {&fields.focus.target, &fields.focus.interactor, &fields.focus.prompt,
                              &fields.object};
    size_t size = sizeof fields;
    for (size_t i = 0; i < TL_COUNT(strings); i++)
        size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
    entry *created = tl_resize(&state->allocator, NULL, size);
    if (!created)
        return NULL;
    char *cursor = created->strings;
    for (size_t i = 0; i < TL_COUNT(strings); i++) {
        if (!*strings[i])
            continue;
        size = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(cursor, *strings[i], size);
        cursor += size;
    }
    *created = fields;
    return created;
}

static bool add_entry(tl_known_state *state, const char *own_name, const tl_event *event)
{
    entry_key key = key_of_event(event->kind, event);
    /* A restarted interactor announces a focus that has no target. */
    if (!key.target || !key.actor || !event->object)
        return true;
    /* Other objects' holds are not tracked, because no snapshot says whether they still go on. The
     * client's own hold is known to end with its connection. */
    bool is_own = strcmp(event->object, own_name) == 0;
    if (!is_own && (key.kind == TL_EVENT_HOLD || state->count >= state->limit))
        return true;
    remove_matching(state, key);
    entry *added = create_entry(state, key, event);
    if (!added)
        return false;
    treap_insert(&state->root, added);
    state->count++;
    state->total_added++;
    if (!is_own || key.kind == TL_EVENT_HOLD)
        return true;
    /* After a rejoin, the trigger may still be listed under the player's previous name. */
    if (key.kind == TL_EVENT_ENTER)
        remove_from_own_list(state, find_own_overlap(state, key.target));
    tl_buffer *list = own_list(state, key.kind);
    list->allocator = state->allocator;
    tl_buffer_append(list, &added, sizeof added);
    added->is_in_own_list = !list->failed;
    return !list->failed;
}

static int32_t as_integer(const tl_value *value, int32_t fallback)
{
    return value && value->kind == TL_INT ? (int32_t)value->integer : fallback;
}

static bool add_snapshot_list(tl_known_state *state, const char *own_name, const tl_value *snapshot,
                              tl_event_kind kind)
{
    const tl_value *list = tl_get(snapshot, kind == TL_EVENT_ENTER ? "inside" : "focused");
    const tl_value *ids = tl_get(snapshot, "inside_ids");
    for (uint32_t i = 0; list && list->kind == TL_LIST && i < list->size; i++) {
        const tl_value *item = &list->items[i];
        bool has_id = ids && ids->kind == TL_LIST && i < ids->size;
        tl_event event = {.kind = kind,
                          .trigger = tl_get_text(item, "trigger"),
                          .id = as_integer(has_id ? &ids->items[i] : NULL, -1),
                          .object = tl_get_text(item, "object"),
                          .interactor = tl_get_text(item, "interactor"),
                          .interactor_id = as_integer(tl_get(item, "interactor_id"), 0),
                          .target = tl_get_text(item, "target"),
                          .index = as_integer(tl_get(item, "index"), 0),
                          .prompt = tl_get_text(item, "prompt"),
                          .seconds = tl_as_number(tl_get(item, "hold"), 0)};
        if (!add_entry(state, own_name, &event))
            return false;
    }
    return true;
}

bool tl_known_state_apply(tl_known_state *state, const char *own_name, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_SNAPSHOT:
        tl_known_state_clear(state);
        return add_snapshot_list(state, own_name, event->details, TL_EVENT_ENTER) &&
               add_snapshot_list(state, own_name, event->details, TL_EVENT_FOCUS);
    case TL_EVENT_ENTER:
    case TL_EVENT_FOCUS:
    case TL_EVENT_HOLD:
        return add_entry(state, own_name, event);
    /* `reset` and `once` release all of a trigger's objects without an exit. They send only `empty`
     * or `disabled`, which name no object and so match every one. */
    case TL_EVENT_EXIT:
    case TL_EVENT_EMPTY:
        remove_matching(state, key_of_event(TL_EVENT_ENTER, event));
        return true;
    case TL_EVENT_DISABLED:
        if (event->component && strcmp(event->component, "trigger") == 0)
            remove_matching(state, (entry_key){TL_EVENT_ENTER, event->entity, NULL});
        return true;
    case TL_EVENT_UNFOCUS:
        remove_matching(state, key_of_event(TL_EVENT_FOCUS, event));
        return true;
    case TL_EVENT_HOLD_END:
    case TL_EVENT_INTERACT:
        remove_matching(state, key_of_event(TL_EVENT_HOLD, event));
        return true;
    default:
        return true;
    }
}

void tl_known_state_clear(tl_known_state *state)
{
    treap_destroy(&state->allocator, state->root);
    tl_buffer_release(&state->own_inside);
    tl_buffer_release(&state->own_focused);
    *state = (tl_known_state){.allocator = state->allocator, .limit = state->limit};
}

const char *tl_known_state_inside(const tl_known_state *state, size_t index)
{
    const entry *overlap = list_get(&state->own_inside, index);
    return overlap ? overlap->focus.target : NULL;
}

bool tl_known_state_is_inside(const tl_known_state *state, const char *trigger)
{
    return trigger && find_own_overlap(state, trigger);
}

const tl_client_focus *tl_known_state_focused(const tl_known_state *state, size_t index)
{
    size_t count = state->own_focused.size / sizeof(entry *);
    return index < count ? &list_get(&state->own_focused, count - 1 - index)->focus : NULL;
}

static tl_event beginning_of(const entry *known)
{
    if (known->kind == TL_EVENT_ENTER)
        return (tl_event){.kind = TL_EVENT_ENTER,
                          .trigger = known->focus.target,
                          .id = known->id,
                          .object = known->object};
    return (tl_event){.kind = known->kind,
                      .target = known->focus.target,
                      .interactor = known->focus.interactor,
                      .interactor_id = known->id,
                      .object = known->object,
                      .index = known->focus.index,
                      .prompt = known->focus.prompt,
                      .seconds = known->focus.hold};
}

/* Walks in descending order, which puts holds before focuses and focuses before overlaps. */
static void subtract(const entry *tree, entry *other, tl_known_entry_visitor *visit, void *context)
{
    for (; tree; tree = tree->child[0]) {
        subtract(tree->child[1], other, visit, context);
        if (!*treap_find(&other, key_of_entry(tree)))
            visit(context, beginning_of(tree));
    }
}

void tl_known_state_subtract(const tl_known_state *state, const tl_known_state *other,
                             tl_known_entry_visitor *visit, void *context)
{
    subtract(state->root, other->root, visit, context);
}
