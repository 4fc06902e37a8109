/* Keeps the session going when an attempt or a connection ends. It decides whether to try another
 * node, to pause and retry, or to close the client. */
#include "sdk/internal.h"

#include "schema/events.h"

enum {
    FIRST_JOIN_ATTEMPTS = 3,
    STABLE_CONNECTION_MS = 10000 /* A shorter connection does not reset the back-off. */
};

static void record_failure(tl_client *client, tl_status status, const char *message)
{
    const tl_endpoint *node = &client->nodes.all[client->failover.node];
    client->failure = tl_fail(&client->cause, status, "%s port %u: %s", tl_quote(node->host).text,
                              node->port, message);
}

void tl_client_fail(tl_client *client, tl_status status, const char *message)
{
    record_failure(client, status, message);
    tl_client_shut_down(client);
}

static bool is_in_cluster(const tl_client *client)
{
    return client->was_redirected || tl_node_list_is_cluster(&client->nodes);
}

/* Whether a node refused a resume key or handover token, and may admit the client without it. */
static bool has_stale_credentials(const tl_client *client, tl_status refusal)
{
    return refusal == TL_ERR_UNAUTHORIZED && client->state != TL_CLIENT_JOINED &&
           is_in_cluster(client) && (client->handover_token || client->resume_state.resume_key[0]);
}

/* Whether the client retries silently after this refusal, instead of reporting it to the game. */
bool tl_client_handles_refusal(const tl_client *client, tl_status refusal)
{
    return has_stale_credentials(client, refusal) ||
           (client->state == TL_CLIENT_JOINING && tl_node_list_is_cluster(&client->nodes) &&
            tl_is_node_failure(refusal));
}

static bool is_fatal(const tl_client *client)
{
    switch (client->failure) {
    case TL_ERR_REPLACED:
    case TL_ERR_DELETED:
    case TL_ERR_VERSION:
    case TL_ERR_FORBIDDEN:
    case TL_ERR_BAD_VALUE:
    case TL_ERR_LIMIT:
    case TL_ERR_UNKNOWN:
        return true;
    default:
        return client->state != TL_CLIENT_JOINING && client->def.reconnect_ms < 0;
    }
}

/* A first join is retried only if a cluster may be in the middle of a takeover, or if a server
 * accepted the connection and then timed out. */
static bool should_retry_first_join(const tl_client *client)
{
    if (is_in_cluster(client))
        return tl_is_node_failure(client->failure) && client->failover.worth_retrying;
    return client->connection.is_established && client->failure == TL_ERR_TIMEOUT &&
           client->backoff.pause_count + 1 < FIRST_JOIN_ATTEMPTS;
}

static void shut_down_with_failure(tl_client *client)
{
    if (client->state == TL_CLIENT_JOINING && tl_is_unreachable(client->failure) &&
        client->refusal != TL_OK) {
        client->failure = client->refusal;
        client->cause = client->refusal_cause;
    }
    tl_client_shut_down(client);
}

/* Closes the client and returns true if its time for joining has run out. An attempt that a server
 * has accepted may finish, and so may the redirects that follow from it. */
bool tl_client_close_if_overdue(tl_client *client)
{
    uint32_t elapsed_ms = tl_ms_since(client->backoff.started_at_ms);
    bool late = client->state == TL_CLIENT_RECONNECTING
                    ? elapsed_ms > client->def.reconnect_ms
                    : elapsed_ms > client->def.timeout_ms && client->backoff.pause_count > 0 &&
                          is_in_cluster(client);
    if (!late || client->connection.is_established || client->failover.round.redirects_in_a_row > 0)
        return false;
    shut_down_with_failure(client);
    return true;
}

static void begin_reconnecting(tl_client *client)
{
    uint32_t session_ms = tl_ms_since(client->connection.since_ms);
    client->state = TL_CLIENT_RECONNECTING;
    client->resend_serial = client->pending.last_serial;
    client->backoff.started_at_ms = enet_time_get();
    if (session_ms >= STABLE_CONNECTION_MS)
        client->backoff.pause_count = 0;
    tl_failover_on_session_end(&client->failover, session_ms);
    tl_synthetic_events_add(&client->synthetic, (tl_event){.kind = TL_EVENT_ERROR,
                                                           .code = TL_ERR_NETWORK,
                                                           .message = client->cause.message});
}

static void schedule_retry(tl_client *client, bool immediately)
{
    tl_client_backoff *backoff = &client->backoff;
    if (!immediately && client->state == TL_CLIENT_JOINING && !should_retry_first_join(client)) {
        shut_down_with_failure(client);
        return;
    }
    backoff->paused_at_ms = enet_time_get();
    backoff->pause_ms =
        immediately ? 0 : tl_failover_begin_pause(&client->failover, backoff->pause_count++);
    tl_client_disconnect(client, 0);
}

/* Retries or closes the client, after `client->failure` has been set. */
static void recover(tl_client *client)
{
    tl_status failure = client->failure;
    if (is_fatal(client)) {
        tl_client_shut_down(client);
        return;
    }
    bool immediately = has_stale_credentials(client, failure);
    if (client->state == TL_CLIENT_JOINED)
        begin_reconnecting(client);
    if (failure == TL_ERR_UNAUTHORIZED) {
        client->resume_state.resume_key[0] = '\0';
        tl_client_replace_text(client, &client->handover_token, NULL);
    }
    if (!tl_is_unreachable(failure)) {
        client->refusal = failure;
        client->refusal_cause = client->cause;
    }
    if (tl_is_node_failure(failure))
        immediately = tl_failover_next_node(&client->failover, &client->nodes, failure);
    schedule_retry(client, immediately);
}

void tl_client_on_failure(tl_client *client, tl_status status, const char *message)
{
    record_failure(client, status, message);
    recover(client);
}

/* A server that disconnects a client gives the cause twice: in an `error` event, and as the
 * disconnect code. Either may be lost. */
void tl_client_on_disconnect(tl_client *client, uint32_t disconnect_code)
{
    const tl_client_connection *conn = &client->connection;
    bool joined = client->state == TL_CLIENT_JOINED;
    client->was_redirected |= disconnect_code == TL_ERR_REDIRECT;
    if (client->state == TL_CLIENT_LEAVING) {
        tl_client_shut_down(client);
    } else if (conn->last_error != TL_OK &&
               (!joined || disconnect_code == conn->last_error ||
                conn->last_error == TL_ERR_REPLACED || conn->last_error == TL_ERR_DELETED ||
                (disconnect_code && conn->last_error == TL_ERR_UNKNOWN))) {
        client->failure = conn->last_error;
        client->cause = conn->last_message;
        recover(client);
    } else if (disconnect_code) {
        tl_client_on_failure(client, tl_status_of(tl_status_name((tl_status)disconnect_code)),
                             "the server hung up");
    } else if (joined) {
        tl_client_on_failure(client, TL_ERR_NETWORK, "the connection was lost");
    } else {
        tl_client_on_failure(client, TL_ERR_TIMEOUT, "no server answered in time");
    }
}

/* Returns false if it has closed the client, because reconnecting is turned off. */
static bool begin_handover(tl_client *client, const tl_endpoint *to)
{
    tl_error detail;
    tl_fail(&detail, TL_ERR_REDIRECT, "the room moves to %s:%u", to->host, to->port);
    record_failure(client, TL_ERR_REDIRECT, detail.message);
    if (is_fatal(client)) {
        tl_client_shut_down(client);
        return false;
    }
    client->resume_state.resume_key[0] = '\0'; /* Only the old node knows the resume key. */
    begin_reconnecting(client);
    return true;
}

void tl_client_on_redirect(tl_client *client, const tl_event *redirect)
{
    const char *handover_token = tl_get_text(redirect->details, "token");
    uint32_t node_index;
    tl_error err;
    client->was_redirected = true;
    if (client->state == TL_CLIENT_LEAVING) {
        tl_client_shut_down(client);
    } else if (handover_token &&
               !tl_client_replace_text(client, &client->handover_token, handover_token)) {
        tl_client_fail(client, TL_ERR_MEMORY, "no memory for a token");
    } else if (tl_node_list_learn(&client->nodes, redirect, &node_index, &err) != TL_OK) {
        tl_client_on_failure(client, TL_ERR_MALFORMED, err.message);
    } else if (client->state != TL_CLIENT_JOINED ||
               begin_handover(client, &client->nodes.all[node_index])) {
        bool immediately = tl_failover_redirect(&client->failover, node_index);
        if (!immediately)
            record_failure(client, TL_ERR_REDIRECT, TL_REDIRECT_LOOP_MESSAGE);
        schedule_retry(client, immediately);
    }
}
