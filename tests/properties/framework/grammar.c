/* Expands patterns into random values. property.h describes the syntax. */
#include "framework/property.h"

#include "base/buffer.h"
#include <stdio.h>
#include <stdlib.h>

static const rule shapes[] = {
    {"length", "<<1..4>|<0.2..4.0>|<0.2..2.0>|<0.005..0.2>>"},
    {"near", "[<-2..2>, <0|0|<-1.0..1.0>>, <-2.0..2.0>]"},
    {"yaw", "yaw: <0|90|180|<-180.0..180.0>|<-180.0..180.0>>"},
    {"turn", "<@yaw|@yaw|rot: [<-1.0..1.0>, <-1.0..1.0>, <-1.0..1.0>, <0.1..1.0>]>"},
    {"ball", "shape: sphere, radius: @length"},
    {"box", "shape: box, size: [@length, <1..6>, @length]"},
    {"convex", "<@ball|@box|@box|shape: point|shape: cylinder, radius: @length, height: <1..5>"
               "|shape: capsule, radius: <0.1..0.9>, height: <2..4>"
               "|shape: hull, points: [@near, @near, @near, [0, 2, 0], <50% [0, -2, 1]>]>"},
    {"part", "{@convex, offset: @near, <50% @turn>}"},
    {"shape", "<@convex|@convex|@convex|@ball|shape: union, parts: [@part, @part, <50% @part>]"
              "|shape: prism, height: <1..5>, points: [[-3, -2], [3, -2], [3, <1..4>], "
              "[<-1.0..1.0>, <-1.5..0.5>], [-3, 2]]><25% , offset: @near>"},
    {NULL, NULL}};

bool chance(generator *gen, double percent)
{
    return random_between(&gen->random, 0, 100) < percent;
}

uint32_t pick(generator *gen, uint32_t count)
{
    return (uint32_t)(random_bits(&gen->random) % count);
}

static const char *pattern_of(const rule *rules, const char *name, size_t size)
{
    for (const rule *r = rules; r && r->name; r++)
        if (strlen(r->name) == size && memcmp(r->name, name, size) == 0)
            return r->pattern;
    ck_assert_msg(rules != shapes, "no rule is named %.*s", (int)size, name);
    return pattern_of(shapes, name, size);
}

static const char *end_of_choice(const char *at)
{
    for (int depth = 0; depth > 0 || (*at != '|' && *at != '>'); at++)
        depth += (*at == '<') - (*at == '>');
    return at;
}

static void expand_range(generator *gen, const char *range, const char *dots, tl_buffer *out)
{
    char number[32];
    double low = strtod(range, NULL), high = strtod(dots + 2, NULL);
    if (memchr(range, '.', (size_t)(dots - range)))
        snprintf(number, sizeof number, "%.3f", random_between(&gen->random, low, high));
    else
        snprintf(number, sizeof number, "%.0f", low + pick(gen, (uint32_t)(high - low + 1)));
    tl_buffer_append(out, number, strlen(number));
}

static void expand(generator *gen, const char *at, const char *end, tl_buffer *out);

/* Returns where the closing bracket is. */
static const char *expand_brackets(generator *gen, const char *at, tl_buffer *out)
{
    const char *end = end_of_choice(at), *dots = strstr(at, "..");
    const char *after_number = at + strspn(at, "-.0123456789");
    uint32_t choices = 1;
    for (; *end == '|'; choices++)
        end = end_of_choice(end + 1);

    if (after_number == end && dots && dots < end) {
        expand_range(gen, at, dots, out);
    } else if (*after_number == '%') {
        if (chance(gen, strtod(at, NULL) * (1 + gen->extra_odds)))
            expand(gen, after_number + 2, end, out);
    } else {
        for (uint32_t skipped = pick(gen, choices); skipped > 0; skipped--)
            at = end_of_choice(at) + 1;
        expand(gen, at, end_of_choice(at), out);
    }
    return end;
}

static void expand(generator *gen, const char *at, const char *end, tl_buffer *out)
{
    for (; at < end; at++) {
        if (*at == '<') {
            at = expand_brackets(gen, at + 1, out);
        } else if (*at == '@') {
            size_t size = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_");
            const char *pattern = pattern_of(gen->rules, at + 1, size);
            expand(gen, pattern, pattern + strlen(pattern), out);
            at += size;
        } else {
            tl_buffer_append_byte(out, (uint8_t)*at);
        }
    }
}

static tl_value scalar(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (*text && !*end)
        return strpbrk(text, ".e") ? tl_float(number) : tl_int((int64_t)number);
    if (same(text, "true") || same(text, "false"))
        return tl_bool(*text == 't');
    return same(text, "null") ? tl_null() : tl_text(text);
}

/* Turns YAML's plain scalars into numbers and booleans, as they would arrive over the wire. */
static tl_value typed(tl_arena *arena, const tl_value *value)
{
    if (value->kind != TL_LIST && value->kind != TL_MAP)
        return value->kind == TL_PLAIN ? scalar(value->text) : *value;
    tl_value copy = value->kind == TL_LIST ? tl_list() : tl_map();
    for (uint32_t i = 0; i < value->size; i++) {
        if (value->kind == TL_LIST)
            tl_list_add(arena, &copy, typed(arena, &value->items[i]));
        else
            tl_map_add(arena, &copy, value->members[i].key.text,
                       typed(arena, &value->members[i].value));
    }
    return copy;
}

tl_value generate_value(generator *gen, const char *pattern, ...)
{
    char filled[2048];
    va_list arguments;
    va_start(arguments, pattern);
    int size = vsnprintf(filled, sizeof filled, pattern, arguments);
    va_end(arguments);

    tl_buffer text = {0};
    tl_value value;
    tl_error err;
    expand(gen, filled, filled + size, &text);
    if (tl_world_file_read(gen->arena, text.bytes, text.size, NULL, &value, &err) != TL_OK)
        ck_abort_msg("%s in %.*s", err.message, (int)text.size, (const char *)text.bytes);
    tl_buffer_release(&text);
    return typed(gen->arena, &value);
}
