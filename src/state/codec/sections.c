/* Lists of rows.
 *
 * Reactions may nest far deeper than a MessagePack reader allows. So a deep row is laid flat, as
 * {flat: [...]}: its values in order, with [n] before n items and [n, true] before n members. */
#include "state/codec/codec.h"

enum { DEEPEST_AS_IS = 16, DEEPEST = 256 };

static const tl_value *inner(const tl_value *nest, uint32_t index)
{
    return nest->kind == TL_LIST ? &nest->items[index] : &nest->members[index].value;
}

static bool is_deeper(const tl_value *value, int depth)
{
    for (uint32_t i = 0; tl_is_container(value) && i < value->size; i++)
        if (depth == 0 || is_deeper(inner(value, i), depth - 1))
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
        flatten(arena, inner(value, i), flat);
    }
}

void tl_section_add(tl_archive *archive, tl_value *section, tl_value row)
{
    if (is_deeper(&row, DEEPEST_AS_IS)) {
        tl_value flat = tl_list();
        flatten(archive->arena, &row, &flat);
        row = tl_map();
        tl_map_add(archive->arena, &row, "flat", flat);
    }
    if (section->kind == TL_NULL)
        *section = tl_list();
    tl_list_add(archive->arena, section, row);
}

void tl_section_add_row(tl_archive *archive, tl_value *section, const tl_column *columns,
                        const void *row)
{
    tl_section_add(archive, section, tl_columns_write(archive, columns, row));
}

static const tl_value *take(tl_value *rest)
{
    if (rest->size == 0)
        return NULL;
    rest->size--;
    return rest->items++;
}

static bool unflatten(tl_arena *arena, tl_value *rest, int depth, tl_value *out)
{
    const tl_value *head = take(rest);
    if (!head || head->kind == TL_MAP)
        return false;
    *out = *head;
    if (head->kind != TL_LIST)
        return true;
    if (depth == DEEPEST || head->size == 0 || head->items[0].kind != TL_INT)
        return false;

    *out = head->size > 1 ? tl_map() : tl_list();
    for (int64_t left = head->items[0].integer; left > 0; left--) {
        const char *key = out->kind == TL_MAP ? tl_as_text(take(rest)) : "";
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

static bool load_row(tl_archive *archive, const tl_value *row, tl_row_loader *load)
{
    const tl_value *flat = tl_get(row, "flat");
    if (!flat)
        return load(archive, row);
    tl_value rest = *flat, whole;
    if (flat->kind != TL_LIST || !unflatten(archive->world->scratch, &rest, 0, &whole) || rest.size)
        return tl_damaged(archive, "`flat` does not spell one value");
    return load(archive, &whole);
}

bool tl_section_load(tl_archive *archive, const char *name, const tl_value *section,
                     tl_row_loader *load)
{
    archive->section = name;
    for (archive->row = 0; archive->row < section->size; archive->row++) {
        tl_arena_mark mark = tl_arena_save(archive->world->scratch);
        if (!load_row(archive, &section->items[archive->row], load))
            return false;
        tl_arena_rewind(archive->world->scratch, mark);
    }
    archive->section = NULL;
    return true;
}
