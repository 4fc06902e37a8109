#include "cluster/manifest.h"

#include "cluster/node.h"

static tl_nats_subject key_of(const tl_nats *nats)
{
    return tl_nats_stream_subject(nats, TL_BUCKET_LEASES, "charter"); /* never rename: stored */
}

tl_status tl_cluster_manifest_fetch(tl_nats *nats, tl_cluster_manifest *out, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map;
    tl_status status = tl_nats_get_json(nats, TL_BUCKET_LEASES, key_of(nats).text, arena, &map,
                                        &out->revision, err);
    double format = tl_as_number(tl_get(&map, "format"), 0);
    out->world_hash = tl_get_hex(&map, "world");
    out->is_restoring = tl_get_flag(&map, "restoring");
    out->is_outdated = out->revision && format < TL_CLUSTER_FORMAT;
    tl_arena_destroy(arena);
    if (out->revision && (format < 1 || format > TL_CLUSTER_FORMAT))
        return tl_fail(err, TL_ERR_VERSION,
                       "cluster %s is stored in format %g, and this version has format %d",
                       tl_quote(nats->cluster).text, format, TL_CLUSTER_FORMAT);
    return status;
}

tl_status tl_cluster_manifest_store(tl_nats *nats, tl_cluster_manifest *manifest, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map = TL_MAP_OF(arena, {"format", tl_int(TL_CLUSTER_FORMAT)},
                             {"world", tl_hex(arena, manifest->world_hash)});
    if (manifest->is_restoring)
        tl_map_add(arena, &map, "restoring", tl_bool(true));
    tl_status status =
        tl_nats_put_json(nats, TL_BUCKET_LEASES, key_of(nats).text, &map, &manifest->revision, err);
    tl_arena_destroy(arena);
    return status;
}
