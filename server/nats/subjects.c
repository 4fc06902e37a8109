/* Builds subjects, and escapes names for use in them. */
#include "nats/client.h"

#include <stdio.h>

static const char plain_characters[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
static const char digits[] = "0123456789ABCDEF";

tl_nats_escaped tl_nats_escape(const char *name)
{
    tl_nats_escaped out;
    char *at = out.text;
    for (size_t i = 0; i < TL_MAX_NAME && name[i]; i++) {
        if (strchr(plain_characters, name[i])) {
            *at++ = name[i];
        } else {
            *at++ = '=';
            *at++ = digits[(uint8_t)name[i] >> 4];
            *at++ = digits[name[i] & 15];
        }
    }
    *at = '\0';
    return out;
}

bool tl_nats_unescape(const char *token, char name[TL_MAX_NAME + 1])
{
    size_t size = strcspn(token, "."), count = 0;
    for (size_t i = 0; i < size && count < TL_MAX_NAME; i++) {
        if (token[i] == '=' && strspn(token + i + 1, digits) >= 2) {
            name[count++] = (char)strtoul((char[]){token[i + 1], token[i + 2], '\0'}, NULL, 16);
            i += 2;
        } else {
            name[count++] = token[i];
        }
    }
    name[count] = '\0';
    tl_nats_escaped again = tl_nats_escape(name);
    return size > 0 && strlen(again.text) == size && memcmp(again.text, token, size) == 0;
}

tl_nats_subject tl_nats_subject_under(const char *prefix, const char *format, ...)
{
    tl_nats_subject out;
    size_t size = (size_t)snprintf(out.text, sizeof out.text, "%s.", prefix);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out.text + size, sizeof out.text - size, format, arguments);
    va_end(arguments);
    return out;
}
