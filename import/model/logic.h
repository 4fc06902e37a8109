/* Records the logic that a format's reader wrote, such as a door's commands, as checksums under the
 * world key `imported`. --merge can then tell that logic from the user's. The Godot add-on writes
 * the same record in its record.gd. No shared state. */
#pragma once

#include "import/model/objects.h"

/* Returns the keys of the object's entity that are its reader's logic. Those that hold a map, such
 * as a component, have only the members that the reader gave. */
tl_value tl_import_logic_of(tl_import_ctx *ctx, const tl_import_object *object);

/* Returns the name under which a prefab is recorded, or with "" the world's own keys. */
const char *tl_section_name(tl_import_ctx *ctx, const char *prefab);

/* Returns whether the key of an entity or a trigger says where it is, or what shape it has. */
bool tl_is_geometry_key(const char *key);

typedef enum tl_geometry_part { TL_POSE_KEYS, TL_SHAPE_KEYS } tl_geometry_part;

/* Returns the entity's own keys of its pose or its shape, without those that have their default. */
tl_value tl_geometry_of(tl_import_ctx *ctx, const tl_value *entity, tl_geometry_part part);

typedef struct tl_logic_checksum {
    char text[9];
} tl_logic_checksum;

/* Covers one value, or one command of a reaction. `member` is "" for an entity key itself, and
 * `value` is NULL for the mere presence of a component. It is stored, so it must never change. */
tl_logic_checksum tl_logic_checksum_of(const char *key, const char *member, const tl_value *value);

/* For the result of tl_geometry_of. Only an export records its geometry. */
tl_logic_checksum tl_geometry_checksum_of(const tl_value *keys);

/* Returns the object's checksums, separated by spaces. It is empty if there is no logic. */
const char *tl_import_checksums(tl_import_ctx *ctx, const tl_import_object *object);

/* Returns the value of the world key `imported`, or null if there is nothing to record. */
tl_value tl_import_record(tl_import_ctx *ctx);

/* Views the value of a key that takes one or more as a list. `value` may be NULL. */
tl_value tl_view_as_list(const tl_value *value);

static inline bool tl_is_reaction_key(const char *key)
{
    return tl_after_prefix(key, "on_") != NULL;
}

/* The items of these lists have a checksum each, so that the user can add others. */
static inline bool tl_has_itemized_value(const char *key, const char *member)
{
    return member[0] ? tl_is_reaction_key(member)
                     : strcmp(key, "tags") == 0 || strcmp(key, "graphs") == 0;
}
