/* Decides what follows when an attempt or a link ends: another node, a pause and a retry, or the
 * end of the connection. */
#include "connection/internal.h"

#include "connection/owned_text.h"
#include "schema/events.h"

enum {
    FIRST_JOIN_ATTEMPTS = 3,
    STABLE_CONNECTION_MS = 10000 /* A shorter connection does not reset the back-off. */
};

static void record_failure(tl_client_connection *conn, tl_status status, const char *message)
{
    const tl_endpoint *node = &conn->def.nodes->all[conn->failover.node];
    conn->failure = tl_fail(&conn->cause, status, "%s port %u: %s", tl_quote(node->host).text,
                            node->port, message);
}

static void record_refusal(tl_client_connection *conn)
{
    conn->refusal = conn->failure;
    conn->refusal_cause = conn->cause;
}

void tl_connection_fail(tl_client_connection *conn, tl_status status, const char *message)
{
    record_failure(conn, status, message);
    tl_connection_shut_down(conn);
}

static bool is_in_cluster(const tl_client_connection *conn)
{
    return tl_node_list_is_cluster(conn->def.nodes);
}

/* Whether a node refused a resume key or handover token, and may admit the client without it. */
static bool has_stale_credentials(const tl_client_connection *conn, tl_status refusal)
{
    return refusal == TL_ERR_UNAUTHORIZED && conn->state != TL_CONNECTION_JOINED &&
           is_in_cluster(conn) && (conn->handover_token || conn->resume_key[0]);
}

bool tl_connection_on_error(tl_client_connection *conn, tl_status code, const char *message)
{
    conn->attempt.last_error = tl_fail(&conn->attempt.last_message, code ? code : TL_ERR_UNKNOWN,
                                       "%s", message ? message : "the server gave no cause");
    return has_stale_credentials(conn, code) ||
           (conn->state == TL_CONNECTION_JOINING && tl_node_list_has_several(conn->def.nodes) &&
            tl_is_node_failure(code));
}

/* The server sends these only to end a session for good. */
static bool ends_session(tl_status code)
{
    return code == TL_ERR_REPLACED || code == TL_ERR_DELETED || code == TL_ERR_KICKED ||
           code == TL_ERR_BANNED;
}

static bool is_fatal(const tl_client_connection *conn)
{
    if (ends_session(conn->failure))
        return true;
    switch (conn->failure) {
    case TL_ERR_VERSION:
    case TL_ERR_FORBIDDEN:
    case TL_ERR_BAD_VALUE:
    case TL_ERR_LIMIT:
    case TL_ERR_UNKNOWN:
        return true;
    default:
        break;
    }
    if (conn->def.only_fails_over)
        return !(is_in_cluster(conn) && tl_is_node_failure(conn->failure)) &&
               !has_stale_credentials(conn, conn->failure);
    return conn->state != TL_CONNECTION_JOINING && conn->def.reconnect_ms < 0;
}

/* A join is retried only if a cluster may be in the middle of a takeover or has admitted this
 * client before, or if a server answered and then did not finish. */
static bool should_retry_join(const tl_client_connection *conn)
{
    if (is_in_cluster(conn))
        return tl_is_node_failure(conn->failure) &&
               (conn->failover.worth_retrying || conn->has_joined);
    return conn->attempt.was_answered && conn->failure == TL_ERR_TIMEOUT &&
           conn->backoff.pause_count + 1 < FIRST_JOIN_ATTEMPTS;
}

static void give_up(tl_client_connection *conn)
{
    if (conn->state == TL_CONNECTION_JOINING && tl_is_unreachable(conn->failure) &&
        conn->refusal != TL_OK) {
        conn->failure = conn->refusal;
        conn->cause = conn->refusal_cause;
    }
    tl_connection_shut_down(conn);
}

/* Closes the connection and returns true if its time for joining has run out. An attempt that a
 * server has accepted may finish, and so may the redirects that follow from it. */
bool tl_connection_close_if_overdue(tl_client_connection *conn)
{
    uint32_t elapsed_ms = tl_ms_since(conn->backoff.started_at_ms);
    bool late = conn->state == TL_CONNECTION_RECONNECTING
                    ? elapsed_ms > conn->def.reconnect_ms
                    : elapsed_ms > conn->def.timeout_ms && conn->backoff.pause_count > 0 &&
                          is_in_cluster(conn);
    if (!late || conn->attempt.was_answered || conn->failover.round.redirects_in_a_row > 0)
        return false;
    give_up(conn);
    return true;
}

static void begin_reconnecting(tl_client_connection *conn)
{
    uint32_t session_ms = tl_ms_since(conn->attempt.since_ms);
    conn->state = TL_CONNECTION_RECONNECTING;
    conn->backoff.started_at_ms = enet_time_get();
    if (session_ms >= STABLE_CONNECTION_MS)
        conn->backoff.pause_count = 0;
    tl_failover_on_session_end(&conn->failover, session_ms);
}

static void schedule_retry(tl_client_connection *conn, bool immediately)
{
    tl_backoff *backoff = &conn->backoff;
    if (!immediately && conn->state == TL_CONNECTION_JOINING && !should_retry_join(conn)) {
        give_up(conn);
        return;
    }
    backoff->paused_at_ms = enet_time_get();
    backoff->pause_ms =
        immediately ? 0 : tl_failover_begin_pause(&conn->failover, backoff->pause_count++);
    tl_connection_end_attempt(conn, 0);
}

/* Retries or closes, after `conn->failure` has been set. */
static void recover(tl_client_connection *conn)
{
    tl_status failure = conn->failure;
    if (is_fatal(conn)) {
        tl_connection_shut_down(conn);
        return;
    }
    bool immediately = has_stale_credentials(conn, failure);
    if (conn->state == TL_CONNECTION_JOINED)
        begin_reconnecting(conn);
    if (failure == TL_ERR_UNAUTHORIZED) {
        conn->resume_key[0] = '\0';
        tl_replace_text(&conn->def.allocator, &conn->handover_token, NULL);
    }
    if (!tl_is_unreachable(failure))
        record_refusal(conn);
    if (tl_is_node_failure(failure))
        immediately = tl_failover_next_node(&conn->failover, conn->def.nodes, failure);
    schedule_retry(conn, immediately);
}

void tl_connection_on_failure(tl_client_connection *conn, tl_status status, const char *message)
{
    record_failure(conn, status, message);
    recover(conn);
}

/* The node has seen no credentials, and may be an impostor, so they are all kept. */
void tl_connection_on_wrong_key(tl_client_connection *conn, const char *message)
{
    record_failure(conn, TL_ERR_UNAUTHORIZED, message);
    record_refusal(conn);
    schedule_retry(conn, tl_failover_next_node(&conn->failover, conn->def.nodes, conn->failure));
}

/* The node has just answered, and holds the player only until it times the old link out. */
void tl_connection_on_lost_path(tl_client_connection *conn)
{
    if (ends_session(conn->attempt.last_error)) {
        tl_connection_on_disconnect(conn, 0);
        return;
    }
    record_failure(conn, TL_ERR_NETWORK, "the server answers only a new connection");
    begin_reconnecting(conn);
    schedule_retry(conn, true);
}

/* A server that disconnects a client gives the cause twice: in an `error` event, and as the
 * disconnect code. Either may be lost. */
static bool last_error_is_cause(const tl_client_connection *conn, uint32_t disconnect_code)
{
    tl_status error = conn->attempt.last_error;
    return error != TL_OK && (conn->state != TL_CONNECTION_JOINED || disconnect_code == error ||
                              ends_session(error) || (disconnect_code && error == TL_ERR_UNKNOWN));
}

void tl_connection_on_disconnect(tl_client_connection *conn, uint32_t disconnect_code)
{
    conn->def.nodes->has_redirected |= disconnect_code == TL_ERR_REDIRECT;
    if (conn->state == TL_CONNECTION_LEAVING) {
        tl_connection_shut_down(conn);
    } else if (last_error_is_cause(conn, disconnect_code)) {
        conn->failure = conn->attempt.last_error;
        conn->cause = conn->attempt.last_message;
        recover(conn);
    } else if (disconnect_code) {
        tl_connection_on_failure(conn, tl_status_of(tl_status_name((tl_status)disconnect_code)),
                                 "the server hung up");
    } else if (conn->state == TL_CONNECTION_JOINED) {
        tl_connection_on_failure(conn, TL_ERR_NETWORK, "the connection was lost");
    } else {
        tl_connection_on_failure(conn, TL_ERR_TIMEOUT,
                                 conn->link.state == TL_LINK_HANDSHAKING
                                     ? "no server answered the DTLS handshake in time"
                                     : "no server answered in time");
    }
}

/* Returns false if it has closed the connection, because reconnecting is turned off. */
static bool begin_handover(tl_client_connection *conn, const tl_endpoint *to)
{
    tl_error detail;
    tl_fail(&detail, TL_ERR_REDIRECT, "the room moves to %s", tl_endpoint_format(to).text);
    record_failure(conn, TL_ERR_REDIRECT, detail.message);
    if (is_fatal(conn)) {
        tl_connection_shut_down(conn);
        return false;
    }
    conn->resume_key[0] = '\0'; /* Only the old node knows the resume key. */
    begin_reconnecting(conn);
    return true;
}

void tl_connection_on_redirect(tl_client_connection *conn, const char *address, const char *token)
{
    tl_node_list *nodes = conn->def.nodes;
    uint32_t node;
    tl_error err;
    nodes->has_redirected = true;
    if (conn->state == TL_CONNECTION_LEAVING) {
        tl_connection_shut_down(conn);
    } else if (token && !tl_replace_text(&conn->def.allocator, &conn->handover_token, token)) {
        tl_connection_fail(conn, TL_ERR_MEMORY, "no memory for a token");
    } else if (tl_node_list_learn(nodes, address, &node, &err) != TL_OK) {
        tl_connection_on_failure(conn, TL_ERR_MALFORMED, err.message);
    } else if (conn->state != TL_CONNECTION_JOINED || begin_handover(conn, &nodes->all[node])) {
        bool immediately = tl_failover_redirect(&conn->failover, node);
        if (!immediately)
            record_failure(conn, TL_ERR_REDIRECT, TL_REDIRECT_LOOP_MESSAGE);
        schedule_retry(conn, immediately);
    }
}
