/* Which node to try next. A round tries each known node once, without a pause. */
#pragma once

#include "sdk/nodes.h"

enum { TL_MAX_REDIRECTS = 8 }; /* in a row */

#define TL_REDIRECT_LOOP "8 redirects in a row have led to no node that has the room"

typedef struct tl_round {
    uint64_t tried; /* a bit for each node */
    uint32_t redirects_in_a_row;
    bool redirected, refused, unanswered;
} tl_round;

typedef struct tl_tour {
    uint32_t at; /* the node to call */
    tl_round round;
    uint64_t suspects;      /* silent when last called, so tried last */
    uint32_t vain_rounds;   /* each doubles the wait for an answer */
    uint32_t round_trip_ms; /* to the last node that answered */
    bool hopeful;           /* the last round ended in a way that may soon pass */
    uint64_t dice;
} tl_tour;

/* Each choice is at random, which spreads a crowd over the nodes. */
tl_tour tl_tour_begin(const tl_nodes *nodes, uint64_t seed);

/* Whether a try that failed so could succeed on another node. */
bool tl_is_fault_of_node(tl_status status);

/* These two choose `at`. False if the round is over, and a pause is due before the call. */
bool tl_tour_move_on(tl_tour *tour, const tl_nodes *nodes, tl_status fault);
bool tl_tour_follow(tl_tour *tour, uint32_t named);

void tl_tour_note_answer(tl_tour *tour, const ENetPeer *peer);
void tl_tour_note_stay(tl_tour *tour, uint32_t stay_ms); /* a link that had a welcome has ended */

/* How long a call may ring. */
uint32_t tl_tour_patience_ms(const tl_tour *tour, const tl_nodes *nodes, uint32_t timeout_ms);

/* Returns its milliseconds, after so many in a row. */
uint32_t tl_tour_begin_pause(tl_tour *tour, uint32_t pauses);
