/* Keeps the connected observers, and the teams that tokens give. */
#include "world/world.h"

static bool has_name(const void *participant, const void *name)
{
    return strcmp(((const tl_participant *)participant)->name, name) == 0;
}

static bool has_sender(const void *participant, const void *sender)
{
    return ((const tl_participant *)participant)->sender == *(const uint64_t *)sender;
}

tl_participant *tl_participant_named(const tl_world *world, const char *name)
{
    return tl_table_find(&world->participants.by_name, tl_hash_text(name), has_name, name);
}

tl_participant *tl_participant_with_sender(const tl_world *world, uint64_t sender)
{
    return tl_table_find(&world->participants.by_sender, tl_hash_pair(sender, 0), has_sender,
                         &sender);
}

tl_participant *tl_participant_create(tl_world *world, const char *name, uint64_t sender)
{
    tl_participants *all = &world->participants;
    tl_participant *participant = tl_heap_alloc(&world->heap, sizeof *participant);
    participant->name = tl_heap_copy_text(&world->heap, name);
    participant->sender = sender;
    tl_table_add(world->heap_allocator, &all->by_name, tl_hash_text(name), participant);
    tl_table_add(world->heap_allocator, &all->by_sender, tl_hash_pair(sender, 0), participant);
    tl_list_append(&all->in_order, &participant->in_order);
    return participant;
}

void tl_participant_destroy(tl_world *world, tl_participant *participant)
{
    tl_participants *all = &world->participants;
    tl_table_remove(&all->by_name, tl_hash_text(participant->name), participant);
    tl_table_remove(&all->by_sender, tl_hash_pair(participant->sender, 0), participant);
    tl_list_remove(&all->in_order, &participant->in_order);
    tl_notify_entity(world, participant->name);
    tl_heap_free(&world->heap, participant->team);
    tl_heap_free(&world->heap, participant->name);
    tl_heap_free(&world->heap, participant);
}

void tl_participant_set_team(tl_world *world, tl_participant *participant, const char *team)
{
    tl_heap_free(&world->heap, participant->team);
    participant->team = tl_heap_copy_text(&world->heap, team);
    tl_notify_entity(world, participant->name);
}

const char *tl_world_granted_team(const tl_world *world, const char *name)
{
    const tl_participant *participant =
        world->heap.failed ? NULL : tl_participant_named(world, name);
    return participant ? participant->team : NULL;
}
