/* Creates and checks a cluster's streams at startup. A key-value bucket is a stream with a certain
 * name and settings, so one table describes both. */
#include "nats/client.h"

#include "common/log.h"
#include <inttypes.h>
#include <stdio.h>

#define HOUR (3600 * TL_SECOND)
#define SETUP_TIMEOUT (30 * TL_SECOND)    /* for servers that are electing a leader */
#define SHORT_TIMEOUT (3 * TL_SECOND)     /* before accepting fewer replicas, or no JetStream */
#define DUPLICATE_WINDOW (30 * TL_SECOND) /* for Nats-Msg-Id; must outlast an election */
#define SLOW_CALL (&(jsOptions){.Wait = INT64_C(5) * TL_NATS_WAIT_MS})

enum { RETRY_MS = 100 };

static const struct {
    const char *name, *description;
    int64_t percent; /* its share of the quota, if there is one */
    bool is_bucket, keeps_only_last;
} specs[TL_STREAM_COUNT] = {
    [TL_STREAM_JOURNAL] = {"journal", "Rooms' journals and checkpoints. Limit only its size.", 50},
    [TL_STREAM_ARCHIVE] = {"shelf", "World files and resting rooms. Limit only its size.", 20,
                           false, true},
    [TL_STREAM_EVENTS] = {"events", "Rooms' events, for backends.", 23},
    [TL_BUCKET_NODES] = {"nodes", "Each node's lease.", 1, true, true},
    [TL_BUCKET_LEASES] = {"leases", "Which node has which room.", 2, true, true},
    [TL_BUCKET_TOKENS] = {"tokens", "Single-use tokens that have been used.", 4, true, true},
};

static uint64_t max_age_of(tl_nats_stream stream, const tl_config *config)
{
    uint64_t history = tl_duration(config->history);
    if (stream == TL_STREAM_EVENTS)
        return history > HOUR ? history : HOUR;
    return stream == TL_BUCKET_NODES ? HOUR : 0;
}

typedef struct stream_setup {
    int64_t replicas;     /* the number to ask for; lowered if NATS refuses */
    int64_t min_replicas; /* the fewest that any stream has */
    tl_nats_quota quota;  /* zero for streams of any size */
    uint64_t started_at, too_few_since, growing_since;
    tl_nats_purpose purpose;
    bool is_used;         /* some stream has had a message, so the cluster is not new */
    bool is_nats_too_old; /* if so, `version_error` says why */
    tl_error version_error;
    bool is_new[TL_STREAM_COUNT];
} stream_setup;

static natsStatus create_stream(tl_nats *self, tl_nats_stream stream, const stream_setup *setup,
                                jsErrCode *code)
{
    tl_nats_subject all = tl_nats_stream_subject(self, stream, ">");
    jsStreamConfig def;
    jsStreamConfig_Init(&def);
    def.Name = self->streams[stream];
    def.Description = specs[stream].description;
    def.Subjects = (const char *[]){all.text};
    def.SubjectsLen = 1;
    def.Replicas = setup->replicas;
    def.MaxAge = (int64_t)max_age_of(stream, self->config);
    def.Duplicates = (int64_t)DUPLICATE_WINDOW;
    def.MaxMsgsPerSubject = specs[stream].keeps_only_last ? 1 : -1;
    def.Discard = stream == TL_STREAM_EVENTS ? js_DiscardOld : js_DiscardNew;
    def.AllowRollup = specs[stream].is_bucket;
    int64_t share = setup->quota.total / 100 * specs[stream].percent;
    if (share > 0)
        def.MaxBytes = share < setup->quota.per_stream ? share : setup->quota.per_stream;
    return TL_NATS_CALL(self, js_AddStream(NULL, self->jetstream, &def, SLOW_CALL, code));
}

/* A standalone NATS 2.10 server accepts an update to more replicas, and then cannot reopen the
 * stream. But it refuses to create such a stream before it checks the name, so probe with that. */
static bool can_replicate(tl_nats *self, jsStreamConfig *def)
{
    jsErrCode code = 0;
    TL_NATS_CALL(self, js_AddStream(NULL, self->jetstream, def, SLOW_CALL, &code));
    return code == JSStreamNameExistErr;
}

/* Returns the resulting number of replicas. NATS refuses the update unless it has gained servers
 * since the stream was created, and also refuses briefly while its servers discover each other. */
static int64_t raise_replicas(tl_nats *self, jsStreamConfig *def, stream_setup *setup)
{
    int64_t current = def->Replicas;
    def->Replicas = setup->replicas;
    if (current >= def->Replicas || !can_replicate(self, def))
        return current;
    if (!setup->growing_since)
        setup->growing_since = tl_now();
    for (;; uv_sleep(RETRY_MS)) {
        if (TL_NATS_CALL(self, js_UpdateStream(NULL, self->jetstream, def, SLOW_CALL, NULL)) ==
            NATS_OK)
            return def->Replicas;
        if (tl_now() - setup->growing_since > SHORT_TIMEOUT)
            return current;
    }
}

/* Also resets the quota, because one that was derived from the account depends on the replicas. */
static void set_replicas(const tl_nats *self, stream_setup *setup, int64_t replicas)
{
    setup->replicas = replicas;
    setup->quota = (tl_nats_quota){(int64_t)self->config->nats_max_mib << 20, INT64_MAX};
}

/* Returns TL_OK if the failed call should be retried, after adjusting `setup` or sleeping. */
static tl_status adjust_for_retry(tl_nats *self, stream_setup *setup, natsStatus status,
                                  jsErrCode code, tl_error *err)
{
    tl_nats_failure(status, err);
    uint64_t waited = tl_now() - setup->started_at;
    bool too_few = code == JSClusterNoPeersErr || code == JSInsufficientResourcesErr;
    bool is_off = status == NATS_NO_RESPONDERS || code == JSNotEnabledErr ||
                  code == JSNotEnabledForAccountErr;
    if (too_few && !setup->too_few_since)
        setup->too_few_since = tl_now();
    if (code == JSStreamReplicasNotSupportedErr && setup->replicas > 1)
        set_replicas(self, setup, 1);
    else if (too_few && setup->replicas > 1 && tl_now() - setup->too_few_since > SHORT_TIMEOUT)
        set_replicas(self, setup, setup->replicas - 1);
    else if (code == JSStreamMaxBytesRequiredErr && !setup->quota.total)
        return tl_nats_fetch_quota(self, setup->replicas, &setup->quota, err);
    else if (code == JSStorageResourcesExceededErr || code == JSStreamMaxStreamBytesExceededErr)
        return tl_fail(err, TL_ERR_STORAGE,
                       "it is larger than NATS or its account allows; give a lower --nats-max-mib");
    else if (is_off && waited > SHORT_TIMEOUT)
        return tl_fail(err, TL_ERR_STORAGE,
                       "JetStream is not enabled for this account; start nats-server with -js");
    else if (waited > SETUP_TIMEOUT)
        return TL_ERR_STORAGE;
    uv_sleep(RETRY_MS);
    return TL_OK;
}

/* This pass changes nothing, so that a refusal to start leaves NATS as it was. */
static tl_status inspect_stream(tl_nats *self, tl_nats_stream stream, stream_setup *setup,
                                tl_error *err)
{
    for (;;) {
        jsStreamInfo *info;
        jsErrCode code;
        natsStatus status = tl_nats_stream_info(self, stream, NULL, &info, &code);
        int64_t replicas = info ? info->Config->Replicas : 1;
        setup->is_used |= info && info->State.LastSeq > 0;
        jsStreamInfo_Destroy(info);
        if (setup->is_nats_too_old && replicas > 1)
            return tl_fail(err, TL_ERR_VERSION, "it is replicated, and %s",
                           setup->version_error.message);
        if (status == NATS_OK || code == JSStreamNotFoundErr)
            return TL_OK;
        if (adjust_for_retry(self, setup, status, code, err) != TL_OK)
            return TL_ERR_STORAGE;
    }
}

static tl_status ensure_stream(tl_nats *self, tl_nats_stream stream, stream_setup *setup,
                               tl_error *err)
{
    for (;;) {
        jsStreamInfo *info;
        jsErrCode code;
        natsStatus status = tl_nats_stream_info(self, stream, NULL, &info, &code);
        int64_t replicas = info ? raise_replicas(self, info->Config, setup) : setup->replicas;
        jsStreamInfo_Destroy(info);
        if (code == JSStreamNotFoundErr) {
            if (stream <= TL_STREAM_ARCHIVE && setup->is_used && setup->purpose != TL_NATS_REPLACE)
                return tl_fail(
                    err, TL_ERR_STORAGE,
                    "it is gone, and rooms with it. Use `tripline restore --replace`, or "
                    "delete the cluster's other streams to start afresh");
            setup->is_new[stream] = true;
            status = create_stream(self, stream, setup, &code);
        }
        if (status == NATS_OK) {
            setup->min_replicas = replicas < setup->min_replicas ? replicas : setup->min_replicas;
            return TL_OK;
        }
        if (adjust_for_retry(self, setup, status, code, err) != TL_OK)
            return TL_ERR_STORAGE;
    }
}

typedef tl_status stream_step(tl_nats *self, tl_nats_stream stream, stream_setup *setup,
                              tl_error *err);

static tl_status for_each_stream(tl_nats *self, stream_step *step, stream_setup *setup,
                                 tl_error *err)
{
    tl_error why;
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++)
        if (step(self, stream, setup, &why) != TL_OK)
            return tl_fail(err, TL_ERR_STORAGE, "stream %s: %s", self->streams[stream],
                           why.message);
    return TL_OK;
}

static void log_outcome(const tl_nats *self, const stream_setup *setup)
{
    if (setup->is_new[TL_STREAM_JOURNAL] && setup->purpose == TL_NATS_SERVE)
        tl_log(TL_LOG_WARNING,
               "NATS had no cluster %s, so this node has created an empty one. If it should have "
               "rooms, stop the node, and check --nats or use `tripline restore`",
               tl_quote(self->cluster).text);
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++)
        if (setup->is_new[stream] && setup->is_used)
            tl_log(TL_LOG_WARNING, "stream %s was missing from NATS, and has been created empty",
                   self->streams[stream]);
    if (setup->quota.total && setup->is_new[TL_STREAM_JOURNAL])
        tl_log(TL_LOG_INFO, "the streams may have at most %" PRId64 " MiB together",
               setup->quota.total >> 20);
    if (setup->min_replicas < 3) /* two usually means that a third server is missing */
        tl_log(setup->min_replicas == 1 ? TL_LOG_INFO : TL_LOG_WARNING,
               "NATS keeps %s of each stream, so rooms pause if a NATS server is lost",
               setup->min_replicas == 1 ? "one copy" : "two copies");
}

void tl_nats_name_streams(tl_nats *self)
{
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++) {
        bool is_bucket = specs[stream].is_bucket;
        snprintf(self->streams[stream], sizeof *self->streams, is_bucket ? "KV_%s-%s" : "%s-%s",
                 self->cluster, specs[stream].name);
        snprintf(self->prefixes[stream], sizeof *self->prefixes, is_bucket ? "$KV.%s-%s" : "%s.%s",
                 self->cluster, specs[stream].name);
    }
}

/* Nothing is written until all streams exist. Nodes that start together therefore never mistake a
 * half-created cluster for one that has lost a stream. */
tl_status tl_nats_ensure_streams(tl_nats *self, tl_nats_purpose purpose, tl_error *err)
{
    const tl_config *config = self->config;
    stream_setup setup = {.min_replicas = config->nats_replicas, .purpose = purpose};
    set_replicas(self, &setup, config->nats_replicas);
    setup.is_nats_too_old = tl_nats_check_versions(self, &setup.version_error) != TL_OK;
    setup.started_at = tl_now();
    tl_status status = for_each_stream(self, inspect_stream, &setup, err);
    if (status == TL_OK && setup.is_nats_too_old && setup.replicas > 1)
        status = tl_fail(err, TL_ERR_VERSION, "%s, or give --nats-replicas 1",
                         setup.version_error.message);
    if (status == TL_OK)
        status = for_each_stream(self, ensure_stream, &setup, err);
    if (status != TL_OK)
        return status;
    log_outcome(self, &setup);

    /* Losing the event stream loses nothing that nodes need, so it does not change the id. */
    bool has_lost_data = false;
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++)
        has_lost_data |= setup.is_used && setup.is_new[stream] && stream != TL_STREAM_EVENTS;
    while ((status = tl_nats_bind_streams(self, has_lost_data, err)) != TL_OK &&
           tl_now() - setup.started_at < SETUP_TIMEOUT)
        uv_sleep(RETRY_MS);
    return status;
}
