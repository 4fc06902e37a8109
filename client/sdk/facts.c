/* A treap, ordered so that all the visitors of one trigger lie together. */
#include "sdk/facts.h"

#include "base/base.h"
#include <string.h>

typedef struct key {
    tl_event_kind kind;  /* of the event that begins it */
    const char *subject; /* the trigger or the target */
    const char *party;   /* the visitor or the interactor; NULL in a search stands for any */
} key;

typedef struct tl_fact {
    struct tl_fact *child[2];
    uint64_t rank;
    key key;
    const char *object, *prompt;
    int32_t id, index;
    double seconds;
    char texts[];
} fact;

static int compare(key a, key b)
{
    if (a.kind != b.kind)
        return a.kind < b.kind ? -1 : 1;
    int order = strcmp(a.subject, b.subject);
    return order == 0 && a.party ? strcmp(a.party, b.party) : order;
}

static fact **find(fact **at, key wanted)
{
    for (int order; *at && (order = compare(wanted, (*at)->key)) != 0;)
        at = &(*at)->child[order > 0];
    return at;
}

static void insert(fact **at, fact *added)
{
    fact *parent = *at;
    if (!parent) {
        *at = added;
        return;
    }
    int side = compare(added->key, parent->key) > 0;
    insert(&parent->child[side], added);
    fact *child = parent->child[side];
    if (child->rank > parent->rank) {
        parent->child[side] = child->child[!side];
        child->child[!side] = parent;
        *at = child;
    }
}

static fact *join(fact *left, fact *right)
{
    if (!left || !right)
        return left ? left : right;
    if (left->rank > right->rank) {
        left->child[1] = join(left->child[1], right);
        return left;
    }
    right->child[0] = join(left, right->child[0]);
    return right;
}

static void end(tl_facts *facts, key ended)
{
    for (fact **at = &facts->root; ended.subject && *(at = find(at, ended));) {
        fact *gone = *at;
        *at = join(gone->child[0], gone->child[1]);
        tl_resize(&facts->allocator, gone, 0);
        facts->count--;
    }
}

static key key_of(tl_event_kind kind, const tl_event *event)
{
    return kind == TL_EVENT_ENTER ? (key){kind, event->trigger, event->object}
                                  : (key){kind, event->target, event->interactor};
}

static fact *create(tl_facts *facts, const tl_event *event)
{
    fact made = {.rank = tl_hash(&facts->ever_added, sizeof facts->ever_added),
                 .key = key_of(event->kind, event),
                 .object = event->object,
                 .prompt = event->prompt,
                 .id = event->kind == TL_EVENT_ENTER ? event->id : event->interactor_id,
                 .index = event->index,
                 .seconds = event->seconds};
    const char **texts[] = {&made.key.subject, &made.key.party, &made.object, &made.prompt};
    size_t size = sizeof made;
    for (size_t i = 0; i < TL_COUNT(texts); i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    fact *kept = tl_resize(&facts->allocator, NULL, size);
    if (!kept)
        return NULL;

    char *cursor = kept->texts;
    for (size_t i = 0; i < TL_COUNT(texts); i++) {
        if (!*texts[i])
            continue;
        size = strlen(*texts[i]) + 1;
        *texts[i] = memcpy(cursor, *texts[i], size);
        cursor += size;
    }
    *kept = made;
    return kept;
}

static bool begin(tl_facts *facts, const char *own, const tl_event *event)
{
    key begun = key_of(event->kind, event);
    if (!begun.subject || !begun.party || !event->object)
        return true;
    /* No snapshot tells whether another's hold goes on, but one's own ends with the link. */
    bool optional = event->kind == TL_EVENT_HOLD || facts->count >= facts->limit;
    if (optional && strcmp(event->object, own) != 0)
        return true;

    end(facts, begun);
    fact *added = create(facts, event);
    if (!added)
        return false;
    insert(&facts->root, added);
    facts->count++;
    facts->ever_added++;
    return true;
}

static int32_t whole(const tl_value *value, int32_t otherwise)
{
    return value && value->kind == TL_INT ? (int32_t)value->integer : otherwise;
}

static bool begin_rows(tl_facts *facts, const char *own, const tl_value *snapshot,
                       tl_event_kind kind)
{
    const tl_value *rows = tl_get(snapshot, kind == TL_EVENT_ENTER ? "inside" : "focused");
    const tl_value *ids = tl_get(snapshot, "inside_ids");
    for (uint32_t i = 0; rows && rows->kind == TL_LIST && i < rows->size; i++) {
        const tl_value *row = &rows->items[i];
        bool has_id = ids && ids->kind == TL_LIST && i < ids->size;
        tl_event event = {.kind = kind,
                          .trigger = tl_as_text(tl_get(row, "trigger")),
                          .id = whole(has_id ? &ids->items[i] : NULL, -1),
                          .object = tl_as_text(tl_get(row, "object")),
                          .interactor = tl_as_text(tl_get(row, "interactor")),
                          .interactor_id = whole(tl_get(row, "interactor_id"), 0),
                          .target = tl_as_text(tl_get(row, "target")),
                          .index = whole(tl_get(row, "index"), 0),
                          .prompt = tl_as_text(tl_get(row, "prompt")),
                          .seconds = tl_as_number(tl_get(row, "hold"), 0)};
        if (!begin(facts, own, &event))
            return false;
    }
    return true;
}

bool tl_facts_apply(tl_facts *facts, const char *own, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_SNAPSHOT:
        tl_facts_clear(facts);
        return begin_rows(facts, own, event->details, TL_EVENT_ENTER) &&
               begin_rows(facts, own, event->details, TL_EVENT_FOCUS);
    case TL_EVENT_ENTER:
    case TL_EVENT_FOCUS:
    case TL_EVENT_HOLD:
        return begin(facts, own, event);
    case TL_EVENT_EXIT:
    case TL_EVENT_EMPTY: /* it names no object, so all go */
        end(facts, key_of(TL_EVENT_ENTER, event));
        return true;
    case TL_EVENT_DISABLED:
        if (event->component && strcmp(event->component, "trigger") == 0)
            end(facts, (key){TL_EVENT_ENTER, event->entity, NULL});
        return true;
    case TL_EVENT_UNFOCUS:
        end(facts, key_of(TL_EVENT_FOCUS, event));
        return true;
    case TL_EVENT_HOLD_END:
    case TL_EVENT_INTERACT:
        end(facts, key_of(TL_EVENT_HOLD, event));
        return true;
    default:
        return true;
    }
}

static void destroy(const tl_allocator *allocator, fact *tree)
{
    if (!tree)
        return;
    destroy(allocator, tree->child[0]);
    destroy(allocator, tree->child[1]);
    tl_resize(allocator, tree, 0);
}

void tl_facts_clear(tl_facts *facts)
{
    destroy(&facts->allocator, facts->root);
    facts->root = NULL;
    facts->count = 0;
}

static tl_event beginning_of(const fact *known)
{
    if (known->key.kind == TL_EVENT_ENTER)
        return (tl_event){.kind = TL_EVENT_ENTER,
                          .trigger = known->key.subject,
                          .id = known->id,
                          .object = known->object};
    return (tl_event){.kind = known->key.kind,
                      .target = known->key.subject,
                      .interactor = known->key.party,
                      .interactor_id = known->id,
                      .object = known->object,
                      .index = known->index,
                      .prompt = known->prompt,
                      .seconds = known->seconds};
}

/* Backwards, so that holds come before focuses and those before visits. */
static void subtract(const fact *tree, fact *others, tl_fact_visitor *visit, void *context)
{
    for (; tree; tree = tree->child[0]) {
        subtract(tree->child[1], others, visit, context);
        if (!*find(&others, tree->key))
            visit(context, beginning_of(tree));
    }
}

void tl_facts_subtract(const tl_facts *facts, const tl_facts *others, tl_fact_visitor *visit,
                       void *context)
{
    subtract(facts->root, others->root, visit, context);
}
