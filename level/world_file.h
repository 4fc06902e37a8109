/* Reads world files from disk and prints their faults. Calls block, and share no state. */
#pragma once

#include <stdio.h>
#include <tripline/formats.h>

/* Appends a whole file or pipe. Returns 0 or an errno, which is EFBIG beyond `limit` bytes. */
int tl_file_read(const char *path, uint32_t limit, tl_buffer *bytes);

/* Like tl_world_file_read, for the file or pipe at `path`. A file that is unreadable or too large
 * is a fault at line 0. After a fault that leaves the rest readable, such as a duplicate key, `out`
 * holds the rest, so that the caller can list further faults in the same run. */
tl_status tl_world_file_load(tl_arena *arena, const char *path, const tl_limits *limits,
                             tl_faults *faults, tl_value *out, tl_error *err);

/* Prints one line for each fault: `FILE:LINE:COLUMN: cause`, `FILE:LINE:COLUMN: warning: cause`, or
 * `FILE: cause` at line 0. Returns how many were not warnings. */
size_t tl_faults_print(FILE *stream, const char *path, tl_faults *faults);
