/* Runs a property on many seeds, and shrinks and prints the first case that fails. */
#include "framework/property.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 100, MAX_SHRINKING_RUNS = 4000 };

/* Shared with the child process that runs the property. Two failures count as the same if they have
 * the same format string. */
static struct outcome {
    const char *kind;
    char message[1024];
    uint64_t checked, discarded, tallies[TALLIES];
} * outcome;
static bool is_child;
uint64_t *tallies;

void count_checked(uint64_t count)
{
    outcome->checked += count;
}

void fail_case(const char *format, ...)
{
    char message[sizeof outcome->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!is_child)
        ck_abort_msg("%s", message);
    memcpy(outcome->message, message, sizeof message);
    outcome->kind = format;
    _exit(EXIT_SUCCESS);
}

void discard_case(void)
{
    outcome->discarded++;
    _exit(EXIT_SUCCESS);
}

static const char *run_in_child(const test_case *input, check *property, bool quietly)
{
    outcome->kind = NULL;
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        is_child = true;
        if (quietly)
            close(STDERR_FILENO);
        signal(SIGALRM, SIG_DFL);
        alarm(TIMEOUT_SECONDS);
        property(input);
        _exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    if (status != 0)
        snprintf(outcome->message, sizeof outcome->message, "%s",
                 outcome->kind = "it crashed or hung");
    return outcome->kind;
}

typedef struct shrinker {
    test_case *test_case;
    check *property;
    const char *kind;
    uint32_t trials, removals;
} shrinker;

/* Removes some items, and puts them back unless the case still fails in the same way. */
static bool try_removing(shrinker *s, tl_value *value, uint32_t first, uint32_t count)
{
    if (++s->trials > MAX_SHRINKING_RUNS)
        return false;
    size_t size = value->kind == TL_MAP ? sizeof(tl_member) : sizeof(tl_value);
    tl_value whole = *value;
    char *all = (char *)whole.items, *rest = malloc(whole.size * size);
    memcpy(rest, all, first * size);
    memcpy(rest + first * size, all + (first + count) * size, (whole.size - first - count) * size);
    *value = (tl_value){whole.kind, whole.size - count, .items = (tl_value *)rest};
    bool fails = run_in_child(s->test_case, s->property, true) == s->kind;
    if (fails) {
        whole.size -= count;
        memcpy(all, rest, whole.size * size);
    }
    *value = whole;
    free(rest);
    s->removals += fails;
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
            try_removing(s, value, end - run, run);
}

static void shrink(test_case *input, check *property)
{
    shrinker s = {input, property, outcome->kind, .removals = 1};
    while (s.removals > 0) {
        s.removals = 0;
        if (input->keeps_keys)
            shrink_at_depth(&s, (tl_value *)tl_get(&input->world, "entities"), 0);
        for (int depth = 0; depth < (input->keeps_keys ? 2 : 8); depth++) {
            shrink_at_depth(&s, &input->ticks, depth);
            if (!input->facts && !input->keeps_keys)
                shrink_at_depth(&s, &input->world, depth + 1);
        }
    }
    run_in_child(input, property, false);
}

static void print_line(const char *prefix, const tl_value *value)
{
    tl_buffer json = {0};
    tl_json_write(&json, value);
    fprintf(stderr, "%s%.*s\n", prefix, (int)json.size, (const char *)json.bytes);
    tl_buffer_release(&json);
}

static void report(tl_arena *arena, const test_case *input, uint64_t seed)
{
    fprintf(stderr, "\nTRIPLINE_SEED=%" PRIu64 ": %s\ncat > world.json <<'END'\n", seed,
            outcome->message);
    print_line("", &input->world);
    fputs("END\ntripline run world.json <<'END'\n", stderr);
    EACH_ITEM (tick, &input->ticks) {
        EACH_ITEM (line, tick) {
            tl_value command = command_of(arena, line);
            if (command.size != line->size)
                print_line("# A script cannot express  ", line);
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

uint64_t check_property(case_generator *generate, check *property, uint32_t seeds)
{
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(outcome != MAP_FAILED);
    tallies = outcome->tallies;
    bool single = getenv("TRIPLINE_SEED");
    uint64_t first = setting("TRIPLINE_SEED", setting("TRIPLINE_FIRST", 1));
    uint64_t count = single ? 1 : seeds * setting("TRIPLINE_ROUNDS", 1);
    tl_arena *arena = tl_arena_create(NULL);
    for (uint64_t seed = first; seed < first + count; seed++) {
        tl_arena_reset(arena);
        test_case input = generate(&(generator){.random = seed, .arena = arena});
        if (!run_in_child(&input, property, true))
            continue;
        fprintf(stderr, "shrinking seed %" PRIu64 ": %s\n", seed, outcome->message);
        shrink(&input, property);
        report(arena, &input, seed);
        ck_abort_msg("seed %" PRIu64 ": %s", seed, outcome->message);
    }
    tl_arena_destroy(arena);
    if (getenv("TRIPLINE_ROUNDS"))
        fprintf(stderr, "%" PRIu64 " seeds, %" PRIu64 " discarded, %" PRIu64 " checked\n", count,
                outcome->discarded, outcome->checked);
    if (single) /* one case need not reach what a test requires of all */
        memset(outcome->tallies, 0xff, sizeof outcome->tallies);
    return single ? UINT64_MAX : outcome->checked;
}
