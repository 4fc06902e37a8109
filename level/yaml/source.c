/* Decodes a world file's bytes into text, and reports faults at their line and column in it. */
#include "level/yaml/source.h"

#include "base/utf8.h"
#include "formats/text/decoder.h"

tl_yaml_position tl_yaml_byte_position(const tl_yaml_source *source, size_t offset)
{
    tl_yaml_position position = {1, 1};
    for (size_t i = 0; i < offset && i < source->text.size; i++) {
        if (source->text.bytes[i] == '\n')
            position = (tl_yaml_position){position.line + 1, 1};
        else if ((source->text.bytes[i] & 0xc0) != 0x80)
            position.column++;
    }
    return position;
}

bool tl_yaml_fault(tl_yaml_source *source, tl_yaml_position position, tl_status status,
                   const char *format, ...)
{
    tl_error cause;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&cause, status, format, arguments);
    va_end(arguments);

    tl_faults_add(source->faults, (tl_fault){cause.message, position.line, position.column, false});
    if (source->status != TL_OK)
        return false;
    if (position.line == 0)
        source->status = tl_fail(source->err, status, "%s", cause.message);
    else
        source->status = tl_fail(source->err, status, "%u:%u: %s", position.line, position.column,
                                 cause.message);
    return false;
}

bool tl_yaml_out_of_memory(tl_yaml_source *source)
{
    return tl_yaml_fault(source, (tl_yaml_position){0}, TL_ERR_MEMORY,
                         "out of memory while reading it");
}

bool tl_yaml_too_large(tl_yaml_source *source)
{
    return tl_yaml_fault(source, (tl_yaml_position){0}, TL_ERR_LIMIT,
                         "the file is larger than the limit of %u bytes (--max-world-file)",
                         source->limits.file_bytes);
}

/* Reports the first NUL or invalid byte of the decoded text. */
static bool report_bad_byte(tl_yaml_source *source)
{
    const char *text = (const char *)source->text.bytes;
    size_t at = 0, step;
    uint32_t code;
    while (text[at] && (step = tl_utf8_decode(text + at, source->text.size - at, &code)) > 0)
        at += step;

    tl_yaml_position position = tl_yaml_byte_position(source, at);
    if (!text[at])
        return tl_yaml_fault(source, position, TL_ERR_MALFORMED,
                             "a NUL byte: this is not a YAML or JSON text file");
    return tl_yaml_fault(source, position, TL_ERR_MALFORMED,
                         "byte 0x%02X is not UTF-8; if the file is in Latin-1 or a Windows code "
                         "page, save it as UTF-8",
                         (uint8_t)text[at]);
}

/* libyaml could decode UTF-16 itself, but the next stage edits the text before libyaml sees it. */
bool tl_yaml_decode(tl_yaml_source *source, const void *bytes, size_t size)
{
    if (size > source->limits.file_bytes)
        return tl_yaml_too_large(source);

    tl_buffer *text = &source->text;
    tl_error cause;
    tl_buffer_reserve(text, size + 1);
    tl_status status = tl_decode_text(bytes, size, text, &cause);
    tl_buffer_append_byte(text, '\0');
    if (text->failed)
        return tl_yaml_out_of_memory(source);
    text->size--;

    const char *characters = (const char *)text->bytes;
    if (strlen(characters) < text->size || !tl_utf8_valid(characters, text->size))
        return report_bad_byte(source);
    return status == TL_OK || tl_yaml_fault(source, tl_yaml_byte_position(source, text->size),
                                            status, "%s", cause.message);
}
