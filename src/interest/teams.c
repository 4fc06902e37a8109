/* Lists the items and the viewers of each team. */
#include "interest/interest.h"

static bool has_name(const void *team, const void *name)
{
    return strcmp(((const tl_team *)team)->name, name) == 0;
}

tl_team *tl_team_named(const tl_world *world, const char *name)
{
    return name ? tl_table_find(&world->interest->teams, tl_hash_text(name), has_name, name) : NULL;
}

static tl_team *ensure_team(tl_world *world, const char *name)
{
    tl_team *team = tl_team_named(world, name);
    if (team || !name)
        return team;
    size_t size = strlen(name) + 1;
    team = tl_heap_alloc(&world->heap, sizeof *team + size);
    memcpy(team->name, name, size);
    tl_table_add(world->heap_allocator, &world->interest->teams, tl_hash_text(name), team);
    return team;
}

static void destroy_if_empty(tl_world *world, tl_team *team)
{
    if (!team || team->items.first || team->viewers.first)
        return;
    tl_table_remove(&world->interest->teams, tl_hash_text(team->name), team);
    tl_heap_free(&world->heap, team);
}

void tl_item_set_team(tl_world *world, tl_view_item *item, const char *name)
{
    tl_team *old = item->team;
    item->team = ensure_team(world, name);
    if (old)
        tl_list_remove(&old->items, &item->in_team);
    if (item->team)
        tl_list_append(&item->team->items, &item->in_team);
    destroy_if_empty(world, old);
}

void tl_viewer_set_team(tl_world *world, tl_viewer *viewer, const char *name)
{
    tl_team *old = viewer->team;
    viewer->team = ensure_team(world, name);
    if (viewer->team == old)
        return;
    if (old)
        tl_list_remove(&old->viewers, &viewer->in_team);
    if (viewer->team)
        tl_list_append(&viewer->team->viewers, &viewer->in_team);
    destroy_if_empty(world, old);
    tl_range_mark_dirty(&world->interest->near_viewers, &viewer->point, TL_DIRTY_ALL);
}
