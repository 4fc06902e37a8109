/* Copying all that is stored between data folders and clusters. A backup is a data folder that has
 * only its database. Everything here blocks, and belongs to one thread. */
#pragma once

#include "common/config.h"
#include "storage/store.h"

/* What is copied from. Close it even after a failure. */
typedef struct tl_copy_source {
    tl_store *store;
    struct tl_nats *nats; /* of a cluster, which has its used tokens apart from the store */
    bool is_served;       /* a server was running on it */
} tl_copy_source;

tl_status tl_folder_source_open(const char *path, tl_copy_source *out, tl_error *err);
tl_status tl_cluster_source_open(const tl_config *config, tl_copy_source *out, tl_error *err);
void tl_copy_source_close(tl_copy_source *source);

/* What is copied to. No server can use what has been written until `finish` has succeeded. */
typedef struct tl_copy_target tl_copy_target;

struct tl_copy_target {
    int64_t time;       /* of its journal's clock */
    size_t max_backlog; /* as in a store */

    /* Notes come before rooms, and each room's entries come together. */
    tl_status (*write)(tl_copy_target *target, tl_store_entry *entries, size_t count,
                       tl_error *err);
    tl_status (*finish)(tl_copy_target *target, tl_error *err);
    void (*close)(tl_copy_target *target);
};

typedef struct tl_copy_options {
    const char *room; /* only this one, in a single write, and the target's others stay; or NULL */
    bool is_backup;   /* and not a restore */
    bool replace, keep_incarnations, skip_damaged;
} tl_copy_options;

/* Without `replace`, these refuse where something would be overwritten, and then change nothing.
 * Close `*out` even after a failure, if it is set. */
tl_status tl_folder_target_open(const char *path, const tl_copy_options *options,
                                tl_copy_target **out, tl_error *err);
tl_status tl_cluster_target_open(const tl_config *config, const tl_copy_options *options,
                                 tl_copy_target **out, tl_error *err);

#define TL_ROOM_EXISTS_MESSAGE "it has a room %s already; give --replace to overwrite that"

typedef struct tl_copy_counts {
    size_t rooms, tokens;
} tl_copy_counts;

/* The first says whether the options suit the source, before any target is opened. */
tl_status tl_copy_check(const tl_copy_source *source, const tl_copy_options *options,
                        tl_error *err);
tl_status tl_copy(const tl_copy_source *source, tl_copy_target *target,
                  const tl_copy_options *options, tl_copy_counts *counts, tl_error *err);
