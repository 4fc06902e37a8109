#include "bots/report.h"

#include "bots/memory.h"
#include <inttypes.h>
#include <string.h>
#include <tripline/formats.h>

#define SHORTFALL 0.9 /* of the rate, below which the run is not the load that was asked for */

void report_progress(progress *last, const options *asked, const tally *counts, uint32_t playing,
                     double now)
{
    if (now < last->at + 1)
        return;
    double rate = (double)(counts->positions - last->positions) / (now - last->at);
    fprintf(stderr,
            "%4.0f s  %u of %u playing, %.0f positions/s, %" PRIu64 " events, %" PRIu64
            " crossings judged, %" PRIu64 " mismatches\n",
            now, playing, asked->players, rate, counts->events, counts->judged,
            counts->missing + counts->unexpected);
    *last = (progress){now, counts->positions};
}

/* Quoted only where that tells something. */
static tl_quoted shown(const char *name)
{
    tl_quoted quoted = tl_quote(name);
    if (strlen(quoted.text) == strlen(name) + 2 && !strchr(name, ' '))
        snprintf(quoted.text, sizeof quoted.text, "%s", name);
    return quoted;
}

void report_event(const char *bot, const tl_event *event, double now)
{
    static const char *const verbs[] = {
        [TL_EVENT_ENTER] = "enters", [TL_EVENT_EXIT] = "exits",    [TL_EVENT_FOCUS] = "focuses",
        [TL_EVENT_HOLD] = "holds",   [TL_EVENT_INTERACT] = "uses", [TL_EVENT_DENIED] = "is denied"};
    const char *what = event->trigger ? event->trigger : event->target;
    if (event->kind >= TL_COUNT(verbs) || !verbs[event->kind] || !what)
        return;
    printf("%5.1f s  %-10s %-9s %s", now, shown(bot).text, verbs[event->kind], shown(what).text);
    if (event->prompt)
        printf(": %s", tl_quote(event->prompt).text);
    if (event->reason != TL_REASON_NONE && event->reason != TL_REASON_LEFT)
        printf(" (%s)", tl_reason_name(event->reason));
    putchar('\n');
    fflush(stdout);
}

static double rate_reached(const options *asked, const outcome *run)
{
    return run->seconds > 0 ? (double)run->positions / run->seconds / asked->players : 0;
}

static uint32_t count_predictable(const atlas *world)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->site_count; i++)
        count += site_is_predictable(&world->sites[i]);
    return count;
}

static tl_value rounded(double number)
{
    return tl_float(round(number * 100) / 100);
}

static void print_json(const options *asked, const atlas *world, const outcome *run)
{
    const tally *counts = &run->counts;
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {"players", asked->players},        {"rooms", asked->rooms},
        {"joins", counts->joins},           {"failed", counts->failed},
        {"errors", counts->errors},         {"events", counts->events},
        {"crossings", counts->paired},      {"judged", counts->judged},
        {"missing", counts->missing},       {"unexpected", counts->unexpected},
        {"triggers", world->trigger_count}, {"predictable", count_predictable(world)},
        {"presses", counts->presses},       {"interacts", counts->interacts},
        {"denied", counts->denied},         {"positions", run->positions},
        {"redirects", counts->redirects},   {"rejoins", counts->gaps.count},
    };
    tl_arena *arena = world->arena;
    tl_value summary = tl_map(), latency = tl_map(), gap = tl_map();
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        tl_map_add(arena, &summary, numbers[i].key, tl_int((int64_t)numbers[i].value));
    tl_map_add(arena, &summary, "seconds", rounded(run->seconds));
    tl_map_add(arena, &summary, "rate_asked", rounded(asked->rate));
    tl_map_add(arena, &summary, "rate", rounded(rate_reached(asked, run)));
    tl_map_add(arena, &latency, "p50", rounded(durations_ms(&counts->latencies, 0.5)));
    tl_map_add(arena, &latency, "p99", rounded(durations_ms(&counts->latencies, 0.99)));
    tl_map_add(arena, &latency, "samples", tl_int((int64_t)counts->latencies.count));
    tl_map_add(arena, &summary, "latency_ms", latency);
    tl_map_add(arena, &gap, "p50", rounded(durations_ms(&counts->gaps, 0.5)));
    tl_map_add(arena, &gap, "max", rounded(counts->gaps.longest_ms));
    tl_map_add(arena, &summary, "gap_ms", gap);

    tl_buffer json = {0};
    tl_json_write(&json, &summary);
    if (json.failed || tl_arena_failed(arena))
        checked(NULL);
    printf("%.*s\n", (int)json.size, (const char *)json.bytes);
    tl_buffer_release(&json);
}

static void print_text(const options *asked, const atlas *world, const outcome *run)
{
    const tally *counts = &run->counts;
    printf("%splayers    %u for %.1f s, %" PRIu64 " joins, %" PRIu64 " failed\n",
           asked->events ? "\n" : "", asked->players, run->seconds, counts->joins, counts->failed);
    if (counts->redirects > 0)
        printf("redirects  %" PRIu64 "\n", counts->redirects);
    if (counts->gaps.count > 0)
        printf("rejoins    %" PRIu64 ", after a gap of %.2f s at the median, %.2f s at most\n",
               counts->gaps.count, durations_ms(&counts->gaps, 0.5) / 1000,
               counts->gaps.longest_ms / 1000);
    printf("rate       %.1f of %g positions a second from each\n", rate_reached(asked, run),
           asked->rate);
    printf("events     %" PRIu64 " heard\n", counts->events);
    printf("crossings  %" PRIu64 ", of which %" PRIu64 " were judged by geometry (%u of %u "
           "triggers allow it)\n",
           counts->paired, counts->judged, count_predictable(world), world->trigger_count);
    printf("presses    %" PRIu64 ": %" PRIu64 " accepted, %" PRIu64 " denied\n", counts->presses,
           counts->interacts, counts->denied);
    if (counts->latencies.count > 0)
        printf("latency    p50 %.1f ms, p99 %.1f ms from position to event\n",
               durations_ms(&counts->latencies, 0.5), durations_ms(&counts->latencies, 0.99));
    printf("verdict    %" PRIu64 " missing, %" PRIu64 " unexpected\n", counts->missing,
           counts->unexpected);
}

void report_summary(const options *asked, const atlas *world, const outcome *run)
{
    (asked->json ? print_json : print_text)(asked, world, run);
    fflush(stdout);
    if (run->counts.failed > 0 || run->seconds == 0)
        return;
    if (run->counts.judged == 0)
        fputs("warning: no crossing could be judged by geometry\n", stderr);
    if (asked->pattern != PATTERN_CHURN && rate_reached(asked, run) < SHORTFALL * asked->rate)
        fprintf(stderr,
                "warning: the bots reached %.1f of %g Hz, so the server had less load than "
                "was asked for\n",
                rate_reached(asked, run), asked->rate);
}
