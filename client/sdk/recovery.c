/* What follows a try or a link that has ended: another node, a pause, or the client's end. */
#include "sdk/state.h"

#include "schema/events.h"

enum {
    FIRST_JOIN_TRIES = 3,
    LASTING_LINK_MS = 10000 /* one that fails sooner does not start the back-off afresh */
};

static void blame(tl_client *client, tl_status status, const char *what)
{
    const tl_endpoint *node = &client->nodes.all[client->tour.at];
    client->failure = tl_fail(&client->cause, status, "%s port %u: %s", tl_quote(node->host).text,
                              node->port, what);
}

void tl_client_give_up(tl_client *client, tl_status status, const char *what)
{
    blame(client, status, what);
    tl_client_end(client);
}

static bool is_in_cluster(const tl_client *client)
{
    return client->was_redirected || tl_nodes_are_cluster(&client->nodes);
}

/* A key or a pass, which a node may refuse and yet let the client in without. */
static bool has_stale_proof(const tl_client *client, tl_status refusal)
{
    return refusal == TL_ERR_UNAUTHORIZED && client->state != TL_CLIENT_JOINED &&
           is_in_cluster(client) && (client->pass || client->bookmark.resume[0]);
}

bool tl_client_gets_round(const tl_client *client, tl_status refusal)
{
    return has_stale_proof(client, refusal) ||
           (client->state == TL_CLIENT_JOINING && tl_nodes_are_cluster(&client->nodes) &&
            tl_is_fault_of_node(refusal));
}

static bool is_final(const tl_client *client)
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

/* A first join fails promptly, unless a cluster is in motion or the link to a willing server has
 * failed. */
static bool first_join_goes_on(const tl_client *client)
{
    if (is_in_cluster(client))
        return tl_is_fault_of_node(client->failure) && client->tour.hopeful;
    return client->call.answered && client->failure == TL_ERR_TIMEOUT &&
           client->backoff.tries + 1 < FIRST_JOIN_TRIES;
}

static void end_in_failure(tl_client *client)
{
    bool silence = client->failure == TL_ERR_TIMEOUT || client->failure == TL_ERR_NETWORK;
    if (client->state == TL_CLIENT_JOINING && silence && client->refusal != TL_OK) {
        client->failure = client->refusal;
        client->cause = client->refusal_cause;
    }
    tl_client_end(client);
}

/* A try that a server has answered may run on, also to the node that it names. */
bool tl_client_end_if_late(tl_client *client)
{
    uint32_t spent_ms = tl_ms_since(client->backoff.lost_at_ms);
    bool late = client->state == TL_CLIENT_RECONNECTING
                    ? spent_ms > client->def.reconnect_ms
                    : spent_ms > client->def.timeout_ms && client->backoff.tries > 0 &&
                          is_in_cluster(client);
    if (!late || client->call.answered || client->tour.round.redirects_in_a_row > 0)
        return false;
    end_in_failure(client);
    return true;
}

static void begin_to_reconnect(tl_client *client)
{
    uint32_t stay_ms = tl_ms_since(client->call.since_ms);
    client->state = TL_CLIENT_RECONNECTING;
    client->doubtful_serial = client->unanswered.last_serial;
    client->backoff.lost_at_ms = enet_time_get();
    if (stay_ms >= LASTING_LINK_MS)
        client->backoff.tries = 0;
    tl_tour_note_stay(&client->tour, stay_ms);
    tl_amends_add(&client->amends, (tl_event){.kind = TL_EVENT_ERROR,
                                              .code = TL_ERR_NETWORK,
                                              .message = client->cause.message});
}

static void try_again(tl_client *client, bool at_once)
{
    tl_backoff *backoff = &client->backoff;
    if (!at_once && client->state == TL_CLIENT_JOINING && !first_join_goes_on(client)) {
        end_in_failure(client);
        return;
    }
    backoff->paused_at_ms = enet_time_get();
    backoff->pause_ms = at_once ? 0 : tl_tour_begin_pause(&client->tour, backoff->tries++);
    tl_client_hang_up(client, 0);
}

/* `failure` says why the call is over. */
static void recover(tl_client *client)
{
    tl_status failure = client->failure;
    if (is_final(client)) {
        tl_client_end(client);
        return;
    }
    bool at_once = has_stale_proof(client, failure);
    if (client->state == TL_CLIENT_JOINED)
        begin_to_reconnect(client);
    if (failure == TL_ERR_UNAUTHORIZED) {
        client->bookmark.resume[0] = '\0';
        tl_client_replace_text(client, &client->pass, NULL);
    }
    if (failure != TL_ERR_TIMEOUT && failure != TL_ERR_NETWORK) {
        client->refusal = failure;
        client->refusal_cause = client->cause;
    }
    if (tl_is_fault_of_node(failure))
        at_once = tl_tour_move_on(&client->tour, &client->nodes, failure);
    try_again(client, at_once);
}

void tl_client_stumble(tl_client *client, tl_status status, const char *what)
{
    blame(client, status, what);
    recover(client);
}

/* A server that hangs up says why in an `error`, and marks the disconnect with its number. Either
 * may be lost. */
void tl_client_lose_link(tl_client *client, uint32_t mark)
{
    const tl_call *call = &client->call;
    bool joined = client->state == TL_CLIENT_JOINED;
    client->was_redirected |= mark == TL_ERR_REDIRECT;
    if (client->state == TL_CLIENT_LEAVING) {
        tl_client_end(client);
    } else if (call->last_error != TL_OK &&
               (!joined || mark == call->last_error || call->last_error == TL_ERR_REPLACED ||
                call->last_error == TL_ERR_DELETED ||
                (mark && call->last_error == TL_ERR_UNKNOWN))) {
        client->failure = call->last_error;
        client->cause = call->last_message;
        recover(client);
    } else if (mark) {
        tl_client_stumble(client, tl_status_of(tl_status_name((tl_status)mark)),
                          "the server hung up");
    } else if (joined) {
        tl_client_stumble(client, TL_ERR_NETWORK, "the connection was lost");
    } else {
        tl_client_stumble(client, TL_ERR_TIMEOUT, "no server answered in time");
    }
}

/* False if that is the client's end. */
static bool leave_moving_room(tl_client *client, const tl_endpoint *to)
{
    tl_error what;
    tl_fail(&what, TL_ERR_REDIRECT, "the room moves to %s:%u", to->host, to->port);
    blame(client, TL_ERR_REDIRECT, what.message);
    if (is_final(client)) {
        tl_client_end(client);
        return false;
    }
    client->bookmark.resume[0] = '\0'; /* its place stays behind */
    begin_to_reconnect(client);
    return true;
}

void tl_client_follow(tl_client *client, const tl_event *redirect)
{
    const char *pass = tl_as_text(tl_get(redirect->details, "token"));
    uint32_t named;
    tl_error err;
    client->was_redirected = true;
    if (client->state == TL_CLIENT_LEAVING) {
        tl_client_end(client);
    } else if (pass && !tl_client_replace_text(client, &client->pass, pass)) {
        tl_client_give_up(client, TL_ERR_MEMORY, "no memory for a token");
    } else if (tl_nodes_learn(&client->nodes, redirect, &named, &err) != TL_OK) {
        tl_client_stumble(client, TL_ERR_MALFORMED, err.message);
    } else if (client->state != TL_CLIENT_JOINED ||
               leave_moving_room(client, &client->nodes.all[named])) {
        bool at_once = tl_tour_follow(&client->tour, named);
        if (!at_once)
            blame(client, TL_ERR_REDIRECT, TL_REDIRECT_LOOP);
        try_again(client, at_once);
    }
}
