/* The key-value pairs that a data folder or a backup keeps beside the rooms' journals, as entries
 * of kind TL_ENTRY_METADATA. The keys are on disk (table `notes`): never change them. An encoder
 * overwrites `memory`, and returns an entry that borrows from it. No shared state. */
#pragma once

#include "auth/expiry_ranges.h"
#include "storage/store.h"

#define TL_USED_TOKEN_KEY "spent "        /* then the token's id in hex; the value is empty */
#define TL_WEBHOOK_CURSOR_KEY "webhook "  /* then a room's name */
#define TL_WEBHOOK_BACKLOG_KEY "backlog " /* then an incarnation and a seq */
#define TL_LAST_COPIED_KEY "copied"       /* the store's `last_copied_entry` */
#define TL_EXPIRED_RANGES_KEY "expired"   /* the expiry times of dropped tokens, as ranges */

/* Converts a token's `exp`, in seconds, to the `time` of its entry. */
static inline int64_t tl_used_token_expiry_ms(double seconds)
{
    return seconds < 0x1p53 ? (int64_t)(seconds * 1000 + 1) : TL_NEVER_EXPIRES;
}

/* A cursor says how far the webhook has delivered a room's events. The decoder returns the room's
 * name, or NULL if the entry is not a valid cursor. */
tl_store_entry tl_cursor_encode(tl_buffer *memory, const char *room, tl_event_position delivered);
const char *tl_cursor_decode(const tl_store_entry *entry, tl_event_position *delivered);

tl_store_entry tl_last_copied_encode(tl_buffer *memory, tl_store_entry_id id);
tl_store_entry_id tl_last_copied_decode(const tl_store_entry *entry);

tl_store_entry tl_expired_ranges_encode(tl_buffer *memory, const tl_expiry_ranges *expired);
void tl_expired_ranges_decode(tl_expiry_ranges *expired, tl_bytes value); /* adds to `expired` */
