#include "common/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <tripline/formats.h>

const char *const tl_log_level_names[] = {"debug", "info", "warning", "error"};

static tl_log_level least_level = TL_LOG_INFO;
static bool writes_json;

void tl_log_configure(tl_log_level least, bool as_json)
{
    least_level = least;
    writes_json = as_json;
}

static void write_json(tl_log_level level, char *message)
{
    struct timespec now = {0};
    struct tm parts;
    char day_and_time[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(day_and_time, sizeof day_and_time, "%FT%T", gmtime_r(&now.tv_sec, &parts));

    /* A path may be in any encoding, and a long line may have been cut within a character. */
    if (!tl_utf8_valid(message, strlen(message)))
        for (char *at = message; *at; at++)
            if ((unsigned char)*at > 0x7f)
                *at = '?';
    tl_buffer quoted = {0};
    tl_value text = tl_text(message);
    tl_json_write(&quoted, &text);
    if (!quoted.failed)
        fprintf(stderr, "{\"time\":\"%s.%03ldZ\",\"level\":\"%s\",\"message\":%.*s}\n",
                day_and_time, now.tv_nsec / 1000000, tl_log_level_names[level], (int)quoted.size,
                quoted.bytes);
    tl_buffer_release(&quoted);
}

TL_PRINTF(3, 0)
static void write_line(tl_log_level level, uint64_t left_out, const char *format, va_list arguments)
{
    if (level < least_level)
        return;
    enum { LONGEST = 1024 };
    char text[LONGEST + 64];
    vsnprintf(text, LONGEST, format, arguments);
    if (left_out > 0)
        snprintf(text + strlen(text), 64, " (and %" PRIu64 " more such lines)", left_out);
    if (writes_json)
        write_json(level, text);
    else
        fprintf(stderr, "tripline: %s\n", text);
}

void tl_log(tl_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(level, 0, format, arguments);
    va_end(arguments);
}

void tl_log_lines(tl_log_level level, const char *lines)
{
    if (!writes_json && level >= least_level)
        (void)fputs(lines, stderr);
    for (const char *end; writes_json && (end = strchr(lines, '\n')); lines = end + 1)
        tl_log(level, "%.*s", (int)(end - lines), lines);
}

TL_PRINTF(3, 0)
static void write_sparingly(tl_log_level level, tl_log_limiter *topic, const char *format,
                            va_list arguments)
{
    if (!tl_rate_limiter_take(&topic->quota, topic->per_second, tl_now())) {
        topic->left_out++;
        return;
    }
    write_line(level, topic->left_out, format, arguments);
    topic->left_out = 0;
}

void tl_log_rate_limited(tl_log_limiter *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_sparingly(TL_LOG_WARNING, topic, format, arguments);
    va_end(arguments);
}

/* A designer has asked for these, so they show at the default level. */
TL_PRINTF(1, 2) static void trace(const char *format, ...)
{
    static _Thread_local tl_log_limiter topic = {.per_second = 200};
    va_list arguments;
    va_start(arguments, format);
    write_sparingly(TL_LOG_INFO, &topic, format, arguments);
    va_end(arguments);
}

void tl_log_debug_line(void *context, const char *line)
{
    (void)context;
    trace("debug: %s", line);
}
