/* Writes a value as one line of JSON. */
#include "base/buffer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void write_literal(tl_buffer *buffer, const char *word)
{
    tl_buffer_append(buffer, word, strlen(word));
}

/* Writes scaled / 10^decimals. */
static void write_decimal(tl_buffer *buffer, int64_t scaled, int decimals)
{
    char text[32], *end = text + sizeof text, *at = end;
    uint64_t left = scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled;
    for (int place = 0; left > 0 || place <= decimals; place++, left /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + left % 10);
    }
    if (scaled < 0)
        *--at = '-';
    tl_buffer_append(buffer, at, (size_t)(end - at));
}

/* The fast path, since most numbers in a game have few decimals. Both operands of the division are
 * exact, so it rounds exactly as a parser of those digits will. */
static bool write_if_short(tl_buffer *buffer, double number)
{
    double scale = 1;
    for (int decimals = 0; decimals <= 9 && fabs(number) * scale < 1e15; decimals++) {
        int64_t scaled = (int64_t)(number * scale + (number < 0 ? -0.5 : 0.5));
        if ((double)scaled / scale == number) {
            write_decimal(buffer, scaled, decimals);
            return true;
        }
        scale *= 10;
    }
    return false;
}

static void write_number(tl_buffer *buffer, double number)
{
    if (write_if_short(buffer, number))
        return;
    char text[48];
    for (int digits = isnormal(number) ? DBL_DIG : 1; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == number)
            break;
    }
    /* The host's locale may have written the decimal point as a comma, or as several bytes. */
    size_t whole = strspn(text, "+-0123456789e");
    tl_buffer_append(buffer, text, whole);
    if (text[whole]) {
        tl_buffer_append_byte(buffer, '.');
        write_literal(buffer, text + whole + strcspn(text + whole, "0123456789"));
    }
}

/* Returns the size of the character at `at` if it must be escaped, or else 0. Besides what JSON
 * requires, this escapes terminal controls and all that could be read as a line end. */
static size_t needs_escape(const uint8_t *at, size_t left, unsigned *code)
{
    *code = at[0];
    if (at[0] < 0x20 || at[0] == '"' || at[0] == '\\' || at[0] == 0x7f)
        return 1;
    if (at[0] == 0xc2 && left >= 2 && at[1] <= 0x9f) {
        *code = at[1];
        return 2;
    }
    if (at[0] == 0xe2 && left >= 3 && at[1] == 0x80 && (at[2] == 0xa8 || at[2] == 0xa9)) {
        *code = 0x2028 + (at[2] & 1);
        return 3;
    }
    return 0;
}

static void write_escape(tl_buffer *buffer, unsigned code)
{
    static const char letters[] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    char text[12];
    if (code < sizeof letters && letters[code])
        (void)snprintf(text, sizeof text, "\\%c", letters[code]);
    else
        (void)snprintf(text, sizeof text, "\\u%04x", code);
    write_literal(buffer, text);
}

static void write_text(tl_buffer *buffer, const tl_value *text)
{
    const uint8_t *at = text->bytes, *end = at + text->size, *unwritten = at;
    tl_buffer_append_byte(buffer, '"');
    while (at < end) {
        unsigned code;
        size_t size = needs_escape(at, (size_t)(end - at), &code);
        if (size == 0) {
            at++;
            continue;
        }
        tl_buffer_append(buffer, unwritten, (size_t)(at - unwritten));
        write_escape(buffer, code);
        unwritten = at += size;
    }
    tl_buffer_append(buffer, unwritten, (size_t)(at - unwritten));
    tl_buffer_append_byte(buffer, '"');
}

static void write_container(tl_buffer *buffer, const tl_value *value)
{
    tl_buffer_append_byte(buffer, value->kind == TL_MAP ? '{' : '[');
    for (uint32_t i = 0; i < value->size; i++) {
        if (i > 0)
            tl_buffer_append_byte(buffer, ',');
        if (value->kind == TL_BYTES) {
            write_decimal(buffer, value->bytes[i], 0);
        } else if (value->kind == TL_LIST) {
            tl_json_write(buffer, &value->items[i]);
        } else {
            write_text(buffer, &value->members[i].key);
            tl_buffer_append_byte(buffer, ':');
            tl_json_write(buffer, &value->members[i].value);
        }
    }
    tl_buffer_append_byte(buffer, value->kind == TL_MAP ? '}' : ']');
}

void tl_json_write(tl_buffer *buffer, const tl_value *value)
{
    switch (value->kind) {
    case TL_NULL:
        write_literal(buffer, "null");
        break;
    case TL_BOOL:
        write_literal(buffer, value->boolean ? "true" : "false");
        break;
    case TL_INT:
        write_decimal(buffer, value->integer, 0);
        break;
    case TL_FLOAT:
        if (isfinite(value->number))
            write_number(buffer, value->number);
        else
            write_literal(buffer, "null");
        break;
    case TL_TEXT:
    case TL_PLAIN:
        write_text(buffer, value);
        break;
    case TL_BYTES:
    case TL_LIST:
    case TL_MAP:
        write_container(buffer, value);
        break;
    }
}
