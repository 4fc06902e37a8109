#include "common/config.h"

#include "cli/cli.h"
#include "common/limit_flags.h"
#include <uv.h>

enum { KIB = 1024, MIB = 1024 * KIB, MAX_THREADS = 1024 };

static uint32_t core_count(void)
{
    uint32_t cores = uv_available_parallelism();
    return cores < MAX_THREADS ? cores : MAX_THREADS;
}

bool tl_config_parse(tl_config *config, int argc, char **argv, int *exit_status)
{
    *config = (tl_config){
        .listen = "127.0.0.1:7777",
        .max_clients = 4000,
        .max_rooms = 1000,
        .max_tokens = 1000000,
        .threads = core_count(),
        .limits = tl_default_limits,
        .player = {.packet = 4 * KIB, .backlog = 1 * MIB},
        .backend = {.packet = 16 * MIB, .backlog = 64 * MIB},
        .moves_per_tick = 8,
        .commands_per_second = 60,
        .messages_per_second = 2000,
        .stall_timeout = 30,
        .speed_burst = 1.5,
        .speed_outage = 5,
        .hello_timeout = 5,
        .room_linger = 60,
        .history = 3600,
        .history_bytes = 64 * MIB,
    };
    const tl_operand world = {"WORLD", "the world file, YAML or JSON", &config->world_path, false};
    /* clang-format off */
    const tl_flag flags[] = {
        {"listen", "HOST:PORT", "the UDP address to serve; port 0 picks a free one",
         .text = &config->listen},
        {"secret-file", "FILE", "let in only those with a token that is signed with this",
         .text = &config->secret_path},
        {"insecure", NULL, "serve beyond loopback with no secret: anyone may join in any role",
         .on = &config->insecure},
        {"data", "DIR", "keep each room's state and journal in this folder",
         .text = &config->data},
        {"watch", NULL, "reload the world when its file changes, as SIGHUP does",
         .on = &config->watch},
        {"threads", "N", "threads that run rooms; with 1, the whole server is one thread",
         .count = &config->threads, .min = 1, .max = MAX_THREADS},
        {"max-clients", "N", "connections to accept",
         .count = &config->max_clients, .min = 1, .max = 1e6},
        {"max-rooms", "N", "rooms open at once",
         .count = &config->max_rooms, .min = 1, .max = 1e6},
        {"max-tokens", "N", "single-use tokens that are used and have not expired",
         .count = &config->max_tokens, .min = 1, .max = 1e9},
        {"room-linger", "SECONDS", "how long an empty room stays open",
         .number = &config->room_linger, .min = 0, .max = 1e9},
        {"history", "SECONDS", "how long events can be asked for again",
         .number = &config->history, .min = 0, .max = 1e9},
        {"history-bytes", "BYTES", "memory for those events, for the rooms of each thread",
         .count = &config->history_bytes, .min = 4 * KIB, .max = 4e9},
        {"hello-timeout", "SECONDS", "how long a new connection has to say hello",
         .number = &config->hello_timeout, .min = 0.1, .max = 3600},
        {"stall-timeout", "SECONDS", "how long a client may leave a packet unfinished",
         .number = &config->stall_timeout, .min = 0.1, .max = 3600},
        {"max-moves", "N", "a player's moves in a tick; later ones replace the last",
         .count = &config->moves_per_tick, .min = 1, .max = 1024},
        {"max-commands", "N", "a player's other commands in a second",
         .count = &config->commands_per_second, .min = 1, .max = 1e6},
        {"max-messages", "N", "all that a player may send in a second, beyond those",
         .count = &config->messages_per_second, .min = 10, .max = 1e9},
        {"speed-burst", "SECONDS", "how much movement at max_speed may arrive at once",
         .number = &config->speed_burst, .min = 0.01, .max = 3600},
        {"speed-outage", "SECONDS", "the same, after a connection has been dead for as long",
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

        {"http", "HOST:PORT", .not_built = true},
        {"allow-origin", "ORIGIN", .not_built = true},
        {"tls-cert", "FILE", .not_built = true},
        {"tls-key", "FILE", .not_built = true},
        {"webhook", "URL", .not_built = true},
        {"nats", "URL", .not_built = true},
        {"node", "NAME", .not_built = true},
        {"advertise", "HOST:PORT", .not_built = true},
    };
    /* clang-format on */
    const tl_cli cli = {
        .program = "tripline serve",
        .summary = "Serves a world to players and backends over ENet, until SIGINT or SIGTERM.",
        .operands = &world,
        .operand_count = 1,
        .flags = flags,
        .flag_count = TL_COUNT(flags),
        .environment = true,
    };
    return tl_cli_parse(&cli, argc, argv, exit_status);
}
