/* What a server needs of templates beyond the public <tripline/tripline.h>. */
#pragma once

#include <tripline/tripline.h>

/* Adds a reference, which tl_world_template_destroy drops. Any thread may call it, even with NULL.
 */
tl_world_template *tl_world_template_retain(const tl_world_template *world_template);
