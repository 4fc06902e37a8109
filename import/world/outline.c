/* Where each value of a world file starts and ends, so that it can be edited in place. */
#include "common/memory.h"
#include "import/world/world.h"
#include "level/yaml/source.h"

typedef struct outliner {
    tl_job *job;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    bool broken;
    size_t offset, line, column; /* a cursor, which libyaml's marks seldom send backward */
} outliner;

/* To libyaml, and to the respelling that comes before it, some characters and escapes take other
 * columns than they do in the file. No key that is edited has any, so each gets a stand-in. */
static tl_buffer *in_ascii(tl_job *job, const tl_job_file *text)
{
    tl_buffer *ascii = tl_job_buffer(job);
    bool escaped = false;
    for (const uint8_t *at = text->bytes; *at; at++) {
        if ((*at & 0xc0) != 0x80)
            tl_buffer_append_byte(ascii, *at >= 0x7f ? 'x' : escaped && *at == 'u' ? 't' : *at);
        escaped = !escaped && *at == '\\';
    }
    return ascii;
}

static size_t offset_of(outliner *o, yaml_mark_t mark)
{
    if (mark.line < o->line || (mark.line == o->line && mark.column < o->column))
        o->offset = o->line = o->column = 0;
    while (o->text[o->offset] && (o->line < mark.line || o->column < mark.column)) {
        bool ends_line = o->text[o->offset] == '\n';
        if (ends_line && o->line == mark.line)
            break;
        o->line += ends_line;
        o->column = ends_line ? 0 : o->column + 1;
        for (o->offset++; (o->text[o->offset] & 0xc0) == 0x80;)
            o->offset++;
    }
    return o->offset;
}

/* False at the end of a list or map, and of the text. */
static bool advance(outliner *o)
{
    yaml_event_delete(&o->event);
    yaml_event_type_t type =
        yaml_parser_parse(&o->parser, &o->event) ? o->event.type : YAML_NO_EVENT;
    return type != YAML_NO_EVENT && type != YAML_SEQUENCE_END_EVENT &&
           type != YAML_MAPPING_END_EVENT;
}

static tl_span *read_span(outliner *o)
{
    const yaml_event_t *event = &o->event;
    tl_span *span = TL_JOB_NEW(o->job, tl_span, 1);
    span->start = offset_of(o, event->start_mark);
    span->text = "";
    if (event->type == YAML_SCALAR_EVENT) {
        span->kind = TL_TEXT;
        span->text = tl_job_format(o->job, "%s", (const char *)event->data.scalar.value);
    } else if (event->type != YAML_ALIAS_EVENT) {
        span->kind = event->type == YAML_MAPPING_START_EVENT ? TL_MAP : TL_LIST;
        span->bracketed = span->kind == TL_MAP
                              ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                              : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        while (advance(o)) {
            tl_span *child = read_span(o);
            *(span->last ? &span->last->next : &span->first) = child;
            span->last = child;
        }
        o->broken |= event->type == YAML_NO_EVENT;
    }
    /* To libyaml, an indented list or map goes on over the comments that follow it. */
    bool indented = span->last && !span->bracketed;
    span->end = indented ? span->last->end : offset_of(o, event->end_mark);
    return span;
}

const tl_span *tl_outline(tl_job *job, const tl_job_file *text, bool *is_json)
{
    const tl_buffer *ascii = in_ascii(job, text);
    tl_source source = {.limits = *job->def->limits};
    const tl_span *root = NULL;
    outliner o = {.job = job, .text = (const char *)text->bytes};
    if (tl_source_decode(&source, ascii->bytes, ascii->size) && tl_source_adapt(&source)) {
        tl_must_alloc(yaml_parser_initialize(&o.parser) ? &o : NULL);
        yaml_parser_set_input_string(&o.parser, source.text.bytes, source.text.size);
        while (!root && advance(&o))
            if (o.event.type == YAML_MAPPING_START_EVENT)
                root = read_span(&o);
        yaml_event_delete(&o.event);
        yaml_parser_delete(&o.parser);
    }
    *is_json = source.is_json;
    tl_buffer_release(&source.text);
    if (o.broken)
        tl_job_refuse(job, (tl_value[]){tl_job_place(text, 0, 0)},
                      "it cannot be edited while U+0085, U+2028 or U+2029 ends one of its lines");
    return root;
}
