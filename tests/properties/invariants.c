/* Invariants that hold whatever a world's keys, commands and reactions are. */
#include "any_command/world_query.h"

#include <inttypes.h>

/* Reactions that trigger each other can make any number of events, so such a case is discarded. */
enum { MAX_EVENTS = 20000, MAX_SLOTS = 1024 };

typedef struct grant_count {
    tl_entity_id id;
    int remaining; /* one, and another for each `restarted` */
} grant_count;

typedef struct told_epoch {
    tl_entity_id id;
    uint32_t epoch;
} told_epoch;

typedef struct watcher {
    event_tracker tracked;
    world_query last;
    bool altered[NAMES];   /* in this tick, so the last query may be stale */
    bool was_reset[NAMES]; /* at any time so far */
    bool lingers[NAMES];   /* it has had a `sweep_interval` */
    tl_event_kind last_signal[NAMES];
    grant_count grants[MAX_SLOTS];
    told_epoch epochs[MAX_SLOTS];
} watcher;

static int index_of(const char *name)
{
    int i = NAMES - 1;
    while (i >= 0 && !same(entity_names[i], name))
        i--;
    return i;
}

/* A boolean key of a component, or -1 if it may have changed since the last query. */
static int setting_of(const watcher *w, const char *name, const char *component, const char *key,
                      bool otherwise)
{
    const tl_value *keys = tl_get(world_query_answer(&w->last, name), component);
    if (!keys || w->altered[index_of(name)] || is_name_reused(&w->tracked, name))
        return -1;
    return tl_get(keys, key) ? tl_get(keys, key)->boolean : otherwise;
}

static void watch_signals(watcher *w, const tl_event *event)
{
    /* A returning player's child may have been renamed. */
    if (!same(event->controller, event->trigger) || index_of(event->trigger) < 0)
        return;
    tl_event_kind *last = &w->last_signal[index_of(event->trigger)];
    int continuous = setting_of(w, event->trigger, "trigger", "continuous", false);
    if (*last == event->kind &&
        (continuous == 0 || (continuous == 1 && *last == TL_EVENT_DEACTIVATE)))
        fail_case("tick %" PRIu64 ": a second %s of %s", event->tick,
                  tl_event_kind_name(event->kind), event->trigger);
    *last = continuous < 0 ? TL_EVENT_UNKNOWN : event->kind;
}

static void watch_grants(watcher *w, const tl_event *event, const tl_route *route)
{
    grant_count *grant = &w->grants[route->subject.slot % MAX_SLOTS];
    if (grant->id.generation != route->subject.generation || grant->id.slot != route->subject.slot)
        *grant = (grant_count){route->subject, 1};
    /* A `configure` can add `single_use` after a delayed press was accepted without it. */
    grant->remaining +=
        event->kind == TL_EVENT_CONFIGURED ? 1000 : event->kind == TL_EVENT_RESTARTED;
    if (route->uses_up && --grant->remaining < 0)
        fail_case("tick %" PRIu64 ": %s is granted twice", event->tick, event->target);
}

/* A client adopts each epoch that it is told, and its moves are dropped while that is too low. */
static void watch_epochs(watcher *w, const tl_event *event, const tl_route *route)
{
    told_epoch *last = &w->epochs[route->subject.slot % MAX_SLOTS];
    if (last->id.generation == route->subject.generation && last->id.slot == route->subject.slot &&
        event->epoch < last->epoch)
        fail_case("tick %" PRIu64 ": the epoch of %s goes down", event->tick, event->entity);
    *last = (told_epoch){route->subject, event->epoch};
}

static void check_last_epochs(const watcher *w, const fixture *fix)
{
    for (const told_epoch *last = w->epochs; last < w->epochs + MAX_SLOTS; last++) {
        tl_entity_location location;
        if (last->id.generation && tl_world_locate(fix->world, last->id, &location) &&
            location.epoch != last->epoch)
            fail_case("tick %" PRIu64 ": %s was not told its epoch", tl_world_tick(fix->world),
                      location.name);
    }
}

static void watch_despawning(const watcher *w, const tl_event *event)
{
    const event_tracker *tracker = &w->tracked;
    const char *name = event->entity;
    uint32_t relations =
        count_facts(tracker, INSIDE, name, NULL) + count_facts(tracker, TOUCHING, name, NULL) +
        count_facts(tracker, FOCUSED, name, NULL) + count_facts(tracker, FOCUSED, NULL, name);
    for (const fact *f = tracker->facts; f < tracker->facts + tracker->count; f++) {
        relations += f->kind <= TOUCHING && same(f->other, name) &&
                     setting_of(w, f->owner, "trigger", "once", false) >= 0 &&
                     !w->lingers[index_of(f->owner)];
    }
    if (relations > 0 && !is_name_reused(tracker, name))
        fail_case("tick %" PRIu64 ": %s is despawned before its exits", event->tick, name);
}

static void watch(void *context, const tl_event *event, const tl_route *route)
{
    watcher *w = context;
    tl_event_kind kind = event->kind;
    int entity = index_of(event->entity);
    if (kind == TL_EVENT_INTERACT || kind == TL_EVENT_RESTARTED || kind == TL_EVENT_CONFIGURED)
        watch_grants(w, event, route);
    if (kind == TL_EVENT_ACTIVATE || kind == TL_EVENT_DEACTIVATE)
        watch_signals(w, event);
    if (kind == TL_EVENT_TELEPORTED || kind == TL_EVENT_ATTACHED || kind == TL_EVENT_DETACHED)
        watch_epochs(w, event, route);
    if (kind == TL_EVENT_DESPAWNED)
        watch_despawning(w, event);
    if (kind == TL_EVENT_EMPTY && count_facts(&w->tracked, TOUCHING, event->trigger, NULL) > 0)
        w->was_reset[index_of(event->trigger)] = true;
    if (kind == TL_EVENT_FOCUS && event->target &&
        setting_of(w, event->interactor, "interactor", "single_focus", true) == 1 &&
        count_facts(&w->tracked, FOCUSED, event->interactor, NULL) > 0)
        fail_case("tick %" PRIu64 ": %s has two in single focus", event->tick, event->interactor);

    if (entity < 0)
        return; /* a shot, or none */
    if (kind == TL_EVENT_CONFIGURED)
        w->altered[entity] = true;
    if (kind == TL_EVENT_CONFIGURED || kind == TL_EVENT_ENABLED || kind == TL_EVENT_DISABLED)
        w->last_signal[entity] = TL_EVENT_UNKNOWN;
    if (kind == TL_EVENT_SPAWNED)
        w->last_signal[entity] = w->last_signal[entity % TOP_LEVEL_NAMES + TOP_LEVEL_NAMES] =
            TL_EVENT_UNKNOWN;
}

static void check_replies(const fixture *fix, const tl_value *tick)
{
    EACH_ITEM (line, tick) {
        const tl_value *ref = tl_get(line, "ref");
        const tl_event *event;
        int replies = 0;
        for (size_t i = 0; ref && (event = tl_world_event(fix->world, i)); i++)
            replies += event->ref && tl_value_equal(event->ref, ref);
        if (ref && replies != 1)
            fail_case("ref %" PRId64 " is answered %d times", ref->integer, replies);
    }
}

static void step_or_discard(fixture *fix)
{
    fixture_step(fix);
    if (tl_world_event(fix->world, MAX_EVENTS))
        discard_case();
}

static void check_invariants(const test_case *input)
{
    static watcher w;
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    tl_arena *arena = tl_arena_create(NULL);
    uint32_t quiet_ticks = 0;
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick)
            fixture_submit(&fix, line);
        world_query_submit(&fix);
        step_or_discard(&fix);
        uint64_t seq = w.tracked.seq;
        track_tick(&w.tracked, &fix, watch, &w);
        check_replies(&fix, tick);
        check_last_epochs(&w, &fix);

        world_query now = world_query_read(&fix, arena);
        world_query_check_facts(&now, &w.tracked, &fix);
        bool quiet = tick->size == 0 && seq == w.tracked.seq;
        for (int i = 0; i < NAMES; i++) {
            quiet &= tl_value_equal(&now.answers[i], &w.last.answers[i]);
            w.altered[i] = false;
            w.lingers[i] |= tl_get(tl_get(&now.answers[i], "trigger"), "sweep_interval") != NULL;
        }
        quiet_ticks = quiet ? quiet_ticks + 1 : 0;
        if (quiet_ticks == 1)
            world_query_check_geometry(&now, input, w.was_reset);
        w.last = now;
    }
    count_checked(w.tracked.seq);
    fixture_close(&fix);
}

START_TEST(events_pair_up_and_agree_with_queries_and_geometry)
{
    ck_assert_uint_gt(check_property(generate_any_commands, check_invariants, 100), 10000);
}
END_TEST

static bool is_no_error(const tl_event *event, const tl_route *route)
{
    (void)route;
    return event->kind != TL_EVENT_ERROR;
}

/* A script that fails keeps what it did until then, a player whose move is refused is put back, and
 * a `hello` takes its turn at a spawn point before it joins. */
static bool has_effect(const tl_value *line, tl_status status)
{
    bool is_judged = tl_get(line, "player") || tl_get(line, "as_player");
    bool puts_back = is_judged && (status == TL_ERR_BLOCKED || status == TL_ERR_LIMIT);
    return status == TL_OK || is_op(line, "script") || puts_back || is_op(line, "hello");
}

/* `twin` gets the same commands as `first`. `filtered` gets only those that `first` accepts, and
 * skips its idle ticks. */
static void compare_runs(const test_case *input)
{
    fixture first, twin, filtered;
    fixture *const fixtures[] = {&first, &twin, &filtered};
    for (size_t i = 0; i < TL_COUNT(fixtures); i++)
        fixture_open(fixtures[i], input, (tl_workers){0});
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick) {
            if (has_effect(line, fixture_submit(&first, line)))
                fixture_submit(&filtered, line);
            else
                count_checked(1);
            fixture_submit(&twin, line);
        }
        step_or_discard(&first);
        fixture_step(&twin);
        if (tl_world_is_idle(filtered.world))
            tl_world_skip(filtered.world, 1);
        else
            fixture_step(&filtered);
        fixture_update_time(&filtered);

        if (fixture_digest(&first, NULL) != fixture_digest(&twin, NULL))
            fail_case("tick %" PRIu64 " differs in a second run", tl_world_tick(first.world));
        if (fixture_digest(&first, is_no_error) != fixture_digest(&filtered, is_no_error))
            fail_case("tick %" PRIu64 " differs without refused commands and idle steps",
                      tl_world_tick(first.world));
    }
    for (size_t i = 0; i < TL_COUNT(fixtures); i++)
        fixture_close(fixtures[i]);
}

START_TEST(reruns_refused_commands_and_idle_steps_change_no_byte)
{
    ck_assert_uint_gt(check_property(generate_any_commands, compare_runs, 50), 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, events_pair_up_and_agree_with_queries_and_geometry);
    tcase_add_test(tests, reruns_refused_commands_and_idle_steps_change_no_byte);
}
