/* Letters between the gate and the threads that run rooms, which share nothing else. A letter costs
 * its sender a copy; the lock and the wake-up are paid once for a whole batch. */
#pragma once

#include "common/memory.h"
#include <stdatomic.h>
#include <uv.h>

/* Names a session for ever. Its low half is a seat below --max-clients, which is reused. */
typedef uint64_t tl_session_id;

static inline uint32_t tl_seat_of(tl_session_id session)
{
    return (uint32_t)session;
}

typedef enum tl_letter_kind {
    /* To a runner. */
    TL_LETTER_JOIN,        /* `detail` is the room's number, and the body starts with a hello */
    TL_LETTER_PACKET,      /* `detail` is a tl_vigil's stamp, and the body what the client sent */
    TL_LETTER_OVERSIZED,   /* stands for a packet that was over the limit */
    TL_LETTER_LEAVE,       /* the connection is gone; `detail` is the room's number */
    TL_LETTER_GOODBYE,     /* the same, and the player has said that it will not be back */
    TL_LETTER_ADDRESS,     /* before a JOIN: `detail` is the client's, as in tl_link */
    TL_LETTER_CLOSE_ROOM,  /* `detail` is the number of an empty room */
    TL_LETTER_DELETE_ROOM, /* `detail` is its number, `session` a request's, the body its name */
    TL_LETTER_ASSIGN,      /* to room `detail`: a tl_own_world *, then its name; `session` hears a
                              refusal */
    TL_LETTER_OPEN,        /* `detail` is the number of a stored room, and the body its name */
    TL_LETTER_EVICT,       /* room `detail` is another node's now, and keeps nobody's place */
    TL_LETTER_RELOAD,      /* the body is a tl_reload */
    TL_LETTER_STOP,        /* the last one */

    /* To the gate. */
    TL_LETTER_SEND,      /* `detail` is a tl_delivery, and the body a packet */
    TL_LETTER_BATCH,     /* a tick's events: `detail` offsets, then the bytes; see tl_event_batch */
    TL_LETTER_SELECTION, /* from the BATCH before it: the size of the events, then their masks */
    TL_LETTER_DISMISS,   /* `detail` is a tl_status, and the body the last packet */
    TL_LETTER_VACATED,   /* answers each ASSIGN, OPEN, LEAVE or GOODBYE, after any grace; the same
                            `detail` */
    TL_LETTER_CLOSED, /* answers CLOSE_ROOM, with the same `detail`, after all that the room said */
    TL_LETTER_DELETED,  /* answers DELETE_ROOM, with the same `detail` and `session` */
    TL_LETTER_PASS,     /* the body is a token for the session's redirect */
    TL_LETTER_EVENTS,   /* for the webhook: see tl_stretch */
    TL_LETTER_RELOADED, /* answers RELOAD: the runner needs no more of the old level or the revision
                         */
    TL_LETTER_STOPPED
} tl_letter_kind;

typedef enum tl_delivery {
    TL_DELIVER_RELIABLY,
    TL_DELIVER_GREETING, /* reliably; as large as the room is */
    TL_DELIVER_LOSSILY   /* at most TL_MAX_LOSSY_PACKET bytes, in any order */
} tl_delivery;

enum { TL_MAX_LOSSY_PACKET = 1100 };

typedef struct tl_letter {
    tl_letter_kind kind;
    uint32_t detail;
    tl_session_id session;
    size_t size; /* of the body */
} tl_letter;

typedef struct tl_reload {
    const tl_value *level; /* for the rooms that open from now on */
    const struct tl_revision *revision;
    uint64_t world; /* in a cluster, the level's number */
} tl_reload;

/* Returns false to give its loop a turn before the next letter. */
typedef bool tl_letter_reader(void *context, const tl_letter *letter, const uint8_t *body);

/* Is shown letters a little before they are read, to ask for the memory that they will need: first
 * with `near` false, and then true. */
typedef void tl_letter_scout(void *context, const tl_letter *letter, bool near);

/* One sending thread and one reading thread, which may be the same. */
typedef struct tl_mailbox {
    tl_buffer drafts; /* the sender's */
    uint64_t written; /* the sender's: bytes so far */
    uv_mutex_t lock;
    tl_buffer sent;        /* under the lock */
    tl_buffer taken;       /* the reader's */
    size_t taken_at;       /* the reader's: where its next letter starts */
    _Atomic uint64_t read; /* bytes so far */
    uv_async_t bell;
    tl_letter_reader *reader;
    tl_letter_scout *scout; /* optional */
    void *context;
} tl_mailbox;

/* `reader` is called on the loop. Call this before the loop's thread starts. */
void tl_mailbox_open(tl_mailbox *box, uv_loop_t *loop, tl_letter_reader *reader, void *context);
void tl_mailbox_release(tl_mailbox *box); /* once the loop is closed */

/* Returns the place for the body, to be filled before the next call. */
uint8_t *tl_mailbox_draft(tl_mailbox *box, tl_letter letter);
void tl_mailbox_write(tl_mailbox *box, tl_letter letter, const void *body);
void tl_mailbox_write_all(tl_mailbox *box, const uint8_t *letters,
                          size_t size); /* another's drafts */
void tl_mailbox_send(tl_mailbox *box);  /* all that has been drafted or written */

/* Strikes all letters of other kinds out of some drafts. */
void tl_letters_keep(tl_buffer *drafts, tl_letter_kind kind);

/* For a reader that will not wait for the bell. */
void tl_mailbox_read(tl_mailbox *box);

static inline uint64_t tl_mailbox_bytes_read(const tl_mailbox *box)
{
    return atomic_load_explicit(&box->read, memory_order_relaxed);
}
