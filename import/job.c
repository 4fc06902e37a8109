#include "import/job.h"

#include "base/limits.h"
#include "common/memory.h"
#include "level/yaml/decoder.h"

#include <errno.h>

struct tl_job_buffer {
    tl_buffer buffer;
    struct tl_job_buffer *next;
};

void tl_job_release(tl_job *job)
{
    for (struct tl_job_buffer *held = job->buffers; held; held = held->next)
        tl_buffer_release(&held->buffer);
    tl_arena_destroy(job->arena);
}

void *tl_job_alloc(tl_job *job, size_t size)
{
    return memset(tl_must_alloc(tl_arena_alloc(job->arena, size)), 0, size);
}

tl_buffer *tl_job_buffer(tl_job *job)
{
    struct tl_job_buffer *held = TL_JOB_NEW(job, struct tl_job_buffer, 1);
    *held = (struct tl_job_buffer){{.allocator = tl_aborting_allocator}, job->buffers};
    job->buffers = held;
    return &held->buffer;
}

const char *tl_job_format(tl_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = tl_job_alloc(job, size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *tl_register_find(const tl_register *table, const char *name)
{
    uint32_t index = tl_name_table_find(&table->names, name, strlen(name));
    return index == TL_NO_NAME ? NULL : table->values.items[index];
}

void tl_register_set(tl_job *job, tl_register *table, const char *name, void *item)
{
    table->names.arena = job->arena;
    uint32_t index = tl_name_table_add(&table->names, name, strlen(name), table->values.count);
    if (index == TL_NO_NAME)
        TL_APPEND_IN(job->arena, table->values) = item;
    else
        table->values.items[index] = item;
}

static const tl_job_file *file_of(const tl_job *job, const tl_value *at)
{
    const tl_job_file *file = at ? job->last_file : NULL;
    while (file && file->lines_before > at->line)
        file = file->previous;
    return file;
}

void tl_job_print(tl_job *job, const tl_value *at, const char *label, const char *message)
{
    const tl_job_file *file = file_of(job, at);
    (void)fputs(file ? file->path : job->def->level, job->def->report);
    if (at && file && at->line > file->lines_before)
        (void)fprintf(job->def->report, ":%u:%u", at->line - file->lines_before, at->column);
    (void)fprintf(job->def->report, ": %s%s\n", label, message);
}

void tl_job_refuse(tl_job *job, const tl_value *at, const char *format, ...)
{
    tl_error cause;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&cause, TL_ERR_BAD_VALUE, format, arguments);
    va_end(arguments);
    tl_job_print(job, at, "", cause.message);
    longjmp(job->failed, 1);
}

void tl_job_warn(tl_job *job, const tl_value *at, const char *format, ...)
{
    tl_error cause;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&cause, TL_ERR_BAD_VALUE, format, arguments);
    va_end(arguments);
    if (++job->warning_count <= TL_MAX_FAULTS)
        tl_job_print(job, at, "warning: ", cause.message);
    else if (job->warning_count == TL_MAX_FAULTS + 1)
        tl_job_print(job, NULL, "warning: ", "there are more warnings, which are not listed");
}

void tl_job_spend(tl_job *job, const tl_value *at, uint64_t work)
{
    job->work += work;
    if (job->work > TL_IMPORT_MAX_WORK)
        tl_job_refuse(job, at, "the level has more than the limit of %d points and properties",
                      TL_IMPORT_MAX_WORK);
}

/* An upper bound, in any encoding. */
static uint32_t count_lines(const tl_buffer *bytes)
{
    uint32_t count = 1;
    for (size_t i = 0; i < bytes->size; i++)
        count += bytes->bytes[i] == '\n' || bytes->bytes[i] == '\r';
    return count;
}

static const tl_job_file *add_file(tl_job *job, const char *path, bool named, const char **cause)
{
    tl_buffer *bytes = tl_job_buffer(job);
    int failure = job->def->read(job->def->context, path, named, bytes);
    if (failure != 0) {
        *cause = failure == EFBIG    ? "it is larger than the limit of 1 GiB"
                 : failure == ENODEV ? "it is not an ordinary file"
                                     : strerror(failure);
        return NULL;
    }
    uint32_t lines = count_lines(bytes) + 1;
    if (lines > INT32_MAX - job->line_count)
        tl_job_refuse(job, NULL, "its files have more than the limit of %d lines", INT32_MAX);
    tl_buffer_append_byte(bytes, '\0');

    tl_job_file *file = TL_JOB_NEW(job, tl_job_file, 1);
    *file = (tl_job_file){path, bytes->bytes, bytes->size - 1, job->line_count, job->last_file};
    job->line_count += lines;
    return job->last_file = file;
}

const tl_job_file *tl_job_open(tl_job *job, const char *path)
{
    const char *cause;
    const tl_job_file *file = add_file(job, path, true, &cause);
    if (file)
        return file;
    (void)fprintf(job->def->report, "%s: cannot read it: %s\n", path, cause);
    longjmp(job->failed, 1);
}

const char *tl_job_path(tl_job *job, const tl_value *at, const char *relative)
{
    const tl_job_file *holder = file_of(job, at);
    const char *base = holder ? holder->path : "", *slash = strrchr(base, '/');
    int folder = slash && relative[0] != '/' ? (int)(slash + 1 - base) : 0;
    /* It will start lines of the report. */
    for (const char *c = relative; *c; c++)
        if ((uint8_t)*c < ' ' || (c == relative && !tl_utf8_valid(c, strlen(c))))
            tl_job_refuse(job, at, "%s cannot be a file's name", tl_quote(relative).text);
    return tl_job_format(job, "%.*s%s", folder, base, relative);
}

const tl_job_file *tl_job_follow(tl_job *job, const tl_value *at, const char *path, bool needed)
{
    if (++job->file_count > TL_IMPORT_MAX_FILES)
        tl_job_refuse(job, at, "the level needs more than the limit of %d files",
                      TL_IMPORT_MAX_FILES);
    const char *cause;
    const tl_job_file *file = add_file(job, path, false, &cause);
    if (!file && needed)
        tl_job_refuse(job, at, "cannot read %s: %s", tl_quote(path).text, cause);
    if (!file)
        tl_job_warn(job, at, "going on without %s: %s", tl_quote(path).text, cause);
    return file;
}

tl_value tl_job_place(const tl_job_file *file, uint32_t line, uint32_t column)
{
    return (tl_value){.line = file->lines_before + line, .column = column};
}

tl_job_file tl_job_decode(tl_job *job, const tl_job_file *file)
{
    if (file->size > TL_IMPORT_MAX_TEXT)
        tl_job_refuse(job, (tl_value[]){tl_job_place(file, 0, 0)},
                      "its text is larger than the limit of %d MiB", TL_IMPORT_MAX_TEXT >> 20);
    tl_buffer *text = tl_job_buffer(job);
    tl_decoder decoder = {0};
    tl_decode(&decoder, file->bytes, file->size, true, text);
    tl_decoder_close(&decoder);
    tl_buffer_append_byte(text, '\0');

    tl_job_file decoded = *file;
    decoded.bytes = text->bytes;
    decoded.size = text->size - 1;
    return decoded;
}
