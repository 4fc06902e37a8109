/* Builds the packets that a client sends. Every function that returns a packet returns NULL when
 * memory runs out. No shared state. */
#pragma once

#include "connection/connection.h"
#include "formats/wire.h"
#include "sdk/subscriptions.h"
#include <tripline/client.h>

/* Scratch memory that is reused from one packet to the next. */
typedef struct tl_packet_encoder {
    tl_arena *arena;
    tl_buffer buffer;
} tl_packet_encoder;

void tl_packet_encoder_destroy(tl_packet_encoder *encoder);

ENetPacket *tl_packet_encode(tl_packet_encoder *encoder, const tl_value *command);
ENetPacket *tl_packet_encode_and_reset(tl_packet_encoder *encoder, const tl_value *command);

/* What a `hello` needs to resume, besides the key. All zero before the first `welcome`. */
typedef struct tl_resume_state {
    char incarnation[256];
    bool is_backend; /* according to the `welcome`, since a token can override the role */
    uint64_t seq;    /* the highest that has been delivered to the game */
    tl_subscriptions subscriptions;
} tl_resume_state;

tl_value tl_hello_of(tl_arena *arena, const tl_client_def *def); /* for a first join */
tl_hello_packet tl_packet_hello(tl_packet_encoder *encoder, const tl_client_def *def,
                                const char *resume_key, const tl_resume_state *state);

/* A command about the player's own entity. Fields that are zero are not sent. */
typedef struct tl_player_command {
    const char *op, *target;
    const char *name; /* of an action */
    const tl_vec3 *dir;
    const double *seen_tick;
    const tl_position *position;
    bool is_seated; /* Only the position's yaw and epoch are sent. */
    uint32_t ref;
} tl_player_command;

ENetPacket *tl_packet_player_command(tl_packet_encoder *encoder, tl_player_command command);
ENetPacket *tl_packet_position(const tl_position *position, bool reliable);
/* What a seated rider sends in place of a position: a `move` with only the yaw and the epoch. */
ENetPacket *tl_packet_turn(tl_packet_encoder *encoder, const tl_position *position, bool reliable);
