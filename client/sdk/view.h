/* What one object is inside and focusing, as its events tell. */
#pragma once

#include "base/buffer.h"
#include <tripline/client.h>

/* Start from zero, or with only the buffers' allocators set. */
typedef struct tl_view {
    tl_buffer inside, focused; /* arrays of owned entries, oldest first */
} tl_view;

/* False when memory runs out. */
bool tl_view_apply(tl_view *view, const char *object, const tl_event *event);
void tl_view_clear(tl_view *view); /* frees the memory; it may be used again */

const char *tl_view_inside(const tl_view *view, size_t index);
bool tl_view_is_inside(const tl_view *view, const char *trigger);
size_t tl_view_focus_count(const tl_view *view);
const tl_client_focus *tl_view_focused(const tl_view *view, size_t index); /* newest first */
