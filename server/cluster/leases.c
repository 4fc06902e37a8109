#include "cluster/leases.h"

#include <inttypes.h>

#define INDEX_PREFIX "held"
#define HOLDER_FORMAT ".%s.%016" PRIx64

static tl_nats_subject lease_key(const tl_nats *nats, const char *room)
{
    return tl_nats_stream_subject(nats, TL_BUCKET_LEASES, "rooms.%s", tl_nats_escape(room).text);
}

static tl_nats_subject index_key(const tl_nats *nats, const tl_node_instance *holder,
                                 const char *room)
{
    return tl_nats_stream_subject(nats, TL_BUCKET_LEASES, INDEX_PREFIX HOLDER_FORMAT ".%s",
                                  tl_nats_escape(holder->name).text, holder->id,
                                  tl_nats_escape(room).text);
}

tl_status tl_room_lease_fetch(tl_nats *nats, const char *room, tl_room_lease *out, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map;
    tl_status status = tl_nats_get_json(nats, TL_BUCKET_LEASES, lease_key(nats, room).text, arena,
                                        &map, &out->revision, err);
    out->holder = tl_node_instance_from_value(&map);
    tl_arena_destroy(arena);
    return status;
}

tl_status tl_room_lease_acquire(tl_nats *nats, const char *room, tl_room_lease *lease,
                                tl_error *err)
{
    tl_nats_subject index = index_key(nats, &lease->holder, room);
    tl_status status = tl_nats_append(
        nats, &(tl_nats_append_op){TL_BUCKET_LEASES, index.text, .expected_seq = TL_UNFENCED}, err);
    if (status != TL_OK)
        return status;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map = tl_node_instance_to_value(&lease->holder, arena);
    status = tl_nats_put_json(nats, TL_BUCKET_LEASES, lease_key(nats, room).text, &map,
                              &lease->revision, err);
    tl_arena_destroy(arena);
    if (status == TL_ERR_REPLACED)
        tl_lease_index_remove(nats, &lease->holder, room, NULL);
    return status;
}

tl_status tl_room_lease_release(tl_nats *nats, const char *room, const tl_room_lease *lease,
                                tl_error *err)
{
    tl_status status = tl_nats_remove(nats, TL_BUCKET_LEASES, lease->revision, err);
    return status == TL_OK ? tl_lease_index_remove(nats, &lease->holder, room, err) : status;
}

tl_status tl_room_leases_remove_all(tl_nats *nats, tl_error *err)
{
    tl_nats_subject leases = tl_nats_stream_subject(nats, TL_BUCKET_LEASES, "rooms.>");
    tl_nats_subject index = tl_nats_stream_subject(nats, TL_BUCKET_LEASES, INDEX_PREFIX ".>");
    tl_status status = tl_nats_remove_all(nats, TL_BUCKET_LEASES, leases.text, err);
    return status == TL_OK ? tl_nats_remove_all(nats, TL_BUCKET_LEASES, index.text, err) : status;
}

tl_status tl_lease_index_remove(tl_nats *nats, const tl_node_instance *holder, const char *room,
                                tl_error *err)
{
    return tl_nats_remove_last(nats, TL_BUCKET_LEASES, index_key(nats, holder, room).text, err);
}

/* Parses an index key, NAME.ID.ROOM. Returns the escaped ROOM, or NULL if it is malformed. */
static const char *read_holder(const char *key, tl_node_instance *out)
{
    const char *dot = strchr(key, '.');
    if (!dot || !tl_nats_unescape(key, out->name))
        return NULL;
    char *end;
    out->id = strtoull(dot + 1, &end, 16);
    return *end == '.' ? end + 1 : NULL;
}

tl_status tl_lease_index_list(tl_nats *nats, const tl_node_instance *holder,
                              tl_lease_index_visitor *visit, void *context, tl_error *err)
{
    tl_nats_subject prefix =
        holder ? tl_nats_stream_subject(nats, TL_BUCKET_LEASES, INDEX_PREFIX HOLDER_FORMAT,
                                        tl_nats_escape(holder->name).text, holder->id)
               : tl_nats_stream_subject(nats, TL_BUCKET_LEASES, INDEX_PREFIX);
    tl_strings keys;
    tl_status status = tl_nats_list(nats, TL_BUCKET_LEASES, prefix.text, &keys, err);
    tl_strings_sort(&keys);
    for (size_t i = 0; i < keys.count; i++) {
        tl_node_instance named;
        char room[TL_MAX_NAME + 1];
        const char *escaped_room = holder ? keys.items[i] : read_holder(keys.items[i], &named);
        if (escaped_room && tl_nats_unescape(escaped_room, room))
            visit(context, holder ? holder : &named, room);
    }
    tl_strings_release(&keys);
    return status;
}
