#include "import/world/edit.h"

#include <stdlib.h>

/* The bytes from `start` to `end` give way to those from `from` to `to` of the insertions. */
typedef struct edit {
    size_t start, end, from, to;
} edit;

static const char *text_of(const tl_editor *editor)
{
    return (const char *)editor->file->bytes;
}

/* Its column, unless that is far to the right, as in a file of one line. */
static uint32_t column_of(const tl_editor *editor, size_t offset)
{
    enum { FARTHEST = 1000 };
    uint32_t column = 0;
    while (column < offset && column < FARTHEST && text_of(editor)[offset - column - 1] != '\n')
        column++;
    return column;
}

/* Within brackets, any indentation is right that is deeper than that of the line's start. */
static uint32_t margin_of(const tl_editor *editor, size_t offset)
{
    return (uint32_t)strspn(text_of(editor) + offset - column_of(editor, offset), " \t-");
}

/* The line break that ends the value's last line. Text after | or > ends behind its own. */
static size_t end_of_line(const tl_editor *editor, size_t value_end)
{
    const char *text = text_of(editor);
    return text[value_end - 1] == '\n' ? value_end - 1
                                       : value_end + strcspn(text + value_end, "\n");
}

/* Starts an edit. What the writer writes, up to the start of the next, is its new text. */
static tl_writer replace(tl_editor *editor, size_t start, size_t end, uint32_t indent)
{
    edit made = {start, end, .from = editor->insertions->size};
    tl_buffer_append(editor->edits, &made, sizeof made);
    return (tl_writer){editor->insertions, editor->json, indent, indent};
}

static const tl_span *find_key(const tl_span *map, const char *name)
{
    for (const tl_span *key = map && map->kind == TL_MAP ? map->first : NULL; key;
         key = key->next->next)
        if (strcmp(key->text, name) == 0)
            return key;
    return NULL;
}

const tl_span *tl_span_member(const tl_span *map, const char *key)
{
    const tl_span *found = find_key(map, key);
    return found ? found->next : NULL;
}

static void remove_comma_after(tl_editor *editor, const tl_span *value)
{
    const char *text = text_of(editor), *at = text + value->end;
    while (*(at += strspn(at, " \t\n")) == '#')
        at += strcspn(at, "\n");
    if (*at == ',')
        replace(editor, (size_t)(at - text), (size_t)(at - text) + 1, 0);
}

/* With its line, if nothing else is on that, and otherwise with the space before it. */
static void remove_member(tl_editor *editor, const tl_span *key, bool bracketed)
{
    const char *text = text_of(editor);
    size_t start = key->start, end = key->next->end, gap = start;
    while (gap > 0 && (text[gap - 1] == ' ' || text[gap - 1] == '\t'))
        gap--;
    const char *rest = text + end + strspn(text + end, " \t");
    bool starts_line = gap > 0 && text[gap - 1] == '\n';
    if (starts_line && (*rest == '\n' || bracketed))
        start = gap - (*rest != '#');
    else if (*rest == '\n' || bracketed)
        start = gap;
    replace(editor, start, end, 0);
}

static bool is_removed(const tl_value *patch, const tl_span *key)
{
    const tl_value *value = tl_get(patch, key->text);
    return value && value->kind == TL_NULL;
}

/* New members go behind this one: the last of those that name or place the entity, if any. */
static const tl_span *find_pivot(const tl_span *map, const tl_value *patch)
{
    const tl_span *pivot = NULL, *last = NULL;
    for (const tl_span *key = map->first; key; key = key->next->next) {
        if (is_removed(patch, key))
            continue;
        last = key;
        if (tl_get(patch, key->text) || strcmp(key->text, "name") == 0 ||
            strcmp(key->text, "pos") == 0)
            pivot = key;
    }
    return pivot ? pivot : last;
}

static uint32_t indent_of(const tl_editor *editor, const tl_span *map, const tl_span *key)
{
    return map->bracketed ? margin_of(editor, key->start) : column_of(editor, key->start);
}

static void add_members(tl_editor *editor, const tl_span *map, const tl_span *pivot,
                        const tl_value *patch)
{
    size_t at = !pivot           ? map->end - 1
                : map->bracketed ? pivot->next->end
                                 : end_of_line(editor, pivot->next->end);
    tl_writer writer = replace(editor, at, at, indent_of(editor, map, pivot ? pivot : map));
    for (uint32_t i = 0, added = 0; i < patch->size; i++) {
        const tl_member *member = &patch->members[i];
        if (member->value.kind == TL_NULL || find_key(map, member->key.text))
            continue;
        if (!map->bracketed)
            tl_write_line(&writer, writer.indent);
        else if (pivot || added++)
            tl_write_word(&writer, ", ");
        tl_write_member(&writer, member->key.text, &member->value, !map->bracketed);
    }
}

void tl_edit_map(tl_editor *editor, const tl_span *map, const tl_value *patch)
{
    const tl_span *pivot = find_pivot(map, patch), *before = NULL;
    for (const tl_span *key = map->first; key; before = key->next, key = key->next->next) {
        const tl_value *value = tl_get(patch, key->text);
        if (value && value->kind == TL_NULL) {
            /* Each takes with it the comma that is on the pivot's side. */
            if (map->bracketed)
                remove_comma_after(
                    editor, pivot && key->start > pivot->start && before ? before : key->next);
            remove_member(editor, key, map->bracketed);
        } else if (value) {
            tl_writer writer =
                replace(editor, key->start, key->next->end, indent_of(editor, map, key));
            tl_write_member(&writer, key->text, value, !map->bracketed);
        }
        if (key == pivot)
            add_members(editor, map, pivot, patch);
    }
    if (!pivot)
        add_members(editor, map, NULL, patch);
}

/* The list's own start is of no use, as an anchor may stand before its first dash. */
static uint32_t dash_column(const tl_editor *editor, const tl_span *list)
{
    const char *text = text_of(editor);
    for (size_t line = list->start - column_of(editor, list->start); line < list->end;
         line += strcspn(text + line, "\n") + 1) {
        size_t margin = strspn(text + line, " ");
        if (text[line + margin] == '-')
            return (uint32_t)margin;
    }
    return 0;
}

void tl_edit_append(tl_editor *editor, const tl_span *list, const tl_value *items)
{
    size_t at = list->bracketed ? list->last->end : end_of_line(editor, list->end);
    tl_writer writer =
        replace(editor, at, at,
                list->bracketed ? margin_of(editor, list->last->start) : dash_column(editor, list));
    if (list->bracketed && writer.indent == 0)
        writer.indent = 2;
    EACH_ITEM (item, items) {
        if (list->bracketed) {
            tl_write_word(&writer, ",");
            tl_write_line(&writer, writer.indent);
            tl_write_value(&writer, item);
        } else {
            tl_write_block_item(&writer, item);
        }
    }
}

/* Those at one place keep the order in which they were made, but an insertion precedes a removal.
 */
static int compare_edits(const void *left, const void *right)
{
    const edit *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

void tl_edit_finish(tl_editor *editor, tl_buffer *out)
{
    replace(editor, editor->file->size, editor->file->size, 0);
    edit *edits = (edit *)editor->edits->bytes;
    size_t count = editor->edits->size / sizeof *edits, copied = 0;
    for (size_t i = 0; i < count; i++)
        edits[i].to = i + 1 < count ? edits[i + 1].from : edits[i].from;
    qsort(edits, count, sizeof *edits, compare_edits);

    for (const edit *e = edits; e < edits + count; e++) {
        if (e->start > copied)
            tl_buffer_append(out, text_of(editor) + copied, e->start - copied);
        if (e->to > e->from)
            tl_buffer_append(out, editor->insertions->bytes + e->from, e->to - e->from);
        copied = e->end > copied ? e->end : copied;
    }
}
