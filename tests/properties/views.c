/* Whatever happens in a world, a player's events add up to the snapshot that it would get now, and
 * its view is what the audiences allow. */
#include "any_command/world_query.h"
#include "interest/interest.h"
#include "views/client_view.h"
#include "views/trajectory.h"
#include "world/mover.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_EVENTS = 1000 };

typedef struct client {
    const char *name;
    tl_viewer *viewer; /* NULL while it is not connected */
    uint64_t seq;      /* of the last event that it has heard */
    bool is_filtered;
    client_view view;
} client;

static client clients[] = {{.name = "p"}, {.name = "q"},
                           {.name = "a"}, {.name = "b", .is_filtered = true},
                           {.name = "g"}, {.name = "c/k"}};
static fixture fix;
static size_t current_event;

#define EACH_CLIENT(each) for (client *each = clients; each < clients + TL_COUNT(clients); each++)

static void print_if_tracing(const char *who, const tl_value *value)
{
    if (!getenv("TRIPLINE_TRACE"))
        return;
    tl_buffer json = {0};
    tl_json_write(&json, value);
    fprintf(stderr, "%s %.*s\n", who, (int)json.size, (const char *)json.bytes);
    tl_buffer_release(&json);
}

static void hear(void *context, const tl_event *event, tl_viewer *const *viewers, uint32_t count)
{
    (void)context;
    tl_value value = tl_event_to_value(fix.arena, event);
    for (uint32_t i = 0; i < count; i++) {
        client *hearer = tl_viewer_owner(viewers[i]);
        print_if_tracing(hearer->name, &value);
        if (event->seq && event->seq <= hearer->seq)
            fail_case("%s hears seq %" PRIu64 " out of turn", hearer->name, event->seq);
        hearer->seq = event->seq ? event->seq : hearer->seq;
        client_view_apply(&hearer->view, &value, hearer->is_filtered);
        /* A client knows from the world file which triggers have `once`. */
        if (event->kind == TL_EVENT_DISABLED && tl_world_route(fix.world, current_event)->clears)
            client_view_forget(&hearer->view, VISITING, NULL, event->entity);
    }
}

static bool has_namesake(const tl_tracked_entity *tracked)
{
    const tl_interest *interest = fix.world->interest;
    for (uint32_t slot = 0; slot < fix.world->entities.motions.count; slot++) {
        const tl_tracked_entity *other = tl_tracked_at(interest, slot);
        if (other && other != tracked && !other->is_gone &&
            same(other->entity->name, tracked->entity->name) &&
            other->created_seq <= interest->now && tracked->created_seq <= interest->now &&
            (!other->despawned_seq || other->despawned_seq >= interest->now))
            return true;
    }
    return false;
}

/* An entity may take the name of one that is still making its exits. No client can tell their
 * visits apart, so the case ends there. */
static void stop_if_names_are_ambiguous(void)
{
    uint32_t cursor = 0;
    for (const tl_relation *relation;
         fix.world->interest &&
         (relation = tl_table_next(&fix.world->interest->relations, &cursor));)
        if (relation->end_seq >= fix.world->interest->now &&
            (has_namesake(relation->actor) || has_namesake(relation->subject)))
            discard_case();
}

static void finish_event(void *context, size_t index)
{
    (void)context;
    tl_value value = tl_event_to_value(fix.arena, tl_world_event(fix.world, index));
    print_if_tracing("  room", &value);
    current_event = index + 1;
    stop_if_names_are_ambiguous();
}

/* A client has its description from the world file. */
static bool is_scenery(const tl_entity *entity)
{
    return entity && !entity->appearance_announced &&
           (tl_parent_of(entity) ? tl_is_public_in_file(fix.world, entity)
                                 : entity->is_static && tl_is_public(fix.world, entity));
}

static void hear_move(void *context, tl_entity_id object)
{
    client *hearer = context;
    tl_entity_location location;
    if (!tl_world_locate(fix.world, object, &location) ||
        !(is_scenery(tl_entity_by_id(fix.world, object)) ||
          client_view_find(&hearer->view, DESCRIBED, location.name, NULL)))
        fail_case("%s is told the position of something that it does not know", hearer->name);
    client_view_move(&hearer->view, location.name, location.pos);
}

static tl_viewer *take_snapshot(client *owner, client_view *out)
{
    tl_viewer *viewer = tl_viewer_create(fix.world, &(tl_viewer_def){owner->name, .owner = owner});
    tl_value snapshot = tl_world_snapshot(fix.world, fix.arena, viewer);
    print_if_tracing(tl_arena_printf(fix.arena, "  snapshot of %s", owner->name), &snapshot);
    tl_viewer_set_filtered(viewer, owner->is_filtered);
    client_view_load(out, owner->name, &snapshot);
    return viewer;
}

/* Clients come and go between any two commands. It depends only on the tick and the command, so
 * that a case can be shrunk. */
static void connect_some(const tl_value *line)
{
    const char *op = line ? tl_get_text(line, "op") : NULL;
    uint64_t when = tl_world_tick(fix.world) + (op ? tl_hash_text(op) : 0);
    EACH_CLIENT (each) {
        uint64_t dice = tl_hash_pair(when, tl_hash_text(each->name));
        bool has_left = same(op, "disconnect") && same(tl_get_text(line, "player"), each->name);
        if (each->viewer && (has_left || dice % 64 == 0)) {
            tl_viewer_destroy(fix.world, each->viewer);
            each->viewer = NULL;
        } else if (!each->viewer && dice % 3 == 0) {
            each->viewer = take_snapshot(each, &each->view);
            each->seq = tl_world_seq(fix.world);
        }
    }
}

static void disconnect_kicked(void)
{
    size_t count;
    const tl_kick *kicks = tl_world_kicks(fix.world, &count);
    for (size_t i = 0; i < count; i++) {
        EACH_CLIENT (each) {
            if (!same(kicks[i].name, each->name))
                continue;
            tl_viewer_destroy(fix.world, each->viewer);
            each->viewer = NULL;
        }
    }
}

static bool is_comparable(const belief *held)
{
    const tl_entity *entity = tl_entity_named(fix.world, held->entity);
    if (held->kind <= TAGGED && is_scenery(entity))
        return false;
    if (held->kind == PLACED)
        return entity && entity->object == entity && entity->placed &&
               !(tl_parent_of(entity) && tl_mover_of(fix.world, entity));
    /* A press with a `delay` uses its target up before its event, and `once_per_object` has none.
     */
    if (held->kind == USED)
        return entity->ref_count == 1 && !entity->keys_changed &&
               tl_interactable_of(entity)->used_by.count == 0;
    return held->kind != GONE && held->kind != MOVING;
}

static void check_includes(client_view *whole, client_view *part, const char *lacker)
{
    for (belief *held = part->beliefs; held < part->beliefs + part->count; held++) {
        uint32_t counts[2] = {0};
        for (int i = 0; i < 2; i++) {
            const client_view *view = i ? part : whole;
            for (const belief *b = view->beliefs; b < view->beliefs + view->count; b++)
                counts[i] += b->kind == held->kind && same(b->entity, held->entity) &&
                             same(b->key, held->key) && same(b->value, held->value);
        }
        static const char *const messages[] = {
            [DESCRIBED] = "description", [PLACED] = "position", [TAGGED] = "tag",
            [HAS_VAR] = "var",           [DISABLED] = "outage", [USED] = "use",
            [RIDING] = "ride",           [GONE] = "removal",    [VISITING] = "visit",
            [FOCUSING] = "focus"};
        if (counts[0] < counts[1] && is_comparable(held))
            fail_case("tick %" PRIu64 ": the %s of %s lack the %s %s %s %s",
                      tl_world_tick(fix.world), lacker, part->name, messages[held->kind],
                      held->entity, held->key, held->value);
    }
}

/* Shots and announcements name entities that are in no view. So does a player's own `changed` under
 * `audience: backend`. No other var may be of an unseen entity. */
static void forget_unseen(const client *owner, client_view *view)
{
    for (uint32_t i = view->count; i-- > 0;) {
        belief held = view->beliefs[i];
        bool is_excused =
            held.kind == DISABLED || held.kind == USED ||
            (held.kind == HAS_VAR && tl_is_one_of(held.entity, owner->name, "shot", "dart"));
        if (is_excused &&
            tl_viewer_check_name(fix.world, owner->viewer, held.entity, NULL) != TL_OK)
            client_view_forget(view, held.kind, held.entity, held.key);
    }
}

/* A client gets no position for what a motion moves, so it computes one. */
static void follow_motions(client_view *view)
{
    for (int n = 0; n < NAMES; n++) {
        const belief *held = client_view_find(view, MOVING, entity_names[n], NULL);
        const tl_entity *entity = tl_entity_named(fix.world, entity_names[n]);
        if (!held || !entity)
            continue;
        tl_value motion;
        ck_assert(tl_json_read(fix.arena, held->value, strlen(held->value), &motion, NULL) ==
                  TL_OK);
        tl_pose actual =
            tl_pose_parent_of(entity) ? entity->hierarchy->local : tl_pose_now(fix.world, entity);
        tl_pose computed = actual;
        /* A motion that a reaction has interrupted is described again in the next tick. */
        const tl_mover *mover = tl_mover_of(fix.world, entity);
        if (!mover || !mover->is_interrupted)
            follow_trajectory(fix.arena, &motion, fix.world->settings.up,
                              (double)tl_world_tick(fix.world), &computed);
        if (tl_length(tl_sub(computed.pos, actual.pos)) > 1e-5 ||
            radians_between(computed.rot, actual.rot) > 1e-5)
            fail_case("tick %" PRIu64 ": %s computes a wrong pose for %s from %s",
                      tl_world_tick(fix.world), view->name, entity->name, held->value);
        if (tl_get(&motion, "path") && !tl_pose_parent_of(entity))
            client_view_move(view, entity->name, actual.pos);
    }
}

/* Two descriptions of one motion may differ, so follow_motions compares what they say. */
static void check_motions_were_told(client *each, client_view *snapshot)
{
    for (int n = 0; n < NAMES; n++)
        if (client_view_find(snapshot, MOVING, entity_names[n], NULL) &&
            !client_view_find(&each->view, MOVING, entity_names[n], NULL))
            fail_case("tick %" PRIu64 ": the events of %s lack the motion of %s",
                      tl_world_tick(fix.world), each->name, entity_names[n]);
}

static void compare_with_snapshot(client *each)
{
    static client_view fresh;
    tl_viewer_destroy(fix.world, take_snapshot(each, &fresh));
    check_motions_were_told(each, &fresh);
    follow_motions(&each->view);
    follow_motions(&fresh);
    forget_unseen(each, &each->view);
    forget_unseen(each, &fresh);
    check_includes(&each->view, &fresh, "events");
    check_includes(&fresh, &each->view, "snapshot's rows");
    count_checked(fresh.count);
}

/* The world decides only what a change may affect. This decides every pair, from the entities. */
static void compare_with_full_search(const client *each)
{
    const tl_entity *own = tl_entity_named(fix.world, each->name);
    tl_range_point from = {.placed = own && own->placed};
    from.pos = own ? tl_pose_now(fix.world, own).pos : from.pos;
    tl_entities entities = tl_all_entities_in(fix.world, fix.arena);
    TL_EACH (entity, entities) {
        if ((*entity)->despawned || (*entity)->is_shot)
            continue;
        if ((*entity)->name_released)
            discard_case(); /* it left its parent while that was being despawned */
        const tl_tracked_entity *tracked = tl_tracked(fix.world, *entity);
        if (tl_needs_item(fix.world, *entity) && !(tracked && tracked->item))
            fail_case("%s is taken for scenery, or for a plain child", (*entity)->name);
        if (!tracked || !tracked->item)
            continue;
        const tl_view_item *item = tracked->item;
        const char *team = tl_team_of(fix.world, *entity);
        if (item->audience != tl_audience_of(fix.world, *entity) ||
            item->team != tl_team_named(fix.world, team) || (team && !item->team) ||
            (*entity == own && item->team != each->viewer->team))
            fail_case("the audience or team of %s is stale", (*entity)->name);
        tl_range_point to = {tl_pose_now(fix.world, *entity).pos,
                             .radius = tl_radius_of(fix.world, *entity),
                             .placed = (*entity)->placed};
        bool knows = tl_knows(each->viewer, item);
        bool is_in_range =
            tl_range_distance(fix.world, &from, &to, *entity) <= tl_range(fix.world, knows);
        if (knows != tl_should_see(fix.world, each->viewer, item, is_in_range))
            fail_case("tick %" PRIu64 ": %s wrongly %s %s", tl_world_tick(fix.world), each->name,
                      knows ? "sees" : "misses", (*entity)->name);
    }
}

static void check_views(const test_case *input)
{
    fixture_open(&fix, input, (tl_workers){0});
    const tl_event_sink sink = {hear, finish_event, .kinds = UINT64_MAX};
    EACH_ITEM (tick, &input->ticks) {
        connect_some(NULL);
        EACH_ITEM (line, tick) {
            print_if_tracing(">", line);
            fixture_submit(&fix, line);
            connect_some(line);
        }
        fixture_step(&fix);
        if (tl_world_event(fix.world, MAX_EVENTS))
            discard_case();
        current_event = 0;
        if (tl_world_route_events(fix.world, &sink) != TL_OK)
            fail_case("the events were not routed");
        disconnect_kicked();
        EACH_CLIENT (each) {
            if (!each->viewer)
                continue;
            tl_world_each_moved(fix.world, each->viewer, tl_world_tick(fix.world) - 1, hear_move,
                                each);
            compare_with_full_search(each);
            compare_with_snapshot(each);
        }
    }
    fixture_close(&fix);
}

START_TEST(events_add_up_to_a_fresh_snapshot_at_every_tick)
{
    ck_assert_uint_gt(check_property(generate_any_commands, check_views, 100), 100000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, events_add_up_to_a_fresh_snapshot_at_every_tick);
}
