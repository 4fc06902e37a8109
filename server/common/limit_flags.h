/* The command-line flags that fill in a tl_limits, for each subcommand that loads a world. */
#pragma once

#include "base/limits.h"

/* clang-format off */
#define TL_LIMIT_FLAGS(limits)                                                                     \
    {"max-world-file", "BYTES", "size of the world file",                                          \
     .count = &(limits).file_bytes, .min = 1, .max = TL_MAX_FILE},                                 \
    {"max-nesting", "N", "depth of lists and maps in a command",                                   \
     .count = &(limits).nesting, .min = 4, .max = TL_MAX_NESTING},                                 \
    {"max-entities", "N", "entities in a room",                                                    \
     .count = &(limits).entities, .min = 1, .max = TL_MAX_ENTITIES},                               \
    {"max-timers", "N", "waiting timers in a room",                                                \
     .count = &(limits).timers, .min = 1, .max = TL_MAX_TIMERS},                                   \
    {"max-layers", "N", "layers in a room",                                                        \
     .count = &(limits).layers, .min = 1, .max = TL_MAX_LAYERS},                                   \
    {"max-points", "N", "points of a prism or hull",                                               \
     .count = &(limits).points, .min = 4, .max = TL_MAX_POINTS},                                   \
    {"max-remembered", "N", "players who have left a room, and whose state it keeps",              \
     .count = &(limits).remembered, .min = 1, .max = TL_MAX_ENTITIES},                             \
    {"max-denials", "N", "denials of one object in 10 s that backends get",                        \
     .count = &(limits).denials, .min = 1, .max = TL_MAX_DENIALS},                                 \
    {"max-room-mib", "MIB", "memory of a room's world; 0, the default, is no limit",               \
     .count = &(limits).memory_mib}
/* clang-format on */
