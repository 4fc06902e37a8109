/* What an unquoted YAML scalar spells, should its field want something other than text. */
#include "schema/check.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool tl_is_null(const tl_value *value)
{
    if (value->kind != TL_PLAIN)
        return value->kind == TL_NULL;
    return value->size == 0 || (value->size == 1 && value->text[0] == '~') ||
           (value->size == 4 && tl_is_one_of(value->text, "null", "Null", "NULL"));
}

static const char *past_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static size_t digits(const char *text)
{
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

bool tl_has_decimal_comma(const char *text)
{
    const char *whole = past_sign(text), *comma = whole + digits(whole);
    return comma > whole && *comma == ',' && digits(comma + 1) > 0 &&
           comma[1 + digits(comma + 1)] == '\0';
}

static bool read_integer(const char *text, tl_value *out)
{
    const char *start = past_sign(text);
    bool hex = start[0] == '0' && start[1] == 'x';
    start += hex ? 2 : 0;
    size_t count = hex ? strspn(start, "0123456789abcdefABCDEF") : digits(start);
    if (count == 0 || start[count] != '\0')
        return false;
    errno = 0;
    long long integer = strtoll(text, NULL, hex ? 16 : 10);
    if (errno == 0)
        *out = tl_int(integer);
    return errno == 0;
}

/* strtod would look for the host's locale's decimal point, so it is given none: 2.5 as 25e-1. */
static bool read_float(const char *text, tl_value *out)
{
    enum { LONGEST = 400, FARTHEST = 9999 };
    const char *point = past_sign(text) + digits(past_sign(text));
    const char *fraction = point + (*point == '.'), *end = fraction + digits(fraction);
    if ((point == past_sign(text) && end == fraction) || end - text > LONGEST)
        return false;
    long exponent = 0;
    if (*end != '\0') {
        const char *power = past_sign(end + 1);
        if ((*end != 'e' && *end != 'E') || digits(power) == 0 || power[digits(power)] != '\0')
            return false;
        exponent = strtol(end + 1, NULL, 10);
        exponent = exponent > FARTHEST ? FARTHEST : exponent < -FARTHEST ? -FARTHEST : exponent;
    }
    char pointless[LONGEST + 32];
    (void)snprintf(pointless, sizeof pointless, "%.*s%.*se%ld", (int)(point - text), text,
                   (int)(end - fraction), fraction, exponent - (end - fraction));
    *out = tl_float(strtod(pointless, NULL));
    return true;
}

tl_value tl_parse_plain_scalar(const tl_value *value)
{
    tl_value typed = *value;
    if (value->kind != TL_PLAIN || read_integer(value->text, &typed) ||
        read_float(value->text, &typed))
        return typed;
    if (strcmp(value->text, "true") == 0 || strcmp(value->text, "false") == 0)
        return tl_bool(value->text[0] == 't');
    if (tl_is_one_of(value->text, ".nan", ".NaN", ".NAN"))
        return tl_float(NAN);
    if (tl_is_one_of(past_sign(value->text), ".inf", ".Inf", ".INF"))
        return tl_float(INFINITY);
    return typed;
}
