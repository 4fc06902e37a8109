/* The packets that a client sends. Each is NULL when memory runs out. */
#pragma once

#include "formats/wire.h"
#include "sdk/subscriptions.h"
#include <enet/enet.h>
#include <tripline/client.h>

enum { TL_COMMAND_CHANNEL, TL_POSITION_CHANNEL, TL_CHANNEL_COUNT };

/* Memory that is reused from one message to the next. */
typedef struct tl_packet_encoder {
    tl_arena *arena;
    tl_buffer buffer;
} tl_packet_encoder;

void tl_packet_encoder_destroy(tl_packet_encoder *encoder);

ENetPacket *tl_packet_encode(tl_packet_encoder *encoder, const tl_value *command);
ENetPacket *tl_packet_encode_and_reset(tl_packet_encoder *encoder,
                                       const tl_value *command); /* and resets the arena */

/* Where a client has left off. All zero before its first `welcome`. */
typedef struct tl_resume_state {
    char resume[256], incarnation[256];
    bool is_backend; /* which a token may have decided */
    uint64_t seq;    /* the highest that was handed over */
    tl_subscriptions subscriptions;
} tl_resume_state;

ENetPacket *tl_packet_hello(tl_packet_encoder *encoder, const tl_client_def *def,
                            const tl_resume_state *state);

/* A player's own command. What is zero is left out. */
typedef struct tl_player_command {
    const char *op, *target;
    const tl_position *position;
    uint32_t ref;
} tl_player_command;

ENetPacket *tl_packet_player_command(tl_packet_encoder *encoder, tl_player_command command);
ENetPacket *tl_packet_position(const tl_position *position, bool reliable);

/* Takes the packet over. False if it is NULL, or if ENet refuses it. */
bool tl_packet_send(ENetPeer *peer, uint8_t channel, ENetPacket *packet);
