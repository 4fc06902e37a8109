/* The constant limits on values, world files and rooms. docs/limits.md lists them for users. */
#pragma once

#include <tripline/core.h>

/* The highest value that each field of a tl_limits may have. */
enum {
    TL_MAX_FILE = 2000 << 20,
    TL_MAX_NESTING = 128,
    TL_MAX_ENTITIES = 100000000,
    TL_MAX_TIMERS = 100000000,
    TL_MAX_LAYERS = 256,
    TL_MAX_POINTS = 16384,
    TL_MAX_DENIALS = 1000000
};

extern const tl_limits tl_default_limits, tl_highest_limits;

/* Replaces each zero by its default, and refuses a limit that is too high. `given` may be NULL. */
tl_status tl_limits_resolve(const tl_limits *given, tl_limits *out, tl_error *err);

#define TL_MAX_COORDINATE 1e7 /* metres from the origin, on each axis */
#define TL_MAX_LENGTH 2e7     /* metres: a radius, height or side */
#define TL_MAX_REACH 1e8      /* metres from its entity to any part of a scaled shape */
#define TL_MAX_SECONDS 1e9    /* any duration */
#define TL_MAX_UNIX_TIME 1e11 /* the year 5138; it excludes a time given in milliseconds */
#define TL_MAX_SPIN 36000.0   /* degrees a second */
#define TL_MAX_REWIND 2.0     /* seconds */

#define TL_MAX_TICK (UINT64_C(1) << 41) /* 290 years at the highest tick rate */

enum {
    TL_MAX_NAME = 128,              /* bytes of a name, tag, layer or var */
    TL_MAX_TEXT = 1 << 20,          /* bytes of a prompt, a script or a var's value */
    TL_MAX_FAULTS = 1000,           /* faults listed for one world file */
    TL_MAX_PARTS = 1024,            /* shapes in a union, nested ones included */
    TL_MAX_HIERARCHY = 64,          /* ancestors and carriers above an entity */
    TL_MAX_TAGS = 1024,             /* on an entity */
    TL_MAX_VARS = 65536,            /* vars on one entity, or on the room */
    TL_MAX_PATH = 65536,            /* moves and teleports of one entity in one tick */
    TL_IDEMPOTENCY_SECONDS = 3600,  /* a room remembers an idempotency key at least this long */
    TL_DENIAL_SECONDS = 10,         /* the time for which tl_limits.denials holds */
    TL_MAX_DENIED_CONDITION = 1024, /* bytes of a condition that a denial quotes */
    TL_MAX_ARRIVALS = 1000,         /* points that a repeating motion reaches in a second */
    TL_MAX_IDEMPOTENCY_BYTES = 256 << 20, /* of a room's idempotency keys and their replies */
    TL_IDEMPOTENCY_TRIM_BYTES = 16 << 20, /* above this, expired idempotency keys are dropped */
    TL_MAX_UNANSWERED = 65536,            /* idempotent commands that the SDK keeps for resending */
    TL_MAX_DEFERRED = 1024,               /* commands that wait for one absent entity */
    TL_MAX_BANS = 100000,                 /* in a room; and as many recent kicks */
    TL_MAX_KICK_REASON = 256,             /* bytes; it fits into a tl_error along with the ban */
    TL_RECENT_KICK_SECONDS = 3600, /* an account cannot reconnect past a kick for this long */
    TL_MAX_REACTION_DEPTH = 32,    /* of a chain of reactions that cause one another */
    TL_MAX_REACTIONS = 10000       /* reactions that one cause may set off */
};

/* Limits on the YAML or JSON text of a world file. */
enum {
    TL_MAX_FILE_NESTING = 200,  /* each generation of nested `children` takes two */
    TL_MAX_ALIASED = 1000000,   /* values that aliases may repeat in any file */
    TL_MAX_ALIASED_PER_BYTE = 4 /* and this many more for each byte of the file */
};

/* The next two limits scale up when `file_bytes` or `entities` is above its default. */

/* The most values in a world file. Map keys count, and an alias counts as if written out. */
static inline uint64_t tl_max_file_values(const tl_limits *limits)
{
    uint64_t base = 64000000, scaled = base * limits->file_bytes / tl_default_limits.file_bytes;
    return scaled > base ? scaled : base;
}

/* The most values in all entities of a file or a spawn, after prefabs are applied. */
static inline uint64_t tl_max_expansion(const tl_limits *limits)
{
    uint64_t base = 1 << 26, scaled = base * limits->entities / tl_default_limits.entities;
    return scaled > base ? scaled : base;
}
