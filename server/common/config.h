/* The server's configuration, parsed from the flags of `tripline serve`. It does not change once
 * the server runs, so any thread may read it. */
#pragma once

#include "net/address.h"
#include "schema/session.h"
#include "token/secret.h"

/* The limits, in bytes, on a connection of one role. */
typedef struct tl_connection_limits {
    uint32_t packet; /* the size of one packet from the client */
    /* Limits both the client's unacknowledged output and its input that the room has not read. */
    uint32_t backlog;
    const char *role; /* "player" or "backend", as in the names of the flags */
} tl_connection_limits;

enum { TL_MAX_CLUSTER_NAME = 32 };

typedef struct tl_config {
    const char *world_path, *data, *listen;
    const char *secret_paths[TL_MAX_SECRET_FILES]; /* the unused ones are NULL */
    const char *token_audience;
    const char *http, *tls_cert, *tls_key;             /* each may be NULL */
    const char *allowed_origins[32];                   /* each is NULL or a comma list */
    const char *webhook, *webhook_secret, *webhook_ca; /* each may be NULL */
    uint64_t webhook_events;                           /* TL_EVENT_BIT of each kind */
    double http_timeout;                               /* seconds */
    bool insecure, allow_plaintext, watch, replace_world;
    uint32_t max_clients, max_rooms, max_tokens, threads;
    uint32_t network_threads; /* 0: the main thread does their work */
    tl_limits limits;         /* of each room's world */
    tl_connection_limits player, backend;
    uint32_t moves_per_tick, commands_per_second; /* from a player */
    uint32_t messages_per_second;                 /* from a player, on top of its commands */
    uint32_t events_per_second;                   /* caused by a player */
    double stall_timeout, slow_timeout;           /* seconds */
    double speed_burst, speed_outage;             /* seconds */
    double hello_timeout, room_linger;            /* seconds */
    double history;                               /* seconds */
    uint32_t history_bytes;                       /* for all rooms of one worker */

    const char *nats, *cluster;                              /* `nats` is NULL outside a cluster */
    const char *node, *advertise, *advertise_http;           /* each may be NULL */
    const char *nats_creds, *nats_ca, *nats_cert, *nats_key; /* each may be NULL */
    uint32_t nats_replicas, nats_max_mib;
    double lease; /* seconds */
} tl_config;

static inline const tl_connection_limits *tl_connection_limits_of(const tl_config *config,
                                                                  tl_role role)
{
    return role == TL_ROLE_BACKEND ? &config->backend : &config->player;
}

/* Whether clients need a token. */
static inline bool tl_config_has_secret(const tl_config *config)
{
    return config->secret_paths[0];
}

/* Whether a client may talk to the server without encryption. */
static inline bool tl_config_allows_plaintext(const tl_config *config, const tl_address *client)
{
    return !tl_config_has_secret(config) || config->allow_plaintext ||
           tl_address_is_loopback(client);
}

tl_config tl_config_defaults(void);

/* Returns false, after printing the reason, if the program should exit with `*exit_status`. */
bool tl_config_parse(tl_config *config, int argc, char **argv, int *exit_status);
