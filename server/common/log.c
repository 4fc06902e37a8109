#include "common/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <tripline/formats.h>

const char *const tl_log_level_names[] = {"debug", "info", "warning", "error"};

static tl_log_level current_min_level = TL_LOG_INFO;
static bool writes_json;

void tl_log_configure(tl_log_level min_level, bool as_json)
{
    current_min_level = min_level;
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
static void write_line(tl_log_level level, uint64_t suppressed, const char *format,
                       va_list arguments)
{
    if (level < current_min_level)
        return;
    enum { MAX_LENGTH = 1024 };
    char text[MAX_LENGTH + 64];
    vsnprintf(text, MAX_LENGTH, format, arguments);
    if (suppressed > 0)
        snprintf(text + strlen(text), 64, " (and %" PRIu64 " more such lines)", suppressed);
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
    if (!writes_json && level >= current_min_level)
        (void)fputs(lines, stderr);
    for (const char *end; writes_json && (end = strchr(lines, '\n')); lines = end + 1)
        tl_log(level, "%.*s", (int)(end - lines), lines);
}

void tl_log_rate_limited(tl_log_limiter *limiter, const char *format, ...)
{
    if (!tl_rate_limiter_take(&limiter->rate, limiter->per_second, tl_now())) {
        limiter->suppressed++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_line(limiter->is_info ? TL_LOG_INFO : TL_LOG_WARNING, limiter->suppressed, format,
               arguments);
    va_end(arguments);
    limiter->suppressed = 0;
}

/* A designer has turned these lines on in the world file, so they show at the default log level. */
void tl_log_debug_line(void *context, const char *line)
{
    (void)context;
    static _Thread_local tl_log_limiter limiter = {.per_second = 200, .is_info = true};
    tl_log_rate_limited(&limiter, "debug: %s", line);
}
