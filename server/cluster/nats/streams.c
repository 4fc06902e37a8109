/* A key-value bucket is a stream of a certain name and shape, so one table makes both. */
#include "cluster/nats/nats.h"

#include "common/log.h"
#include <stdio.h>

#define HOUR (3600 * TL_SECOND)
#define PATIENCE (30 * TL_SECOND)         /* with servers that are electing a leader */
#define PATIENCE_FOR_MORE (3 * TL_SECOND) /* before it settles for fewer replicas */
#define DUPLICATE_WINDOW (30 * TL_SECOND) /* longer than an election, for it backs up the fence */

enum { RETRY_MS = 100 };

static const struct {
    const char *name, *description;
    bool is_bucket, keeps_only_last;
} specs[TL_STREAM_COUNT] = {
    [TL_STREAM_JOURNAL] = {"journal", "Rooms' journals and checkpoints. Set no limits on it."},
    [TL_STREAM_SHELF] = {"shelf", "World files and resting rooms. Set no limits on it.", false,
                         true},
    [TL_STREAM_EVENTS] = {"events", "Rooms' events, for backends."},
    [TL_BUCKET_NODES] = {"nodes", "Each node's lease.", true, true},
    [TL_BUCKET_LEASES] = {"leases", "Which node has which room.", true, true},
    [TL_BUCKET_TOKENS] = {"tokens", "Single-use tokens that have been used.", true, true},
};

static uint64_t max_age_of(tl_stream stream, const tl_config *config)
{
    uint64_t history = tl_duration(config->history);
    if (stream == TL_STREAM_EVENTS)
        return history > HOUR ? history : HOUR;
    return stream == TL_BUCKET_NODES ? HOUR : 0;
}

static natsStatus create(tl_nats *self, tl_stream stream, const tl_config *config, int64_t replicas,
                         jsErrCode *code)
{
    tl_subject all = tl_key_in(self, stream, ">");
    jsStreamConfig def;
    jsStreamConfig_Init(&def);
    def.Name = self->streams[stream];
    def.Description = specs[stream].description;
    def.Subjects = (const char *[]){all.text};
    def.SubjectsLen = 1;
    def.Replicas = replicas;
    def.MaxAge = (int64_t)max_age_of(stream, config);
    def.Duplicates = (int64_t)DUPLICATE_WINDOW;
    def.MaxMsgsPerSubject = specs[stream].keeps_only_last ? 1 : -1;
    def.Discard = stream == TL_STREAM_EVENTS ? js_DiscardOld : js_DiscardNew;
    def.AllowRollup = specs[stream].is_bucket;
    jsOptions patient = {.Wait = INT64_C(5) * TL_NATS_WAIT_MS};
    return js_AddStream(NULL, self->jetstream, &def, &patient, code);
}

/* A lone server of NATS 2.10 accepts an update to more replicas, and at its next start refuses to
 * open that stream. It does refuse to create one, whether or not the name is in use. */
static bool can_replicate(tl_nats *self, jsStreamConfig *def)
{
    jsErrCode code = 0;
    js_AddStream(NULL, self->jetstream, def, NULL, &code);
    return code == JSStreamNameExistErr;
}

/* NATS may have grown since the stream was made. If not, it refuses, and all stays as it is. */
static int64_t replicate(tl_nats *self, jsStreamConfig *def, int64_t wanted)
{
    int64_t had = def->Replicas;
    def->Replicas = wanted;
    bool has_grown = had < wanted && can_replicate(self, def) &&
                     js_UpdateStream(NULL, self->jetstream, def, NULL, NULL) == NATS_OK;
    return has_grown ? wanted : had;
}

typedef struct search {
    int64_t replicas; /* that NATS may have room for */
    int64_t fewest;   /* that any stream has */
    uint64_t began, too_few_since;
} search;

static tl_status provide(tl_nats *self, tl_stream stream, const tl_config *config, search *so_far,
                         tl_error *err)
{
    for (;; uv_sleep(RETRY_MS)) {
        jsStreamInfo *info = NULL;
        jsErrCode code = 0;
        natsStatus status =
            js_GetStreamInfo(&info, self->jetstream, self->streams[stream], NULL, &code);
        int64_t replicas = so_far->replicas;
        if (status == NATS_OK)
            replicas = replicate(self, info->Config, replicas);
        else if (code == JSStreamNotFoundErr)
            status = create(self, stream, config, replicas, &code);
        jsStreamInfo_Destroy(info);
        if (status == NATS_OK) {
            so_far->fewest = replicas < so_far->fewest ? replicas : so_far->fewest;
            return TL_OK;
        }

        tl_nats_failure(status, err);
        uint64_t waited = tl_now() - so_far->began;
        bool too_few = code == JSClusterNoPeersErr || code == JSInsufficientResourcesErr;
        bool is_off = status == NATS_NO_RESPONDERS || code == JSNotEnabledErr ||
                      code == JSNotEnabledForAccountErr;
        if (too_few && !so_far->too_few_since)
            so_far->too_few_since = tl_now();
        if (code == JSStreamReplicasNotSupportedErr && replicas > 1)
            so_far->replicas = 1;
        else if (too_few && replicas > 1 && tl_now() - so_far->too_few_since > PATIENCE_FOR_MORE)
            so_far->replicas--;
        else if (is_off && waited > PATIENCE_FOR_MORE)
            return tl_fail(err, TL_ERR_STORAGE,
                           "JetStream is not enabled for this account; start nats-server with -js");
        else if (waited > PATIENCE)
            return TL_ERR_STORAGE;
    }
}

tl_status tl_nats_provide(tl_nats *self, const tl_config *config, tl_error *err)
{
    search so_far = {config->nats_replicas, config->nats_replicas, .began = tl_now()};
    for (tl_stream stream = 0; stream < TL_STREAM_COUNT; stream++) {
        bool is_bucket = specs[stream].is_bucket;
        snprintf(self->streams[stream], sizeof *self->streams, is_bucket ? "KV_%s-%s" : "%s-%s",
                 self->cluster, specs[stream].name);
        snprintf(self->roots[stream], sizeof *self->roots, is_bucket ? "$KV.%s-%s" : "%s.%s",
                 self->cluster, specs[stream].name);
        tl_error why;
        if (provide(self, stream, config, &so_far, &why) != TL_OK)
            return tl_fail(err, TL_ERR_STORAGE, "stream %s: %s", self->streams[stream],
                           why.message);
    }
    if (so_far.fewest < 3)
        tl_log(TL_LOG_INFO, "NATS keeps %s of each stream, so rooms pause if a NATS server is lost",
               so_far.fewest == 1 ? "one copy" : "two copies");
    return TL_OK;
}
