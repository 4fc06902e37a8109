/* What all rooms of one worker share: the configuration, the mailbox to the front end, and scratch
 * memory. Only that worker's thread touches it, except for the gauges.
 *
 * No room keeps anything in the scratch memory from one message or tick to the next, so a room
 * costs little more than its world. */
#pragma once

#include "common/config.h"
#include "common/gauges.h"
#include "common/log.h"
#include "common/mailbox.h"
#include "host/interest_api.h"
#include "room/core/event_encoder.h"
#include "storage/checkpoint.h"
#include "storage/history.h"

typedef struct tl_room_member tl_room_member;

/* An object's `moved` event, which is encoded once for all recipients of a tick. */
typedef struct tl_position_report {
    uint64_t batch; /* it is valid while this equals `position_batch` */
    const char *name;
    uint32_t event_index;       /* in the encoder */
    uint32_t local_event_index; /* the same with its local pose, for those who see `base` */
    tl_entity_id base;
} tl_position_report;

typedef struct tl_worker_context {
    const tl_config *config;
    tl_world_def world_def;
    tl_level_blob level_blob;   /* with storage: the stored form of `world_def.level` */
    struct tl_webhook *webhook; /* NULL without --webhook */
    tl_mailbox *outbox;         /* to the front end; it does not wait for a commit */
    tl_history_pool histories;
    tl_worker_gauges gauges;
    tl_log_limiter world_errors, warnings;
    uint64_t rooms_created;

    /* Indexed by session slot. An item is NULL unless its session is in a room of this worker. */
    TL_ARRAY(tl_room_member *) members;

    /* Scratch memory. */
    tl_arena *arena;
    tl_event_encoder encoder;
    tl_buffer packet;                              /* a packet that is being built for one client */
    TL_ARRAY(tl_room_member *) recipients;         /* the members that have events to be sent */
    TL_ARRAY(tl_position_report) position_reports; /* indexed by entity slot */
    uint64_t position_batch;
} tl_worker_context;

void tl_worker_context_init(tl_worker_context *context, const tl_config *config,
                            const tl_world_def *world_def, tl_mailbox *outbox);
void tl_worker_context_release(tl_worker_context *context);

/* NULL if the session is not in a room of this worker. */
tl_room_member *tl_worker_context_member(const tl_worker_context *context, tl_session_id session);

/* Writes `message` to `outbox`, with a packet of this one event as its body. */
void tl_worker_context_send_event(tl_worker_context *context, tl_mailbox *outbox,
                                  tl_thread_message message, tl_event event);

/* Sends an `error` without waiting for a commit, and closes the connection. */
void tl_worker_context_disconnect(tl_worker_context *context, tl_session_id session,
                                  tl_status status, const char *reason, const tl_value *ref);

/* Tells the front end that the room has one user fewer. A room without users may be closed. */
void tl_worker_context_release_room(tl_worker_context *context, uint32_t room_number);
