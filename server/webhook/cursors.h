/* With storage: how far each stored room's events have been queued, and how far delivered. The
 * latter is kept in the store, a little late, which at worst delivers some events twice. */
#pragma once

#include "common/name_map.h"
#include "storage/storage.h"
#include "webhook/webhook.h"

/* A stored part of the backlog of a deleted room. */
typedef struct tl_webhook_backlog_part {
    tl_webhook_range stretch;
    uint64_t number; /* orders the parts of all deleted rooms of one name */
    uint64_t time;   /* when it was stored or loaded */
    bool is_gap;
} tl_webhook_backlog_part;

typedef struct tl_webhook_cursor {
    size_t index;
    char incarnation[17];
    uint64_t queued, delivered;
    bool unsaved;
    TL_ARRAY(tl_webhook_backlog_part) backlog; /* of earlier rooms of its name, oldest first */
    char room[];
} tl_webhook_cursor;

typedef struct tl_webhook_cursors {
    tl_storage *storage;
    tl_name_map by_room;
    TL_ARRAY(tl_webhook_cursor *) all;
    TL_ARRAY(char *) stragglers;
} tl_webhook_cursors;

void tl_webhook_cursors_load(tl_webhook_cursors *cursors, tl_storage *storage);
void tl_webhook_cursors_save(tl_webhook_cursors *cursors);
void tl_webhook_cursors_release(tl_webhook_cursors *cursors);

/* Made if need be, and at 0 if it was of another incarnation. */
tl_webhook_cursor *tl_webhook_cursor_for_incarnation(tl_webhook_cursors *cursors, const char *room,
                                                     const char *incarnation);
tl_webhook_cursor *tl_webhook_cursor_find(const tl_webhook_cursors *cursors, const char *room,
                                          const char *incarnation);
tl_webhook_cursor *tl_webhook_cursor_for_room(tl_webhook_cursors *cursors,
                                              const char *room); /* made if need be */

/* The cursor then only holds its backlog, and goes once that is empty. */
void tl_webhook_cursor_reset(tl_webhook_cursors *cursors, const char *room);
void tl_webhook_cursor_remove_if_unused(tl_webhook_cursors *cursors, tl_webhook_cursor *cursor);
