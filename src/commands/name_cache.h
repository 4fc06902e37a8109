/* Remembers the entities that backends have moved by name, on the world's thread.
 *
 * A backend sends nearly the same names in nearly the same order in every tick. So each name links
 * to the one that followed it last time, and only a name that breaks that order is looked up. A
 * name that joins or leaves the list costs a lookup or two, and so does a command out of turn. */
#pragma once

#include "world/world.h"

typedef struct tl_cached_name {
    struct tl_cached_name *next; /* the name that followed it last time, or NULL */
    tl_entity_id id;             /* may be stale; see tl_cached_entity */
    uint8_t size;
    char text[]; /* without a NUL */
} tl_cached_name;

/* A zeroed one is empty. It is not saved. */
typedef struct tl_name_cache {
    tl_arena *arena; /* holds the names in the order in which they first came */
    tl_table names;
    tl_cached_name *last; /* the one that was found last, or NULL */
    uint64_t far_links;   /* links followed to another part of the arena, since it was emptied */
    uint64_t lookups;     /* for tests */
} tl_name_cache;

/* Finds the entry of each checked name, or NULL for a role such as $self and for a name that is not
 * in use. The entries are valid until the next call. */
void tl_name_cache_find(tl_world *world, tl_name_cache *cache, const tl_value *names,
                        uint32_t count, tl_cached_name **out);

/* Returns the entity that has the entry's name now, or NULL, and corrects the entry's id. */
tl_entity *tl_cached_entity(tl_world *world, tl_cached_name *entry, const char *name);

/* Like tl_entity_named, for a backend that moves its entities with a command each. It prefetches
 * the entity that is expected next. */
tl_entity *tl_next_moved_entity(tl_world *world, tl_name_cache *cache, const char *name);
