/* One world, driven through the library's interface, with a text log of its events. */
#pragma once

#include "base/base.h"
#include "host/host_api.h"
#include "support/suite.h"

extern tl_world *world;

void create_world(const char *world_file);
void destroy_world(void);

/* Commands are YAML without the braces: "op: spawn, name: ann". */
tl_status submit_as(const tl_sender *sender, const char *format, ...) TL_PRINTF(2, 3);
#define SUBMIT(...) ck_assert_int_eq(submit_as(NULL, __VA_ARGS__), TL_OK)

void move_to(const char *name, double x, double y, double z);
void run_ticks(int count);

/* Returns the events since the last call, such as "2 enter pool ann; 3 exit pool ann left". The log
 * has the events of objects and of interactors, and errors. */
const char *take_event_log(void);
#define EXPECT(events) ck_assert_str_eq(take_event_log(), events)
