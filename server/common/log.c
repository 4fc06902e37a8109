#include "common/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <uv.h>

TL_PRINTF(2, 0) static void write_line(uint64_t left_out, const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    if (left_out > 0)
        fprintf(stderr, "tripline: %s (and %" PRIu64 " more such lines)\n", text, left_out);
    else
        fprintf(stderr, "tripline: %s\n", text);
}

void tl_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(0, format, arguments);
    va_end(arguments);
}

void tl_log_sparingly(tl_log_topic *topic, const char *format, ...)
{
    if (!tl_quota_take(&topic->quota, topic->per_second, tl_now())) {
        topic->left_out++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_line(topic->left_out, format, arguments);
    va_end(arguments);
    topic->left_out = 0;
}

void tl_log_debug_line(void *context, const char *line)
{
    (void)context;
    static _Thread_local tl_log_topic topic = {.per_second = 200};
    tl_log_sparingly(&topic, "debug: %s", line);
}
