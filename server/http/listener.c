/* The port, and how many connections there are and how long they may dawdle. We accept them
 * ourselves, for libwebsockets would take them until the process had no descriptor left. */
#include "http/connection.h"

#include "common/loop.h"
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SWEEP_MS = 250,
    FINISH_CHECK_MS = 10,
    FINISH_MS = 1000,
    SEATLESS_CONNECTIONS = 512, /* beyond --max-clients */
    OTHER_DESCRIPTORS = 64,     /* beside a few for each thread and ENet host */
    HEADER_BYTES = 16 << 10
};

void tl_connection_await(tl_connection *connection)
{
    connection->deadline = tl_now() + tl_duration(connection->http->config->http_timeout);
}

void tl_connection_drop(tl_connection *connection)
{
    if (connection->dropped)
        return;
    connection->dropped = true;
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static void forget(tl_connection *connection)
{
    tl_http *http = connection->http;
    tl_connection *last = http->connections.items[--http->connections.count];
    http->connections.items[last->index = connection->index] = last;
    free(connection);
}

static int hear(struct lws *wsi, enum lws_callback_reasons what, void *user, void *in, size_t size)
{
    (void)user;
    tl_connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!connection)
        return 0;
    bool is_websocket = connection->websocket || what == LWS_CALLBACK_ESTABLISHED;
    int result = (is_websocket ? tl_websocket_hear : tl_exchange_hear)(connection, what, in, size);
    if (what == LWS_CALLBACK_WSI_DESTROY) {
        lws_set_opaque_user_data(wsi, NULL);
        forget(connection);
    }
    return result;
}

/* Or else connections that never finish a request could keep everyone out. */
static bool make_room(tl_http *http)
{
    tl_connection *idlest = NULL;
    for (size_t i = 0; i < http->connections.count; i++) {
        tl_connection *one = http->connections.items[i];
        if (one->deadline && !one->dropped && !one->exchange &&
            (!idlest || one->deadline < idlest->deadline))
            idlest = one;
    }
    if (idlest)
        tl_connection_drop(idlest);
    return idlest;
}

static void adopt(tl_http *http, int socket)
{
    if (http->connections.count >= http->max_connections && !make_room(http)) {
        close(socket);
        return;
    }
    int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    fcntl(socket, F_SETFL, O_NONBLOCK);
    struct lws *wsi = lws_adopt_socket_vhost(http->vhost, socket);
    if (!wsi)
        return;
    tl_connection *connection = TL_NEW(tl_connection, 1);
    *connection = (tl_connection){http, wsi, .index = http->connections.count};
    TL_PUSH(http->connections, connection);
    lws_set_opaque_user_data(wsi, connection);
    tl_connection_await(connection);
}

static void on_acceptable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    tl_http *http = poll->data;
    for (int i = 0; i < OTHER_DESCRIPTORS / 4; i++) {
        int socket = accept(http->socket, NULL, NULL);
        if (socket >= 0)
            adopt(http, socket);
        else if (errno == EMFILE || errno == ENFILE)
            uv_poll_stop(poll); /* until the next sweep */
        if (socket < 0)
            return;
    }
}

static void sweep(uv_timer_t *timer)
{
    tl_http *http = timer->data;
    uint64_t now = tl_now();
    for (size_t i = http->connections.count; i-- > 0;) {
        tl_connection *one = http->connections.items[i];
        if (one->deadline && now >= one->deadline)
            tl_connection_drop(one);
        else if (one->exchange)
            tl_exchange_sweep(one->exchange, now);
        else if (one->websocket)
            tl_websocket_sweep(one->websocket, now);
    }
    if (!uv_is_active((uv_handle_t *)&http->acceptable))
        uv_poll_start(&http->acceptable, UV_READABLE, on_acceptable);
}

/* libwebsockets keeps a table as large as the limit, so that is made no higher than is needed. */
static size_t provide_descriptors(const tl_config *config)
{
    rlim_t others = OTHER_DESCRIPTORS + 8 * (rlim_t)config->threads + config->max_clients / 1000;
    rlim_t wanted = config->max_clients + SEATLESS_CONNECTIONS + others;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    size_t connections = limit.rlim_cur > others ? limit.rlim_cur - others : 1;
    if (connections < config->max_clients)
        tl_log(TL_LOG_WARNING,
               "warning: the limit on open files allows only %zu HTTP and WebSocket connections",
               connections);
    return connections;
}

static bool open_socket(tl_http *http, ENetAddress *address)
{
    struct sockaddr_in name = {AF_INET, htons(address->port), .sin_addr.s_addr = address->host};
    socklen_t size = sizeof name;
    int on = 1;
    http->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (http->socket < 0 ||
        setsockopt(http->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(http->socket, (struct sockaddr *)&name, size) != 0 ||
        listen(http->socket, SOMAXCONN) != 0 ||
        getsockname(http->socket, (struct sockaddr *)&name, &size) != 0) {
        tl_log(TL_LOG_ERROR, "cannot serve HTTP on %s: %s", tl_address_format(*address).text,
               strerror(errno));
        return false;
    }
    address->port = ntohs(name.sin_port);
    return true;
}

static void log_library_line(int level, const char *line)
{
    (void)level;
    const char *stamp_end = strstr(line, "E: ");
    line = stamp_end ? stamp_end + strlen("E: ") : line;
    tl_log(TL_LOG_ERROR, "libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

static bool is_readable(const char *flag, const char *path)
{
    if (!path || access(path, R_OK) == 0)
        return true;
    tl_log(TL_LOG_ERROR, "cannot read %s %s: %s", flag, tl_quote(path).text, strerror(errno));
    return false;
}

static bool start_library(tl_http *http)
{
    static const struct lws_protocols protocols[] = {
        {.name = "tripline", .callback = hear, .rx_buffer_size = 4096, .tx_packet_size = 64 << 10},
        {0}};
    /* Without a mount it would not read during a request, and so spin on a client that has gone. */
    static const struct lws_http_mount everything = {.mountpoint = "/",
                                                     .mountpoint_len = 1,
                                                     .origin = "tripline",
                                                     .origin_protocol = LWSMPRO_CALLBACK};
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 10,
                                         .secs_since_valid_hangup = 30};
    const tl_config *config = http->config;
    void *loops[] = {http->loop};
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .mounts = &everything,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   (config->tls_cert ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &http->context,
        .ssl_cert_filepath = config->tls_cert,
        .ssl_private_key_filepath = config->tls_key,
        .alpn = "http/1.1",
        .gid = -1,
        .uid = -1,
        .max_http_header_data = HEADER_BYTES,
        .pt_serv_buf_size = 64 << 10,
        .retry_and_idle_policy = &pings,
        /* Our own deadlines come first. */
        .timeout_secs = (unsigned)config->http_timeout + 2,
        .timeout_secs_ah_idle = (unsigned)config->http_timeout + 2,
        .keepalive_timeout = (int)config->http_timeout + 2,
    };
    lws_set_log_level(LLL_ERR, log_library_line);
    http->context = lws_create_context(&info);
    http->vhost = http->context ? lws_create_vhost(http->context, &info) : NULL;
    lws_set_log_level(0, log_library_line); /* from here on it would quote what strangers send */
    if (!http->context)
        tl_log(TL_LOG_ERROR, "cannot start libwebsockets; is its libuv plugin installed?");
    else if (!http->vhost)
        tl_log(TL_LOG_ERROR, "cannot use --tls-cert and --tls-key: each must be PEM, and they must "
                             "belong together");
    return http->vhost;
}

tl_http *tl_http_bind(uv_loop_t *loop, const tl_config *config, ENetAddress *address)
{
    (void)signal(SIGPIPE, SIG_IGN);
    tl_http *http = TL_NEW(tl_http, 1);
    *http = (tl_http){config,
                      .is_local = !config->secret_path && tl_address_is_loopback(*address),
                      .loop = loop,
                      .socket = -1,
                      .max_connections = provide_descriptors(config),
                      .arena = tl_arena_create(&tl_vital_memory),
                      .packet.allocator = tl_vital_memory};
    if (is_readable("--tls-cert", config->tls_cert) && is_readable("--tls-key", config->tls_key) &&
        open_socket(http, address) && start_library(http))
        return http;
    tl_http_close(http);
    tl_http_destroy(http);
    return NULL;
}

void tl_http_serve(tl_http *http, tl_gate *gate, struct tl_storage *storage)
{
    http->gate = gate;
    http->storage = storage;
    tl_uv_require(uv_poll_init_socket(http->loop, &http->acceptable, http->socket),
                  "watch a socket");
    uv_timer_init(http->loop, &http->deadlines);
    http->acceptable.data = http->deadlines.data = http;
    uv_timer_start(&http->deadlines, sweep, 0, SWEEP_MS);
}

static void check_finished(uv_timer_t *timer)
{
    tl_http *http = timer->data;
    bool busy = false;
    for (size_t i = 0; i < http->connections.count; i++)
        busy |= http->connections.items[i]->exchange || http->connections.items[i]->websocket;
    if (busy && tl_loop_ms(http->loop) < http->finish_due)
        return;
    uv_timer_stop(timer);
    http->finished(http->finished_context);
}

void tl_http_finish(tl_http *http, void (*done)(void *context), void *context)
{
    http->finished = done;
    http->finished_context = context;
    http->finish_due = tl_loop_ms(http->loop) + FINISH_MS;
    uv_poll_stop(&http->acceptable);
    uv_timer_start(&http->deadlines, check_finished, 0, FINISH_CHECK_MS);
}

/* On a loop that is not its own, libwebsockets closes its handles in rounds, and may then need to
 * be told a second time. */
void tl_http_close(tl_http *http)
{
    if (!http || !http->context)
        return;
    lws_context_destroy(http->context);
    for (int round = 0; round < 4; round++)
        uv_run(http->loop, UV_RUN_NOWAIT);
    if (http->context)
        lws_context_destroy(http->context);
}

void tl_http_destroy(tl_http *http)
{
    if (!http)
        return;
    if (http->socket >= 0)
        close(http->socket);
    tl_arena_destroy(http->arena);
    tl_buffer_release(&http->packet);
    free(http->connections.items);
    free(http);
}
