/* A minimal fake room for testing the sandbox: the trigger `pool`, with the object `ida` inside. */
#pragma once

#include "script/room_view.h"
#include "support/suite.h"

struct tl_world {
    tl_script *script;
    uint64_t random;
    unsigned commands, inner_failures;
    unsigned long allocations, fail_at; /* the allocation with this number is refused */
    long blocks;
};

extern tl_world room;
extern const tl_script_scope pool_scope;

bool open_room(unsigned long fail_at);
void close_room(void);

/* Returns "" if the script ran, or else its error message, which is valid until the next call. */
const char *run(const char *source);

#define EXPECT_RUNS(source) ck_assert_msg(!*run(source), "%s", run(source))
void expect_failure(const char *source, const char *cause);

void add_budget_tests(TCase *tests);
void add_language_tests(TCase *tests);
