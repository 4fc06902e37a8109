/* The packets that a client sends. Each is NULL when memory runs out. */
#pragma once

#include "formats/wire.h"
#include "sdk/wishes.h"
#include <enet/enet.h>
#include <tripline/client.h>

enum { TL_COMMAND_CHANNEL, TL_POSITION_CHANNEL, TL_CHANNEL_COUNT };

/* Memory that is reused from one message to the next. */
typedef struct tl_composer {
    tl_arena *arena;
    tl_buffer buffer;
} tl_composer;

void tl_composer_destroy(tl_composer *composer);

ENetPacket *tl_pack(tl_composer *composer, const tl_value *command);
ENetPacket *tl_compose(tl_composer *composer, const tl_value *command); /* and resets the arena */
ENetPacket *tl_compose_hello(tl_composer *composer, const tl_client_def *def);

/* Where a client has left off. All zero before its first `welcome`. */
typedef struct tl_bookmark {
    char resume[256], incarnation[256];
    bool is_backends; /* which a token may have decided */
    uint64_t seq;     /* the highest that was handed over */
    tl_wishes wishes;
} tl_bookmark;

ENetPacket *tl_compose_return(tl_composer *composer, const tl_client_def *def,
                              const tl_bookmark *from);

/* A player's own command. What is zero is left out. */
typedef struct tl_player_command {
    const char *op, *target;
    const tl_position *position;
    uint32_t ref;
} tl_player_command;

ENetPacket *tl_compose_own(tl_composer *composer, tl_player_command command);
ENetPacket *tl_compose_position(const tl_position *position, bool reliable);

/* Takes the packet over. False if it is NULL, or if ENet refuses it. */
bool tl_post(ENetPeer *peer, uint8_t channel, ENetPacket *packet);
