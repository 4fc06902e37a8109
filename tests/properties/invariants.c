/* Promises that hold whatever a world's keys, commands and reactions are. */
#include "wild/census.h"

#include <inttypes.h>

/* Reactions that feed each other can make any number of events; such a story has shown enough. */
enum { MOST_EVENTS = 20000, MOST_PRIZES = 1024 };

typedef struct prize {
    tl_entity_id id;
    int chances; /* one, and another for each `restarted` */
} prize;

typedef struct watcher {
    listener heard;
    census last;
    bool altered[NAMES]; /* in this tick, so that the last census may not describe it */
    bool was_reset[NAMES], lingers[NAMES]; /* ever; the second by `sweep_interval` */
    tl_event_kind last_signal[NAMES];
    prize prizes[MOST_PRIZES];
} watcher;

static int index_of(const char *name)
{
    int i = NAMES - 1;
    while (i >= 0 && !same(cast[i], name))
        i--;
    return i;
}

/* A boolean key of a component, or -1 if it may have changed since the census. */
static int setting_of(const watcher *w, const char *name, const char *component, const char *key,
                      bool otherwise)
{
    const tl_value *keys = tl_get(census_entry(&w->last, name), component);
    if (!keys || w->altered[index_of(name)] || is_reborn(&w->heard, name))
        return -1;
    return tl_get(keys, key) ? tl_get(keys, key)->boolean : otherwise;
}

static void watch_signals(watcher *w, const tl_event *event)
{
    if (!same(event->controller, event->trigger))
        return;
    tl_event_kind *last = &w->last_signal[index_of(event->trigger)];
    int continuous = setting_of(w, event->trigger, "trigger", "continuous", false);
    if (*last == event->kind &&
        (continuous == 0 || (continuous == 1 && *last == TL_EVENT_DEACTIVATE)))
        complain("tick %" PRIu64 ": a second %s of %s", event->tick,
                 tl_event_kind_name(event->kind), event->trigger);
    *last = continuous < 0 ? TL_EVENT_UNKNOWN : event->kind;
}

static void watch_loot(watcher *w, const tl_event *event, const tl_route *route)
{
    prize *p = &w->prizes[route->subject.slot % MOST_PRIZES];
    if (p->id.generation != route->subject.generation || p->id.slot != route->subject.slot)
        *p = (prize){route->subject, 1};
    /* A key that is changed can catch a delayed press that was accepted without it. */
    p->chances += event->kind == TL_EVENT_CONFIGURED ? 1000 : event->kind == TL_EVENT_RESTARTED;
    if (route->uses_up && --p->chances < 0)
        complain("tick %" PRIu64 ": %s is granted twice", event->tick, event->target);
}

static void watch_despawning(const watcher *w, const tl_event *event)
{
    const listener *l = &w->heard;
    const char *name = event->entity;
    uint32_t ties = count_facts(l, INSIDE, name, NULL) + count_facts(l, TOUCHING, name, NULL) +
                    count_facts(l, FOCUSED, name, NULL) + count_facts(l, FOCUSED, NULL, name);
    for (const fact *f = l->facts; f < l->facts + l->count; f++) {
        ties += f->kind <= TOUCHING && same(f->other, name) &&
                setting_of(w, f->owner, "trigger", "once", false) >= 0 &&
                !w->lingers[index_of(f->owner)];
    }
    if (ties > 0 && !is_reborn(l, name))
        complain("tick %" PRIu64 ": %s is despawned before its exits", event->tick, name);
}

static void watch(void *context, const tl_event *event, const tl_route *route)
{
    watcher *w = context;
    tl_event_kind kind = event->kind;
    int entity = index_of(event->entity);
    if (kind == TL_EVENT_INTERACT || kind == TL_EVENT_RESTARTED || kind == TL_EVENT_CONFIGURED)
        watch_loot(w, event, route);
    if (kind == TL_EVENT_ACTIVATE || kind == TL_EVENT_DEACTIVATE)
        watch_signals(w, event);
    if (kind == TL_EVENT_DESPAWNED)
        watch_despawning(w, event);
    if (kind == TL_EVENT_EMPTY && count_facts(&w->heard, TOUCHING, event->trigger, NULL) > 0)
        w->was_reset[index_of(event->trigger)] = true;
    if (kind == TL_EVENT_FOCUS && event->target &&
        setting_of(w, event->interactor, "interactor", "single_focus", true) == 1 &&
        count_facts(&w->heard, FOCUSED, event->interactor, NULL) > 0)
        complain("tick %" PRIu64 ": %s has two in single focus", event->tick, event->interactor);

    if (entity < 0)
        return; /* a shot, or none */
    if (kind == TL_EVENT_CONFIGURED)
        w->altered[entity] = true;
    if (kind == TL_EVENT_CONFIGURED || kind == TL_EVENT_ENABLED || kind == TL_EVENT_DISABLED)
        w->last_signal[entity] = TL_EVENT_UNKNOWN;
    if (kind == TL_EVENT_SPAWNED)
        w->last_signal[entity] = w->last_signal[entity % CAST + CAST] = TL_EVENT_UNKNOWN;
}

static void check_replies(const stage *s, const tl_value *tick)
{
    EACH_ITEM (line, tick) {
        const tl_value *ref = tl_get(line, "ref");
        const tl_event *event;
        int replies = 0;
        for (size_t i = 0; ref && (event = tl_world_event(s->world, i)); i++)
            replies += event->ref && tl_value_equal(event->ref, ref);
        if (ref && replies != 1)
            complain("ref %" PRId64 " is answered %d times", ref->integer, replies);
    }
}

static void step_within_reason(stage *s)
{
    stage_step(s);
    if (tl_world_event(s->world, MOST_EVENTS))
        abstain();
}

static void check_promises(const story *told)
{
    static watcher w;
    stage s;
    stage_open(&s, told, (tl_workers){0});
    tl_arena *arena = tl_arena_create(NULL);
    uint32_t quiet_ticks = 0;
    EACH_ITEM (tick, &told->ticks) {
        EACH_ITEM (line, tick)
            stage_give(&s, line);
        census_ask(&s);
        step_within_reason(&s);
        uint64_t seq = w.heard.seq;
        listen_to_tick(&w.heard, &s, watch, &w);
        check_replies(&s, tick);

        census now = census_read(&s, arena);
        census_check_facts(&now, &w.heard, &s);
        bool quiet = tick->size == 0 && seq == w.heard.seq;
        for (int i = 0; i < NAMES; i++) {
            quiet &= tl_value_equal(&now.answers[i], &w.last.answers[i]);
            w.altered[i] = false;
            w.lingers[i] |= tl_get(tl_get(&now.answers[i], "trigger"), "sweep_interval") != NULL;
        }
        quiet_ticks = quiet ? quiet_ticks + 1 : 0;
        if (quiet_ticks == 1)
            census_check_geometry(&now, told, w.was_reset);
        w.last = now;
    }
    count_judged(w.heard.seq);
    stage_close(&s);
}

START_TEST(events_pair_up_and_agree_with_queries_and_geometry)
{
    ck_assert_uint_gt(try_stories(tell_a_wild_tale, check_promises, 100), 10000);
}
END_TEST

static bool is_no_error(const tl_event *event, const tl_route *route)
{
    (void)route;
    return event->kind != TL_EVENT_ERROR;
}

/* The twin is given the same. The third is spared what the first refuses, and skips when idle. */
static void compare_runs(const story *told)
{
    stage first, twin, spared;
    stage *const stages[] = {&first, &twin, &spared};
    for (size_t i = 0; i < TL_COUNT(stages); i++)
        stage_open(stages[i], told, (tl_workers){0});
    EACH_ITEM (tick, &told->ticks) {
        EACH_ITEM (line, tick) {
            /* A script that fails keeps what it did until then. */
            if (stage_give(&first, line) == TL_OK || is_op(line, "script"))
                stage_give(&spared, line);
            else
                count_judged(1);
            stage_give(&twin, line);
        }
        step_within_reason(&first);
        stage_step(&twin);
        if (tl_world_is_idle(spared.world))
            tl_world_skip(spared.world, 1);
        else
            stage_step(&spared);

        if (stage_digest(&first, NULL) != stage_digest(&twin, NULL))
            complain("tick %" PRIu64 " differs in a second run", tl_world_tick(first.world));
        if (stage_digest(&first, is_no_error) != stage_digest(&spared, is_no_error))
            complain("tick %" PRIu64 " differs without refused commands and idle steps",
                     tl_world_tick(first.world));
    }
    for (size_t i = 0; i < TL_COUNT(stages); i++)
        stage_close(stages[i]);
}

START_TEST(reruns_refused_commands_and_idle_steps_change_no_byte)
{
    ck_assert_uint_gt(try_stories(tell_a_wild_tale, compare_runs, 50), 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, events_pair_up_and_agree_with_queries_and_geometry);
    tcase_add_test(tests, reruns_refused_commands_and_idle_steps_change_no_byte);
}
