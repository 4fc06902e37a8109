/* Doubly linked lists whose links live inside their items. Zero is an empty list. */
#pragma once

#include <stddef.h>

typedef struct tl_link {
    struct tl_link *previous, *next;
} tl_link;

typedef struct tl_list_head {
    tl_link *first, *last;
} tl_list_head;

/* A NULL `previous` is the front. */
static inline void tl_link_after(tl_list_head *list, tl_link *previous, tl_link *link)
{
    tl_link **forward = previous ? &previous->next : &list->first;
    *link = (tl_link){previous, *forward};
    *(link->next ? &link->next->previous : &list->last) = link;
    *forward = link;
}

static inline void tl_link_last(tl_list_head *list, tl_link *link)
{
    tl_link_after(list, list->last, link);
}

static inline void tl_unlink(tl_list_head *list, tl_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

static inline void *tl_link_item(tl_link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* The item that holds `link` as its `member`, or NULL. */
#define TL_ITEM(link, type, member) ((type *)tl_link_item(link, offsetof(type, member)))

/* The body must not unlink `item`. */
#define TL_EACH_LINKED(type, item, list, member)                                                   \
    for (type *item = TL_ITEM((list).first, type, member); item;                                   \
         item = TL_ITEM(item->member.next, type, member))
