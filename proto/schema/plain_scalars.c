/* Parses unquoted YAML scalars as null, booleans or numbers, for fields that do not take text. */
#include "schema/check.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool tl_is_null(const tl_value *value)
{
    if (value->kind != TL_PLAIN)
        return value->kind == TL_NULL;
    return value->size == 0 || (value->size == 1 && value->text[0] == '~') ||
           (value->size == 4 && tl_is_one_of(value->text, "null", "Null", "NULL"));
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

bool tl_has_decimal_comma(const char *text)
{
    const char *whole = skip_sign(text), *comma = whole + count_digits(whole);
    return comma > whole && *comma == ',' && count_digits(comma + 1) > 0 &&
           comma[1 + count_digits(comma + 1)] == '\0';
}

static bool read_integer(const char *text, tl_value *out)
{
    const char *start = skip_sign(text);
    bool hex = start[0] == '0' && start[1] == 'x';
    start += hex ? 2 : 0;
    size_t count = hex ? strspn(start, "0123456789abcdefABCDEF") : count_digits(start);
    if (count == 0 || start[count] != '\0')
        return false;
    errno = 0;
    long long integer = strtoll(text, NULL, hex ? 16 : 10);
    if (errno == 0)
        *out = tl_int(integer);
    return errno == 0;
}

/* strtod expects the decimal point of the host's locale, so the point is removed first: 2.5 is
 * passed as 25e-1. */
static bool read_float(const char *text, tl_value *out)
{
    enum { MAX_LENGTH = 400, MAX_EXPONENT = 9999 };
    const char *point = skip_sign(text) + count_digits(skip_sign(text));
    const char *fraction = point + (*point == '.'), *end = fraction + count_digits(fraction);
    if ((point == skip_sign(text) && end == fraction) || end - text > MAX_LENGTH)
        return false;
    long long exponent = 0;
    if (*end != '\0') {
        const char *power = skip_sign(end + 1);
        if ((*end != 'e' && *end != 'E') || count_digits(power) == 0 ||
            power[count_digits(power)] != '\0')
            return false;
        exponent = strtoll(end + 1, NULL, 10);
        exponent = exponent > MAX_EXPONENT    ? MAX_EXPONENT
                   : exponent < -MAX_EXPONENT ? -MAX_EXPONENT
                                              : exponent;
    }
    char without_point[MAX_LENGTH + 32];
    (void)snprintf(without_point, sizeof without_point, "%.*s%.*se%lld", (int)(point - text), text,
                   (int)(end - fraction), fraction, exponent - (end - fraction));
    *out = tl_float(strtod(without_point, NULL));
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
    if (tl_is_one_of(skip_sign(value->text), ".inf", ".Inf", ".INF"))
        return tl_float(INFINITY);
    return typed;
}
