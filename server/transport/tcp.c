/* The port, and the limits on its connections: how many, and how long each may wait. */
#include "transport/tcp_connection.h"

#include "common/loop.h"
#include "transport/tls.h"
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SWEEP_MS = 250,
    FINISH_CHECK_MS = 10,
    FINISH_MS = 1000,
    SEATLESS_CONNECTIONS = 512, /* beyond --max-clients */
    OTHER_DESCRIPTORS = 64      /* beside a few for each thread and ENet host */
};

/* Or else connections that never finish a request could keep everyone out. */
static bool make_room(tl_http *http)
{
    tl_tcp_connection *idlest = NULL;
    for (size_t i = 0; i < http->connections.count; i++) {
        tl_tcp_connection *one = http->connections.items[i];
        if (one->deadline && !one->exchange && (!idlest || one->deadline < idlest->deadline))
            idlest = one;
    }
    if (idlest)
        tl_tcp_connection_drop(idlest);
    return idlest;
}

static void adopt(tl_http *http, int socket)
{
    if (http->connections.count < http->max_connections || make_room(http))
        tl_tcp_connection_open(http, socket);
    else
        close(socket);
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
        tl_tcp_connection *one = http->connections.items[i];
        if (one->deadline && now >= one->deadline)
            tl_tcp_connection_drop(one);
        else if (one->exchange)
            tl_http_exchange_sweep(one->exchange, now);
        else if (one->websocket)
            tl_websocket_sweep(one->websocket, now);
    }
    if (!uv_is_active((uv_handle_t *)&http->acceptable))
        uv_poll_start(&http->acceptable, UV_READABLE, on_acceptable);
}

/* Sets the limit on open files to what is needed, and returns how many connections that allows. */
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

tl_http *tl_http_bind(uv_loop_t *loop, const tl_config *config, ENetAddress *address)
{
    (void)signal(SIGPIPE, SIG_IGN);
    tl_http *http = TL_NEW(tl_http, 1);
    *http = (tl_http){config,
                      .is_local = !config->secret_path && tl_address_is_loopback(*address),
                      .loop = loop,
                      .socket = -1,
                      .max_connections = provide_descriptors(config),
                      .arena = tl_arena_create(&tl_aborting_allocator),
                      .packet.allocator = tl_aborting_allocator};
    if ((!config->tls_cert || (http->tls = tl_tls_context_create(config))) &&
        open_socket(http, address))
        return http;
    tl_http_destroy(http);
    return NULL;
}

void tl_http_serve(tl_http *http, tl_frontend *frontend, struct tl_storage *storage)
{
    http->frontend = frontend;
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
    for (size_t i = 0; i < http->connections.count; i++) {
        const tl_tcp_connection *one = http->connections.items[i];
        busy |= one->exchange || one->websocket || tl_byte_queue_size(&one->output) > 0;
    }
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

void tl_http_close(tl_http *http)
{
    while (http && http->connections.count > 0)
        tl_tcp_connection_drop(http->connections.items[0]);
}

void tl_http_destroy(tl_http *http)
{
    if (!http)
        return;
    if (http->socket >= 0)
        close(http->socket);
    SSL_CTX_free(http->tls);
    tl_arena_destroy(http->arena);
    tl_buffer_release(&http->packet);
    free(http->connections.items);
    free(http);
}
