#include "base/limits.h"

#include "base/base.h"

const tl_limits tl_default_limits = {.file_bytes = 256 << 20,
                                     .nesting = 32,
                                     .entities = 1000000,
                                     .timers = 1000000,
                                     .layers = 64,
                                     .points = 1024,
                                     .remembered = 100000,
                                     .denials = 20};

const tl_limits tl_highest_limits = {.file_bytes = TL_MAX_FILE,
                                     .nesting = TL_MAX_NESTING,
                                     .entities = TL_MAX_ENTITIES,
                                     .timers = TL_MAX_TIMERS,
                                     .layers = TL_MAX_LAYERS,
                                     .points = TL_MAX_POINTS,
                                     .remembered = TL_MAX_ENTITIES,
                                     .denials = TL_MAX_DENIALS};

#define FIELD(name) #name, &out->name, tl_default_limits.name, tl_highest_limits.name

tl_status tl_limits_resolve(const tl_limits *given, tl_limits *out, tl_error *err)
{
    *out = given ? *given : tl_default_limits;
    const struct {
        const char *name;
        uint32_t *value, default_value, highest;
    } fields[] = {{FIELD(file_bytes)}, {FIELD(nesting)}, {FIELD(entities)},   {FIELD(timers)},
                  {FIELD(layers)},     {FIELD(points)},  {FIELD(remembered)}, {FIELD(denials)}};
    for (size_t i = 0; i < TL_COUNT(fields); i++) {
        if (*fields[i].value == 0)
            *fields[i].value = fields[i].default_value;
        if (*fields[i].value > fields[i].highest)
            return tl_fail(err, TL_ERR_BAD_VALUE, "limits.%s is %u, must be at most %u",
                           fields[i].name, *fields[i].value, fields[i].highest);
    }
    return TL_OK;
}
