/* The webhook's cursors, used only with storage: how far each room's events have been queued, and
 * how far delivered. The delivered position is stored a little late, so a crash can repeat events
 * but not lose them. The webhook's lock guards all of this. */
#pragma once

#include "common/name_map.h"
#include "webhook/webhook.h"

/* Tracks one stored range of a deleted room's undelivered events. */
typedef struct tl_webhook_backlog_part {
    tl_webhook_range range;
    uint64_t order; /* its rank among the parts of all deleted rooms with this name */
    uint64_t time;  /* when it was stored or loaded */
    bool is_gap;
} tl_webhook_backlog_part;

typedef struct tl_webhook_cursor {
    size_t index; /* in `all` */
    tl_event_position delivered;
    uint64_t queued; /* the last seq queued, in the incarnation of `delivered` */
    bool unsaved;
    TL_ARRAY(tl_webhook_backlog_part) backlog; /* of earlier rooms with this name, oldest first */
    char room[];
} tl_webhook_cursor;

typedef struct tl_webhook_cursors {
    tl_storage *storage;
    tl_name_map by_room;
    TL_ARRAY(tl_webhook_cursor *) all;
    tl_strings pending_rooms; /* rooms that had undelivered events at startup */
} tl_webhook_cursors;

void tl_webhook_cursors_load(tl_webhook_cursors *cursors, tl_storage *storage);
void tl_webhook_cursors_save(tl_webhook_cursors *cursors);
void tl_webhook_cursors_release(tl_webhook_cursors *cursors);

/* Returns NULL unless the room has a cursor for this incarnation. */
tl_webhook_cursor *tl_webhook_cursor_find(const tl_webhook_cursors *cursors, const char *room,
                                          const char *incarnation);

/* Both create the cursor if it is missing. tl_webhook_cursor_set sets `delivered` and `queued`. */
tl_webhook_cursor *tl_webhook_cursor_ensure(tl_webhook_cursors *cursors, const char *room);
tl_webhook_cursor *tl_webhook_cursor_set(tl_webhook_cursors *cursors, const char *room,
                                         tl_event_position position);

/* Clears the cursor's positions, in the store too. It is freed once its backlog is empty. */
void tl_webhook_cursor_reset(tl_webhook_cursors *cursors, const char *room);
void tl_webhook_cursor_remove_if_unused(tl_webhook_cursors *cursors, tl_webhook_cursor *cursor);
