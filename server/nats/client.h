/* A node's connection to NATS, and the few things that it asks of JetStream. Any thread may make
 * these calls. They block, each for about a second at most.
 *
 * What is not there is TL_ERR_NOT_FOUND. After TL_ERR_STORAGE, a change may or may not have been
 * made, or may yet be. */
#pragma once

#include "base/limits.h"
#include "common/config.h"
#include "storage/store.h"
#include <nats/nats.h>
#include <uv.h>

typedef enum tl_nats_stream {
    TL_STREAM_JOURNAL, /* all that rooms have filed within --history */
    TL_STREAM_ARCHIVE, /* what must outlast that */
    TL_STREAM_EVENTS,  /* for backends */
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
    char roots[TL_STREAM_COUNT][TL_MAX_CLUSTER_NAME + 16]; /* of their subjects */

    /* Either lock is enough to use these three, and replacing them takes both, in this order. */
    uv_mutex_t listeners_lock;
    uv_rwlock_t lock;
    natsConnection *connection;
    jsCtx *jetstream;
    uint64_t generation; /* counts the connections */
    TL_ARRAY(tl_nats_subscription *) listeners;

    _Atomic uint64_t id;                 /* of the streams that it has joined; 0 until then */
    _Atomic uint64_t failures, verified; /* `verified` is `failures` as of the last good check */
    _Atomic bool is_replaced;            /* the streams in NATS have another id */
    _Atomic(const char *) missing;       /* the name of a stream that has vanished, or NULL */
    _Atomic int64_t clock_offset;        /* milliseconds from tl_now to the time of NATS */

    uv_thread_t monitor;
    _Atomic bool has_monitor;
} tl_nats;

/* connection.c. No message holds the URL's password. `config` must outlive the connection. */
tl_status tl_nats_connect(const tl_config *config, tl_nats **out, tl_error *err);
void tl_nats_close(tl_nats *nats);      /* close listeners and couriers first */
size_t tl_nats_max_data(tl_nats *nats); /* in one message, with room for our headers */
int64_t tl_nats_max_payload(tl_nats *nats);

/* nats.c closes a connection for good after some errors, such as a login that is refused twice.
 * Then this makes one attempt to replace it. */
void tl_nats_reconnect(tl_nats *nats);

natsStatus tl_nats_publish(tl_nats *nats, const char *subject, tl_bytes data);
natsStatus tl_nats_publish_message(tl_nats *nats, natsMsg *message);
natsStatus tl_nats_request(tl_nats *nats, natsMsg *request, natsMsg **answer);
void tl_nats_flush(tl_nats *nats);

/* Runs a call that uses `connection` or `jetstream`, and keeps its status. */
#define TL_NATS_CALL(nats, status, call)                                                           \
    (uv_rwlock_rdlock(&(nats)->lock), (status) = (call), uv_rwlock_rdunlock(&(nats)->lock))

natsStatus tl_nats_use_creds(natsOptions *options, const char *path); /* creds.c */

/* listeners.c: a subscription that outlasts the connection. Of the listeners in one `queue`, which
 * may be NULL, NATS gives a message to one. The handler runs on a thread of nats.c's. */
tl_nats_subscription *tl_nats_subscribe(tl_nats *nats, const char *subject, const char *queue,
                                        natsMsgHandler handler, void *context);
void tl_nats_subscription_drain(
    tl_nats_subscription *listener); /* it hands over what has come, and then ends */
bool tl_nats_subscription_has_ended(const tl_nats_subscription *listener);
void tl_nats_subscription_close(tl_nats_subscription *listener); /* waits for the handler */
void tl_nats_resubscribe(tl_nats *nats); /* with `listeners_lock`, on a new connection */

/* streams.c: makes those that are missing, and waits for a JetStream that is starting. Where only
 * some of the rooms' streams are left it refuses, unless their rooms are to be replaced. */
typedef enum tl_nats_purpose { TL_NATS_SERVE, TL_NATS_RESTORE, TL_NATS_REPLACE } tl_nats_purpose;

void tl_nats_name_streams(tl_nats *nats);
tl_status tl_nats_ensure_streams(tl_nats *nats, tl_nats_purpose use, tl_error *err);

/* quota.c: the bytes that all streams together should have, and the most that one may. */
typedef struct tl_nats_quota {
    int64_t total, each;
} tl_nats_quota;

tl_status tl_nats_fetch_quota(tl_nats *nats, int64_t replicas, tl_nats_quota *out, tl_error *err);

/* versions.c: fails with TL_ERR_VERSION if a server that answers is clustered, and too old. */
tl_status tl_nats_check_versions(tl_nats *nats, tl_error *err);

/* identity.c. A cluster's streams have a random id, which changes when any is made anew or they
 * are restored. A node writes only to the streams that it has joined. */
tl_status tl_nats_bind_streams(tl_nats *nats, bool with_new_id, tl_error *err);
tl_status tl_nats_drop_rooms(tl_nats *nats, tl_error *err); /* empties the journal and the shelf */
tl_status tl_nats_verify(tl_nats *nats, tl_error *err);     /* asks NATS */

/* Before a change. It asks NATS only if a call has failed since it last did. */
tl_status tl_nats_check_streams(tl_nats *nats, tl_nats_stream target, tl_error *err);

/* monitor.c: the thread that reconnects, and notices streams that vanish. */
void tl_nats_start_monitor(tl_nats *nats);
void tl_nats_stop_monitor(tl_nats *nats);

/* The time by the clock of NATS, as an entry's, or a little earlier. Whatever expires in a cluster
 * goes by this, for a node's own clock may be wrong. Neither call blocks. */
void tl_nats_set_time(tl_nats *nats, int64_t time); /* of a message that has just been stored */
int64_t tl_nats_time(const tl_nats *nats);

/* subjects.c. A name as one token of a subject or key: all but A-Z a-z 0-9 _ - becomes =XX. */
typedef struct tl_nats_token {
    char text[3 * TL_MAX_NAME + 1];
} tl_nats_token;

typedef struct tl_nats_subject {
    char text[2 * sizeof(tl_nats_token) + 128];
} tl_nats_subject;

tl_nats_token tl_nats_escape(const char *name);

/* Up to the next dot. False unless that is what tl_nats_escape makes of some name. */
bool tl_nats_unescape(const char *token, char name[TL_MAX_NAME + 1]);

/* Under the cluster's name, or under the root of one of its streams. */
tl_nats_subject tl_nats_cluster_subject(const tl_nats *nats, const char *format, ...)
    TL_PRINTF(2, 3);
tl_nats_subject tl_nats_stream_subject(const tl_nats *nats, tl_nats_stream stream,
                                       const char *format, ...) TL_PRINTF(3, 4);
tl_nats_subject tl_nats_subject_under(const char *prefix, const char *format, ...) TL_PRINTF(2, 3);

/* messages.c. Reads go to the stream's leader, never to a replica that may be behind. */
typedef struct tl_nats_message {
    uint64_t seq;
    int64_t time; /* as an entry's, by the clock of NATS */
    tl_bytes data;
    natsMsg *whole;
} tl_nats_message;

tl_status tl_nats_get(tl_nats *nats, tl_nats_stream stream, uint64_t seq, tl_nats_message *out,
                      tl_error *err);
tl_status tl_nats_get_last(tl_nats *nats, tl_nats_stream stream, const char *subject,
                           tl_nats_message *out, tl_error *err);

/* The subject's first message from this seq on. */
tl_status tl_nats_get_next(tl_nats *nats, tl_nats_stream stream, const char *subject, uint64_t seq,
                           tl_nats_message *out, tl_error *err);
tl_bytes tl_nats_data(const natsMsg *message);
const char *tl_nats_message_header(const tl_nats_message *message, const char *name); /* or NULL */
tl_value tl_nats_message_json(const tl_nats_message *message, tl_arena *arena); /* or a null */
void tl_nats_message_release(tl_nats_message *message); /* even a failed one */

/* A key's value. Without one it is a null, at revision 0, and that is no failure. */
tl_status tl_nats_get_json(tl_nats *nats, tl_nats_stream bucket, const char *key, tl_arena *arena,
                           tl_value *out, uint64_t *revision, tl_error *err);

/* What is already gone counts as removed. */
tl_status tl_nats_remove(tl_nats *nats, tl_nats_stream stream, uint64_t seq, tl_error *err);
tl_status tl_nats_remove_last(tl_nats *nats, tl_nats_stream stream, const char *subject,
                              tl_error *err);
tl_status tl_nats_remove_before(tl_nats *nats, tl_nats_stream stream, uint64_t seq, tl_error *err);
tl_status tl_nats_remove_all(tl_nats *nats, tl_nats_stream stream,
                             const char *subjects /* or NULL */, tl_error *err);

typedef struct tl_nats_seq_range {
    uint64_t first, last; /* seq; `first` is the higher if the stream is empty */
} tl_nats_seq_range;

tl_status tl_nats_get_seq_range(tl_nats *nats, tl_nats_stream stream, tl_nats_seq_range *out,
                                tl_error *err);
natsStatus tl_nats_stream_info(tl_nats *nats, tl_nats_stream stream, jsOptions *options,
                               jsStreamInfo **out, jsErrCode *code);

/* A call of JetStream's API that nats.c does not have. */
tl_status tl_nats_call_jetstream(tl_nats *nats, const char *subject, const char *json,
                                 tl_arena *arena, tl_value *out, tl_error *err);

/* The subjects that start with `prefix` and a dot, without those. Release the list in any case. */
typedef TL_ARRAY(char *) tl_nats_keys;
tl_status tl_nats_list(tl_nats *nats, tl_nats_stream stream, const char *prefix, tl_nats_keys *out,
                       tl_error *err);
void tl_nats_keys_release(tl_nats_keys *keys);

tl_status tl_nats_failure(natsStatus status, tl_error *err); /* of this thread's last call */

/* appending.c. An append is fenced: it is stored only if the subject's last message is `after`, or
 * with 0 if there is none. Otherwise it fails with TL_ERR_REPLACED, unless that message has the
 * same data. So one whose outcome is unknown can be repeated as it is. */
#define TL_UNFENCED UINT64_MAX

typedef struct tl_nats_append_op {
    tl_nats_stream stream;
    const char *subject;
    uint64_t after;
    tl_bytes data;
    const char *headers[2][2]; /* optional names and values */

    tl_status status;
    uint64_t seq; /* its own, or after TL_ERR_REPLACED that of the last message */
} tl_nats_append_op;

tl_status tl_nats_append(tl_nats *nats, tl_nats_append_op *append, tl_error *err);

/* An append after `*revision`, which becomes its own if it is stored. */
tl_status tl_nats_put_json(tl_nats *nats, tl_nats_stream bucket, const char *key,
                           const tl_value *value, uint64_t *revision, tl_error *err);

/* Makes many appends in one round trip, for one thread at a time. Start with only `nats` set. */
typedef struct tl_nats_pipeline {
    tl_nats *nats;
    natsInbox *inbox;
    natsSubscription *receipts;
    uint64_t generation; /* of the connection that `receipts` is on */
    uint64_t sent;
} tl_nats_pipeline;

void tl_nats_pipeline_close(tl_nats_pipeline *courier);

/* Sets each one's `status`, and fails if any is TL_ERR_STORAGE. */
tl_status tl_nats_pipeline_append(tl_nats_pipeline *courier, tl_nats_append_op *appends,
                                  size_t count, tl_error *err);
