#include "common/config.h"

#include "base/limits.h"
#include "cmdline/cli.h"
#include "common/limit_flags.h"
#include "common/log.h"
#include "common/nats_flags.h"
#include "common/origin.h"
#include "host/speed_limiter.h"
#include "token/token.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { KIB = 1024, MIB = 1024 * KIB, MAX_THREADS = 1024, CLIENTS_PER_NETWORK_THREAD = 4000 };

static uint32_t core_count(void)
{
    uint32_t cores = uv_available_parallelism();
    return cores < MAX_THREADS ? cores : MAX_THREADS;
}

/* With few cores, passing packets between threads costs more than it gains. */
static uint32_t default_network_threads(const tl_config *config)
{
    uint32_t useful = (config->max_clients - 1) / CLIENTS_PER_NETWORK_THREAD + 1;
    uint32_t spare = config->threads < 4 ? 0 : config->threads / 2;
    return useful < spare ? useful : spare;
}

static int configure_log(const tl_cli *cli, const char *level, const char *format)
{
    tl_log_level min_level = TL_LOG_DEBUG;
    while (min_level <= TL_LOG_ERROR && strcmp(level, tl_log_level_names[min_level]) != 0)
        min_level++;
    if (min_level > TL_LOG_ERROR)
        return tl_cli_usage_error(cli, "--log-level is %s, must be debug, info, warning or error",
                                  tl_quote(level).text);
    if (strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
        return tl_cli_usage_error(cli, "--log-format is %s, must be text or json",
                                  tl_quote(format).text);
    tl_log_configure(min_level, strcmp(format, "json") == 0);
    return TL_EXIT_OK;
}

static int parse_webhook_events(const tl_cli *cli, const char *list, tl_config *config)
{
    if (!config->webhook && (list || config->webhook_secret || config->webhook_ca))
        return tl_cli_usage_error(cli, "the other --webhook flags need --webhook URL");
    config->webhook_events = list ? 0 : TL_DEFAULT_EVENTS;
    size_t size;
    for (const char *item; (item = tl_split(&list, ",", &size));) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)size, item);
        tl_event_kind kind = tl_event_kind_of(name);
        if (!tl_event_is_stored(kind))
            return tl_cli_usage_error(cli, "--webhook-events: %s is no kind of event with a `seq`",
                                      tl_quote(name).text);
        config->webhook_events |= TL_EVENT_BIT(kind);
    }
    return TL_EXIT_OK;
}

static bool is_alnum_or(const char *text, size_t size, const char *others)
{
    for (size_t i = 0; i < size; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr(others, text[i]))
            return false;
    return size > 0;
}

/* A zone, as in [fe80::1%eth0], means nothing on a client's machine. */
static bool can_be_advertised(const tl_endpoint *endpoint)
{
    return endpoint->port != 0 && !strchr(endpoint->host, '%');
}

static bool is_host_and_port(const char *text)
{
    tl_endpoint endpoint;
    return tl_endpoint_parse(text, &endpoint) && can_be_advertised(&endpoint);
}

static bool is_origin(const char *text)
{
    tl_origin origin;
    return tl_origin_parse(text, &origin) && can_be_advertised(&origin.endpoint);
}

int tl_config_check_cluster(const tl_cli *cli, const tl_config *config)
{
    if (!config->nats && (config->node || config->advertise || config->advertise_http ||
                          config->nats_creds || config->nats_ca || config->nats_cert))
        return tl_cli_usage_error(cli, "--node, --advertise and the --nats- flags need --nats URL");
    if (config->nats && config->data)
        return tl_cli_usage_error(
            cli, "--nats keeps the rooms in JetStream, so leave out --data and TRIPLINE_DATA");
    if (!config->nats_cert != !config->nats_key)
        return tl_cli_usage_error(cli, "--nats-cert and --nats-key need each other");
    if (config->advertise_http && !config->http)
        return tl_cli_usage_error(cli, "--advertise-http needs --http");
    size_t size = strlen(config->cluster);
    if (size > TL_MAX_CLUSTER_NAME || !is_alnum_or(config->cluster, size, "-_"))
        return tl_cli_usage_error(cli, "--cluster is %s, must be 1 to %d letters, digits, - and _",
                                  tl_quote(config->cluster).text, TL_MAX_CLUSTER_NAME);
    size = config->node ? strlen(config->node) : 0;
    if (config->node && (size == 0 || size > TL_MAX_NAME || !tl_utf8_valid(config->node, size)))
        return tl_cli_usage_error(cli, "--node must be 1 to %d bytes of UTF-8", TL_MAX_NAME);
    if (config->advertise && !is_host_and_port(config->advertise))
        return tl_cli_usage_error(
            cli, "--advertise is %s, must be " TL_ENDPOINT_FORM ", with a port from 1 to 65535",
            tl_quote(config->advertise).text);
    if (config->advertise_http && !is_host_and_port(config->advertise_http) &&
        !is_origin(config->advertise_http))
        return tl_cli_usage_error(cli,
                                  "--advertise-http is %s, must be HOST:PORT, or like https://HOST "
                                  "with no path; an IPv6 address goes in brackets",
                                  tl_quote(config->advertise_http).text);
    return TL_EXIT_OK;
}

static int check_flag_combinations(const tl_cli *cli, const tl_config *config)
{
    if (!config->tls_cert != !config->tls_key)
        return tl_cli_usage_error(cli, "--tls-cert and --tls-key need each other");
    if (!config->http && config->allowed_origins[0])
        return tl_cli_usage_error(cli, "--allow-origin needs --http");
    return tl_config_check_cluster(cli, config);
}

tl_config tl_config_defaults(void)
{
    return (tl_config){
        .listen = "127.0.0.1:7777",
        .token_audience = TL_DEFAULT_AUDIENCE,
        .max_clients = 4000,
        .max_rooms = 1000,
        .max_tokens = 1000000,
        .threads = core_count(),
        .limits = tl_default_limits,
        .player = {.packet = 4 * KIB, .backlog = 1 * MIB, .role = "player"},
        .backend = {.packet = 16 * MIB, .backlog = 64 * MIB, .role = "backend"},
        .moves_per_tick = 8,
        .commands_per_second = 60,
        .messages_per_second = 2000,
        .events_per_second = 2000,
        .stall_timeout = 30,
        .slow_timeout = 15,
        .speed_burst = TL_DEFAULT_SPEED_BURST,
        .speed_outage = 5,
        .hello_timeout = 5,
        .http_timeout = 30,
        .room_linger = 60,
        .history = 3600,
        .history_bytes = 64 * MIB,
        .cluster = "tripline",
        .nats_replicas = 3,
        .lease = 2,
    };
}

bool tl_config_parse(tl_config *config, int argc, char **argv, int *exit_status)
{
    *config = tl_config_defaults();
    config->network_threads = UINT32_MAX; /* not given */
    const char *log_level = "info", *log_format = "text", *webhook_kinds = NULL;
    const tl_operand world = {"WORLD", "the world file, YAML or JSON", &config->world_path, false};
    /* clang-format off */
    const tl_flag flags[] = {
        {"listen", "HOST:PORT", "the UDP address to serve; port 0 picks a free one",
         .text = &config->listen},
        {"http", "HOST:PORT", "the TCP address for HTTP, WebSocket and the inspector",
         .text = &config->http},
        {"allow-origin", "ORIGINS", "origins of web pages that may use --http, comma-separated, or *",
         .text = config->allowed_origins, .max_uses = TL_COUNT(config->allowed_origins)},
        {"tls-cert", "FILE", "a PEM certificate chain, for DTLS and to serve --http over TLS",
         .text = &config->tls_cert},
        {"tls-key", "FILE", "the private key for --tls-cert", .text = &config->tls_key},
        {"secret-file", "FILE", "require a token that is signed with this secret; may be repeated",
         .text = config->secret_paths, .max_uses = TL_MAX_SECRET_FILES},
        {"token-audience", "NAME", "what a token's `aud` must include, if it has one",
         .text = &config->token_audience},
        {"insecure", NULL, "serve beyond loopback with no secret: anyone may join in any role",
         .on = &config->insecure},
        {"allow-plaintext", NULL, "with a secret, serve unencrypted clients beyond loopback too",
         .on = &config->allow_plaintext},
        {"data", "DIR", "keep each room's state and journal in this folder",
         .text = &config->data},
        {"nats", "URLS", "join the cluster on these NATS servers, comma-separated",
         .text = &config->nats},
        {"node", "NAME", "this node's name in the cluster; by default its advertised address",
         .text = &config->node},
        {"advertise", "HOST:PORT", "the address that redirects give for this node; by default --listen",
         .text = &config->advertise},
        {"advertise-http", "URL", "the same for HTTP; by default that host and --http's port",
         .text = &config->advertise_http},
        {"lease", "SECONDS", "how long this node may be silent before its rooms are taken",
         .number = &config->lease, .min = 0.25, .max = 60},
        {"replace-world", NULL, "make WORLD the cluster's world, even if running nodes have another",
         .on = &config->replace_world},
        TL_NATS_CONNECTION_FLAGS(*config),
        TL_NATS_STREAM_FLAGS(*config),
        {"webhook", "URL", "post all rooms' events here", .text = &config->webhook},
        {"webhook-events", "KINDS", "kinds of event to post, comma-separated; by default all but collider_*",
         .text = &webhook_kinds},
        {"webhook-secret-file", "FILE", "the secret that signs posts; it must differ from --secret-file",
         .text = &config->webhook_secret},
        {"webhook-ca", "FILE", "trust these certificates for --webhook, instead of the system's",
         .text = &config->webhook_ca},
        {"watch", NULL, "reload the world when its file changes, as SIGHUP does",
         .on = &config->watch},
        {"log-level", "LEVEL", "the lowest level that is logged: debug, info, warning or error",
         .text = &log_level},
        {"log-format", "FORMAT", "text or json", .text = &log_format},
        {"threads", "N", "threads that run rooms; with 1, the whole server is one thread",
         .count = &config->threads, .min = 1, .max = MAX_THREADS},
        {"network-threads", "N", "threads that take UDP off the main thread; by default from --threads and --max-clients",
         .count = &config->network_threads, .min = 0, .max = MAX_THREADS},
        {"max-clients", "N", "connections to accept",
         .count = &config->max_clients, .min = 1, .max = 1e6},
        {"max-rooms", "N", "rooms open at once",
         .count = &config->max_rooms, .min = 1, .max = 1e6},
        {"max-tokens", "N", "used single-use tokens to remember until they expire",
         .count = &config->max_tokens, .min = 1, .max = 1e9},
        {"room-linger", "SECONDS", "how long an empty room stays open",
         .number = &config->room_linger, .min = 0, .max = 1e9},
        {"history", "SECONDS", "how long events can be asked for again",
         .number = &config->history, .min = 0, .max = 1e9},
        {"history-bytes", "BYTES", "memory for --history, for each thread that runs rooms",
         .count = &config->history_bytes, .min = 4 * KIB, .max = 4e9},
        {"http-timeout", "SECONDS", "how long an HTTP request may take to arrive, or stay unread",
         .number = &config->http_timeout, .min = 1, .max = 3600},
        {"hello-timeout", "SECONDS", "how long a new connection has to say hello",
         .number = &config->hello_timeout, .min = 0.1, .max = 3600},
        {"stall-timeout", "SECONDS", "how long a client may leave a packet unfinished",
         .number = &config->stall_timeout, .min = 0.1, .max = 3600},
        {"slow-timeout", "SECONDS", "how long a client past its backlog may fall further behind",
         .number = &config->slow_timeout, .min = 0.1, .max = 3600},
        {"max-moves", "N", "a player's moves in a tick; later ones replace the last",
         .count = &config->moves_per_tick, .min = 1, .max = 1024},
        {"max-commands", "N", "a player's other commands in a second",
         .count = &config->commands_per_second, .min = 1, .max = 1e6},
        {"max-messages", "N", "a player's messages in a second, beyond those two limits",
         .count = &config->messages_per_second, .min = 10, .max = 1e9},
        {"max-events", "N", "events, or as much work, that a player may cause in a second",
         .count = &config->events_per_second, .min = 10, .max = 1e9},
        {"speed-burst", "SECONDS", "how much movement at max_speed may arrive at once",
         .number = &config->speed_burst, .min = 0.01, .max = 3600},
        {"speed-outage", "SECONDS", "the --speed-burst after an outage of this length",
         .number = &config->speed_outage, .min = 0, .max = 3600},
        {"max-player-packet", "BYTES", "size of a packet from a player",
         .count = &config->player.packet, .min = 512, .max = 32 * MIB},
        {"max-backend-packet", "BYTES", "size of a packet from a backend",
         .count = &config->backend.packet, .min = 512, .max = 32 * MIB},
        {"max-player-backlog", "BYTES", "what a player may leave unacknowledged",
         .count = &config->player.backlog, .min = KIB, .max = 1024 * MIB},
        {"max-backend-backlog", "BYTES", "what a backend may leave unacknowledged",
         .count = &config->backend.backlog, .min = KIB, .max = 1024 * MIB},
        TL_LIMIT_FLAGS(config->limits),
    };
    /* clang-format on */
    const tl_cli cli = {
        .program = "tripline serve",
        .summary = "Serves a world to players and backends, until SIGINT or SIGTERM.",
        .operands = &world,
        .operand_count = 1,
        .flags = flags,
        .flag_count = TL_COUNT(flags),
        .reads_environment = true,
    };
    if (!tl_cli_parse(&cli, argc, argv, exit_status))
        return false;
    if (config->network_threads == UINT32_MAX)
        config->network_threads = default_network_threads(config);
    *exit_status = configure_log(&cli, log_level, log_format);
    if (*exit_status == TL_EXIT_OK)
        *exit_status = parse_webhook_events(&cli, webhook_kinds, config);
    if (*exit_status == TL_EXIT_OK)
        *exit_status = check_flag_combinations(&cli, config);
    return *exit_status == TL_EXIT_OK;
}
