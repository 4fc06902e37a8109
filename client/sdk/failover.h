/* Which node to try next. A round tries each known node once, without a pause. */
#pragma once

#include "sdk/node_list.h"

enum { TL_MAX_REDIRECTS = 8 }; /* in a row */

#define TL_REDIRECT_LOOP_MESSAGE "8 redirects in a row have led to no node that has the room"

typedef struct tl_failover_round {
    uint64_t tried; /* a bit for each node */
    uint32_t redirects_in_a_row;
    bool redirected, refused, timed_out;
} tl_failover_round;

typedef struct tl_failover {
    uint32_t node; /* the node to call */
    tl_failover_round round;
    uint64_t silent_nodes;  /* silent when last called, so tried last */
    uint32_t failed_rounds; /* each doubles the wait for an answer */
    uint32_t round_trip_ms; /* to the last node that answered */
    bool worth_retrying;    /* the last round ended in a way that may soon pass */
    uint64_t random_state;
} tl_failover;

/* Each choice is at random, which spreads a crowd over the nodes. */
tl_failover tl_failover_init(const tl_node_list *nodes, uint64_t seed);

static inline bool tl_is_unreachable(tl_status status)
{
    return status == TL_ERR_TIMEOUT || status == TL_ERR_NETWORK;
}

/* Whether a try that failed so could succeed on another node. */
bool tl_is_node_failure(tl_status status);

/* These two choose `at`. False if the round is over, and a pause is due before the call. */
bool tl_failover_next_node(tl_failover *failover, const tl_node_list *nodes, tl_status failure);
bool tl_failover_redirect(tl_failover *failover, uint32_t node_index);

void tl_failover_on_connect(tl_failover *failover, const ENetPeer *peer);
void tl_failover_on_session_end(tl_failover *failover,
                                uint32_t session_ms); /* a link that had a welcome has ended */

/* How long a call may ring. */
uint32_t tl_failover_connect_timeout_ms(const tl_failover *failover, const tl_node_list *nodes,
                                        uint32_t timeout_ms);

/* Returns its milliseconds, after so many in a row. */
uint32_t tl_failover_begin_pause(tl_failover *failover, uint32_t pause_count);
