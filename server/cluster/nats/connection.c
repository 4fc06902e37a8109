#include "cluster/nats/nats.h"

#include "common/log.h"
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define PATIENCE (5 * TL_SECOND) /* at the start, with a server that is not listening yet */

enum { MAX_SERVERS = 32, RETRY_MS = 100, PING_MS = 500, PINGS_OUT = 3, HEADER_BYTES = 512 };

static void on_disconnected(natsConnection *connection, void *context)
{
    (void)context;
    if (!natsConnection_IsClosed(connection))
        tl_log(TL_LOG_WARNING, "the connection to NATS is lost; trying again");
}

static void on_reconnected(natsConnection *connection, void *context)
{
    (void)connection, (void)context;
    tl_log(TL_LOG_INFO, "connected to NATS again");
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *context)
{
    (void)connection, (void)subscription, (void)context;
    static tl_log_topic errors = {.per_second = 1}; /* nats.c has one thread for callbacks */
    tl_log_sparingly(&errors, "NATS reports an error: %s", natsStatus_GetText(status));
}

static natsStatus set_servers(natsOptions *options, const char *list)
{
    char *copy = tl_vital(strdup(list)), *rest = NULL;
    const char *urls[MAX_SERVERS];
    int count = 0;
    bool secure = false;
    char *url = strtok_r(copy, ", ", &rest);
    for (; url && count < MAX_SERVERS; url = strtok_r(NULL, ", ", &rest)) {
        secure |= strncmp(url, "tls://", strlen("tls://")) == 0;
        urls[count++] = url;
    }
    natsStatus status =
        url || count == 0 ? NATS_INVALID_ARG : natsOptions_SetServers(options, urls, count);
    free(copy);
    return status == NATS_OK && secure ? natsOptions_SetSecure(options, true) : status;
}

/* A lease is short, so a server that has gone quiet is left quickly. Nothing is kept to be sent
 * later: every caller repeats what it still means. */
static void set_timing(natsOptions *options)
{
    natsOptions_SetTimeout(options, TL_NATS_WAIT_MS);
    natsOptions_SetWriteDeadline(options, INT64_C(2) * TL_NATS_WAIT_MS);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, PINGS_OUT);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RETRY_MS);
    natsOptions_SetReconnectJitter(options, RETRY_MS, RETRY_MS);
    natsOptions_SetReconnectBufSize(options, 1);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetSendAsap(options, true);
}

static tl_status check_files(const tl_config *config, tl_error *err)
{
    const char *files[] = {config->nats_creds, config->nats_ca, config->nats_cert,
                           config->nats_key};
    for (size_t i = 0; i < TL_COUNT(files); i++)
        if (files[i] && access(files[i], R_OK) != 0)
            return tl_fail(err, TL_ERR_BAD_VALUE, "cannot read %s: %s", tl_quote(files[i]).text,
                           strerror(errno));
    return TL_OK;
}

static tl_status configure(natsOptions *options, const tl_config *config, tl_error *err)
{
    if (set_servers(options, config->nats) != NATS_OK)
        return tl_fail(err, TL_ERR_BAD_VALUE, "--nats must be 1 to %d URLs, between commas",
                       MAX_SERVERS);
    set_timing(options);
    natsOptions_SetName(options, config->node);
    natsOptions_SetDisconnectedCB(options, on_disconnected, NULL);
    natsOptions_SetReconnectedCB(options, on_reconnected, NULL);
    natsOptions_SetErrorHandler(options, on_error, NULL);

    natsStatus status = NATS_OK;
    if (config->nats_creds)
        status = tl_nats_use_creds(options, config->nats_creds);
    if (status == NATS_OK && (config->nats_ca || config->nats_cert))
        status = natsOptions_SetSecure(options, true);
    if (status == NATS_OK && config->nats_ca)
        status = natsOptions_LoadCATrustedCertificates(options, config->nats_ca);
    if (status == NATS_OK && config->nats_cert)
        status = natsOptions_LoadCertificatesChain(options, config->nats_cert, config->nats_key);
    return status == NATS_OK ? TL_OK : tl_nats_failure(status, err);
}

static tl_status dial(tl_nats *self, natsOptions *options, tl_error *err)
{
    natsStatus status;
    for (uint64_t due = tl_now() + PATIENCE;; uv_sleep(RETRY_MS)) {
        status = natsConnection_Connect(&self->connection, options);
        if ((status != NATS_NO_SERVER && status != NATS_TIMEOUT) || tl_now() >= due)
            break;
    }
    if (status == NATS_NO_SERVER)
        return tl_fail(err, TL_ERR_NETWORK, "no server answers at the address of --nats");
    if (status == NATS_OK)
        status = natsConnection_JetStream(&self->jetstream, self->connection,
                                          &(jsOptions){.Wait = TL_NATS_WAIT_MS});
    if (status == NATS_OK)
        return TL_OK;
    tl_nats_failure(status, err);
    if (strchr(err->message, '@') || status == NATS_INVALID_ARG) /* it may quote a password */
        tl_fail(err, TL_ERR_BAD_VALUE, "--nats must be like nats://HOST:PORT");
    return TL_ERR_NETWORK;
}

tl_status tl_nats_connect(const tl_config *config, tl_nats **out, tl_error *err)
{
    (void)signal(SIGPIPE, SIG_IGN);
    *out = NULL;
    if (check_files(config, err) != TL_OK)
        return TL_ERR_BAD_VALUE;
    tl_nats *self = TL_NEW(tl_nats, 1);
    self->cluster = config->cluster;
    natsOptions *options = NULL;
    natsStatus made = natsOptions_Create(&options);
    tl_status status =
        made == NATS_OK ? configure(options, config, err) : tl_nats_failure(made, err);
    if (status == TL_OK)
        status = dial(self, options, err);
    natsOptions_Destroy(options);
    if (status == TL_OK)
        *out = self;
    else
        tl_nats_close(self);
    return status;
}

void tl_nats_close(tl_nats *self)
{
    jsCtx_Destroy(self->jetstream);
    natsConnection_Destroy(self->connection);
    nats_CloseAndWait(INT64_C(5) * TL_NATS_WAIT_MS);
    free(self);
}

size_t tl_nats_max_data(const tl_nats *self)
{
    int64_t payload = natsConnection_GetMaxPayload(self->connection);
    return payload > INT64_C(2) * HEADER_BYTES ? (size_t)payload - HEADER_BYTES : HEADER_BYTES;
}
