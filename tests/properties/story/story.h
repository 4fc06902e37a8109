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
typedef struct story {
    tl_value world, ticks;
} story;

#define EACH_ITEM(item, list)                                                                      \
    for (const tl_value *item##_list = (list),                                                     \
                        *item = item##_list && item##_list->size ? item##_list->items : NULL;      \
         item && item < item##_list->items + item##_list->size; item++)

/* grammar.c. In a pattern, <a|b> is one of the two, <30% a> is there that often, <1..9> is a whole
 * number, <0.5..9.0> is any number, and @name is the pattern of that rule. The result is YAML. */
typedef struct rule {
    const char *name, *pattern;
} rule;

typedef struct author {
    uint64_t random;
    tl_arena *arena;
    const rule *rules; /* ended by a NULL name; rules for shapes come with them */
    double zeal;       /* makes all that is optional this much likelier; 1 doubles the odds */
} author;

tl_value invent(author *a, const char *pattern, ...) TL_PRINTF(2, 3);
bool chance(author *a, double percent);
uint32_t pick(author *a, uint32_t count);

/* trial.c. Each check runs in a process of its own, so a crash is shrunk like any complaint. */
typedef story teller(author *a);
typedef void check(const story *s);

/* Fails the test with the smallest story that it finds for the first complaint. Returns the sum of
 * what the checks have counted, so that a test can tell that they had something to judge. */
uint64_t try_stories(teller *tell, check *judge, uint32_t seeds);
void count_judged(uint64_t count);
_Noreturn void complain(const char *format, ...) TL_PRINTF(1, 2);
_Noreturn void abstain(void); /* the story has gone beyond what this check can judge */

/* play.c */
typedef struct meter {
    uint64_t allocations, bytes;
    uint64_t fail_at; /* this allocation is refused; 0 for none */
} meter;

tl_allocator metered(meter *m); /* for one thread */

typedef struct stage {
    tl_world *world;
    tl_arena *arena; /* is reset by each step */
    meter meter;
} stage;

void stage_open(stage *s, const story *told, tl_workers workers);
void stage_close(stage *s); /* complains of a leak */
void stage_step(stage *s);
tl_status stage_give(stage *s, const tl_value *line);
tl_value command_of(tl_arena *arena, const tl_value *line);
bool is_op(const tl_value *line, const char *op);
bool same(const char *a, const char *b); /* false if either is NULL */
tl_vec3 vector_of(const tl_value *list);

/* A hash of the bytes of the last step's events. `wanted` may be NULL. */
uint64_t stage_digest(stage *s, bool (*wanted)(const tl_event *event, const tl_route *route));
