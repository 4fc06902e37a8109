/* The layer over nats.c: a node's connection, and the JetStream calls that Tripline needs. Any
 * thread may make these calls. They block, usually for no more than about a second.
 *
 * TL_ERR_NOT_FOUND means that the message does not exist. After TL_ERR_STORAGE the outcome is
 * unknown: the change may have been made, or may still be made later. */
#pragma once

#include "base/limits.h"
#include "common/bytes.h"
#include "common/clock.h"
#include "common/config.h"
#include "common/thread.h"
#include <nats/nats.h>

typedef enum tl_nats_stream {
    TL_STREAM_JOURNAL, /* the room logs, kept for --history seconds */
    TL_STREAM_ARCHIVE, /* data that must outlive the journal; stored under the name "shelf" */
    TL_STREAM_EVENTS,  /* the rooms' events as JSON, for backends */
    TL_BUCKET_NODES,
    TL_BUCKET_LEASES,
    TL_BUCKET_TOKENS,
    TL_STREAM_COUNT
} tl_nats_stream;

enum { TL_NATS_WAIT_MS = 1000 };

typedef struct tl_nats_subscription tl_nats_subscription;

typedef struct tl_nats {
    const tl_config *config;
    const char *cluster;
    char streams[TL_STREAM_COUNT][TL_MAX_CLUSTER_NAME + 16];
    char prefixes[TL_STREAM_COUNT][TL_MAX_CLUSTER_NAME + 16]; /* how its subjects begin */

    /* Hold either lock to use the next three fields, and both, in this order, to replace them. */
    uv_mutex_t subscriptions_lock;
    uv_rwlock_t lock;
    natsConnection *connection;
    jsCtx *jetstream;
    uint64_t generation; /* incremented whenever the connection is replaced */
    TL_ARRAY(tl_nats_subscription *) subscriptions;

    _Atomic uint64_t id;                 /* the id that the streams had when bound, or 0 */
    _Atomic uint64_t failures, verified; /* failed calls: in total, and at the last id check */
    _Atomic bool is_replaced;            /* the streams in NATS have another id */
    _Atomic(const char *) missing;       /* the name of a vanished stream, or NULL */
    _Atomic int64_t clock_offset;        /* the NATS clock minus tl_now, in milliseconds */

    tl_thread monitor;
} tl_nats;

/* No error message contains the URL's password. `config` must outlive the connection. */
tl_status tl_nats_connect(const tl_config *config, tl_nats **out, tl_error *err);
void tl_nats_close(tl_nats *nats);      /* close subscriptions and pipelines first */
size_t tl_nats_max_data(tl_nats *nats); /* bytes in one message, leaving room for our headers */
int64_t tl_nats_max_payload(tl_nats *nats);

/* nats.c closes a connection permanently after some errors, such as a login that is refused twice.
 * If that has happened, this makes one attempt to replace the connection. */
void tl_nats_reconnect(tl_nats *nats);

natsStatus tl_nats_publish(tl_nats *nats, const char *subject, tl_bytes data);
natsStatus tl_nats_publish_json(tl_nats *nats, const char *subject, const tl_value *value);
natsStatus tl_nats_request(tl_nats *nats, natsMsg *request, natsMsg **answer);

/* Makes a nats.c call with the read lock held, as `connection` and `jetstream` require. */
#define TL_NATS_CALL(nats, call) (uv_rwlock_rdlock(&(nats)->lock), tl_nats_unlock(nats, call))
static inline natsStatus tl_nats_unlock(tl_nats *nats, natsStatus status)
{
    uv_rwlock_rdunlock(&nats->lock);
    return status;
}

natsStatus tl_nats_use_creds(natsOptions *options, const char *path); /* creds.c */

/* subscriptions.c: a subscription that survives reconnects. NATS gives each message to only one
 * subscriber of a `queue`, which may be NULL. The handler runs on one of nats.c's threads. Draining
 * delivers the messages that have arrived and then ends. Closing waits for the handler. */
tl_nats_subscription *tl_nats_subscribe(tl_nats *nats, const char *subject, const char *queue,
                                        natsMsgHandler handler, void *context);
void tl_nats_subscription_drain(tl_nats_subscription *subscription);
bool tl_nats_subscription_has_ended(const tl_nats_subscription *subscription);
void tl_nats_subscription_close(tl_nats_subscription *subscription);
void tl_nats_resubscribe(tl_nats *nats); /* needs `subscriptions_lock` */

/* streams.c: creates the missing streams, and waits for a JetStream that is still starting. It
 * fails if a cluster with data has lost its journal or archive, unless the purpose is REPLACE. */
typedef enum tl_nats_purpose { TL_NATS_SERVE, TL_NATS_RESTORE, TL_NATS_REPLACE } tl_nats_purpose;

void tl_nats_name_streams(tl_nats *nats);
tl_status tl_nats_ensure_streams(tl_nats *nats, tl_nats_purpose purpose, tl_error *err);

/* quota.c: the size in bytes for all streams together, and the most that one stream may have. */
typedef struct tl_nats_quota {
    int64_t total, per_stream;
} tl_nats_quota;

tl_status tl_nats_fetch_quota(tl_nats *nats, int64_t replicas, tl_nats_quota *out, tl_error *err);

/* versions.c: fails with TL_ERR_VERSION if a reachable server is clustered and too old. */
tl_status tl_nats_check_versions(tl_nats *nats, tl_error *err);

/* identity.c: a cluster's streams share a random id, which changes when one is recreated or they
 * are restored. Binding loads or creates that id. A node writes only while the id still matches. */
tl_status tl_nats_bind_streams(tl_nats *nats, bool with_new_id, tl_error *err);
tl_status tl_nats_drop_rooms(tl_nats *nats, tl_error *err); /* empties the journal and archive */
tl_status tl_nats_verify_id(tl_nats *nats, tl_error *err);  /* compares the id with NATS */

/* Call this before a write. It verifies the id only if a call has failed since the last check. */
tl_status tl_nats_check_writable(tl_nats *nats, tl_nats_stream target, tl_error *err);

/* monitor.c: the thread that reconnects, and detects streams that have vanished. */
void tl_nats_monitor_run(void *nats);

/* The time in milliseconds since 1970 by the clock of NATS, or slightly earlier. Every expiry in a
 * cluster uses it, because a node's own clock may be wrong. Neither call blocks. */
void tl_nats_set_time(tl_nats *nats, int64_t time); /* of a message that has just been stored */
int64_t tl_nats_time(const tl_nats *nats);

/* subjects.c: a name as one token of a subject. Each byte but A-Z a-z 0-9 _ - becomes =XX. */
typedef struct tl_nats_escaped {
    char text[3 * TL_MAX_NAME + 1];
} tl_nats_escaped;

typedef struct tl_nats_subject {
    char text[2 * sizeof(tl_nats_escaped) + 128];
} tl_nats_subject;

tl_nats_escaped tl_nats_escape(const char *name);

/* Reads up to the next dot. Returns false unless tl_nats_escape would produce that token. */
bool tl_nats_unescape(const char *token, char name[TL_MAX_NAME + 1]);

/* These format a subject after a prefix: a given one, the cluster's name, or a stream's prefix. */
tl_nats_subject tl_nats_subject_under(const char *prefix, const char *format, ...) TL_PRINTF(2, 3);
#define tl_nats_cluster_subject(nats, ...) tl_nats_subject_under((nats)->cluster, __VA_ARGS__)
#define tl_nats_stream_subject(nats, stream, ...)                                                  \
    tl_nats_subject_under((nats)->prefixes[stream], __VA_ARGS__)

/* messages.c: reads go to the stream's leader, never to a replica that may be behind. */
typedef struct tl_nats_message {
    uint64_t seq;
    int64_t time; /* milliseconds since 1970, by the clock of NATS */
    tl_bytes data;
    natsMsg *raw;
} tl_nats_message;

tl_status tl_nats_get(tl_nats *nats, tl_nats_stream stream, uint64_t seq, tl_nats_message *out,
                      tl_error *err);
tl_status tl_nats_get_last(tl_nats *nats, tl_nats_stream stream, const char *subject,
                           tl_nats_message *out, tl_error *err);

/* Gets the subject's first message at or after this seq. */
tl_status tl_nats_get_next(tl_nats *nats, tl_nats_stream stream, const char *subject, uint64_t seq,
                           tl_nats_message *out, tl_error *err);
tl_bytes tl_nats_data(const natsMsg *message);
const char *tl_nats_header(natsMsg *message, const char *name); /* NULL if either is missing */
tl_value tl_nats_parse_json(tl_bytes data, tl_arena *arena);    /* a null if it is not JSON */
void tl_nats_message_release(tl_nats_message *message);         /* also after a failure */

/* Reads a key-value bucket. A missing key is not a failure: it gives a null at revision 0. */
tl_status tl_nats_get_json(tl_nats *nats, tl_nats_stream bucket, const char *key, tl_arena *arena,
                           tl_value *out, uint64_t *revision, tl_error *err);

/* Removing something that is already gone succeeds. */
tl_status tl_nats_remove(tl_nats *nats, tl_nats_stream stream, uint64_t seq, tl_error *err);
tl_status tl_nats_remove_last(tl_nats *nats, tl_nats_stream stream, const char *subject,
                              tl_error *err);
tl_status tl_nats_remove_before(tl_nats *nats, tl_nats_stream stream, uint64_t seq, tl_error *err);
tl_status tl_nats_remove_all(tl_nats *nats, tl_nats_stream stream,
                             const char *subjects /* or NULL */, tl_error *err);

typedef struct tl_nats_seq_range {
    uint64_t first, last; /* first > last if the stream is empty */
} tl_nats_seq_range;

tl_status tl_nats_get_seq_range(tl_nats *nats, tl_nats_stream stream, tl_nats_seq_range *out,
                                tl_error *err);
natsStatus tl_nats_stream_info(tl_nats *nats, tl_nats_stream stream, jsOptions *options,
                               jsStreamInfo **out, jsErrCode *code);

/* Makes a call of the JetStream API for which nats.c has no function. */
tl_status tl_nats_call_jetstream(tl_nats *nats, const char *subject, const char *json,
                                 tl_arena *arena, tl_value *out, tl_error *err);

/* Lists the subjects under `prefix`, without it and its dot. Release `out` even after a failure. */
tl_status tl_nats_list(tl_nats *nats, tl_nats_stream stream, const char *prefix, tl_strings *out,
                       tl_error *err);

/* Describes the failure of this thread's last nats.c call in `err`, and returns TL_ERR_STORAGE. */
tl_status tl_nats_failure(natsStatus status, tl_error *err);

/* append.c: a fenced append is a compare-and-swap. It is stored only if the subject's last message
 * has the seq `expected_seq` (0 for none). Otherwise it fails with TL_ERR_REPLACED, unless that
 * message has the same data. So an append whose outcome is unknown can safely be repeated. */
#define TL_UNFENCED UINT64_MAX

typedef struct tl_nats_append_op {
    tl_nats_stream stream;
    const char *subject;
    uint64_t expected_seq;
    tl_bytes data;
    const char *headers[2][2]; /* optional names and values */

    tl_status status;
    uint64_t seq; /* of the new message, or after TL_ERR_REPLACED of the subject's last one */
} tl_nats_append_op;

tl_status tl_nats_append(tl_nats *nats, tl_nats_append_op *append, tl_error *err);

/* Sets a bucket's key if it is still at `*revision`, which is updated on success. */
tl_status tl_nats_put_json(tl_nats *nats, tl_nats_stream bucket, const char *key,
                           const tl_value *value, uint64_t *revision, tl_error *err);

/* Sends many appends in one round trip, for one thread at a time. Zero it, and set `nats`. */
typedef struct tl_nats_pipeline {
    tl_nats *nats;
    natsInbox *inbox;
    natsSubscription *acks;
    uint64_t generation; /* of the connection that `acks` is subscribed on */
    uint64_t sent;       /* appends so far; numbers the reply subjects */
} tl_nats_pipeline;

void tl_nats_pipeline_close(tl_nats_pipeline *pipeline);

/* Sets the `status` of each append, and fails if any of them is TL_ERR_STORAGE. */
tl_status tl_nats_pipeline_append(tl_nats_pipeline *pipeline, tl_nats_append_op *appends,
                                  size_t count, tl_error *err);
