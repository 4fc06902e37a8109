/* A small framework for property tests. A generator makes a test case from a seed: a random world
 * file and the commands of each tick. A property runs the case, and a case that fails is shrunk.
 *
 *     TRIPLINE_ROUNDS=100   tries a hundred times as many seeds
 *     TRIPLINE_FIRST=5000   starts at this seed
 *     TRIPLINE_SEED=17      tries only this seed */
#pragma once

#include "base/each.h"
#include "host/interest_api.h"
#include "support/suite.h"
#include <tripline/formats.h>

/* `ticks` has a list of commands for each tick. A command may have two extra fields: `player` names
 * its sender, and `by_id` sends it through tl_world_move or tl_world_move_player.
 * {op: disconnect, player} calls tl_world_disconnect, {op: join, player, as} calls tl_world_join,
 * and {op: hello, player, pos, yaw} lets the world choose where an untrusted player joins. */
typedef struct test_case {
    tl_value world, ticks;
    const void *facts; /* what the generator knows of the world, which is then not shrunk */
    bool keeps_keys;   /* shrinking removes only whole entities and commands */
} test_case;

/* grammar.c. A pattern expands to YAML. <a|b> is one of the two, <30% a> appears in 30% of cases,
 * <1..9> is a whole number, <0.5..9.0> is any number, and @name is the pattern of that rule. */
typedef struct rule {
    const char *name, *pattern;
} rule;

typedef struct generator {
    uint64_t random;
    tl_arena *arena;
    const rule *rules; /* ends with a NULL name; the rules for shapes are built in */
    double extra_odds; /* raises the odds of optional parts; 1 doubles them */
} generator;

tl_value generate_value(generator *gen, const char *pattern, ...) TL_PRINTF(2, 3);
bool chance(generator *gen, double percent);
uint32_t pick(generator *gen, uint32_t count);

/* runner.c. Each case runs in a process of its own, so a crash is shrunk like any other failure. */
typedef test_case case_generator(generator *gen);
typedef void check(const test_case *input);

/* Fails the test with the smallest case that still shows the first failure. Returns the sum of all
 * count_checked calls, so that a test can assert that it has checked something. */
uint64_t check_property(case_generator *generate, check *property, uint32_t seeds);
void count_checked(uint64_t count);
/* Further counters, which a test numbers itself. They hold the sums of the last check_property. */
enum { TALLIES = 4 };
extern uint64_t *tallies;
_Noreturn void fail_case(const char *format, ...) TL_PRINTF(1, 2);
_Noreturn void discard_case(void); /* the property cannot check this case */

/* read_only.c. Loads the level as a template for `def`. Destroy its worlds first. */
typedef struct read_only_template read_only_template;
read_only_template *read_only_template_create(const tl_value *level, tl_world_def *def);
void read_only_template_destroy(read_only_template *self); /* ignores NULL */

/* fixture.c */
typedef struct alloc_counter {
    uint64_t allocations, bytes;
    uint64_t fail_at; /* this allocation is refused; 0 for none */
} alloc_counter;

tl_allocator counting_allocator(alloc_counter *counter); /* for one thread */

typedef struct fixture {
    tl_world *world;
    tl_arena *arena; /* is reset by each step */
    alloc_counter memory;
    read_only_template *shared; /* or NULL */
} fixture;

/* The first makes its world from a template, as the server does. */
void fixture_open(fixture *fix, const test_case *input, tl_workers workers);
void fixture_open_unshared(fixture *fix, const test_case *input);
void fixture_close(fixture *fix);       /* fails the case if the world has leaked */
void fixture_update_time(fixture *fix); /* the real time follows the ticks; a step does this */
void fixture_step(fixture *fix);
tl_status fixture_submit(fixture *fix, const tl_value *line);
tl_value command_of(tl_arena *arena, const tl_value *line); /* drops the two extra fields */
bool is_op(const tl_value *line, const char *op);
bool same(const char *a, const char *b); /* false if either is NULL */
tl_vec3 vector_of(const tl_value *list);
tl_quat quat_of(const tl_value *list);

/* A hash of the bytes of the last step's events. `wanted` may be NULL. */
uint64_t fixture_digest(fixture *fix, bool (*wanted)(const tl_event *event, const tl_route *route));
