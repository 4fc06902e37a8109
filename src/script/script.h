/* Runs Lua for conditions, values and scripts. Calls are bounded and deterministic, and keep no
 * state outside the room. Each world has its own tl_script, which only the world's thread uses. */
#pragma once

#include "schema/schema.h"
#include <tripline/tripline.h>

typedef struct tl_script tl_script;

/* The entities and the event that Lua can refer to. Zero ids and a NULL event read as nil. */
typedef struct tl_script_scope {
    tl_entity_id self, object, collider, target;
    const tl_event *event;
    const double *since; /* a gate's seconds since it last ran; otherwise NULL */
} tl_script_scope;

/* Returns NULL if memory runs out. The allocator must fail by returning NULL, not by longjmp. */
tl_script *tl_script_create(tl_world *world, const tl_allocator *allocator);
void tl_script_destroy(tl_script *script);

uint64_t tl_script_steps(const tl_script *script); /* the total of all calls so far */

/* Sources are compiled on first use and cached. This and the calls below fail with TL_ERR_SCRIPT,
 * or with TL_ERR_MEMORY if the allocator fails. */
tl_status tl_script_compile(tl_script *script, const char *source, tl_lua_kind kind, tl_error *err);

/* These two evaluate an expression, which cannot change the room. */
tl_status tl_script_test(tl_script *script, const char *source, const tl_script_scope *scope,
                         bool *out, tl_error *err);
tl_status tl_script_value(tl_script *script, const char *source, const tl_script_scope *scope,
                          tl_arena *arena, tl_value *out, tl_error *err);

/* The script's commands may set off reactions, which may re-enter these functions. */
tl_status tl_script_run(tl_script *script, const char *source, const tl_script_scope *scope,
                        tl_error *err);
