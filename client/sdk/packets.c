#include "sdk/packets.h"

#include "base/base.h"

void tl_packet_encoder_destroy(tl_packet_encoder *encoder)
{
    tl_arena_destroy(encoder->arena);
    tl_buffer_release(&encoder->buffer);
}

ENetPacket *tl_packet_encode(tl_packet_encoder *encoder, const tl_value *command)
{
    tl_buffer *buffer = &encoder->buffer;
    tl_buffer_clear(buffer);
    tl_msgpack_write(buffer, command);
    if (buffer->failed || tl_arena_failed(encoder->arena))
        return NULL;
    return enet_packet_create(buffer->bytes, buffer->size, ENET_PACKET_FLAG_RELIABLE);
}

ENetPacket *tl_packet_encode_and_reset(tl_packet_encoder *encoder, const tl_value *command)
{
    ENetPacket *packet = tl_packet_encode(encoder, command);
    tl_arena_reset(encoder->arena);
    return packet;
}

static void add_text(tl_arena *arena, tl_value *map, const char *key, const char *text)
{
    if (text)
        tl_map_add(arena, map, key, tl_text(text));
}

static void add_position(tl_arena *arena, tl_value *map, const tl_position *position,
                         bool is_seated)
{
    if (!is_seated)
        tl_map_add(arena, map, "pos", tl_vector(arena, position->pos));
    if (position->has_yaw)
        tl_map_add(arena, map, "yaw", tl_float(position->yaw));
    if (position->epoch)
        tl_map_add(arena, map, "epoch", tl_int(position->epoch));
}

tl_value tl_hello_of(tl_arena *arena, const tl_client_def *def)
{
    static const char *const roles[] = {
        [TL_CLIENT_BACKEND] = "backend", [TL_CLIENT_OBSERVER] = "observer"};
    tl_value hello =
        TL_MAP_OF(arena, {"op", tl_text("hello")}, {"version", tl_int(TL_WIRE_VERSION)});
    add_text(arena, &hello, "role", roles[def->role]);
    add_text(arena, &hello, "name", def->name);
    add_text(arena, &hello, "room", def->room);
    add_text(arena, &hello, "prefab", def->prefab);
    add_text(arena, &hello, "token", def->token);
    if (def->pos)
        tl_map_add(arena, &hello, "pos", tl_vector(arena, *def->pos));
    if (def->yaw != 0)
        tl_map_add(arena, &hello, "yaw", tl_float(def->yaw));
    return hello;
}

tl_hello_packet tl_packet_hello(tl_packet_encoder *encoder, const tl_client_def *def,
                                const char *resume_key, const tl_resume_state *state)
{
    tl_arena *arena = encoder->arena;
    tl_value hello = tl_hello_of(arena, def);
    if (resume_key[0])
        add_text(arena, &hello, "resume", resume_key);
    if (state->is_backend)
        tl_map_add(arena, &hello, "after", tl_int((int64_t)state->seq));
    if (state->incarnation[0])
        add_text(arena, &hello, "incarnation", state->incarnation);
    tl_subscriptions_add_to_hello(&state->subscriptions, &hello, arena);
    return (tl_hello_packet){tl_packet_encode_and_reset(encoder, &hello),
                             .has_token = def->token != NULL};
}

ENetPacket *tl_packet_player_command(tl_packet_encoder *encoder, tl_player_command command)
{
    tl_arena *arena = encoder->arena;
    tl_value map = tl_map();
    add_text(arena, &map, "op", command.op);
    add_text(arena, &map, "target", command.target);
    add_text(arena, &map, "name", command.name);
    if (command.dir)
        tl_map_add(arena, &map, "dir", tl_vector(arena, *command.dir));
    if (command.position)
        add_position(arena, &map, command.position, command.is_seated);
    if (command.seen_tick)
        tl_map_add(arena, &map, "seen_tick", tl_float(*command.seen_tick));
    if (command.ref)
        tl_map_add(arena, &map, "ref", tl_int(command.ref));
    return tl_packet_encode_and_reset(encoder, &map);
}

ENetPacket *tl_packet_position(const tl_position *position, bool reliable)
{
    uint8_t bytes[TL_MAX_POSITION];
    size_t size = tl_position_write(position, bytes);
    return enet_packet_create(bytes, size, reliable ? ENET_PACKET_FLAG_RELIABLE : 0);
}

ENetPacket *tl_packet_turn(tl_packet_encoder *encoder, const tl_position *position, bool reliable)
{
    ENetPacket *packet = tl_packet_player_command(
        encoder, (tl_player_command){.op = "move", .position = position, .is_seated = true});
    if (packet && !reliable)
        packet->flags = 0;
    return packet;
}
