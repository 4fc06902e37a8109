#include "bots/report.h"

#include "bots/util/alloc.h"
#include <inttypes.h>
#include <stdio.h>
#include <tripline/formats.h>

#define MIN_RATE_FRACTION 0.9 /* Below this share of the requested rate, the summary warns. */

void bot_print_progress(bot_progress *last, const bot_run *run, uint32_t playing, double now)
{
    const bot_counters *counters = &run->counters;
    if (now < last->at + 1)
        return;
    double rate = (double)(counters->positions - last->positions) / (now - last->at);
    fprintf(stderr,
            "%4.0f s  %u of %u playing, %.0f positions/s, %" PRIu64 " events, %" PRIu64
            " crossings judged, %" PRIu64 " mismatches\n",
            now, playing, run->options->players, rate, counters->events, counters->judged,
            counters->missing + counters->unexpected);
    *last = (bot_progress){now, counters->positions};
}

/* Leaves the quotes off a name that has no spaces and needs no escapes. */
static tl_quoted quote_if_needed(const char *name)
{
    tl_quoted quoted = tl_quote(name);
    if (strlen(quoted.text) == strlen(name) + 2 && !strchr(name, ' '))
        snprintf(quoted.text, sizeof quoted.text, "%s", name);
    return quoted;
}

void bot_print_event(const char *bot, const tl_event *event, double now)
{
    static const char *const verbs[] = {[TL_EVENT_ENTER] = "enters",
                                        [TL_EVENT_EXIT] = "exits",
                                        [TL_EVENT_FOCUS] = "focuses",
                                        [TL_EVENT_HOLD] = "holds",
                                        [TL_EVENT_INTERACT] = "uses",
                                        [TL_EVENT_DENIED] = "is denied",
                                        [TL_EVENT_TELEPORTED] = "runs into",
                                        [TL_EVENT_ATTACHED] = "gets on",
                                        [TL_EVENT_DETACHED] = "gets off",
                                        [TL_EVENT_ACT] = "performs",
                                        [TL_EVENT_HIT] = "hits"};
    const char *what = event->trigger  ? event->trigger
                       : event->target ? event->target
                                       : event->name;
    if (event->kind == TL_EVENT_TELEPORTED)
        what = tl_get_text(event->details, "by");
    if (event->kind >= TL_COUNT(verbs) || !verbs[event->kind] || !what)
        return;
    printf("%5.1f s  %-10s %-9s %s", now, quote_if_needed(bot).text, verbs[event->kind],
           quote_if_needed(what).text);
    if (event->prompt)
        printf(": %s", tl_quote(event->prompt).text);
    if (event->reason != TL_REASON_NONE && event->reason != TL_REASON_LEFT)
        printf(" (%s)", tl_reason_name(event->reason));
    putchar('\n');
    fflush(stdout);
}

void bot_print_heard_event(const char *bot, const tl_event *event, double now)
{
    const char *verb = event->kind == TL_EVENT_ENTER      ? "enter"
                       : event->kind == TL_EVENT_INTERACT ? "use"
                                                          : NULL;
    if (!verb || !event->seq)
        return;
    printf("%5.1f s  %-10s %-9s %s %s %s\n", now, quote_if_needed(bot).text, "hears",
           quote_if_needed(event->object).text, verb,
           quote_if_needed(event->trigger ? event->trigger : event->target).text);
    fflush(stdout);
}

static double rate_reached(const bot_run *run)
{
    return run->seconds > 0 ? (double)run->positions / run->seconds / run->options->players : 0;
}

static double mean_speed(const bot_run *run)
{
    return run->seconds > 0 ? run->metres / run->seconds / run->options->players : 0;
}

static uint64_t count_put_backs(const bot_counters *counters)
{
    return counters->blocked_by_walls + counters->blocked_by_doors + counters->too_fast;
}

static double put_backs_per_player_minute(const bot_run *run)
{
    double minutes = run->seconds / 60 * run->options->players;
    return minutes > 0 ? (double)count_put_backs(&run->counters) / minutes : 0;
}

static uint32_t count_predictable(const bot_world *world)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->entity_count; i++)
        count += bot_entity_is_predictable(&world->entities[i]);
    return count;
}

static tl_value rounded(double number)
{
    return tl_float(round(number * 100) / 100);
}

static void print_json(const bot_run *run)
{
    const bot_counters *counters = &run->counters;
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {"players", run->options->players},
        {"rooms", run->options->rooms},
        {"joins", counters->joins},
        {"failed", counters->failed},
        {"errors", counters->errors},
        {"events", counters->events},
        {"crossings", counters->crossings},
        {"judged", counters->judged},
        {"range_checks", counters->range_checks},
        {"views_dropped", counters->views_dropped},
        {"missing", counters->missing},
        {"unexpected", counters->unexpected},
        {"triggers", run->world->trigger_count},
        {"predictable", count_predictable(run->world)},
        {"presses", counters->presses},
        {"interacts", counters->interacts},
        {"denied", counters->denied},
        {"acts", counters->acts},
        {"rides", counters->rides},
        {"positions", run->positions},
        {"redirects", counters->redirects},
        {"rejoins", counters->outages.count},
    };
    tl_arena *arena = run->world->arena;
    tl_value summary = tl_map();
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        tl_map_add(arena, &summary, numbers[i].key, tl_int((int64_t)numbers[i].value));
    tl_map_add(arena, &summary, "verified", tl_bool(bot_counters_verify(counters)));
    tl_map_add(arena, &summary, "seconds", rounded(run->seconds));
    tl_map_add(arena, &summary, "rate_asked", rounded(run->options->rate));
    tl_map_add(arena, &summary, "rate", rounded(rate_reached(run)));
    tl_map_add(arena, &summary, "speed", rounded(mean_speed(run)));
    tl_map_add(arena, &summary, "put_back",
               TL_MAP_OF(arena, {"walls", tl_int((int64_t)counters->blocked_by_walls)},
                         {"doors", tl_int((int64_t)counters->blocked_by_doors)},
                         {"too_fast", tl_int((int64_t)counters->too_fast)},
                         {"per_player_minute",
                          tl_float(round(put_backs_per_player_minute(run) * 1e4) / 1e4)}));
    const bot_histogram *latencies = &counters->latencies, *outages = &counters->outages;
    tl_map_add(arena, &summary, "latency_ms",
               TL_MAP_OF(arena, {"p50", rounded(bot_histogram_ms(latencies, 0.5))},
                         {"p99", rounded(bot_histogram_ms(latencies, 0.99))},
                         {"samples", tl_int((int64_t)latencies->count)}));
    tl_map_add(arena, &summary, "gap_ms",
               TL_MAP_OF(arena, {"p50", rounded(bot_histogram_ms(outages, 0.5))},
                         {"max", rounded(outages->longest_ms)}));

    tl_buffer json = {.allocator = bot_allocator};
    tl_json_write(&json, &summary);
    printf("%.*s\n", (int)json.size, (const char *)json.bytes);
    tl_buffer_release(&json);
}

static void print_text(const bot_run *run)
{
    const bot_counters *counters = &run->counters;
    printf("%splayers    %u for %.1f s, %" PRIu64 " joins, %" PRIu64 " failed\n",
           run->options->events ? "\n" : "", run->options->players, run->seconds, counters->joins,
           counters->failed);
    if (counters->redirects > 0)
        printf("redirects  %" PRIu64 "\n", counters->redirects);
    if (counters->outages.count > 0)
        printf("rejoins    %" PRIu64 ", after a gap of %.2f s at the median, %.2f s at most\n",
               counters->outages.count, bot_histogram_ms(&counters->outages, 0.5) / 1000,
               counters->outages.longest_ms / 1000);
    printf("rate       %.1f of %g positions a second from each\n", rate_reached(run),
           run->options->rate);
    printf("speed      %.1f m/s on average, including stops\n", mean_speed(run));
    printf("put back   %" PRIu64 " (%" PRIu64 " by walls, %" PRIu64 " by doors, %" PRIu64
           " too fast), %.3f per player-minute\n",
           count_put_backs(counters), counters->blocked_by_walls, counters->blocked_by_doors,
           counters->too_fast, put_backs_per_player_minute(run));
    printf("events     %" PRIu64 " heard\n", counters->events);
    printf("crossings  %" PRIu64 ", of which %" PRIu64 " were judged by geometry (%u of %u "
           "triggers allow it)\n",
           counters->crossings, counters->judged, count_predictable(run->world),
           run->world->trigger_count);
    printf("views      %" PRIu64 " checked against the range to another bot\n",
           counters->range_checks);
    printf("presses    %" PRIu64 ": %" PRIu64 " accepted, %" PRIu64 " denied\n", counters->presses,
           counters->interacts, counters->denied);
    if (counters->acts > 0)
        printf("acts       %" PRIu64 "\n", counters->acts);
    if (counters->rides > 0)
        printf("rides      %" PRIu64 "\n", counters->rides);
    if (counters->latencies.count > 0)
        printf("latency    p50 %.1f ms, p99 %.1f ms from position to event\n",
               bot_histogram_ms(&counters->latencies, 0.5),
               bot_histogram_ms(&counters->latencies, 0.99));
    printf("verdict    %" PRIu64 " missing, %" PRIu64 " unexpected%s\n", counters->missing,
           counters->unexpected,
           counters->judged == 0 ? ", but NOT VERIFIED: nothing was judged" : "");
}

static const char *cause_of_no_verdict(const bot_world *world)
{
    uint32_t admitting = 0, judgeable = 0;
    for (const bot_entity *entity = world->entities; entity < world->entities + world->entity_count;
         entity++) {
        admitting += entity->detected_colliders != 0;
        judgeable += entity->detected_colliders != 0 && bot_entity_is_predictable(entity);
    }
    if (world->trigger_count == 0)
        return "the world file has no trigger";
    if (admitting == 0)
        return "no trigger admits these bots; try --tag, --team or --prefab";
    if (judgeable == 0)
        return "geometry alone decides none of the triggers that admit these bots";
    return "no bot passed through a trigger that geometry decides; try more --seconds";
}

static void explain_why_unverified(const bot_run *run)
{
    bool is_allowed = run->options->allow_unverified;
    fprintf(stderr, "%s: no crossing could be judged: %s%s\n",
            is_allowed ? "warning" : "tripline-bots", cause_of_no_verdict(run->world),
            is_allowed ? "" : ". For load alone, pass --allow-unverified");
}

void bot_print_summary(const bot_run *run)
{
    (run->options->json ? print_json : print_text)(run);
    fflush(stdout);
    if (run->counters.failed == 0 && run->counters.judged == 0)
        explain_why_unverified(run);
    if (run->counters.failed > 0 || run->seconds == 0)
        return;
    if (run->options->speed > run->world->player.max_speed)
        fprintf(stderr, "warning: the bots kept to their prefab's max_speed of %g m/s\n",
                run->world->player.max_speed);
    if (run->counters.views_dropped > 0)
        fprintf(stderr,
                "warning: %" PRIu64
                " views were not checked, because the bots see too much to keep it all\n",
                run->counters.views_dropped);
    if (bot_world_is_outdated(run->world))
        fputs("warning: the world file has changed, so the bots stopped checking audiences\n",
              stderr);
    if (run->options->pattern != BOT_PATTERN_CHURN &&
        rate_reached(run) < MIN_RATE_FRACTION * run->options->rate)
        fprintf(stderr,
                "warning: the bots reached %.1f of %g Hz, so the server had less load than "
                "was asked for\n",
                rate_reached(run), run->options->rate);
}
