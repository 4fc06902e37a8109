/* The server's log: one line on stderr for each message, as text or JSON. Any thread may log, once
 * tl_log_configure has been called. */
#pragma once

#include "base/base.h"
#include "common/clock.h"

typedef enum tl_log_level { TL_LOG_DEBUG, TL_LOG_INFO, TL_LOG_WARNING, TL_LOG_ERROR } tl_log_level;

extern const char *const tl_log_level_names[TL_LOG_ERROR + 1];

/* Call it before any other thread starts. */
void tl_log_configure(tl_log_level min_level, bool as_json);

void tl_log(tl_log_level level, const char *format, ...) TL_PRINTF(2, 3);

/* Logs newline-terminated lines, such as a file's faults. In text format they get no prefix. */
void tl_log_lines(tl_log_level level, const char *lines);

/* Limits the rate of a kind of warning that a client or a world can cause at will. Each limiter
 * belongs to one thread. */
typedef struct tl_log_limiter {
    uint32_t per_second;
    bool is_info; /* log at `info` instead of `warning` */
    tl_rate_limiter rate;
    uint64_t suppressed; /* lines dropped; the next logged line reports this count */
} tl_log_limiter;

void tl_log_rate_limited(tl_log_limiter *limiter, const char *format, ...) TL_PRINTF(2, 3);

/* A `log` callback for a tl_world_def. */
void tl_log_debug_line(void *context, const char *line);
