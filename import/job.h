/* One import: its memory, its files, and what it has to say.
 *
 * The first error ends it by a jump. That is safe because the job owns all memory, and because
 * nothing refuses from within a library's call. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/names.h"
#include "import/import.h"

#include <setjmp.h>

/* Pointers by name. Start from zero. */
typedef struct tl_register {
    tl_name_table names;
    TL_ARRAY(void *) values; /* in the order of their adding */
} tl_register;

/* The lines of all files are numbered in one run, so a value's line also tells its file. */
typedef struct tl_job_file {
    const char *path;
    const uint8_t *bytes; /* with a NUL behind them */
    size_t size;
    uint32_t lines_before;
    struct tl_job_file *previous;
} tl_job_file;

typedef struct tl_job {
    const tl_import_def *def;
    tl_arena *arena;
    jmp_buf failed;
    struct tl_job_buffer *buffers;
    tl_job_file *last_file;
    uint32_t file_count, line_count, warning_count;
    uint64_t work;
    tl_register skipped; /* by reason, the names of what was skipped for it */

    /* What a format's reader leaves. */
    struct tl_thing *first, *last;
    uint32_t thing_count;
    tl_value properties; /* of the level as a whole */
    bool z_up;
} tl_job;

void tl_job_release(tl_job *job);

/* All of this lasts as long as the job, and none of it fails. */
void *tl_job_alloc(tl_job *job, size_t size) __attribute__((returns_nonnull)); /* cleared */
tl_buffer *tl_job_buffer(tl_job *job);
const char *tl_job_format(tl_job *job, const char *format, ...) TL_PRINTF(2, 3);

#define TL_JOB_NEW(job, type, count) ((type *)tl_job_alloc(job, (size_t)(count) * sizeof(type)))

void *tl_register_find(const tl_register *table, const char *name);
void tl_register_set(tl_job *job, tl_register *table, const char *name, void *item); /* borrows */

/* `at` may be NULL, which stands for the level as a whole. */
_Noreturn void tl_job_refuse(tl_job *job, const tl_value *at, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_job_warn(tl_job *job, const tl_value *at, const char *format, ...) TL_PRINTF(3, 4);
void tl_job_print(tl_job *job, const tl_value *at, const char *label, const char *message);

/* A small file can name one large thing many times. This keeps that within TL_IMPORT_MAX_WORK. */
void tl_job_spend(tl_job *job, const tl_value *at, uint64_t work);

/* A file that the command line names. */
const tl_job_file *tl_job_open(tl_job *job, const char *path);

/* The path of a file that the value `at` names, relative to the file that holds `at`. */
const char *tl_job_path(tl_job *job, const tl_value *at, const char *relative);

/* Such a file. One that is not `needed` and cannot be read gives a warning and NULL. */
const tl_job_file *tl_job_follow(tl_job *job, const tl_value *at, const char *path, bool needed);

/* A position, for the functions above. Line 0 stands for the file as a whole. */
tl_value tl_job_place(const tl_job_file *file, uint32_t line, uint32_t column);

/* The file with LF line ends and no byte order mark, in UTF-8 unless it has an 8-bit encoding. */
tl_job_file tl_job_decode(tl_job *job, const tl_job_file *file);
