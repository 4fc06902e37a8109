/* The server's messages: a line each on stderr, from any thread. */
#pragma once

#include "base/base.h"
#include "common/clock.h"

typedef enum tl_log_level { TL_LOG_DEBUG, TL_LOG_INFO, TL_LOG_WARNING, TL_LOG_ERROR } tl_log_level;

extern const char *const tl_log_level_names[TL_LOG_ERROR + 1];

void tl_log_configure(tl_log_level min_level, bool as_json); /* before any thread starts */

void tl_log(tl_log_level level, const char *format, ...) TL_PRINTF(2, 3);

/* Whole lines in a form of their own, such as a file's faults. */
void tl_log_lines(tl_log_level level, const char *lines);

/* For warnings that a client or a world can cause at will. A topic belongs to one thread. */
typedef struct tl_log_limiter {
    uint32_t per_second;
    tl_rate_limiter rate;
    uint64_t suppressed; /* counted on the next line that gets through */
} tl_log_limiter;

void tl_log_rate_limited(tl_log_limiter *limiter, const char *format, ...) TL_PRINTF(2, 3);

/* The `log` of a tl_world_def. */
void tl_log_debug_line(void *context, const char *line);
