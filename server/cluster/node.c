#include "cluster/node.h"

#include <inttypes.h>
#include <stdio.h>

tl_value tl_hex(tl_arena *arena, uint64_t number)
{
    return tl_text(tl_arena_printf(arena, "%016" PRIx64, number));
}

static const char *text_at(const tl_value *map, const char *key)
{
    const char *text = tl_get_text(map, key);
    return text ? text : "";
}

uint64_t tl_get_hex(const tl_value *map, const char *key)
{
    return strtoull(text_at(map, key), NULL, 16);
}

tl_value tl_node_instance_to_value(const tl_node_instance *holder, tl_arena *arena)
{
    return TL_MAP_OF(arena, {"node", tl_text(holder->name)}, {"run", tl_hex(arena, holder->id)});
}

tl_node_instance tl_node_instance_from_value(const tl_value *map)
{
    tl_node_instance holder = {.id = tl_get_hex(map, "run")};
    snprintf(holder.name, sizeof holder.name, "%s", text_at(map, "node"));
    return holder;
}

static tl_value to_value(const tl_node_record *node, tl_arena *arena)
{
    tl_value map = tl_node_instance_to_value(&node->instance, arena);
    tl_value rest =
        TL_MAP_OF(arena, {"address", tl_text(node->address)}, {"http", tl_text(node->http)},
                  {"world", tl_hex(arena, node->world_hash)}, {"lease", tl_float(node->lease)},
                  {"history", tl_float(node->history)}, {"open", tl_bool(node->accepts_rooms)},
                  {"gone", tl_bool(node->gone)}, {"beat", tl_hex(arena, node->renewals)});
    tl_map_add_all(arena, &map, &rest);
    return map;
}

tl_value tl_redirect_details(const tl_node_record *node, tl_arena *arena)
{
    tl_value map = TL_MAP_OF(arena, {"address", tl_text(node->address)});
    if (node->http[0])
        tl_map_add(arena, &map, "http", tl_text(node->http));
    tl_map_add(arena, &map, "node", tl_text(node->instance.name));
    return map;
}

static double seconds_at(const tl_value *map, const char *key)
{
    double seconds = tl_as_number(tl_get(map, key), 0);
    return seconds >= 0 && seconds <= 1e9 ? seconds : 0;
}

/* The address may go into an HTTP header, so it is cut at the first line break. */
static void copy_address(char out[TL_MAX_ADDRESS], const char *text)
{
    snprintf(out, TL_MAX_ADDRESS, "%.*s", (int)strcspn(text, "\r\n"), text);
}

static tl_node_record parse_record(tl_bytes json)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map = tl_nats_parse_json(json, arena);
    tl_node_record node = {.instance = tl_node_instance_from_value(&map),
                           .world_hash = tl_get_hex(&map, "world"),
                           .lease = seconds_at(&map, "lease"),
                           .history = seconds_at(&map, "history"),
                           .accepts_rooms = tl_get_flag(&map, "open"),
                           .renewals = tl_get_hex(&map, "beat"),
                           .revision = tl_get_hex(&map, "revision")};
    node.gone = tl_get_flag(&map, "gone") || !node.instance.id;
    copy_address(node.address, text_at(&map, "address"));
    copy_address(node.http, text_at(&map, "http"));
    tl_arena_destroy(arena);
    return node;
}

static tl_nats_subject key_of(const tl_nats *nats, const char *name)
{
    return tl_nats_stream_subject(nats, TL_BUCKET_NODES, "%s", tl_nats_escape(name).text);
}

tl_status tl_node_record_fetch(tl_nats *nats, const char *name, tl_node_record *out, tl_error *err)
{
    tl_nats_message message;
    tl_status status =
        tl_nats_get_last(nats, TL_BUCKET_NODES, key_of(nats, name).text, &message, err);
    *out = parse_record(message.data);
    out->revision = message.seq;
    out->stored_at = message.time;
    snprintf(out->instance.name, sizeof out->instance.name, "%s", name);
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_nats_subject tl_heartbeat_subject(const tl_nats *nats)
{
    return tl_nats_cluster_subject(nats, "pulses"); /* other nodes depend on this subject */
}

tl_status tl_node_record_store(tl_nats *nats, tl_node_record *node, tl_error *err)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value map = to_value(node, arena);
    tl_status status = tl_nats_put_json(
        nats, TL_BUCKET_NODES, key_of(nats, node->instance.name).text, &map, &node->revision, err);
    if (status == TL_OK) {
        tl_map_add(arena, &map, "revision", tl_hex(arena, node->revision));
        tl_nats_publish_json(nats, tl_heartbeat_subject(nats).text, &map);
    }
    tl_arena_destroy(arena);
    return status;
}

bool tl_heartbeat_read(const natsMsg *heartbeat, tl_node_record *out)
{
    *out = parse_record(tl_nats_data(heartbeat));
    return out->instance.id && out->revision;
}
