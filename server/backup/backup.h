/* Copies everything that is stored between data folders and clusters, for `tripline backup` and
 * `tripline restore`. A backup is a data folder with only its database file. Every call blocks, and
 * one thread makes them all. */
#pragma once

#include "common/config.h"
#include "storage/store.h"

/* Close a source even after opening it has failed. */
typedef struct tl_copy_source {
    tl_store *store;
    struct tl_nats *nats; /* only for a cluster, which keeps used tokens outside the store */
    bool is_served;       /* a server was running on the source when it was opened */
} tl_copy_source;

tl_status tl_folder_source_open(const char *path, tl_copy_source *out, tl_error *err);
tl_status tl_cluster_source_open(const tl_config *config, tl_copy_source *out, tl_error *err);
void tl_copy_source_close(tl_copy_source *source);

/* No server can use what has been written to a target until `finish` has succeeded. */
typedef struct tl_copy_target tl_copy_target;

struct tl_copy_target {
    int64_t time;                  /* the current time by the target's journal clock */
    size_t max_backlog_part_bytes; /* the limit for one TL_ENTRY_WEBHOOK_BACKLOG */

    /* Metadata comes before rooms, and each room's entries are consecutive. */
    tl_status (*write)(tl_copy_target *target, tl_store_entry *entries, size_t count,
                       tl_error *err);
    tl_status (*finish)(tl_copy_target *target, tl_error *err);
    void (*close)(tl_copy_target *target);
};

typedef struct tl_copy_options {
    const char *room; /* if set, only this room is copied, and in a single write */
    bool is_backup;   /* false for a restore */
    bool replace, keep_incarnations, skip_damaged; /* the command-line flags of these names */
} tl_copy_options;

/* Without `replace`, these fail and change nothing if data would be overwritten. Close `*out` even
 * after a failure, if it is set. */
tl_status tl_folder_target_open(const char *path, const tl_copy_options *options,
                                tl_copy_target **out, tl_error *err);
tl_status tl_cluster_target_open(const tl_config *config, const tl_copy_options *options,
                                 tl_copy_target **out, tl_error *err);

#define TL_ROOM_EXISTS_MESSAGE "it has a room %s already; give --replace to overwrite that"

typedef struct tl_copy_counts {
    size_t rooms, tokens;
} tl_copy_counts;

/* Call this before opening a target. It checks that the options suit the source. */
tl_status tl_copy_check(const tl_copy_source *source, const tl_copy_options *options,
                        tl_error *err);
tl_status tl_copy(const tl_copy_source *source, tl_copy_target *target,
                  const tl_copy_options *options, tl_copy_counts *counts, tl_error *err);
