/* Turns a `hello` into what a world needs to admit a player. A server and `tripline run` share
 * this, so that a level test joins as a real player does. There is no shared state. */
#pragma once

#include "host/interest_api.h"
#include "schema/session.h"

tl_status tl_hello_check_fields_for_role(const tl_hello *hello, tl_error *err);
tl_status tl_hello_check_prefab(const tl_hello *hello, const tl_world *world, tl_error *err);

/* A resuming client resends its old token, which must not restore tags that it has since lost. */
bool tl_hello_has_new_token(const tl_hello *hello);

/* What to ask tl_world_choose_start, which borrows from the hello; and how to apply its answer. */
tl_start_def tl_hello_start_def(const tl_hello *hello, bool is_trusted);
void tl_hello_set_start(tl_hello *hello, const tl_start *start);

/* The first snapshot of a player that is about to be spawned is judged from its starting place. The
 * result has no `owner`, and borrows from the arguments. */
tl_viewer_def tl_hello_viewer_def(const tl_hello *hello, const char *entity_name, bool spawns,
                                  tl_world *world, tl_arena *arena);

/* Whether a client with only these kinds of event needs tl_viewer_set_filtered. */
static inline bool tl_kinds_omit_view_changes(uint64_t kinds)
{
    const uint64_t both = TL_EVENT_BIT(TL_EVENT_APPEARED) | TL_EVENT_BIT(TL_EVENT_DISAPPEARED);
    return (kinds & both) != both;
}

/* The fields for tl_world_join. For a `resumed` player, only the tags, team and vars apply. */
tl_value tl_hello_join_fields(const tl_hello *hello, const char *entity_name, bool resumed,
                              tl_arena *arena);
