/* The command-line flags for the NATS fields of a tl_config, for each subcommand that uses NATS. */
#pragma once

#include "cmdline/cli.h"
#include "common/config.h"

/* clang-format off */
#define TL_NATS_CONNECTION_FLAGS(config)                                                           \
    {"cluster", "NAME", "the prefix of subjects and streams, so that clusters can share NATS",        \
     .text = &(config).cluster},                                                                   \
    {"nats-creds", "FILE", "a NATS user's JWT and seed", .text = &(config).nats_creds},            \
    {"nats-ca", "FILE", "use TLS to NATS, and trust these certificates",                           \
     .text = &(config).nats_ca},                                                                   \
    {"nats-cert", "FILE", "a client certificate for NATS", .text = &(config).nats_cert},                \
    {"nats-key", "FILE", "the private key for --nats-cert", .text = &(config).nats_key}

#define TL_NATS_STREAM_FLAGS(config)                                                               \
    {"nats-replicas", "N", "copies of each stream, if NATS has that many servers",                 \
     .count = &(config).nats_replicas, .min = 1, .max = 5},                                        \
    {"nats-max-mib", "MIB", "total size limit of new streams; 0 is no limit, unless NATS requires one",   \
     .count = &(config).nats_max_mib}
/* clang-format on */

/* Checks the cluster's flags against each other. Returns TL_EXIT_OK, or prints a usage error and
 * returns its exit status. */
int tl_config_check_cluster(const tl_cli *cli, const tl_config *config);
