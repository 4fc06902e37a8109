/* Lists of accounts that are kept out of the room until a moment of real time. Only the world's
 * thread uses them. An expired entry is never found, listed or saved, so it makes no difference
 * when its memory is freed. */
#pragma once

#include "world/entity.h"

typedef struct tl_ban {
    const char *account;
    const char *entity; /* the name that the account played under */
    const char *reason; /* or NULL */
    double until;       /* Unix time */
    uint64_t seq;       /* of its `kicked` event */
    tl_list_link in_order;
} tl_ban;

typedef struct tl_ban_list {
    tl_table by_account;
    tl_list_head in_order; /* by `seq` */
    double first_expiry;   /* no entry expires sooner */
    uint32_t sweep_count;  /* the number of entries at which expired ones are next freed */
} tl_ban_list;

bool tl_ban_has_expired(const tl_world *world, const tl_ban *ban);
tl_ban *tl_ban_find(const tl_world *world, const tl_ban_list *list, const char *account);

/* Whether the list can take the account and stay within TL_MAX_BANS. */
bool tl_ban_list_has_room(tl_world *world, tl_ban_list *list, const char *account);

/* Adds a copy of the ban, in place of any earlier one of its account. */
void tl_ban_add(tl_world *world, tl_ban_list *list, const tl_ban *ban);

void tl_ban_remove(tl_world *world, tl_ban_list *list, tl_ban *ban); /* `ban` may be NULL */
