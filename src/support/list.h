/* Intrusive doubly linked lists. A zeroed list is empty. There is no shared state. */
#pragma once

#include <stddef.h>

typedef struct tl_list_link {
    struct tl_list_link *previous, *next;
} tl_list_link;

typedef struct tl_list_head {
    tl_list_link *first, *last;
} tl_list_head;

/* If `previous` is NULL, the link goes to the front. */
static inline void tl_list_insert_after(tl_list_head *list, tl_list_link *previous,
                                        tl_list_link *link)
{
    tl_list_link **forward = previous ? &previous->next : &list->first;
    *link = (tl_list_link){previous, *forward};
    *(link->next ? &link->next->previous : &list->last) = link;
    *forward = link;
}

static inline void tl_list_append(tl_list_head *list, tl_list_link *link)
{
    tl_list_insert_after(list, list->last, link);
}

static inline void tl_list_remove(tl_list_head *list, tl_list_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

static inline void *tl_list_item_of(tl_list_link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* Gives the struct that contains `link` as its `member`, or NULL if `link` is NULL. */
#define TL_CONTAINER_OF(link, type, member) ((type *)tl_list_item_of(link, offsetof(type, member)))
#define TL_FIRST(list, type, member) TL_CONTAINER_OF((list).first, type, member)

/* The loop's body must not remove `item` from the list. */
#define TL_EACH_LINKED(type, item, list, member)                                                   \
    for (type *item = TL_FIRST(list, type, member); item;                                          \
         item = TL_CONTAINER_OF(item->member.next, type, member))
