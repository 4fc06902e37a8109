/* Changing the text of a world file only where its values change, so that comments and layout stay.
 */
#pragma once

#include "import/world/world.h"

/* The buffers start empty. */
typedef struct tl_editor {
    tl_job *job;
    const tl_job_file *file; /* decoded, and ending in a line break */
    bool json;
    tl_buffer *edits, *insertions;
} tl_editor;

const tl_span *tl_span_member(const tl_span *map, const char *key); /* the value, or NULL */

/* Each member of `patch` replaces the map's own, or is added to it; a null removes it. The patch
 * must leave some member of the map in place. */
void tl_edit_map(tl_editor *editor, const tl_span *map, const tl_value *patch);

void tl_edit_append(tl_editor *editor, const tl_span *list, const tl_value *items); /* not empty */
void tl_edit_finish(tl_editor *editor, tl_buffer *out);
