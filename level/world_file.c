/* Reads a world file by running the stages of level/yaml/ in order. */
#include "level/world_file.h"

#include "base/limits.h"
#include "level/yaml/source.h"

#include <errno.h>
#include <sys/stat.h>

enum { CHUNK = 1 << 16 };

/* Runs the stages after decoding. If the text could be parsed to its end, `out` gets the result
 * even if it has faults. */
static tl_status parse_decoded(tl_yaml_source *source, bool decoded, tl_arena *arena, tl_value *out)
{
    if (!decoded || !tl_yaml_preprocess(source) || !tl_yaml_compose(source, arena, out))
        *out = tl_null();
    tl_buffer_release(&source->text);
    return source->status;
}

tl_status tl_world_file_read_within(tl_arena *arena, const void *bytes, size_t size,
                                    const tl_limits *limits, tl_faults *faults, tl_value *out,
                                    tl_error *err)
{
    tl_yaml_source source = {.faults = faults, .err = err};
    source.status = tl_limits_resolve(limits, &source.limits, err);
    bool decoded = source.status == TL_OK && tl_yaml_decode(&source, bytes, size);
    if (parse_decoded(&source, decoded, arena, out) != TL_OK)
        *out = tl_null();
    return source.status;
}

tl_status tl_world_file_read(tl_arena *arena, const void *bytes, size_t size, tl_faults *faults,
                             tl_value *out, tl_error *err)
{
    return tl_world_file_read_within(arena, bytes, size, NULL, faults, out, err);
}

/* Returns 0 or an errno. A regular file's size is checked first, and a pipe is read only until it
 * passes the limit. */
static int read_all(FILE *file, uint32_t limit, tl_buffer *bytes)
{
    struct stat info;
    if (fstat(fileno(file), &info) == 0 && info.st_size > limit)
        return EFBIG;
    while (!feof(file)) {
        if (!tl_buffer_reserve(bytes, CHUNK))
            return ENOMEM;
        bytes->size += fread(bytes->bytes + bytes->size, 1, CHUNK, file);
        if (ferror(file))
            return errno;
        if (bytes->size > limit)
            return EFBIG;
    }
    return 0;
}

int tl_file_read(const char *path, uint32_t limit, tl_buffer *bytes)
{
    FILE *file = fopen(path, "rb");
    int failure = file ? read_all(file, limit, bytes) : errno;
    if (file)
        (void)fclose(file);
    return failure;
}

static bool decode_file(tl_yaml_source *source, const char *path)
{
    tl_buffer bytes = {0};
    int failure = tl_file_read(path, source->limits.file_bytes, &bytes);
    bool decoded = failure == 0 && tl_yaml_decode(source, bytes.bytes, bytes.size);
    tl_buffer_release(&bytes);
    if (failure == EFBIG)
        return tl_yaml_too_large(source);
    if (failure == ENOMEM)
        return tl_yaml_out_of_memory(source);
    if (failure != 0)
        return tl_yaml_fault(source, (tl_yaml_position){0}, TL_ERR_BAD_VALUE, "cannot read it: %s",
                             strerror(failure));
    return decoded;
}

tl_status tl_world_file_load(tl_arena *arena, const char *path, const tl_limits *limits,
                             tl_faults *faults, tl_value *out, tl_error *err)
{
    tl_yaml_source source = {.faults = faults, .err = err};
    source.status = tl_limits_resolve(limits, &source.limits, err);
    return parse_decoded(&source, source.status == TL_OK && decode_file(&source, path), arena, out);
}

size_t tl_faults_print(FILE *stream, const char *path, tl_faults *faults)
{
    size_t errors = 0;
    const tl_fault *fault;
    for (size_t i = 0; (fault = tl_faults_at(faults, i)); i++) {
        const char *label = fault->warning ? "warning: " : "";
        if (fault->line > 0)
            (void)fprintf(stream, "%s:%u:%u: %s%s\n", path, fault->line, fault->column, label,
                          fault->message);
        else
            (void)fprintf(stream, "%s: %s%s\n", path, label, fault->message);
        errors += !fault->warning;
    }
    return errors;
}
