/* World files on disk, for programs. */
#pragma once

#include <stdio.h>
#include <tripline/formats.h>

/* Appends all of a file or a pipe. Returns an errno, which is EFBIG past `limit` bytes. */
int tl_file_read(const char *path, uint32_t limit, tl_buffer *bytes);

/* tl_world_file_read on the file at `path`, which may be a pipe. A file that cannot be read, or is
 * too large, is a fault too, at line 0. After faults that leave the rest readable, such
 * as a repeated key, `out` holds that rest, so that its own faults can be listed with them. */
tl_status tl_world_file_load(tl_arena *arena, const char *path, const tl_limits *limits,
                             tl_faults *faults, tl_value *out, tl_error *err);

/* A line each: `FILE:LINE:COLUMN: cause` or `FILE:LINE:COLUMN: warning: cause`, and `FILE: cause`
 * at line 0. Returns how many were not warnings. */
size_t tl_faults_print(FILE *stream, const char *path, tl_faults *faults);
