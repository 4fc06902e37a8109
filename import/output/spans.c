/* Finds where each value of a world file starts and ends, so that it can be edited in place. */
#include "import/output/output.h"
#include "level/yaml/source.h"

typedef struct span_reader {
    tl_import_ctx *ctx;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    bool broken;
    size_t offset, line, column; /* a cursor; libyaml's marks seldom move it backward */
} span_reader;

/* Replaces non-ASCII characters and \u escapes with ASCII of the same width, because libyaml and
 * our preprocessing count their columns differently. No key that gets edited contains any. */
static tl_buffer *to_ascii(tl_import_ctx *ctx, const tl_import_file *text)
{
    tl_buffer *ascii = tl_import_new_buffer(ctx);
    bool escaped = false;
    for (const uint8_t *at = text->bytes; *at; at++) {
        if ((*at & 0xc0) != 0x80)
            tl_buffer_append_byte(ascii, *at >= 0x7f ? 'x' : escaped && *at == 'u' ? 't' : *at);
        escaped = !escaped && *at == '\\';
    }
    return ascii;
}

static size_t offset_of(span_reader *reader, yaml_mark_t mark)
{
    if (mark.line < reader->line || (mark.line == reader->line && mark.column < reader->column))
        reader->offset = reader->line = reader->column = 0;
    while (reader->text[reader->offset] &&
           (reader->line < mark.line || reader->column < mark.column)) {
        bool ends_line = reader->text[reader->offset] == '\n';
        if (ends_line && reader->line == mark.line)
            break;
        reader->line += ends_line;
        reader->column = ends_line ? 0 : reader->column + 1;
        for (reader->offset++; (reader->text[reader->offset] & 0xc0) == 0x80;)
            reader->offset++;
    }
    return reader->offset;
}

/* Reads the next event. Returns false at the end of a list, a map or the text. */
static bool advance(span_reader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_event_type_t type =
        yaml_parser_parse(&reader->parser, &reader->event) ? reader->event.type : YAML_NO_EVENT;
    return type != YAML_NO_EVENT && type != YAML_SEQUENCE_END_EVENT &&
           type != YAML_MAPPING_END_EVENT;
}

static tl_text_span *read_span(span_reader *reader)
{
    const yaml_event_t *event = &reader->event;
    tl_text_span *span = TL_IMPORT_NEW(reader->ctx, tl_text_span, 1);
    span->start = offset_of(reader, event->start_mark);
    span->text = "";
    if (event->type == YAML_SCALAR_EVENT) {
        span->kind = TL_TEXT;
        span->text = tl_arena_strdup(reader->ctx->arena, (const char *)event->data.scalar.value);
    } else if (event->type != YAML_ALIAS_EVENT) {
        span->kind = event->type == YAML_MAPPING_START_EVENT ? TL_MAP : TL_LIST;
        span->is_flow = span->kind == TL_MAP
                            ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                            : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        while (advance(reader)) {
            tl_text_span *child = read_span(reader);
            *(span->last ? &span->last->next : &span->first) = child;
            span->last = child;
        }
        reader->broken |= event->type == YAML_NO_EVENT;
    }
    /* libyaml extends a block list or map over the comments that follow it. */
    bool indented = span->last && !span->is_flow;
    span->end = indented ? span->last->end : offset_of(reader, event->end_mark);
    return span;
}

const tl_text_span *tl_parse_spans(tl_import_ctx *ctx, const tl_import_file *text, bool *is_json)
{
    const tl_buffer *ascii = to_ascii(ctx, text);
    tl_yaml_source source = {.limits = *ctx->def->limits};
    const tl_text_span *root = NULL;
    span_reader reader = {.ctx = ctx, .text = (const char *)text->bytes};
    if (tl_yaml_decode(&source, ascii->bytes, ascii->size) && tl_yaml_preprocess(&source)) {
        if (!yaml_parser_initialize(&reader.parser))
            tl_import_fail(ctx, NULL, "out of memory");
        yaml_parser_set_input_string(&reader.parser, source.text.bytes, source.text.size);
        while (!root && advance(&reader))
            if (reader.event.type == YAML_MAPPING_START_EVENT)
                root = read_span(&reader);
        yaml_event_delete(&reader.event);
        yaml_parser_delete(&reader.parser);
    }
    *is_json = source.is_json;
    tl_buffer_release(&source.text);
    if (reader.broken)
        tl_import_fail(ctx, &text->at,
                       "it cannot be edited while U+0085, U+2028 or U+2029 ends one of its lines");
    return root;
}
