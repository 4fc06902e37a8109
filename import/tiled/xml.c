/* XML into a tree of elements, by way of expat. */
#include "common/memory.h"
#include "import/tiled/tiled.h"

#include <expat.h>

typedef struct builder {
    tl_job *job;
    const tl_job_file *file;
    XML_Parser parser;
    tl_element document, *open;
    tl_buffer *content;
    uint32_t depth, tile_data_depth; /* the second is 0 outside <data> */
    const char *refusal;
} builder;

static tl_value here(const builder *b)
{
    return tl_job_place(b->file, (uint32_t)XML_GetCurrentLineNumber(b->parser),
                        (uint32_t)XML_GetCurrentColumnNumber(b->parser) + 1);
}

static tl_value plain(builder *b, const char *text, size_t size, tl_value at)
{
    at.kind = TL_PLAIN;
    at.size = (uint32_t)size;
    at.text = tl_arena_text(b->job->arena, text, size);
    return at;
}

static void stop(builder *b, const char *refusal)
{
    b->refusal = refusal;
    XML_StopParser(b->parser, XML_FALSE);
}

static void on_start(void *context, const char *tag, const char **attributes)
{
    builder *b = context;
    if (++b->depth > TL_IMPORT_MAX_NESTING)
        stop(b, tl_job_format(b->job, "nesting is deeper than the limit of %d",
                              TL_IMPORT_MAX_NESTING));
    if (!b->tile_data_depth && strcmp(tag, "data") == 0)
        b->tile_data_depth = b->depth;
    if (b->tile_data_depth || b->refusal)
        return;

    tl_value at = here(b);
    tl_element *element = TL_JOB_NEW(b->job, tl_element, 1), *parent = b->open;
    *element = (tl_element){tl_arena_text(b->job->arena, tag, strlen(tag)), at, .parent = parent};
    element->attributes.kind = TL_MAP;
    for (; *attributes; attributes += 2)
        tl_map_add(b->job->arena, &element->attributes,
                   tl_arena_text(b->job->arena, attributes[0], strlen(attributes[0])),
                   plain(b, attributes[1], strlen(attributes[1]), at));
    *(parent->last ? &parent->last->next : &parent->first) = element;
    b->open = parent->last = element;
    tl_buffer_clear(b->content);
}

static void on_text(void *context, const char *text, int size)
{
    builder *b = context;
    if (strcmp(b->open->tag, "property") == 0 || strcmp(b->open->tag, "item") == 0)
        tl_buffer_append(b->content, text, (size_t)size);
}

static void on_end(void *context, const char *tag)
{
    (void)tag;
    builder *b = context;
    if (!b->tile_data_depth && !b->refusal) {
        tl_value at = {.line = b->open->attributes.line, .column = b->open->attributes.column};
        if (b->content->size > 0)
            b->open->content = plain(b, (const char *)b->content->bytes, b->content->size, at);
        tl_buffer_clear(b->content);
        b->open = b->open->parent;
    }
    if (b->tile_data_depth == b->depth--)
        b->tile_data_depth = 0;
}

/* Tiled declares nothing, and entities are how a small file becomes a huge one. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_declarations)
{
    (void)name, (void)system, (void)public;
    if (has_declarations)
        stop(context, "a DOCTYPE with declarations is not supported");
}

const tl_element *tl_parse_xml(tl_job *job, const tl_job_file *text)
{
    /* Only text that decoding could not make UTF-8 is still in the encoding that it declares. */
    const char *bytes = (const char *)text->bytes;
    XML_Parser parser = XML_ParserCreate(tl_utf8_valid(bytes, text->size) ? "UTF-8" : NULL);
    builder b = {job, text, tl_must_alloc(parser), {.tag = ""}, .content = tl_job_buffer(job)};
    b.open = &b.document;
    XML_SetUserData(parser, &b);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);

    bool parsed = XML_Parse(parser, bytes, (int)text->size, XML_TRUE) == XML_STATUS_OK;
    enum XML_Error code = XML_GetErrorCode(parser);
    tl_value at = here(&b);
    XML_ParserFree(parser);
    if (b.refusal)
        tl_job_refuse(job, &at, "%s", b.refusal);
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN)
        tl_job_refuse(job, &at, "invalid XML: the file is cut short");
    if (!parsed)
        tl_job_refuse(job, &at, "invalid XML: %s%s", XML_ErrorString(code),
                      tl_utf8_valid(bytes, text->size) ? "" : "; is the file saved as UTF-8?");
    return b.document.first;
}
