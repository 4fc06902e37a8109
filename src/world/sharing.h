/* Shares the static entities of a level between the worlds that are made from its template.
 *
 * A template holds a world that is never changed after loading, so any thread may read it. A world
 * made from it has the same slots, and at first they point at the template's entities. Such a
 * shared entity is as the file defines it: it has no contact, and nothing of the world points at
 * it.
 *
 * Code that only reads an entity may use a shared one. Code that writes to it, or keeps a pointer
 * to it, must first call tl_own, which copies it into the world. Lookups by name do that already.
 * The members of a hierarchy point at each other, so they are shared or copied together. */
#pragma once

#include "world/world.h"

/* Whether the entity's hierarchy may be shared, as far as this member is concerned. */
bool tl_may_share(const tl_world *world, const tl_entity *entity);

/* Makes a template's world ready to be shared. Nothing may change it afterwards. */
void tl_sharing_prepare(tl_world *source);

/* Gives a new, empty world the entities, layers and spatial indexes of a template's world. */
void tl_sharing_begin(tl_world *world, const tl_world *source);
