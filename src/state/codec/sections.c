/* Writes and reads sections, which are lists of rows.
 *
 * Reactions may nest deeper than a MessagePack reader allows, so a deep row is stored as {flat:
 * [...]}: its values in order, with [n] before n items and [n, true] before n members. */
#include "state/codec/codec.h"

enum { MAX_UNFLATTENED_DEPTH = 16, MAX_DEPTH = 256 };

static bool is_deeper(const tl_value *value, int depth)
{
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        if (depth == 0 || is_deeper(tl_child_at(value, i), depth - 1))
            return true;
    return false;
}

static void flatten(tl_arena *arena, const tl_value *value, tl_value *flat)
{
    if (!tl_is_container(value)) {
        tl_list_add(arena, flat, *value);
        return;
    }
    tl_value head = tl_list();
    tl_list_add(arena, &head, tl_int(value->size));
    if (value->kind == TL_MAP)
        tl_list_add(arena, &head, tl_bool(true));
    tl_list_add(arena, flat, head);
    for (uint32_t i = 0; i < value->size; i++) {
        if (value->kind == TL_MAP)
            tl_list_add(arena, flat, value->members[i].key);
        flatten(arena, tl_child_at(value, i), flat);
    }
}

void tl_section_add(tl_state_codec *codec, tl_value *section, tl_value row)
{
    if (is_deeper(&row, MAX_UNFLATTENED_DEPTH)) {
        tl_value flat = tl_list();
        flatten(codec->arena, &row, &flat);
        row = TL_MAP_OF(codec->arena, {"flat", flat});
    }
    if (section->kind == TL_NULL)
        *section = tl_list();
    tl_list_add(codec->arena, section, row);
}

void tl_section_add_row(tl_state_codec *codec, tl_value *section, const tl_column *columns,
                        const void *row)
{
    tl_section_add(codec, section, tl_row_write(codec, columns, row));
}

static const tl_value *pop_front(tl_value *rest)
{
    if (rest->size == 0)
        return NULL;
    rest->size--;
    return rest->items++;
}

static bool unflatten(tl_arena *arena, tl_value *rest, int depth, tl_value *out)
{
    const tl_value *head = pop_front(rest);
    if (!head || head->kind == TL_MAP)
        return false;
    *out = *head;
    if (head->kind != TL_LIST)
        return true;
    if (depth == MAX_DEPTH || head->size == 0 || head->items[0].kind != TL_INT)
        return false;

    *out = head->size > 1 ? tl_map() : tl_list();
    for (int64_t left = head->items[0].integer; left > 0; left--) {
        const char *key = out->kind == TL_MAP ? tl_as_text(pop_front(rest)) : "";
        tl_value value;
        if (!key || !unflatten(arena, rest, depth + 1, &value))
            return false;
        if (out->kind == TL_MAP)
            tl_map_add(arena, out, key, value);
        else
            tl_list_add(arena, out, value);
    }
    return true;
}

static bool load_row(tl_state_codec *codec, const tl_value *row, tl_row_loader *load)
{
    const tl_value *flat = tl_get(row, "flat");
    if (!flat)
        return load(codec, row);
    tl_value rest = *flat, whole;
    if (flat->kind != TL_LIST || !unflatten(codec->world->scratch, &rest, 0, &whole) || rest.size)
        return tl_codec_fail(codec, "`flat` does not spell one value");
    return load(codec, &whole);
}

bool tl_section_load(tl_state_codec *codec, const char *name, const tl_value *section,
                     tl_row_loader *load)
{
    codec->section = name;
    for (codec->row = 0; codec->row < section->size; codec->row++) {
        tl_arena_mark mark = tl_arena_save(codec->world->scratch);
        if (!load_row(codec, &section->items[codec->row], load))
            return false;
        tl_arena_rewind(codec->world->scratch, mark);
    }
    codec->section = NULL;
    return true;
}
