#include "import/output/edit.h"

#include <stdlib.h>

static const char *text_of(const tl_text_editor *editor)
{
    return (const char *)editor->file->bytes;
}

/* Returns the column of an offset. The cap keeps a file of one long line from being slow. */
static uint32_t column_of(const tl_text_editor *editor, size_t offset)
{
    enum { MAX_COLUMN = 1000 };
    uint32_t column = 0;
    while (column < offset && column < MAX_COLUMN && text_of(editor)[offset - column - 1] != '\n')
        column++;
    return column;
}

/* Returns the indentation of the offset's line. In flow style, anything deeper is valid YAML. */
static uint32_t line_indent(const tl_text_editor *editor, size_t offset)
{
    return (uint32_t)strspn(text_of(editor) + offset - column_of(editor, offset), " \t-");
}

/* Finds the line break after a value. A block scalar (| or >) already includes its own. */
static size_t end_of_line(const tl_text_editor *editor, size_t value_end)
{
    const char *text = text_of(editor);
    return text[value_end - 1] == '\n' ? value_end - 1
                                       : value_end + strcspn(text + value_end, "\n");
}

/* Starts an edit. Its new text is all that the writer writes before the next edit starts. */
static tl_world_writer begin_edit(tl_text_editor *editor, size_t start, size_t end, uint32_t indent)
{
    tl_text_edit edit = {start, end, .from = editor->insertions->size};
    TL_APPEND_IN(editor->ctx->arena, editor->edits) = edit;
    return (tl_world_writer){editor->insertions, editor->json, indent, indent};
}

static const tl_text_span *find_key(const tl_text_span *map, const char *name)
{
    for (const tl_text_span *key = map && map->kind == TL_MAP ? map->first : NULL; key;
         key = key->next->next)
        if (strcmp(key->text, name) == 0)
            return key;
    return NULL;
}

const tl_text_span *tl_span_member(const tl_text_span *map, const char *key)
{
    const tl_text_span *found = find_key(map, key);
    return found ? found->next : NULL;
}

static void remove_comma_after(tl_text_editor *editor, const tl_text_span *value)
{
    const char *text = text_of(editor), *at = text + value->end;
    while (*(at += strspn(at, " \t\n")) == '#')
        at += strcspn(at, "\n");
    if (*at == ',')
        begin_edit(editor, (size_t)(at - text), (size_t)(at - text) + 1, 0);
}

/* Removes a key and its value, with their line if they are alone on it, or else the gap before. */
static void remove_member(tl_text_editor *editor, const tl_text_span *key, bool is_flow)
{
    const char *text = text_of(editor);
    size_t start = key->start, end = key->next->end, gap = start;
    while (gap > 0 && (text[gap - 1] == ' ' || text[gap - 1] == '\t'))
        gap--;
    const char *rest = text + end + strspn(text + end, " \t");
    bool starts_line = gap > 0 && text[gap - 1] == '\n';
    if (starts_line && (*rest == '\n' || is_flow))
        start = gap - (*rest != '#');
    else if (*rest == '\n' || is_flow)
        start = gap;
    begin_edit(editor, start, end, 0);
}

static bool is_removed(const tl_value *patch, const tl_text_span *key)
{
    const tl_value *value = tl_get(patch, key->text);
    return value && value->kind == TL_NULL;
}

/* New members go after the last of `name`, `pos` and the patched keys, or else at the end. */
static const tl_text_span *find_insertion_key(const tl_text_span *map, const tl_value *patch)
{
    const tl_text_span *insert_after = NULL, *last = NULL;
    for (const tl_text_span *key = map->first; key; key = key->next->next) {
        if (is_removed(patch, key))
            continue;
        last = key;
        if (tl_get(patch, key->text) || strcmp(key->text, "name") == 0 ||
            strcmp(key->text, "pos") == 0)
            insert_after = key;
    }
    return insert_after ? insert_after : last;
}

static uint32_t indent_of(const tl_text_editor *editor, const tl_text_span *map,
                          const tl_text_span *key)
{
    return map->is_flow ? line_indent(editor, key->start) : column_of(editor, key->start);
}

static void add_members(tl_text_editor *editor, const tl_text_span *map,
                        const tl_text_span *insert_after, const tl_value *patch)
{
    size_t at = !insert_after  ? map->end - 1
                : map->is_flow ? insert_after->next->end
                               : end_of_line(editor, insert_after->next->end);
    tl_world_writer writer =
        begin_edit(editor, at, at, indent_of(editor, map, insert_after ? insert_after : map));
    uint32_t added = 0;
    EACH_MEMBER (member, patch) {
        if (member->value.kind == TL_NULL || find_key(map, member->key.text))
            continue;
        if (!map->is_flow)
            tl_write_newline(&writer, writer.indent);
        else if (insert_after || added++)
            tl_write_raw(&writer, ", ");
        tl_write_member(&writer, member->key.text, &member->value, !map->is_flow);
    }
}

void tl_edit_map(tl_text_editor *editor, const tl_text_span *map, const tl_value *patch)
{
    const tl_text_span *insert_after = find_insertion_key(map, patch), *before = NULL;
    for (const tl_text_span *key = map->first; key; before = key->next, key = key->next->next) {
        const tl_value *value = tl_get(patch, key->text);
        if (value && value->kind == TL_NULL) {
            /* Removes the comma on the side that faces the insertion key. */
            if (map->is_flow)
                remove_comma_after(
                    editor, insert_after && key->start > insert_after->start && before ? before
                                                                                       : key->next);
            remove_member(editor, key, map->is_flow);
        } else if (value) {
            tl_world_writer writer =
                begin_edit(editor, key->start, key->next->end, indent_of(editor, map, key));
            tl_write_member(&writer, key->text, value, !map->is_flow);
        }
        if (key == insert_after)
            add_members(editor, map, insert_after, patch);
    }
    if (!insert_after)
        add_members(editor, map, NULL, patch);
}

/* Returns the column of a block list's dashes. The span may start earlier, at a YAML anchor. */
static uint32_t dash_column(const tl_text_editor *editor, const tl_text_span *list)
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

void tl_edit_append(tl_text_editor *editor, const tl_text_span *list, const tl_value *items)
{
    size_t at = list->is_flow ? list->last->end : end_of_line(editor, list->end);
    tl_world_writer writer = begin_edit(editor, at, at,
                                        list->is_flow ? line_indent(editor, list->last->start)
                                                      : dash_column(editor, list));
    if (list->is_flow && writer.indent == 0)
        writer.indent = 2;
    EACH_ITEM (item, items) {
        if (list->is_flow) {
            tl_write_raw(&writer, ",");
            tl_write_newline(&writer, writer.indent);
            tl_write_value(&writer, item);
        } else {
            tl_write_block_item(&writer, item);
        }
    }
}

/* Edits at one offset keep their order, except that insertions come before removals. */
static int compare_edits(const void *left, const void *right)
{
    const tl_text_edit *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

void tl_edit_finish(tl_text_editor *editor, tl_buffer *out)
{
    begin_edit(editor, editor->file->size, editor->file->size, 0);
    tl_text_edit *edits = editor->edits.items;
    size_t count = editor->edits.count, copied = 0;
    for (size_t i = 0; i < count; i++)
        edits[i].to = i + 1 < count ? edits[i + 1].from : edits[i].from;
    qsort(edits, count, sizeof *edits, compare_edits);

    TL_EACH (edit, editor->edits) {
        if (edit->start > copied)
            tl_buffer_append(out, text_of(editor) + copied, edit->start - copied);
        if (edit->to > edit->from)
            tl_buffer_append(out, editor->insertions->bytes + edit->from, edit->to - edit->from);
        copied = edit->end > copied ? edit->end : copied;
    }
}
