/* Trying seeds, and shrinking the story of one that fails. */
#include "story/story.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 100, MOST_SHRINKING_TRIALS = 4000 };

/* Shared with the process that runs the check. Complaints with one format are of one kind. */
static struct verdict {
    const char *kind;
    char complaint[1024];
    uint64_t judged, abstained;
} * verdict;

void count_judged(uint64_t count)
{
    verdict->judged += count;
}

void complain(const char *format, ...)
{
    char complaint[sizeof verdict->complaint];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    if (!verdict)
        ck_abort_msg("%s", complaint);
    memcpy(verdict->complaint, complaint, sizeof complaint);
    verdict->kind = format;
    _exit(EXIT_SUCCESS);
}

void abstain(void)
{
    verdict->abstained++;
    _exit(EXIT_SUCCESS);
}

static const char *trial(const story *s, check *judge, bool quietly)
{
    verdict->kind = NULL;
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        if (quietly)
            close(STDERR_FILENO);
        signal(SIGALRM, SIG_DFL);
        alarm(PATIENCE_SECONDS);
        judge(s);
        _exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    if (status != 0)
        snprintf(verdict->complaint, sizeof verdict->complaint, "%s",
                 verdict->kind = "it crashed or hung");
    return verdict->kind;
}

typedef struct shrinker {
    story *story;
    check *judge;
    const char *kind;
    uint32_t trials, cuts;
} shrinker;

/* Keeps the cut if the story still fails in the same way. */
static bool cut(shrinker *s, tl_value *value, uint32_t first, uint32_t count)
{
    if (++s->trials > MOST_SHRINKING_TRIALS)
        return false;
    size_t size = value->kind == TL_MAP ? sizeof(tl_member) : sizeof(tl_value);
    tl_value whole = *value;
    char *all = (char *)whole.items, *rest = malloc(whole.size * size);
    memcpy(rest, all, first * size);
    memcpy(rest + first * size, all + (first + count) * size, (whole.size - first - count) * size);
    *value = (tl_value){whole.kind, whole.size - count, .items = (tl_value *)rest};
    bool fails = trial(s->story, s->judge, true) == s->kind;
    if (fails) {
        whole.size -= count;
        memcpy(all, rest, whole.size * size);
    }
    *value = whole;
    free(rest);
    s->cuts += fails;
    return fails;
}

static void shrink_at_depth(shrinker *s, tl_value *value, int depth)
{
    bool is_map = value->kind == TL_MAP;
    if (!is_map && (value->kind != TL_LIST || value->size == 0 || value->items[0].kind < TL_TEXT))
        return;
    for (uint32_t i = 0; depth > 0 && i < value->size; i++)
        shrink_at_depth(s, (tl_value *)(is_map ? &value->members[i].value : &value->items[i]),
                        depth - 1);
    for (uint32_t run = is_map ? 1 : (value->size + 1) / 2; depth == 0 && run > 0; run /= 2)
        for (uint32_t end = value->size; end >= run; end -= run)
            cut(s, value, end - run, run);
}

static void shrink(story *told, check *judge)
{
    shrinker s = {told, judge, verdict->kind, .cuts = 1};
    while (s.cuts > 0) {
        s.cuts = 0;
        for (int depth = 0; depth < 8; depth++) {
            shrink_at_depth(&s, &told->ticks, depth);
            shrink_at_depth(&s, &told->world, depth + 1);
        }
    }
    trial(told, judge, false);
}

static void print_line(const char *prefix, const tl_value *value)
{
    tl_buffer json = {0};
    tl_json_write(&json, value);
    fprintf(stderr, "%s%.*s\n", prefix, (int)json.size, (const char *)json.bytes);
    tl_buffer_release(&json);
}

static void report(tl_arena *arena, const story *s, uint64_t seed)
{
    fprintf(stderr, "\nTRIPLINE_SEED=%" PRIu64 ": %s\ncat > world.json <<'END'\n", seed,
            verdict->complaint);
    print_line("", &s->world);
    fputs("END\ntripline run world.json <<'END'\n", stderr);
    EACH_ITEM (tick, &s->ticks) {
        EACH_ITEM (line, tick) {
            tl_value command = command_of(arena, line);
            if (command.size != line->size)
                print_line("# A script cannot quite say ", line);
            if (!is_op(line, "disconnect"))
                print_line("", &command);
        }
        fputs("{\"op\":\"step\"}\n", stderr);
    }
    fputs("END\n", stderr);
}

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

uint64_t try_stories(teller *tell, check *judge, uint32_t seeds)
{
    verdict =
        mmap(NULL, sizeof *verdict, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(verdict != MAP_FAILED);
    bool single = getenv("TRIPLINE_SEED");
    uint64_t first = setting("TRIPLINE_SEED", setting("TRIPLINE_FIRST", 1));
    uint64_t count = single ? 1 : seeds * setting("TRIPLINE_ROUNDS", 1);
    tl_arena *arena = tl_arena_create(NULL);
    for (uint64_t seed = first; seed < first + count; seed++) {
        tl_arena_reset(arena);
        story s = tell(&(author){.random = seed, .arena = arena});
        if (!trial(&s, judge, true))
            continue;
        shrink(&s, judge);
        report(arena, &s, seed);
        ck_abort_msg("seed %" PRIu64 ": %s", seed, verdict->complaint);
    }
    tl_arena_destroy(arena);
    if (getenv("TRIPLINE_ROUNDS"))
        fprintf(stderr, "%" PRIu64 " seeds, %" PRIu64 " cut short, %" PRIu64 " judged\n", count,
                verdict->abstained, verdict->judged);
    return single ? UINT64_MAX : verdict->judged;
}
