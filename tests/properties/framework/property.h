/* Stories: a random world and what is done to it, told to a check that may complain.
 *
 *     TRIPLINE_ROUNDS=100   tries a hundred times as many seeds
 *     TRIPLINE_FIRST=5000   starts at this seed
 *     TRIPLINE_SEED=17      tries only this one */
#pragma once

#include "host.h"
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
    const rule *rules; /* ended by a NULL name; rules for shapes come with them */
    double extra_odds; /* makes all that is optional this much likelier; 1 doubles the odds */
} generator;

tl_value generate_value(generator *a, const char *pattern, ...) TL_PRINTF(2, 3);
bool chance(generator *a, double percent);
uint32_t pick(generator *a, uint32_t count);

/* trial.c. Each check runs in a process of its own, so a crash is shrunk like any complaint. */
typedef test_case case_generator(generator *a);
typedef void check(const test_case *s);

/* Fails the test with the smallest story that it finds for the first complaint. Returns the sum of
 * what the checks have counted, so that a test can tell that they had something to judge. */
uint64_t check_property(case_generator *generate, check *property, uint32_t seeds);
void count_checked(uint64_t count);
_Noreturn void fail_case(const char *format, ...) TL_PRINTF(1, 2);
_Noreturn void discard_case(void); /* the story has gone beyond what this check can judge */

/* play.c */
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
void fixture_close(fixture *s); /* complains of a leak */
void fixture_step(fixture *s);
tl_status fixture_submit(fixture *s, const tl_value *line);
tl_value command_of(tl_arena *arena, const tl_value *line);
bool is_op(const tl_value *line, const char *op);
bool same(const char *a, const char *b); /* false if either is NULL */
tl_vec3 vector_of(const tl_value *list);

/* A hash of the bytes of the last step's events. `wanted` may be NULL. */
uint64_t fixture_digest(fixture *s, bool (*wanted)(const tl_event *event, const tl_route *route));
