/* Validates, hashes and quotes text that comes from users. */
#include "base/base.h"
#include "base/bytes.h"
#include "base/utf8.h"

#include <stdio.h>

size_t tl_utf8_decode(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t min_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < min_code[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

bool tl_utf8_valid(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t step;
        if (size - at >= 8 && !(tl_load64(text + at) & 0x8080808080808080U))
            step = 8;
        else if ((uint8_t)text[at] < 0x80)
            step = 1;
        else
            step = tl_utf8_decode(text + at, size - at, &code);
        if (step == 0)
            return false;
        at += step;
    }
    return true;
}

static uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 29;
}

uint64_t tl_hash(const void *bytes, size_t size)
{
    const char *at = bytes;
    uint64_t hash = (size + 1) * 0x9e3779b97f4a7c15U;
    for (; size > 8; size -= 8, at += 8)
        hash = mix_bits(hash ^ tl_load64(at));
    return mix_bits(mix_bits(hash ^ (size ? tl_load_short(at, size) : 0)));
}

/* These characters could end a log line, control a terminal, or reorder the text that follows. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

enum { LONGEST_ESCAPE = sizeof "\\u2028" };

/* Writes the first character of `text`, escaped if necessary. Returns its size in `text`. */
static size_t escape(const char *text, char out[LONGEST_ESCAPE])
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *found = strchr(special, *text);
    uint32_t code;
    size_t size = tl_utf8_decode(text, strnlen(text, 4), &code);
    memset(out, 0, LONGEST_ESCAPE);
    if (found)
        (void)snprintf(out, LONGEST_ESCAPE, "\\%c", letters[found - special]);
    else if (size <= 1 && (size == 0 || is_control(code)))
        (void)snprintf(out, LONGEST_ESCAPE, "\\x%02x", (uint8_t)*text);
    else if (is_control(code))
        (void)snprintf(out, LONGEST_ESCAPE, "\\u%04x", (uint16_t)code);
    else
        memcpy(out, text, size);
    return size ? size : 1;
}

tl_quoted tl_quote(const char *text)
{
    tl_quoted quoted = {"\""};
    size_t used = 1;
    while (text && *text) {
        char shown[LONGEST_ESCAPE];
        text += escape(text, shown);
        size_t size = strlen(shown);
        if (used + size + sizeof "...\"" > sizeof quoted.text) {
            memcpy(quoted.text + used, "...\"", sizeof "...\"");
            return quoted;
        }
        memcpy(quoted.text + used, shown, size);
        used += size;
    }
    quoted.text[used] = '"';
    return quoted;
}
