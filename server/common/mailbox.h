/* Letters between the gate and the threads that run rooms, which share nothing else. A letter costs
 * its sender a copy; the lock and the wake-up are paid once for a whole batch. */
#pragma once

#include "common/memory.h"
#include <stdatomic.h>
#include <uv.h>

/* Names a session for ever. Its low half is a seat below --max-clients, which is reused. */
typedef uint64_t tl_session_id;

static inline uint32_t tl_session_slot_of(tl_session_id session)
{
    return (uint32_t)session;
}

typedef enum tl_thread_message_kind {
    /* To a runner. */
    TL_MESSAGE_JOIN,   /* `detail` is the room's number, and the body starts with a hello */
    TL_MESSAGE_PACKET, /* `detail` is a tl_stall_detector's stamp, and the body what the client sent
                        */
    TL_MESSAGE_OVERSIZED_PACKET, /* stands for a packet that was over the limit */
    TL_MESSAGE_CONNECTION_LOST,  /* the connection is gone; `detail` is the room's number */
    TL_MESSAGE_GOODBYE,          /* the same, and the player has said that it will not be back */
    TL_MESSAGE_CLIENT_ADDRESS,   /* before a JOIN: `detail` is the client's, as in tl_connection */
    TL_MESSAGE_CLOSE_ROOM,       /* `detail` is the number of an empty room */
    TL_MESSAGE_DELETE_ROOM, /* `detail` is its number, `session` a request's, the body its name */
    TL_MESSAGE_SET_ROOM_WORLD, /* to room `detail`: a tl_own_world *, then its name; `session` hears
                         a refusal */
    TL_MESSAGE_OPEN_ROOM,      /* `detail` is the number of a stored room, and the body its name */
    TL_MESSAGE_EVICT_ROOM,     /* room `detail` is another node's now, and keeps nobody's place */
    TL_MESSAGE_RELOAD,         /* the body is a tl_reload_message */
    TL_MESSAGE_STOP,           /* the last one */

    /* To the gate. */
    TL_MESSAGE_SEND,        /* `detail` is a tl_delivery, and the body a packet */
    TL_MESSAGE_EVENT_BATCH, /* a tick's events: `detail` offsets, then the bytes; see tl_event_batch
                             */
    TL_MESSAGE_EVENT_SELECTION, /* from the BATCH before it: the size of the events, then their
                                   masks */
    TL_MESSAGE_DISCONNECT,      /* `detail` is a tl_status, and the body the last packet */
    TL_MESSAGE_RELEASE_ROOM,    /* answers each ASSIGN, OPEN, LEAVE or GOODBYE, after any grace; the
                             same    `detail` */
    TL_MESSAGE_ROOM_CLOSED,  /* answers CLOSE_ROOM, with the same `detail`, after all that the room
                                said */
    TL_MESSAGE_ROOM_DELETED, /* answers DELETE_ROOM, with the same `detail` and `session` */
    TL_MESSAGE_HANDOVER_TOKEN, /* the body is a token for the session's redirect */
    TL_MESSAGE_WEBHOOK_EVENTS, /* for the webhook: see tl_webhook_range */
    TL_MESSAGE_RELOADED,       /* answers RELOAD: the runner needs no more of the old level or the
                                * revision
                                */
    TL_MESSAGE_STOPPED
} tl_thread_message_kind;

typedef enum tl_delivery {
    TL_DELIVER_RELIABLY,
    TL_DELIVER_GREETING, /* reliably; as large as the room is */
    TL_DELIVER_LOSSILY   /* at most TL_MAX_LOSSY_PACKET bytes, in any order */
} tl_delivery;

enum { TL_MAX_LOSSY_PACKET = 1100 };

typedef struct tl_thread_message {
    tl_thread_message_kind kind;
    uint32_t detail;
    tl_session_id session;
    size_t size; /* of the body */
} tl_thread_message;

typedef struct tl_reload_message {
    const tl_value *level; /* for the rooms that open from now on */
    const struct tl_revision *revision;
    uint64_t world; /* in a cluster, the level's number */
} tl_reload_message;

/* Returns false to give its loop a turn before the next letter. */
typedef bool tl_mailbox_handler(void *context, const tl_thread_message *letter,
                                const uint8_t *body);

/* Is shown letters a little before they are read, to ask for the memory that they will need: first
 * with `near` false, and then true. */
typedef void tl_mailbox_prefetcher(void *context, const tl_thread_message *letter, bool near);

/* One sending thread and one reading thread, which may be the same. */
typedef struct tl_mailbox {
    tl_buffer unsent; /* the sender's */
    uint64_t written; /* the sender's: bytes so far */
    uv_mutex_t lock;
    tl_buffer sent;        /* under the lock */
    tl_buffer taken;       /* the reader's */
    size_t taken_at;       /* the reader's: where its next letter starts */
    _Atomic uint64_t read; /* bytes so far */
    uv_async_t bell;
    tl_mailbox_handler *reader;
    tl_mailbox_prefetcher *prefetch; /* optional */
    void *context;
} tl_mailbox;

/* `reader` is called on the loop. Call this before the loop's thread starts. */
void tl_mailbox_open(tl_mailbox *box, uv_loop_t *loop, tl_mailbox_handler *reader, void *context);
void tl_mailbox_release(tl_mailbox *box); /* once the loop is closed */

/* Returns the place for the body, to be filled before the next call. */
uint8_t *tl_mailbox_reserve(tl_mailbox *box, tl_thread_message letter);
void tl_mailbox_write(tl_mailbox *box, tl_thread_message letter, const void *body);
void tl_mailbox_write_all(tl_mailbox *box, const uint8_t *letters,
                          size_t size); /* another's drafts */
void tl_mailbox_send(tl_mailbox *box);  /* all that has been drafted or written */

/* Strikes all letters of other kinds out of some drafts. */
void tl_thread_messages_keep_only(tl_buffer *drafts, tl_thread_message_kind kind);

/* For a reader that will not wait for the bell. */
void tl_mailbox_read(tl_mailbox *box);

static inline uint64_t tl_mailbox_bytes_read(const tl_mailbox *box)
{
    return atomic_load_explicit(&box->read, memory_order_relaxed);
}
