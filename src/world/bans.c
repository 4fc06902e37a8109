#include "world/world.h"

static bool has_account(const void *ban, const void *account)
{
    return strcmp(((const tl_ban *)ban)->account, account) == 0;
}

static tl_ban *find_even_if_expired(const tl_ban_list *list, const char *account)
{
    return tl_table_find(&list->by_account, tl_hash_text(account), has_account, account);
}

bool tl_ban_has_expired(const tl_world *world, const tl_ban *ban)
{
    return ban->until <= world->unix_time;
}

tl_ban *tl_ban_find(const tl_world *world, const tl_ban_list *list, const char *account)
{
    tl_ban *ban = account ? find_even_if_expired(list, account) : NULL;
    return ban && !tl_ban_has_expired(world, ban) ? ban : NULL;
}

void tl_ban_remove(tl_world *world, tl_ban_list *list, tl_ban *ban)
{
    if (!ban)
        return;
    tl_table_remove(&list->by_account, tl_hash_text(ban->account), ban);
    tl_list_remove(&list->in_order, &ban->in_order);
    tl_heap_free(&world->heap, (char *)ban->account);
    tl_heap_free(&world->heap, (char *)ban->entity);
    tl_heap_free(&world->heap, (char *)ban->reason);
    tl_heap_free(&world->heap, ban);
}

static void free_expired(tl_world *world, tl_ban_list *list)
{
    if (world->unix_time < list->first_expiry)
        return;
    list->first_expiry = INFINITY;
    for (tl_ban *ban = TL_FIRST(list->in_order, tl_ban, in_order), *next; ban; ban = next) {
        next = TL_CONTAINER_OF(ban->in_order.next, tl_ban, in_order);
        if (tl_ban_has_expired(world, ban))
            tl_ban_remove(world, list, ban);
        else
            list->first_expiry = fmin(list->first_expiry, ban->until);
    }
    list->sweep_count = 2 * list->by_account.count;
}

bool tl_ban_list_has_room(tl_world *world, tl_ban_list *list, const char *account)
{
    if (list->by_account.count >= TL_MAX_BANS)
        free_expired(world, list);
    return list->by_account.count < TL_MAX_BANS || tl_ban_find(world, list, account);
}

void tl_ban_add(tl_world *world, tl_ban_list *list, const tl_ban *ban)
{
    tl_heap *heap = &world->heap;
    tl_ban *copy = tl_heap_alloc(heap, sizeof *copy);
    *copy = (tl_ban){tl_heap_copy_text(heap, ban->account), tl_heap_copy_text(heap, ban->entity),
                     tl_heap_copy_text(heap, ban->reason), ban->until, .seq = ban->seq};
    tl_ban_remove(world, list, find_even_if_expired(list, copy->account));
    if (list->by_account.count >= list->sweep_count)
        free_expired(world, list);
    tl_table_add(world->heap_allocator, &list->by_account, tl_hash_text(copy->account), copy);
    tl_list_append(&list->in_order, &copy->in_order);
    list->first_expiry = fmin(list->first_expiry, copy->until);
}
