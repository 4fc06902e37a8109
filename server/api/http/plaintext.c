/* With a secret, keeps tokens off unencrypted connections beyond loopback. Only the socket's peer
 * counts, because a client can put anything in a header. */
#include "api/http/exchange.h"

static bool is_health_probe(const tl_http_request *request)
{
    bool reads = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    const char *rest = tl_after_prefix(request->path, tl_routes[TL_ROUTE_HEALTH].path);
    return reads && rest && (*rest == '\0' || *rest == '?');
}

bool tl_http_apply_plaintext_policy(tl_http_exchange *self)
{
    if (self->tcp->socket.tls || is_health_probe(&self->request))
        return true;
    tl_address peer = tl_tcp_socket_peer_address(&self->tcp->socket);
    if (tl_config_allows_plaintext(self->http->config, &peer))
        return true;
    if (peer.any.sa_family != AF_UNSPEC) /* otherwise the client has gone */
        tl_log_rate_limited(&self->http->plaintext_refusals,
                            "refused unencrypted HTTP from %s (--tls-cert, --allow-plaintext)",
                            tl_address_format(&peer).text);
    tl_http_reject(self, 403, TL_ERR_FORBIDDEN,
                   "unencrypted HTTP and WebSocket are served only to loopback; use HTTPS "
                   "(--tls-cert, or a proxy on the server's machine), or --allow-plaintext on a "
                   "private network");
    return false;
}

void tl_http_log_plaintext_policy(const tl_http *http)
{
    const tl_config *config = http->config;
    if (tl_config_has_secret(config) && !config->allow_plaintext && !config->tls_cert &&
        !http->server->is_loopback)
        tl_log(TL_LOG_INFO, "beyond loopback, --http serves only /healthz, because there is a "
                            "secret but neither --tls-cert nor --allow-plaintext");
}
