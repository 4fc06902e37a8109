/* From an edit of the file to a patch, which leaves alone what the edit did not touch. */
#include "reload/reload.h"

tl_value tl_flatten_file_keys(tl_arena *arena, const tl_value *keys, tl_up up)
{
    tl_pose pose = tl_pose_in_keys(arena, keys, up);
    return tl_flatten_keys(arena, keys, &pose);
}

tl_rebase tl_plan_edit(tl_world *world, const tl_entity *entity, const tl_edit *edit, tl_up old_up)
{
    tl_arena *arena = world->scratch;
    tl_value before = tl_flatten_file_keys(arena, &edit->before, old_up);
    tl_value after = tl_flatten_file_keys(arena, &edit->after, world->settings.up);
    tl_value overrides = tl_overrides_of(world, entity, &before);
    bool is_taken =
        tl_note_reparenting(arena, entity, tl_as_text(tl_get(&edit->before, "parent")), &overrides);
    tl_rebase plan = tl_plan_rebase(world, entity, &after, &overrides, TL_EDITS_WIN);

    /* A key that a player has picked up stays with that player, wherever the file now puts it. */
    const char *parent = tl_as_text(tl_get(&edit->after, "parent"));
    if (!is_taken && !tl_has_parent_named(entity, parent))
        plan.patch = tl_patch_with_parent(world, entity, &plan.patch, parent);
    return plan;
}
