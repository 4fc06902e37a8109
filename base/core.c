/* Implements status names, error messages and the allocator of <tripline/core.h>. */
#include "base/base.h"
#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>

#define STATUS_NAME(id, name, doc) name,
static const char *const status_names[] = {TL_STATUSES(STATUS_NAME)};

const char *tl_status_name(tl_status status)
{
    return status_names[(size_t)status < TL_COUNT(status_names) ? status : TL_ERR_UNKNOWN];
}

/* Truncating a message can split a character, and Lua's errors may contain any bytes. */
static void replace_invalid_utf8(char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        uint32_t code;
        size_t size = tl_utf8_decode(text, left, &code);
        if (size == 0) {
            *text = '?';
            size = 1;
        }
        text += size;
        left -= size;
    }
}

tl_status tl_vfail(tl_error *err, tl_status status, const char *format, va_list arguments)
{
    if (err) {
        tl_error fresh; /* The old message may be one of the arguments. */
        (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
        replace_invalid_utf8(fresh.message);
        memcpy(err->message, fresh.message, strlen(fresh.message) + 1);
    }
    return status;
}

tl_status tl_fail(tl_error *err, tl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(err, status, format, arguments);
    va_end(arguments);
    return status;
}

void *tl_resize(const tl_allocator *allocator, void *block, size_t size)
{
    if (!block && size == 0)
        return NULL;
    if (allocator && allocator->resize)
        return allocator->resize(allocator->context, block, size);
    if (size > 0)
        return realloc(block, size);
    free(block);
    return NULL;
}
