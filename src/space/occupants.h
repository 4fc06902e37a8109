/* Counts a trigger's occupants, which are the objects whose `enter` has been sent and whose `exit`
 * has not. A trigger is counted from the first time that its count is asked for until it is empty,
 * so the others cost nothing. The counts are not saved. Only the world's thread uses them. */
#pragma once

#include "space/contact.h"

/* With a `tag`, only the occupants that have it are counted. It may allocate. */
uint32_t tl_count_occupants(tl_world *world, const tl_sensor *trigger, const char *tag);

/* These are the only ways to change what is counted. Tags are given as plain texts. */
void tl_set_announced(tl_world *world, tl_presence *presence, bool announced);
void tl_set_tag(tl_world *world, tl_entity *entity, const char *tag, bool is_set);
void tl_assign_tags(tl_world *world, tl_entity *entity, tl_texts tags);
