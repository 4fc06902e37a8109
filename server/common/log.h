/* The server's messages: a line each on stderr, from any thread. */
#ifndef TL_LOG_H
#define TL_LOG_H

#include "base/base.h"
#include "common/clock.h"

void tl_log(const char *format, ...) TL_PRINTF(1, 2);

/* For lines that a client or a world can cause at will. A topic belongs to one thread. */
typedef struct tl_log_topic {
    uint32_t per_second;
    tl_quota quota;
    uint64_t left_out; /* counted on the next line that gets through */
} tl_log_topic;

void tl_log_sparingly(tl_log_topic *topic, const char *format, ...) TL_PRINTF(2, 3);

/* The `log` of a tl_world_def. */
void tl_log_debug_line(void *context, const char *line);

#endif
