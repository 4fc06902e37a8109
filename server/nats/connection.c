/* Opens, replaces and closes the connection to NATS, and sends plain messages on it. */
#include "nats/client.h"

#include "common/log.h"
#include "common/loop.h"
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define CONNECT_TIMEOUT (5 * TL_SECOND) /* at startup, for a server that is not listening yet */

enum { MAX_SERVERS = 32, RETRY_MS = 100, PING_MS = 500, PINGS_OUT = 3, HEADER_BYTES = 512 };

static void on_disconnected(natsConnection *connection, void *context)
{
    ((tl_nats *)context)->failures++;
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
    static tl_log_limiter errors = {.per_second = 1}; /* nats.c has one thread for callbacks */
    tl_log_rate_limited(&errors, "NATS reports an error: %s", natsStatus_GetText(status));
}

static natsStatus set_servers(natsOptions *options, const char *list)
{
    char *copy = tl_strdup(list);
    const char *urls[MAX_SERVERS], *rest = copy, *url;
    int count = 0;
    bool secure = false;
    for (size_t size; (url = tl_split(&rest, ", ", &size));) {
        if (size == 0)
            continue;
        if (count == MAX_SERVERS)
            break;
        copy[url - copy + size] = '\0';
        secure |= tl_after_prefix(url, "tls://") != NULL;
        urls[count++] = url;
    }
    natsStatus status =
        url || count == 0 ? NATS_INVALID_ARG : natsOptions_SetServers(options, urls, count);
    free(copy);
    return status == NATS_OK && secure ? natsOptions_SetSecure(options, true) : status;
}

/* Leases expire quickly, so an unresponsive server must be abandoned quickly. Nothing is buffered
 * while disconnected, because each caller retries what it still needs. */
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

static tl_status configure(natsOptions *options, tl_nats *self, tl_error *err)
{
    const tl_config *config = self->config;
    if (set_servers(options, config->nats) != NATS_OK)
        return tl_fail(err, TL_ERR_BAD_VALUE, "--nats must be 1 to %d URLs, between commas",
                       MAX_SERVERS);
    set_timing(options);
    natsOptions_SetName(options, config->node);
    natsOptions_SetDisconnectedCB(options, on_disconnected, self);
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

/* The options are rebuilt each time, so that renewed certificates are read again. */
static tl_status connect_with_retries(tl_nats *self, uint64_t timeout, natsConnection **connection,
                                      jsCtx **jetstream, tl_error *err)
{
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    tl_status configured =
        status == NATS_OK ? configure(options, self, err) : tl_nats_failure(status, err);
    for (uint64_t due = tl_now() + timeout; configured == TL_OK; uv_sleep(RETRY_MS)) {
        status = natsConnection_Connect(connection, options);
        if ((status != NATS_NO_SERVER && status != NATS_TIMEOUT) || tl_now() >= due)
            break;
    }
    natsOptions_Destroy(options);
    if (configured != TL_OK)
        return configured;
    if (status == NATS_NO_SERVER)
        return tl_fail(err, TL_ERR_NETWORK, "no server answers at the address of --nats");
    if (status == NATS_OK)
        status =
            natsConnection_JetStream(jetstream, *connection, &(jsOptions){.Wait = TL_NATS_WAIT_MS});
    if (status == NATS_OK)
        return TL_OK;
    tl_nats_failure(status, err);
    if (strchr(err->message, '@') || status == NATS_INVALID_ARG) /* might leak a password */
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
    self->config = config;
    self->cluster = config->cluster;
    tl_nats_name_streams(self);
    tl_thread_init(&self->monitor);
    tl_mutex_init(&self->subscriptions_lock);
    tl_uv_require(uv_rwlock_init(&self->lock), "make a lock");
    tl_status status =
        connect_with_retries(self, CONNECT_TIMEOUT, &self->connection, &self->jetstream, err);
    if (status != TL_OK) {
        tl_nats_close(self);
        return status;
    }
    tl_thread_start(&self->monitor, tl_nats_monitor_run, self);
    *out = self;
    return TL_OK;
}

void tl_nats_reconnect(tl_nats *self)
{
    if (!natsConnection_IsClosed(self->connection))
        return;
    natsConnection *connection = NULL;
    jsCtx *jetstream = NULL;
    tl_error why;
    if (connect_with_retries(self, 0, &connection, &jetstream, &why) != TL_OK) {
        static tl_log_limiter failures = {.per_second = 1}; /* only the monitor thread runs this */
        tl_log_rate_limited(&failures, "cannot connect to NATS again for now: %s", why.message);
        natsConnection_Destroy(connection);
        return;
    }
    uv_mutex_lock(&self->subscriptions_lock);
    uv_rwlock_wrlock(&self->lock);
    jsCtx_Destroy(self->jetstream);
    natsConnection *closed = self->connection;
    self->connection = connection;
    self->jetstream = jetstream;
    self->generation++;
    self->failures++;
    uv_rwlock_wrunlock(&self->lock);
    tl_nats_resubscribe(self);
    uv_mutex_unlock(&self->subscriptions_lock);
    natsConnection_Destroy(closed);
    on_reconnected(connection, NULL);
}

void tl_nats_close(tl_nats *self)
{
    tl_thread_release(&self->monitor);
    jsCtx_Destroy(self->jetstream);
    natsConnection_Destroy(self->connection);
    nats_CloseAndWait(INT64_C(5) * TL_NATS_WAIT_MS);
    uv_rwlock_destroy(&self->lock);
    uv_mutex_destroy(&self->subscriptions_lock);
    free(self->subscriptions.items);
    free(self);
}

int64_t tl_nats_max_payload(tl_nats *self)
{
    uv_rwlock_rdlock(&self->lock);
    int64_t payload = natsConnection_GetMaxPayload(self->connection);
    uv_rwlock_rdunlock(&self->lock);
    return payload;
}

size_t tl_nats_max_data(tl_nats *self)
{
    int64_t payload = tl_nats_max_payload(self);
    return payload > INT64_C(2) * HEADER_BYTES ? (size_t)payload - HEADER_BYTES : HEADER_BYTES;
}

natsStatus tl_nats_publish(tl_nats *self, const char *subject, tl_bytes data)
{
    if (data.size > INT32_MAX)
        return NATS_MAX_PAYLOAD;
    return TL_NATS_CALL(self,
                        natsConnection_Publish(self->connection, subject, data.at, (int)data.size));
}

natsStatus tl_nats_publish_json(tl_nats *self, const char *subject, const tl_value *value)
{
    tl_buffer json = {.allocator = tl_aborting_allocator};
    tl_json_write(&json, value);
    natsStatus status = tl_nats_publish(self, subject, tl_bytes_of(&json));
    tl_buffer_release(&json);
    return status;
}

natsStatus tl_nats_request(tl_nats *self, natsMsg *request, natsMsg **answer)
{
    return TL_NATS_CALL(
        self, natsConnection_RequestMsg(answer, self->connection, request, TL_NATS_WAIT_MS));
}
