/* Values as a person would write them in a world file: a key a line, and brackets within that. */
#include "import/world/world.h"

#include <strings.h>

enum { WRAP_COLUMN = 64, STEP = 2 };

static void write_bytes(tl_writer *writer, const char *bytes, size_t size)
{
    tl_buffer_append(writer->text, bytes, size);
    writer->column += (uint32_t)size;
}

void tl_write_word(tl_writer *writer, const char *word)
{
    write_bytes(writer, word, strlen(word));
}

void tl_write_line(tl_writer *writer, uint32_t indent)
{
    tl_write_word(writer, "\n");
    for (writer->column = 0; writer->column < indent;)
        tl_write_word(writer, " ");
}

/* Whether any reader of YAML takes it for text, even without quotes. */
static bool is_safe_bare(const char *text)
{
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
    static const char *const meaningful[] = {"true", "false", "null", "yes", "no", "on", "off"};
    for (size_t i = 0; i < TL_COUNT(meaningful); i++)
        if (strcasecmp(text, meaningful[i]) == 0)
            return false;
    return strspn(text, LETTERS) > 0 && text[strspn(text, LETTERS "0123456789-./#")] == '\0';
}

static void write_as_json(tl_writer *writer, const tl_value *scalar)
{
    size_t before = writer->text->size;
    tl_json_write(writer->text, scalar);
    writer->column += (uint32_t)(writer->text->size - before);
}

/* U+FFFE and U+FFFF may stand in a JSON string, but YAML wants them escaped. */
static void write_quoted(tl_writer *writer, const tl_value *text)
{
    tl_buffer quoted = {.allocator = writer->text->allocator};
    tl_json_write(&quoted, text);
    for (const char *at = (const char *)quoted.bytes, *end = at + quoted.size; at < end; at++) {
        if (end - at > 2 && memcmp(at, "\xef\xbf", 2) == 0 && (at[2] & 0xfe) == 0xbe) {
            at += 2;
            tl_write_word(writer, *at & 1 ? "\\uffff" : "\\ufffe");
        } else {
            write_bytes(writer, at, 1);
        }
    }
    tl_buffer_release(&quoted);
}

static void write_container(tl_writer *writer, const tl_value *value)
{
    bool is_map = value->kind == TL_MAP;
    tl_write_word(writer, is_map ? "{" : "[");
    writer->indent += STEP;
    for (uint32_t i = 0; i < value->size; i++) {
        tl_kind item = is_map ? TL_NULL : value->items[i].kind;
        if (i > 0)
            tl_write_word(writer, ",");
        /* A row of numbers is a vector, and stays whole. */
        if (item == TL_MAP || (i > 0 && item != TL_FLOAT && writer->column > WRAP_COLUMN))
            tl_write_line(writer, writer->indent);
        else if (i > 0)
            tl_write_word(writer, " ");
        if (is_map)
            tl_write_member(writer, value->members[i].key.text, &value->members[i].value, false);
        else
            tl_write_value(writer, &value->items[i]);
    }
    writer->indent -= STEP;
    tl_write_word(writer, is_map ? "}" : "]");
}

void tl_write_value(tl_writer *writer, const tl_value *value)
{
    if (value->kind == TL_LIST || value->kind == TL_MAP)
        write_container(writer, value);
    else if (value->kind != TL_TEXT)
        write_as_json(writer, value);
    else if (!writer->json && is_safe_bare(value->text))
        tl_write_word(writer, value->text);
    else
        write_quoted(writer, value);
}

static void write_block_members(tl_writer *writer, const tl_value *map)
{
    for (uint32_t i = 0; i < map->size; i++) {
        if (i > 0)
            tl_write_line(writer, writer->indent);
        tl_write_member(writer, map->members[i].key.text, &map->members[i].value, true);
    }
}

void tl_write_block_item(tl_writer *writer, const tl_value *item)
{
    tl_write_line(writer, writer->indent);
    tl_write_word(writer, "- ");
    writer->indent += STEP;
    if (tl_get(item, "name"))
        write_block_members(writer, item);
    else
        tl_write_value(writer, item);
    writer->indent -= STEP;
}

void tl_write_member(tl_writer *writer, const char *key, const tl_value *value, bool block)
{
    enum { MOST_ON_A_LINE = 3 };
    tl_write_value(writer, (tl_value[]){tl_text(key)});
    tl_write_word(writer, ":");
    bool lists_maps = value->kind == TL_LIST && value->size > 0 && value->items[0].kind == TL_MAP;
    if (!block || !(lists_maps || (value->kind == TL_MAP && value->size > MOST_ON_A_LINE))) {
        tl_write_word(writer, " ");
        tl_write_value(writer, value);
        return;
    }
    writer->indent += STEP;
    if (lists_maps) {
        EACH_ITEM (item, value)
            tl_write_block_item(writer, item);
    } else {
        tl_write_line(writer, writer->indent);
        write_block_members(writer, value);
    }
    writer->indent -= STEP;
}

void tl_write_world(tl_buffer *text, const tl_value *world, bool json)
{
    tl_writer writer = {.text = text, .json = json};
    if (json)
        tl_write_value(&writer, world);
    else
        write_block_members(&writer, world);
    tl_write_line(&writer, 0);
}
