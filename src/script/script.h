/* Lua for conditions, values and scripts: bounded, deterministic, and with no state but the room's.
 */
#pragma once

#include "schema/schema.h"
#include <tripline/tripline.h>

typedef struct tl_script tl_script;

/* What a piece of Lua is about. Zero ids and a NULL event read as nil. */
typedef struct tl_script_scope {
    tl_entity_id self, object, collider, target;
    const tl_event *event;
    bool has_since; /* in a gate */
    double since;
} tl_script_scope;

/* NULL if memory runs out. The allocator must return NULL to fail, not jump. */
tl_script *tl_script_create(tl_world *world, const tl_allocator *allocator);
void tl_script_destroy(tl_script *script);

uint64_t tl_script_steps(const tl_script *script); /* that its calls have taken so far */

/* Each source is compiled once and remembered by its text; the calls below compile what is new.
 * All of them fail with TL_ERR_SCRIPT, or with TL_ERR_MEMORY if the allocator itself refused. */
tl_status tl_script_compile(tl_script *script, const char *source, tl_lua_kind kind, tl_error *err);

/* Expressions can change nothing. */
tl_status tl_script_test(tl_script *script, const char *source, const tl_script_scope *scope,
                         bool *out, tl_error *err);
tl_status tl_script_value(tl_script *script, const char *source, const tl_script_scope *scope,
                          tl_arena *arena, tl_value *out, tl_error *err);

/* Its commands may set off reactions, which may come back here before it returns. */
tl_status tl_script_run(tl_script *script, const char *source, const tl_script_scope *scope,
                        tl_error *err);
