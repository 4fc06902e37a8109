/* Loads glTF's binary data from the chunks of a .glb, from other files, or from data: URIs. */
#include "import/gltf/gltf.h"

#include <ctype.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

bool tl_is_glb(const tl_import_file *file)
{
    return file->size >= 4 && memcmp(file->bytes, "glTF", 4) == 0;
}

/* Reads the chunk at `*at` and advances past it. Returns null if the chunk has another type. */
static tl_value read_chunk(tl_import_ctx *ctx, const tl_import_file *file, size_t *at,
                           const char type[4])
{
    const uint8_t *header = file->bytes + *at;
    size_t left = file->size - *at;
    if (left < CHUNK_HEADER || tl_load_le32(header) > left - CHUNK_HEADER)
        tl_import_fail(ctx, NULL, "at byte %zu: this chunk runs past the end of the file", *at);
    *at += CHUNK_HEADER + tl_load_le32(header);
    tl_value chunk = {TL_BYTES, tl_load_le32(header), .bytes = header + CHUNK_HEADER};
    return memcmp(header + 4, type, 4) == 0 ? chunk : tl_null();
}

void tl_read_glb(tl_import_ctx *ctx, const tl_import_file *file)
{
    if (file->size < GLB_HEADER || tl_load_le32(file->bytes + 8) > file->size)
        tl_import_fail(ctx, NULL, "at byte %zu: the file is cut short", file->size);
    if (tl_load_le32(file->bytes + 4) != 2)
        tl_import_fail(ctx, NULL, "at byte 4: the version is %u, must be 2",
                       tl_load_le32(file->bytes + 4));
    size_t at = GLB_HEADER;
    tl_value json = read_chunk(ctx, file, &at, "JSON");
    if (json.kind == TL_NULL)
        tl_import_fail(ctx, NULL, "at byte %d: the first chunk must be JSON", GLB_HEADER);
    tl_value binary =
        at < tl_load_le32(file->bytes + 8) ? read_chunk(ctx, file, &at, "BIN") : tl_null();

    /* Some exporters pad the JSON with zeros instead of spaces. */
    tl_import_file text = *file;
    text.bytes = json.bytes;
    for (text.size = json.size; text.size > 0 && json.bytes[text.size - 1] == 0;)
        text.size--;
    tl_value document = tl_parse_json(ctx, tl_import_decode_text(ctx, &text));
    tl_read_gltf(ctx, &document, binary.kind == TL_BYTES ? &binary : NULL);
}

static tl_value decode_data_uri(tl_import_ctx *ctx, const tl_value *uri)
{
    static const char marker[] = ";base64,";
    const char *digits = strstr(uri->text, marker);
    uint8_t *bytes = tl_arena_zeroed(ctx->arena, uri->size);
    size_t size;
    if (!digits || sodium_base642bin(bytes, uri->size, digits + strlen(marker),
                                     strlen(digits + strlen(marker)), "= \n", &size, NULL,
                                     sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0)
        tl_import_fail(ctx, uri, "this data: URI is not valid base64");
    return (tl_value){TL_BYTES, (uint32_t)size, .bytes = bytes};
}

static const char *percent_decode(tl_import_ctx *ctx, const tl_value *uri)
{
    char *path = tl_arena_zeroed(ctx->arena, uri->size + 1), *to = path;
    for (const char *at = uri->text; *at; at++) {
        bool escaped = *at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
        *to++ = (char)(escaped ? strtol((const char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += escaped ? 2 : 0;
    }
    return path;
}

static tl_value load_buffer(tl_gltf *gltf, const tl_value *buffer, bool is_first)
{
    tl_import_ctx *ctx = gltf->ctx;
    const char *text = tl_text_field(ctx, buffer, "uri");
    const tl_value *uri = tl_get(buffer, "uri");
    if (!text[0] && !(is_first && gltf->glb_chunk))
        tl_import_fail(ctx, buffer,
                       "this buffer has no uri, and is not the binary chunk of a .glb");
    if (!text[0])
        return *gltf->glb_chunk;
    if (tl_after_prefix(text, "data:"))
        return decode_data_uri(ctx, uri);
    if (strstr(text, "://"))
        tl_import_fail(ctx, uri, "%s is not fetched: a buffer must be a file or a data: URI",
                       tl_quote(text).text);
    const char *path = tl_import_resolve_path(ctx, uri, percent_decode(ctx, uri));
    const tl_import_file *file = tl_import_open_reference(ctx, uri, path, true);
    return (tl_value){TL_BYTES, (uint32_t)file->size, .bytes = file->bytes};
}

tl_value tl_gltf_buffer_view(tl_gltf *gltf, const tl_value *index)
{
    tl_import_ctx *ctx = gltf->ctx;
    const tl_value *view = tl_indexed_item(ctx, gltf->document, "bufferViews", index);
    const tl_value *extensions = tl_get(view, "extensions");
    if (tl_get(extensions, "EXT_meshopt_compression") ||
        tl_get(extensions, "KHR_meshopt_compression"))
        tl_import_fail(ctx, view, "a shape's mesh is compressed by meshopt: export it without");

    const tl_value *buffer =
        tl_indexed_item(ctx, gltf->document, "buffers", tl_required_field(ctx, view, "buffer"));
    tl_value *bytes = &gltf->buffers[buffer - tl_get(gltf->document, "buffers")->items];
    if (bytes->kind == TL_NULL)
        *bytes = load_buffer(gltf, buffer, bytes == gltf->buffers);

    int64_t offset = tl_uint_field(ctx, view, "byteOffset", 0);
    int64_t size = tl_expect_uint(ctx, tl_required_field(ctx, view, "byteLength"), "byteLength");
    if (offset + size > bytes->size)
        tl_import_fail(ctx, view, "this view ends at byte %" PRId64 ", but its buffer has only %u",
                       offset + size, bytes->size);
    return (tl_value){TL_BYTES, (uint32_t)size, .bytes = bytes->bytes + offset};
}
