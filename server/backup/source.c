/* A data folder or a cluster as the source of a copy. */
#include "backup/backup.h"

#include "cluster/manifest.h"
#include "cluster/peers.h"
#include "storage/jetstream/jetstream.h"
#include "storage/sqlite/folder.h"

tl_status tl_folder_source_open(const char *path, tl_copy_source *out, tl_error *err)
{
    tl_data_folder folder;
    tl_status status = tl_data_folder_open(&folder, path, TL_STORE_READ_ONLY, err);
    *out = (tl_copy_source){.is_served = folder.is_served};
    if (status == TL_OK)
        status = tl_sqlite_store_open(path, TL_STORE_READ_ONLY, &out->store, err);
    tl_data_folder_close(&folder);
    return status;
}

tl_status tl_cluster_source_open(const tl_config *config, tl_copy_source *out, tl_error *err)
{
    *out = (tl_copy_source){0};
    tl_cluster_manifest manifest;
    tl_node_record node;
    tl_status status = tl_nats_connect(config, &out->nats, err);
    if (status == TL_OK)
        status = tl_nats_get_seq_range(out->nats, TL_STREAM_JOURNAL, &(tl_nats_seq_range){0}, err);
    if (status == TL_OK)
        status = tl_cluster_manifest_fetch(out->nats, &manifest, err);
    if (status == TL_OK && manifest.is_restoring)
        return tl_fail(err, TL_ERR_STORAGE, TL_RESTORING_MESSAGE);
    if (status == TL_OK)
        status = tl_peers_find_alive(out->nats, &node, err);
    out->is_served = status == TL_OK && !node.gone;
    return status == TL_OK ? tl_jetstream_open_snapshot(out->nats, &out->store, err) : status;
}

void tl_copy_source_close(tl_copy_source *source)
{
    if (source->store)
        source->store->methods->close(source->store);
    if (source->nats)
        tl_nats_close(source->nats);
}
