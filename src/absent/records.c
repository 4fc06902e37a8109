/* Creates and frees absent records, and indexes them by name and by account. */
#include "absent/capture.h"

static bool has_name(const void *record, const void *name)
{
    return strcmp(((const tl_absent_record *)record)->name, name) == 0;
}

static bool has_account(const void *record, const void *account)
{
    return strcmp(((const tl_absent_record *)record)->account, account) == 0;
}

tl_absent_record *tl_absent_named(const tl_absent_list *list, const char *name)
{
    return tl_table_find(&list->by_name, tl_hash_text(name), has_name, name);
}

tl_absent_record *tl_absent_with_account(const tl_world *world, const char *account)
{
    return tl_table_find(&world->absences.by_account, tl_hash_text(account), has_account, account);
}

tl_absent_record *tl_absent_create(tl_world *world, const char *name, const char *account)
{
    tl_absent_record *record = tl_heap_alloc(&world->heap, sizeof *record);
    record->name = tl_heap_copy_text(&world->heap, name);
    record->account = tl_heap_copy_text(&world->heap, account);
    return record;
}

void tl_absent_destroy(tl_world *world, tl_absent_record *record)
{
    if (!record)
        return;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_absent_entities entities = tl_absent_unpack(world, record);
    TL_EACH (saved, entities)
        tl_identity_set(world, saved->identity, NULL, NULL);
    tl_arena_rewind(world->scratch, mark);

    TL_EACH (timer, record->deferred)
        tl_timer_destroy(world, *timer);
    if (record->prefab)
        tl_atom_release(&world->atoms, record->prefab);
    tl_heap_free(&world->heap, record->deferred.items);
    tl_heap_free(&world->heap, record->entities);
    tl_heap_free(&world->heap, record->account);
    tl_heap_free(&world->heap, record->name);
    tl_heap_free(&world->heap, record);
}

static tl_absent_list *list_for(tl_world *world, const tl_absent_record *record)
{
    return record->account ? &world->absences.players : &world->absences.entities;
}

void tl_absent_add(tl_world *world, tl_absent_record *record)
{
    tl_absent_list *list = list_for(world, record);
    tl_table_add(world->heap_allocator, &list->by_name, tl_hash_text(record->name), record);
    if (record->account)
        tl_table_add(world->heap_allocator, &world->absences.by_account,
                     tl_hash_text(record->account), record);
    tl_list_append(&list->in_order, &record->in_order);
}

void tl_absent_remove(tl_world *world, tl_absent_record *record)
{
    tl_absent_list *list = list_for(world, record);
    tl_table_remove(&list->by_name, tl_hash_text(record->name), record);
    if (record->account)
        tl_table_remove(&world->absences.by_account, tl_hash_text(record->account), record);
    tl_list_remove(&list->in_order, &record->in_order);
}

void tl_absent_discard(tl_world *world, tl_absent_record *record)
{
    if (record)
        tl_absent_remove(world, record);
    tl_absent_destroy(world, record);
}

tl_absent_records tl_absent_all(tl_world *world)
{
    tl_absent_records all = {0};
    TL_EACH_LINKED (tl_absent_record, record, world->absences.players.in_order, in_order)
        TL_APPEND_IN(world->scratch, all) = record;
    TL_EACH_LINKED (tl_absent_record, record, world->absences.entities.in_order, in_order)
        TL_APPEND_IN(world->scratch, all) = record;
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order)
        if (player->unused_children)
            TL_APPEND_IN(world->scratch, all) = player->unused_children;
    return all;
}
