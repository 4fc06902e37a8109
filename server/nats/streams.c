/* A key-value bucket is a stream of a certain name and shape, so one table makes both. */
#include "nats/client.h"

#include "common/log.h"
#include <inttypes.h>
#include <stdio.h>

#define HOUR (3600 * TL_SECOND)
#define PATIENCE (30 * TL_SECOND)         /* with servers that are electing a leader */
#define PATIENCE_FOR_MORE (3 * TL_SECOND) /* before it settles for fewer replicas */
#define DUPLICATE_WINDOW (30 * TL_SECOND) /* longer than an election, for it backs up the fence */
#define PATIENT (&(jsOptions){.Wait = INT64_C(5) * TL_NATS_WAIT_MS})

enum { RETRY_MS = 100 };

static const struct {
    const char *name, *description;
    int64_t percent; /* of the bytes, where they are limited */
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

typedef struct search {
    int64_t replicas;     /* that NATS may have room for */
    int64_t fewest;       /* that any stream has */
    tl_nats_quota budget; /* zero for streams of any size */
    uint64_t began, too_few_since, growing_since;
    tl_nats_purpose use;
    bool is_used; /* some stream has had a message */
    bool is_old;  /* NATS is, and `why_old` says so */
    tl_error why_old;
    bool is_new[TL_STREAM_COUNT];
} search;

static natsStatus add_stream(tl_nats *self, jsStreamConfig *def, jsErrCode *code)
{
    natsStatus status;
    TL_NATS_CALL(self, status, js_AddStream(NULL, self->jetstream, def, PATIENT, code));
    return status;
}

static natsStatus create(tl_nats *self, tl_nats_stream stream, const search *so_far,
                         jsErrCode *code)
{
    tl_nats_subject all = tl_nats_stream_subject(self, stream, ">");
    jsStreamConfig def;
    jsStreamConfig_Init(&def);
    def.Name = self->streams[stream];
    def.Description = specs[stream].description;
    def.Subjects = (const char *[]){all.text};
    def.SubjectsLen = 1;
    def.Replicas = so_far->replicas;
    def.MaxAge = (int64_t)max_age_of(stream, self->config);
    def.Duplicates = (int64_t)DUPLICATE_WINDOW;
    def.MaxMsgsPerSubject = specs[stream].keeps_only_last ? 1 : -1;
    def.Discard = stream == TL_STREAM_EVENTS ? js_DiscardOld : js_DiscardNew;
    def.AllowRollup = specs[stream].is_bucket;
    int64_t share = so_far->budget.total / 100 * specs[stream].percent;
    if (share > 0)
        def.MaxBytes = share < so_far->budget.each ? share : so_far->budget.each;
    return add_stream(self, &def, code);
}

/* A lone server of NATS 2.10 accepts an update to more replicas, and at its next start refuses to
 * open that stream. It does refuse to create one, whether or not the name is in use. */
static bool can_replicate(tl_nats *self, jsStreamConfig *def)
{
    jsErrCode code = 0;
    add_stream(self, def, &code);
    return code == JSStreamNameExistErr;
}

/* NATS may have grown since the stream was made. If not, it refuses, and all stays as it is. It
 * also refuses for a moment while its servers get to know each other. */
static int64_t replicate(tl_nats *self, jsStreamConfig *def, search *so_far)
{
    int64_t had = def->Replicas;
    def->Replicas = so_far->replicas;
    if (had >= def->Replicas || !can_replicate(self, def))
        return had;
    if (!so_far->growing_since)
        so_far->growing_since = tl_now();
    for (;; uv_sleep(RETRY_MS)) {
        natsStatus status;
        TL_NATS_CALL(self, status, js_UpdateStream(NULL, self->jetstream, def, PATIENT, NULL));
        if (status == NATS_OK)
            return def->Replicas;
        if (tl_now() - so_far->growing_since > PATIENCE_FOR_MORE)
            return had;
    }
}

/* A budget that came from the account depends on the replicas. */
static void settle_for(const tl_nats *self, search *so_far, int64_t replicas)
{
    so_far->replicas = replicas;
    so_far->budget = (tl_nats_quota){(int64_t)self->config->nats_max_mib << 20, INT64_MAX};
}

/* After a failed call: TL_OK if it is worth another try, perhaps with other settings. */
static tl_status reconsider(tl_nats *self, search *so_far, natsStatus status, jsErrCode code,
                            tl_error *err)
{
    tl_nats_failure(status, err);
    uint64_t waited = tl_now() - so_far->began;
    bool too_few = code == JSClusterNoPeersErr || code == JSInsufficientResourcesErr;
    bool is_off = status == NATS_NO_RESPONDERS || code == JSNotEnabledErr ||
                  code == JSNotEnabledForAccountErr;
    if (too_few && !so_far->too_few_since)
        so_far->too_few_since = tl_now();
    if (code == JSStreamReplicasNotSupportedErr && so_far->replicas > 1)
        settle_for(self, so_far, 1);
    else if (too_few && so_far->replicas > 1 &&
             tl_now() - so_far->too_few_since > PATIENCE_FOR_MORE)
        settle_for(self, so_far, so_far->replicas - 1);
    else if (code == JSStreamMaxBytesRequiredErr && !so_far->budget.total)
        return tl_nats_fetch_quota(self, so_far->replicas, &so_far->budget, err);
    else if (code == JSStorageResourcesExceededErr || code == JSStreamMaxStreamBytesExceededErr)
        return tl_fail(err, TL_ERR_STORAGE,
                       "it is larger than NATS or its account allows; give a lower --nats-max-mib");
    else if (is_off && waited > PATIENCE_FOR_MORE)
        return tl_fail(err, TL_ERR_STORAGE,
                       "JetStream is not enabled for this account; start nats-server with -js");
    else if (waited > PATIENCE)
        return TL_ERR_STORAGE;
    uv_sleep(RETRY_MS);
    return TL_OK;
}

/* It changes nothing, so that a refusal leaves NATS as it is. */
static tl_status inspect(tl_nats *self, tl_nats_stream stream, search *so_far, tl_error *err)
{
    for (;;) {
        jsStreamInfo *info;
        jsErrCode code;
        natsStatus status = tl_nats_stream_info(self, stream, NULL, &info, &code);
        int64_t replicas = info ? info->Config->Replicas : 1;
        so_far->is_used |= info && info->State.LastSeq > 0;
        jsStreamInfo_Destroy(info);
        if (so_far->is_old && replicas > 1)
            return tl_fail(err, TL_ERR_VERSION, "it is replicated, and %s",
                           so_far->why_old.message);
        if (status == NATS_OK || code == JSStreamNotFoundErr)
            return TL_OK;
        if (reconsider(self, so_far, status, code, err) != TL_OK)
            return TL_ERR_STORAGE;
    }
}

static tl_status provide(tl_nats *self, tl_nats_stream stream, search *so_far, tl_error *err)
{
    for (;;) {
        jsStreamInfo *info;
        jsErrCode code;
        natsStatus status = tl_nats_stream_info(self, stream, NULL, &info, &code);
        int64_t replicas = info ? replicate(self, info->Config, so_far) : so_far->replicas;
        jsStreamInfo_Destroy(info);
        if (code == JSStreamNotFoundErr) {
            if (stream <= TL_STREAM_ARCHIVE && so_far->is_used && so_far->use != TL_NATS_REPLACE)
                return tl_fail(
                    err, TL_ERR_STORAGE,
                    "it is gone, and rooms with it. Use `tripline restore --replace`, or "
                    "delete the cluster's other streams to start afresh");
            so_far->is_new[stream] = true;
            status = create(self, stream, so_far, &code);
        }
        if (status == NATS_OK) {
            so_far->fewest = replicas < so_far->fewest ? replicas : so_far->fewest;
            return TL_OK;
        }
        if (reconsider(self, so_far, status, code, err) != TL_OK)
            return TL_ERR_STORAGE;
    }
}

typedef tl_status stream_step(tl_nats *self, tl_nats_stream stream, search *so_far, tl_error *err);

static tl_status for_each_stream(tl_nats *self, stream_step *step, search *so_far, tl_error *err)
{
    tl_error why;
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++)
        if (step(self, stream, so_far, &why) != TL_OK)
            return tl_fail(err, TL_ERR_STORAGE, "stream %s: %s", self->streams[stream],
                           why.message);
    return TL_OK;
}

static void report(const tl_nats *self, const search *done)
{
    if (done->is_new[TL_STREAM_JOURNAL] && done->use == TL_NATS_SERVE)
        tl_log(TL_LOG_WARNING,
               "NATS had no cluster %s, so this node has created an empty one. If it should have "
               "rooms, stop the node, and check --nats or use `tripline restore`",
               tl_quote(self->cluster).text);
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++)
        if (done->is_new[stream] && done->is_used)
            tl_log(TL_LOG_WARNING, "stream %s was missing from NATS, and has been created empty",
                   self->streams[stream]);
    if (done->budget.total && done->is_new[TL_STREAM_JOURNAL])
        tl_log(TL_LOG_INFO, "the streams may have at most %" PRId64 " MiB together",
               done->budget.total >> 20);
    if (done->fewest < 3) /* two are seldom meant: a third server is missing */
        tl_log(done->fewest == 1 ? TL_LOG_INFO : TL_LOG_WARNING,
               "NATS keeps %s of each stream, so rooms pause if a NATS server is lost",
               done->fewest == 1 ? "one copy" : "two copies");
}

void tl_nats_name_streams(tl_nats *self)
{
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++) {
        bool is_bucket = specs[stream].is_bucket;
        snprintf(self->streams[stream], sizeof *self->streams, is_bucket ? "KV_%s-%s" : "%s-%s",
                 self->cluster, specs[stream].name);
        snprintf(self->roots[stream], sizeof *self->roots, is_bucket ? "$KV.%s-%s" : "%s.%s",
                 self->cluster, specs[stream].name);
    }
}

/* Nothing is written before all streams exist, so nodes that start together never take each
 * other's half-made cluster for one that has lost a stream. */
tl_status tl_nats_ensure_streams(tl_nats *self, tl_nats_purpose use, tl_error *err)
{
    const tl_config *config = self->config;
    search so_far = {.fewest = config->nats_replicas, .use = use};
    settle_for(self, &so_far, config->nats_replicas);
    so_far.is_old = tl_nats_check_versions(self, &so_far.why_old) != TL_OK;
    so_far.began = tl_now();
    tl_status status = for_each_stream(self, inspect, &so_far, err);
    if (status == TL_OK && so_far.is_old && so_far.replicas > 1)
        status =
            tl_fail(err, TL_ERR_VERSION, "%s, or give --nats-replicas 1", so_far.why_old.message);
    if (status == TL_OK)
        status = for_each_stream(self, provide, &so_far, err);
    if (status != TL_OK)
        return status;
    report(self, &so_far);

    /* Nodes keep nothing in the event stream that they could miss. */
    bool has_lost = false;
    for (tl_nats_stream stream = 0; stream < TL_STREAM_COUNT; stream++)
        has_lost |= so_far.is_used && so_far.is_new[stream] && stream != TL_STREAM_EVENTS;
    while ((status = tl_nats_bind_streams(self, has_lost, err)) != TL_OK &&
           tl_now() - so_far.began < PATIENCE)
        uv_sleep(RETRY_MS);
    return status;
}
