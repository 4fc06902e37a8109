/* A small framework for property tests. A generator makes a test case from a seed: a random world
 * file and the commands of each tick. A property runs the case, and a case that fails is shrunk.
 *
 *     TRIPLINE_ROUNDS=100   tries a hundred times as many seeds
 *     TRIPLINE_FIRST=5000   starts at this seed
 *     TRIPLINE_SEED=17      tries only this seed */
#pragma once

#include "host/host_api.h"
#include "support/suite.h"
#include <tripline/formats.h>

/* `ticks` has a list of commands for each tick. Beside its own fields a command may have `player`,
 * who then sends it, or `by_id` for tl_world_move. {op: disconnect, player} is a disconnect, and
 * {op: join, player, as} is tl_world_join. */
typedef struct test_case {
    tl_value world, ticks;
} test_case;

#define EACH_ITEM(item, list)                                                                      \
    for (const tl_value *item##_list = (list),                                                     \
                        *item = item##_list && item##_list->size ? item##_list->items : NULL;      \
         item && item < item##_list->items + item##_list->size; item++)

/* grammar.c. In a pattern, <a|b> is one of the two, <30% a> is there that often, <1..9> is a whole
 * number, <0.5..9.0> is any number, and @name is the pattern of that rule. The result is YAML. */
typedef struct rule {
    const char *name, *pattern;
} rule;

typedef struct generator {
    uint64_t random;
    tl_arena *arena;
    const rule *rules; /* ends with a NULL name; the rules for shapes are built in */
    double extra_odds; /* raises the odds of optional parts; 1 doubles them */
} generator;

tl_value generate_value(generator *a, const char *pattern, ...) TL_PRINTF(2, 3);
bool chance(generator *a, double percent);
uint32_t pick(generator *a, uint32_t count);

/* runner.c. Each case runs in a process of its own, so a crash is shrunk like any other failure. */
typedef test_case case_generator(generator *a);
typedef void check(const test_case *s);

/* Fails the test with the smallest case that still shows the first failure. Returns the sum of all
 * count_checked calls, so that a test can assert that it has checked something. */
uint64_t check_property(case_generator *generate, check *property, uint32_t seeds);
void count_checked(uint64_t count);
_Noreturn void fail_case(const char *format, ...) TL_PRINTF(1, 2);
_Noreturn void discard_case(void); /* the property cannot check this case */

/* fixture.c */
typedef struct alloc_counter {
    uint64_t allocations, bytes;
    uint64_t fail_at; /* this allocation is refused; 0 for none */
} alloc_counter;

tl_allocator counting_allocator(alloc_counter *m); /* for one thread */

typedef struct fixture {
    tl_world *world;
    tl_arena *arena; /* is reset by each step */
    alloc_counter alloc_counter;
} fixture;

void fixture_open(fixture *s, const test_case *input, tl_workers workers);
void fixture_close(fixture *s); /* fails the case if the world has leaked */
void fixture_step(fixture *s);
tl_status fixture_submit(fixture *s, const tl_value *line);
tl_value command_of(tl_arena *arena, const tl_value *line);
bool is_op(const tl_value *line, const char *op);
bool same(const char *a, const char *b); /* false if either is NULL */
tl_vec3 vector_of(const tl_value *list);

/* A hash of the bytes of the last step's events. `wanted` may be NULL. */
uint64_t fixture_digest(fixture *s, bool (*wanted)(const tl_event *event, const tl_route *route));
