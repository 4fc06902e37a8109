#include "cli/printer.h"

#include "base/each.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { KIND_WIDTH = 10 };

static void append(tl_buffer *line, const char *text)
{
    tl_buffer_append(line, text, strlen(text));
}

/* Writes the value as JSON, which escapes all terminal control characters. A string loses its
 * quotes if the command parser would still read it back as the same string. */
static void append_value(tl_buffer *line, const tl_value *value)
{
    size_t start = line->size;
    tl_json_write(line, value);
    const char *text = tl_as_text(value);
    if (!text || line->failed || line->size - start != value->size + 2u || !text[0] ||
        isdigit((unsigned char)text[0]) || text[0] == '-' || strpbrk(text, " []{}") ||
        tl_is_one_of(text, "true", "false", "null"))
        return;
    line->size = start;
    append(line, text);
}

/* Rounds to three decimals, since the simulation's numbers have seventeen digits. */
static tl_value rounded(const tl_value *value, tl_arena *arena)
{
    if (value->kind == TL_FLOAT)
        return tl_float(round(value->number * 1000) / 1000);
    if (value->kind != TL_LIST)
        return *value;
    tl_value list = tl_list();
    EACH_ITEM (item, value)
        tl_list_add(arena, &list, rounded(item, arena));
    return list;
}

static bool is_measurement(const char *key)
{
    static const char *const keys[] = {"pos",       "rot",       "yaw",         "velocity",
                                       "at",        "dir",       "rewind",      "local_pos",
                                       "local_rot", "local_yaw", "carrier_pos", "carrier_yaw"};
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Vars and other data keep all their digits. */
static tl_value with_rounded_measurements(const tl_value *map, tl_arena *arena)
{
    if (map->kind != TL_MAP)
        return *map;
    tl_value copy = tl_map();
    EACH_MEMBER (member, map) {
        const char *key = member->key.text;
        tl_value value = member->value;
        if (is_measurement(key)) {
            value = rounded(&value, arena);
        } else if (strcmp(key, "motion") == 0) {
            value = with_rounded_measurements(&value, arena);
        } else if (value.kind == TL_LIST &&
                   (strcmp(key, "children") == 0 || strcmp(key, "entities") == 0)) {
            value = tl_list();
            EACH_ITEM (row, &member->value)
                tl_list_add(arena, &value, with_rounded_measurements(row, arena));
        }
        tl_map_add(arena, &copy, key, value);
    }
    return copy;
}

static const char *colour_of(tl_event_kind kind)
{
    switch (kind) {
    case TL_EVENT_ERROR:
    case TL_EVENT_DENIED:
        return "\033[31m";
    case TL_EVENT_ENTER:
    case TL_EVENT_INTERACT:
    case TL_EVENT_APPEARED:
    case TL_EVENT_USED:
    case TL_EVENT_ATTACHED:
    case TL_EVENT_ACT:
        return "\033[32m";
    case TL_EVENT_EXIT:
    case TL_EVENT_DISAPPEARED:
    case TL_EVENT_DETACHED:
        return "\033[33m";
    default:
        return "\033[1m";
    }
}

static void append_heading(tl_buffer *line, cli_format format, const tl_event *event,
                           const tl_value *kind)
{
    char tick[24];
    (void)snprintf(tick, sizeof tick, "%7" PRIu64 " ", event->tick);
    append(line, tick);
    if (format == CLI_FORMAT_COLOURED)
        append(line, colour_of(event->kind));
    append_value(line, kind);
    if (format == CLI_FORMAT_COLOURED)
        append(line, "\033[0m");
    for (uint32_t width = kind->size; width < KIND_WIDTH; width++)
        append(line, " ");
}

static void append_fields(tl_buffer *line, const tl_value *map, tl_arena *arena)
{
    tl_value fields = with_rounded_measurements(map, arena);
    EACH_MEMBER (member, &fields) {
        if (tl_is_one_of(member->key.text, "ev", "tick", "seq") ||
            strcmp(member->key.text, "unix_time") == 0)
            continue;
        append(line, " ");
        append_value(line, &member->key);
        append(line, "=");
        append_value(line, &member->value);
    }
}

bool cli_print_event(const tl_event *event, cli_format format, tl_buffer *line, tl_arena *arena)
{
    tl_buffer_clear(line);
    tl_value map = tl_event_to_value(arena, event);
    if (format == CLI_FORMAT_JSON) {
        tl_json_write(line, &map);
    } else if (!tl_arena_failed(arena)) {
        append_heading(line, format, event, tl_get(&map, "ev"));
        append_fields(line, &map, arena);
    }
    append(line, "\n");
    if (line->failed || tl_arena_failed(arena)) {
        errno = ENOMEM;
        return false;
    }
    return fwrite(line->bytes, 1, line->size, stdout) == line->size;
}
