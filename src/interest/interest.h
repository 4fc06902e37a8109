/* The state of interest management, which belongs to the world's thread.
 *
 * A view item is something that each viewer either knows or does not, and a viewer's view is its
 * table of such items. The file's scenery has no item, and an item that everyone sees is in no
 * table. An event goes to the viewers that know every entity that it names.
 *
 * After a tick, tl_world_route_events does this:
 *
 * 1. It catches up with the change log and the events, and marks what they affect as dirty.
 * 2. It decides which items the dirty viewers and items should now have in view.
 * 3. It routes the events. An item that is arriving is introduced just before the first event of it
 *    that the viewer should hear. One that is leaving is heard until it has gone.
 * 4. It sends the remaining `disappeared` and `appeared` events.
 * 5. It describes again the entities whose parent or carrier has come into view or left it.
 *
 * The world is at the end of the tick throughout, while the clients are at the event `now`. */
#pragma once

#include "definition/definition.h"
#include "host/interest_api.h"

typedef struct tl_view_item tl_view_item;
typedef TL_ARRAY(tl_viewer *) tl_viewers;

/* A node in a sparse copy of the hierarchy. Every entity at or below an item has one. Unlike the
 * world's hierarchy, it keeps a despawned entity in place until its last events are routed. */
typedef struct tl_tracked_entity {
    tl_entity *entity;
    tl_view_item *item; /* NULL if it is seen along with its parent, or is scenery */
    uint64_t moved_tick;
    tl_list_head *moved_list; /* the list in tl_interest that it is in, or NULL */
    tl_list_link in_moved;
    tl_list_head viewers;              /* those that look through it */
    tl_list_head viewers_in_object;    /* for an object: those that look through any of it */
    tl_list_head as_actor, as_subject; /* its relations */

    struct tl_tracked_entity *parent;
    tl_list_head children;
    tl_list_link as_child, in_snapshots;
    tl_view_item *activation; /* for an active trigger: who must hear its `deactivate` */

    /* Each is the seq of the first event after such a change, or 0. */
    uint64_t created_seq, despawned_seq, first_audience_seq, last_audience_seq;
    bool is_linked, is_in_snapshots;
    bool is_gone; /* a shot, or despawned in an earlier tick: no viewer has it in view */
} tl_tracked_entity;

typedef TL_ARRAY(tl_tracked_entity *) tl_tracked_entities;

/* A visit to a trigger, or a focus. Whoever knows both of its entities knows it, unless it has an
 * item. It has one if its component has an `audience`, or its actor is gone. */
typedef struct tl_relation {
    tl_event_kind kind;                 /* TL_EVENT_ENTER or TL_EVENT_FOCUS */
    tl_audience audience;               /* its component's when it began, or 0 */
    tl_tracked_entity *subject, *actor; /* a trigger and an object, or a target and an interactor */
    uint64_t begin_seq, end_seq;        /* `end_seq` is UINT64_MAX while it lasts */
    uint64_t serial; /* the order in which they began, even before there was a viewer */
    tl_list_link in_subject, in_actor;
    tl_view_item *item;
    const char *object; /* of a focus, as clients were told it; only the address is compared */
    bool has_new_object, is_suspended;
} tl_relation;

typedef TL_ARRAY(tl_relation *) tl_relations;

typedef struct tl_team {
    tl_list_head items, viewers;
    char name[];
} tl_team;

/* What must be decided again: what is near the edge of the range; or also what is in view, in range
 * or touched; or also what a team or `all` would bring into view. */
typedef enum tl_dirt { TL_CLEAN, TL_DIRTY_RANGE, TL_DIRTY_SURROUNDINGS, TL_DIRTY_ALL } tl_dirt;

/* The place of a viewer or an item. It is the first member of both. */
typedef struct tl_range_point {
    /* A search reads these for each point that it finds, so they come first. */
    tl_vec3 pos;
    tl_vec3 start; /* `pos` when the tick began, if `moved_round` is the current round */
    uint64_t moved_round;
    float radius;        /* how far a large object reaches from `pos`; 0 for a small one */
    float safe_distance; /* metres that it may travel before anything could come or go */

    bool placed;
    uint8_t dirty_list;
    tl_dirt dirt;
    uint32_t proxy_id, number; /* its box in a tl_range_index or 0, and its index in `points` */
    tl_vec3 box_centre;
    tl_list_link in_dirty;
} tl_range_point;

typedef struct tl_range_index {
    tl_grid grid; /* a box holds every place that may be in range of its point */
    TL_ARRAY(tl_range_point *) points;
    tl_slots free_numbers;
    /* The dirty points, even those that are not in the grid. Neighbours share a list, so that one
     * search after another reads the same memory. */
    tl_list_head dirty[64];
    uint64_t dirty_lists; /* a bit for each that is not empty */
} tl_range_index;

/* An item is for an object, for a part, for a relation, or for a trigger's `activation`. A part is
 * a child that has its own `audience` or `team`, or has changed its parent in this tick. */
struct tl_view_item {
    tl_range_point point;
    /* Copies from `tracked`, so that a report of positions reads only items. */
    tl_entity_id id;
    uint64_t moved_tick; /* 0 unless it is an object that has a position and has moved */

    tl_audience audience;
    bool is_public; /* every viewer knows it, and it is in no view */
    bool is_part, is_for_all, is_inside_part, is_resized, has_ended;
    tl_viewers viewers;         /* those that have an entry for it */
    tl_tracked_entity *tracked; /* for an object or a part */
    tl_relation *relation;
    tl_team *team;
    uint64_t changing_round; /* the last round in which a viewer had to gain or lose it */
    uint64_t settling_round; /* the last round in which it was put in `unsettled` */
    tl_quat rot;
    tl_list_link in_team, in_for_all, in_inside;
};

typedef struct tl_view_entry {
    tl_view_item *item; /* NULL marks an unused slot of the table */
    uint32_t index;     /* the viewer's in `item->viewers` */
    bool is_known;      /* the client has been told of it */
    bool is_wanted;     /* it should be in view at the end of the tick */
    bool is_teammate;   /* the client was told of it with its `team_vars` */
    bool is_owner;      /* likewise, with its `actor_vars` */
    bool is_unreported; /* tl_world_each_moved has yet to visit it */
} tl_view_entry;

struct tl_viewer {
    tl_range_point point;
    tl_view_entry *entries; /* a hash table of mask + 1 slots, or NULL */
    uint32_t entry_count, mask;
    tl_tracked_entity *tracked, *object; /* its entity and the object of that, or NULL */
    tl_team *team;
    uint64_t joined_seq;
    uint64_t mark; /* the `marks` of the last list that it was put in */
    bool has_unreported, is_filtered;
    void *owner;
    tl_list_link in_all, in_entity, in_object, in_team;
    char name[];
};

/* A viewer that must gain or lose an item. */
typedef struct tl_view_change {
    uint64_t order;
    tl_viewer *viewer;
    tl_view_item *item;
} tl_view_change;

/* A viewer whose description of an entity is out of date. */
typedef struct tl_stale_description {
    tl_viewer *viewer;
    tl_tracked_entity *tracked;
} tl_stale_description;

enum { TL_TRACKED_PAGE = 16 };

typedef struct tl_interest {
    /* By slot, in pages. Most scenery is untracked, so an item or a whole page may be NULL. */
    TL_ARRAY(tl_tracked_entity **) pages;
    tl_list_head viewers;
    tl_table viewers_by_name, relations, teams;
    tl_range_index near_items, near_viewers;
    bool uses_range; /* until something has the audience `near`, viewers have no boxes */
    tl_grid_search search;
    tl_list_head items_for_all; /* they have the audience `all`, but are not public */
    tl_list_head inside_items;  /* they have the audience `inside` */
    uint32_t inside_item_count, inside_part_count;
    tl_list_head in_snapshots; /* entities that any snapshot may have to mention */
    tl_list_head moved_public, moved_restricted; /* objects, the one that moved last at the end */
    tl_pool page_pool, tracked_pool, item_pool, relation_pool;
    uint64_t marks, last_relation_serial;

    /* A round is one tick and the routing of its events. */
    uint64_t round, first_seq;
    uint64_t now; /* the seq of the next event to be routed */
    uint32_t events_read, moves_read;
    const tl_event_sink *sink; /* NULL except while events are being routed */
    TL_ARRAY(tl_view_change) changes;
    TL_ARRAY(tl_stale_description) stale_descriptions;
    TL_ARRAY(tl_view_item *) unsettled; /* may become public, or be merged into their parent */
    TL_ARRAY(tl_view_item *) resized;   /* each is measured once, however many children changed */
    tl_tracked_entities despawned, deactivated;
    tl_relations ended, with_new_object;
} tl_interest;

/* tracking.c. An item's members are the entities that are seen along with it. The loops' bodies
 * must not change the tree. */
tl_tracked_entity *tl_ensure_tracked(tl_world *world, tl_entity *entity);
tl_tracked_entity *tl_track_unlinked(tl_world *world, tl_entity *entity);
void tl_tracked_set_parent(tl_tracked_entity *tracked, tl_tracked_entity *parent);
void tl_track_descendants(tl_world *world, tl_tracked_entity *top);
void tl_untrack(tl_world *world, tl_tracked_entity *tracked);
tl_tracked_entity *tl_next_in_tree(const tl_tracked_entity *top, const tl_tracked_entity *at,
                                   bool skips_children);
tl_tracked_entity *tl_next_member(const tl_tracked_entity *top, const tl_tracked_entity *at);
tl_tracked_entity *tl_next_in_object(const tl_tracked_entity *top, const tl_tracked_entity *at);
void tl_keep_for_snapshots(tl_world *world, tl_tracked_entity *tracked, bool keep);
bool tl_tracked_is_older(const void *a, const void *b); /* a comparison for tl_tracked_entities */

#define TL_EACH_IN_TREE(each, top)                                                                 \
    for (tl_tracked_entity *each = (top); each; each = tl_next_in_tree(top, each, false))
#define TL_EACH_MEMBER(each, top)                                                                  \
    for (tl_tracked_entity *each = (top); each; each = tl_next_member(top, each))
#define TL_EACH_IN_OBJECT(each, top)                                                               \
    for (tl_tracked_entity *each = (top); each; each = tl_next_in_object(top, each))

static inline tl_tracked_entity *tl_tracked_at(const tl_interest *interest, uint32_t slot)
{
    uint32_t index = slot / TL_TRACKED_PAGE;
    tl_tracked_entity **page = index < interest->pages.count ? interest->pages.items[index] : NULL;
    return page ? page[slot % TL_TRACKED_PAGE] : NULL;
}

static inline tl_tracked_entity *tl_tracked(const tl_world *world, const tl_entity *entity)
{
    return entity ? tl_tracked_at(world->interest, entity->slot) : NULL;
}

/* Returns the item that decides who sees the entity, or NULL for scenery. */
static inline tl_view_item *tl_item_of(const tl_tracked_entity *tracked)
{
    while (tracked && !tracked->item)
        tracked = tracked->parent;
    return tracked ? tracked->item : NULL;
}

static inline tl_view_item *tl_parent_item(const tl_view_item *item)
{
    return item->is_part ? tl_item_of(item->tracked->parent) : NULL;
}

static inline bool tl_is_restricted(const tl_view_item *item)
{
    return item && !item->is_public;
}

/* entries.c. An entry's address is valid until that viewer gains or loses one. */
tl_view_entry *tl_entry_add(tl_world *world, tl_viewer *viewer, tl_view_item *item);
void tl_entry_remove(tl_world *world, tl_viewer *viewer, const tl_view_item *item);
void tl_item_remove_entries(tl_world *world, tl_view_item *item);
void tl_viewer_remove_entries(tl_world *world, tl_viewer *viewer);

static inline uint32_t tl_entry_hash(const tl_view_item *item)
{
    return (uint32_t)((uintptr_t)item * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline tl_view_entry *tl_entry_of(const tl_viewer *viewer, const tl_view_item *item)
{
    for (uint32_t i = tl_entry_hash(item); viewer->entries; i++) {
        tl_view_entry *entry = &viewer->entries[i & viewer->mask];
        if (entry->item == item || !entry->item)
            return entry->item ? entry : NULL;
    }
    return NULL;
}

#define TL_EACH_ENTRY(entry, viewer)                                                               \
    for (tl_view_entry *entry = (viewer)->entries;                                                 \
         entry && entry <= (viewer)->entries + (viewer)->mask; entry++)                            \
        if (entry->item)

static inline bool tl_knows(const tl_viewer *viewer, const tl_view_item *item)
{
    const tl_view_entry *entry = tl_is_restricted(item) ? tl_entry_of(viewer, item) : NULL;
    return entry ? entry->is_known : !tl_is_restricted(item);
}

/* teams.c. A team exists while it has a member. Each setter takes NULL for no team. */
tl_team *tl_team_named(const tl_world *world, const char *name);
void tl_item_set_team(tl_world *world, tl_view_item *item, const char *name);
void tl_viewer_set_team(tl_world *world, tl_viewer *viewer, const char *name);

static inline bool tl_are_teammates(const tl_viewer *viewer, const tl_view_item *item)
{
    return item && item->team && item->team == viewer->team;
}

/* What is in view already must be a tenth further away to leave it, so that it does not flicker. */
static inline double tl_range(const tl_world *world, bool is_in_view)
{
    return world->settings.near_radius * (is_in_view ? 1.1 : 1);
}

/* The longest move that counts as a step, and not as a jump. */
static inline double tl_range_slack(const tl_world *world)
{
    return tl_max(2, world->settings.near_radius / 25);
}

/* range.c */
float tl_radius_of(const tl_world *world, const tl_entity *entity); /* 0 unless it is large */
/* The distance from `from` to the entity, if that were at `point`. Infinite if either is nowhere.
 */
double tl_range_distance(const tl_world *world, const tl_range_point *from,
                         const tl_range_point *point, const tl_entity *entity);
void tl_range_mark_dirty(tl_range_index *index, tl_range_point *point, tl_dirt dirt);
void tl_range_mark_clean(tl_range_index *index, tl_range_point *point);
void tl_range_move(tl_world *world, tl_range_index *index, tl_range_point *point, bool placed,
                   tl_vec3 pos);
void tl_range_start_using(tl_world *world); /* call it before the audience `near` is decided */
void tl_range_insert(tl_world *world, tl_range_index *index, tl_range_point *point); /* or renew */
void tl_range_remove(tl_world *world, tl_range_index *index, tl_range_point *point);
/* Lists the index's points that may be in range, in the scratch arena. */
typedef TL_ARRAY(tl_range_point *) tl_range_points;
tl_range_points tl_range_search(tl_world *world, const tl_range_index *index,
                                const tl_range_point *around);

static inline tl_vec3 tl_range_start(const tl_world *world, const tl_range_point *point)
{
    return point->moved_round == world->interest->round ? point->start : point->pos;
}

/* items.c. Splitting gives an entity an item of its own, which those know who know the entity. */
tl_view_item *tl_item_create(tl_world *world);
void tl_item_destroy(tl_world *world, tl_view_item *item);
void tl_item_split_off(tl_world *world, tl_tracked_entity *tracked);
bool tl_needs_item(const tl_world *world, const tl_entity *entity);
void tl_item_update(tl_world *world, tl_view_item *item); /* rereads its keys, and its place */
void tl_item_update_place(tl_world *world, tl_view_item *item, bool may_be_resized);
/* A child counts towards the size of each item at or above it. */
void tl_mark_resized(tl_world *world, const tl_tracked_entity *tracked);
void tl_measure_resized(tl_world *world);
void tl_item_make_restricted(tl_world *world, tl_view_item *item); /* lists who knows it */
void tl_item_settle(tl_world *world, tl_view_item *item);          /* may destroy it */
bool tl_should_be_public(const tl_world *world, const tl_view_item *item);

static inline const tl_entity *tl_entity_of_item(const tl_view_item *item)
{
    return item->relation ? item->relation->actor->entity->object : item->tracked->entity;
}

/* relations.c. tl_relation_find takes an `end_seq`, or 0 for any. */
tl_relation *tl_relation_begin(tl_world *world, tl_event_kind kind, tl_event_scope scope,
                               uint64_t seq);
void tl_relation_end(tl_world *world, tl_relation *relation, uint64_t seq);
void tl_relation_destroy(tl_world *world, tl_relation *relation);
void tl_relation_check_object(tl_world *world, tl_relation *relation);
void tl_relation_give_item(tl_world *world, tl_relation *relation);
tl_relation *tl_relation_find(const tl_world *world, tl_relation key);
void tl_mark_object_dirty(tl_world *world,
                          const tl_entity *member); /* what it touches has changed */
void tl_mark_relation_dirty(tl_world *world, const tl_relation *relation);
tl_event tl_relation_event(const tl_world *world, const tl_relation *relation, bool is_end);
tl_relations tl_relations_of_members(tl_world *world, tl_tracked_entity *top); /* open; sorted */
void tl_sort_relations(tl_world *world, tl_relations relations);
bool tl_knows_relation(const tl_viewer *viewer, const tl_relation *relation);

static inline bool tl_is_open(const tl_world *world, const tl_relation *relation)
{
    return relation->begin_seq < world->interest->now && relation->end_seq >= world->interest->now;
}

/* catch_up.c. It creates the state if need be. `events` are those of the current round so far. */
void tl_interest_catch_up(tl_world *world, const tl_event_buffer *events);
tl_event_scope tl_scope_of_route(const tl_world *world, const tl_route *route);

/* moved.c */
void tl_read_moves(tl_world *world);
void tl_note_moved(tl_world *world, tl_tracked_entity *tracked); /* in the tick of this round */

/* viewers.c. An entity's own viewers are the players whose object it is part of. Its owners are
 * those of them that look through it or through an ancestor. */
void tl_viewers_bind(tl_world *world, tl_tracked_entity *tracked); /* those of its name */
void tl_viewer_bind(tl_world *world, tl_viewer *viewer, tl_tracked_entity *tracked); /* or NULL */
bool tl_is_own(const tl_viewer *viewer, const tl_entity *entity);
bool tl_is_owner(const tl_viewer *viewer, const tl_entity *entity);

/* A list of viewers without repeats, in the scratch arena. Only the newest one may be added to. */
typedef struct tl_viewer_set {
    tl_viewers list;
    uint64_t mark;
} tl_viewer_set;

tl_viewer_set tl_viewer_set_begin(tl_world *world);
void tl_viewer_set_add(tl_world *world, tl_viewer_set *set, tl_viewer *viewer);
void tl_add_own_viewers(tl_world *world, tl_viewer_set *set, const tl_entity *entity);
void tl_add_viewers_of(tl_world *world, tl_viewer_set *set, const tl_view_item *item); /* or all */

/* sight.c: the rule for objects and parts. */
bool tl_should_see(const tl_world *world, const tl_viewer *viewer, const tl_view_item *item,
                   bool is_in_range);
bool tl_is_visiting(const tl_world *world, const tl_viewer *viewer, const tl_entity *trigger);

/* hearing.c: the rule for events and relations. */
typedef struct tl_audience_test {
    tl_audience audience;
    tl_range_point point;
    const tl_entity *located, *actor, *trigger;
    const tl_team *team;
} tl_audience_test;

typedef struct tl_hearing_test {
    tl_view_item *required[2]; /* the restricted items that a hearer must know, or NULL */
    tl_audience_test audiences[3];
    uint32_t audience_count;
} tl_hearing_test;

/* `route` gives the event's place. With NULL, the entities are taken where they are now. */
void tl_hearing_test_make(const tl_world *world, tl_event_scope scope, const tl_route *route,
                          tl_hearing_test *out);
void tl_hearing_test_for_relation(const tl_world *world, const tl_relation *relation,
                                  const tl_route *route, tl_hearing_test *out);
bool tl_is_in_audiences(const tl_world *world, const tl_viewer *viewer, const tl_hearing_test *test,
                        bool has_heard);
bool tl_should_know_relation(const tl_world *world, const tl_viewer *viewer,
                             const tl_relation *relation);
bool tl_may_name(const tl_world *world, const tl_viewer *viewer, const tl_entity *entity,
                 tl_audience audience);
void tl_add_possible_hearers(tl_world *world, tl_viewer_set *set, const tl_hearing_test *test);

/* update.c. A new viewer has the margin of `like`, which may be NULL, for what that one sees. */
void tl_update_views(tl_world *world);
void tl_fill_new_view(tl_world *world, tl_viewer *viewer, const tl_viewer *like);

/* introduce.c */
void tl_send(const tl_world *world, const tl_event *event, tl_viewers viewers);
void tl_send_relation(const tl_world *world, tl_viewer *viewer, const tl_relation *relation,
                      bool is_end);
void tl_mark_known(tl_viewer *viewer, const tl_view_item *item);
void tl_introduce(tl_world *world, tl_viewer *viewer, tl_view_item *item);
void tl_withdraw(tl_world *world, tl_viewer *viewer, tl_view_item *item);
/* A client removes entities by name, and others may have taken those names earlier in the tick. */
void tl_reintroduce_namesakes(tl_world *world, tl_viewer *viewer, tl_tracked_entity *removed);
void tl_apply_view_changes(tl_world *world);
/* Clients end a focus by its `object`. So if an interactor moves to another object, each focus of
 * it is ended for them before the tick's events, and begun again after those. */
void tl_suspend_focus(tl_world *world, tl_relation *focus);
void tl_resume_focus(tl_world *world, tl_relation *focus);

/* followers.c. Note the followers of an item just before the viewer gains it or after it loses it.
 */
void tl_note_followers(tl_world *world, tl_viewer *viewer, const tl_view_item *base);
void tl_describe_followers(tl_world *world);

/* describe.c. A NULL viewer is a backend. Rows are in the forms that `snapshot` has. */
typedef struct tl_relation_rows {
    tl_value inside, inside_ids, focused;
    bool has_ids;
} tl_relation_rows;

tl_relation_rows tl_relation_rows_begin(void);
void tl_relation_rows_add(tl_arena *arena, tl_relation_rows *rows, const tl_event *begin);
void tl_relation_rows_finish(tl_arena *arena, const tl_relation_rows *rows, tl_value *map);
bool tl_sees_var(const tl_world *world, const tl_viewer *viewer, const tl_entity *entity,
                 const char *name); /* if it sees the entity; a NULL entity is the room */
tl_value tl_visible_vars(const tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                         const tl_entity *entity);
/* Whether a player is told its appearance, and does not take that from the file. */
bool tl_is_described(const tl_world *world, const tl_tracked_entity *tracked);
tl_value tl_appearance_row(tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                           const tl_entity *entity);
/* The `details` of a player's `appeared`, `spawned` or `configured`, in the scratch arena. `event`
 * has the kind, and any appearance from the moment of the event. */
tl_value tl_describe_entity(tl_world *world, const tl_viewer *viewer, tl_tracked_entity *tracked,
                            const tl_event *event);
/* For a viewer who does not see the carrier. Only the rider's own player keeps the ride's poses. */
tl_value tl_without_carrier(tl_arena *arena, const tl_viewer *viewer, const tl_entity *rider,
                            const tl_value *details);
tl_value tl_describe_removal(tl_world *world, tl_tracked_entity *tracked);

/* route.c */
void tl_route_event(tl_world *world, const tl_routed_event *routed);
