#include "sdk/messages.h"

void tl_composer_destroy(tl_composer *composer)
{
    tl_arena_destroy(composer->arena);
    tl_buffer_release(&composer->buffer);
}

ENetPacket *tl_pack(tl_composer *composer, const tl_value *command)
{
    tl_buffer *buffer = &composer->buffer;
    tl_buffer_clear(buffer);
    tl_msgpack_write(buffer, command);
    if (buffer->failed || tl_arena_failed(composer->arena))
        return NULL;
    return enet_packet_create(buffer->bytes, buffer->size, ENET_PACKET_FLAG_RELIABLE);
}

ENetPacket *tl_compose(tl_composer *composer, const tl_value *command)
{
    ENetPacket *packet = tl_pack(composer, command);
    tl_arena_reset(composer->arena);
    return packet;
}

static void add_text(tl_arena *arena, tl_value *map, const char *key, const char *text)
{
    if (text)
        tl_map_add(arena, map, key, tl_text(text));
}

static void add_position(tl_arena *arena, tl_value *map, const tl_position *position)
{
    tl_map_add(arena, map, "pos", tl_vector(arena, position->pos));
    if (position->has_yaw)
        tl_map_add(arena, map, "yaw", tl_float(position->yaw));
    if (position->epoch)
        tl_map_add(arena, map, "epoch", tl_int(position->epoch));
}

ENetPacket *tl_compose_return(tl_composer *composer, const tl_client_def *def,
                              const tl_bookmark *from)
{
    static const char *const roles[] = {
        [TL_CLIENT_BACKEND] = "backend", [TL_CLIENT_OBSERVER] = "observer"};
    tl_arena *arena = composer->arena;
    tl_value hello = tl_map();
    add_text(arena, &hello, "op", "hello");
    tl_map_add(arena, &hello, "version", tl_int(TL_WIRE_VERSION));
    add_text(arena, &hello, "role", roles[def->role]);
    add_text(arena, &hello, "name", def->name);
    add_text(arena, &hello, "room", def->room);
    add_text(arena, &hello, "prefab", def->prefab);
    add_text(arena, &hello, "token", def->token);
    if (def->pos)
        tl_map_add(arena, &hello, "pos", tl_vector(arena, *def->pos));
    if (def->yaw != 0)
        tl_map_add(arena, &hello, "yaw", tl_float(def->yaw));
    if (from->resume[0])
        add_text(arena, &hello, "resume", from->resume);
    if (from->is_backends)
        tl_map_add(arena, &hello, "after", tl_int((int64_t)from->seq));
    if (from->incarnation[0])
        add_text(arena, &hello, "incarnation", from->incarnation);
    tl_wishes_add_to_hello(&from->wishes, &hello, arena);
    return tl_compose(composer, &hello);
}

ENetPacket *tl_compose_hello(tl_composer *composer, const tl_client_def *def)
{
    return tl_compose_return(composer, def, &(tl_bookmark){0});
}

ENetPacket *tl_compose_own(tl_composer *composer, tl_player_command command)
{
    tl_arena *arena = composer->arena;
    tl_value map = tl_map();
    add_text(arena, &map, "op", command.op);
    add_text(arena, &map, "target", command.target);
    if (command.position)
        add_position(arena, &map, command.position);
    if (command.ref)
        tl_map_add(arena, &map, "ref", tl_int(command.ref));
    return tl_compose(composer, &map);
}

ENetPacket *tl_compose_position(const tl_position *position, bool reliable)
{
    uint8_t bytes[TL_MAX_POSITION];
    size_t size = tl_position_write(position, bytes);
    return enet_packet_create(bytes, size, reliable ? ENET_PACKET_FLAG_RELIABLE : 0);
}

bool tl_post(ENetPeer *peer, uint8_t channel, ENetPacket *packet)
{
    if (packet && enet_peer_send(peer, channel, packet) == 0)
        return true;
    enet_packet_destroy(packet);
    return false;
}
