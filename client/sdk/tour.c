#include "sdk/tour.h"

#include "base/base.h"

enum {
    LEAST_PATIENCE_MS = 1000, /* in which ENet calls twice */
    MOST_DOUBLINGS = 12,
    SHORTEST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 8000,
    REAL_STAY_MS = 1000 /* nodes that welcome only to send away must not keep a client running */
};

static uint64_t bit(uint32_t node)
{
    return UINT64_C(1) << node;
}

static uint32_t roll(tl_tour *tour, uint32_t sides)
{
    tour->dice++;
    return tl_hash(&tour->dice, sizeof tour->dice) % sides;
}

/* False if all are shunned. */
static bool choose(tl_tour *tour, const tl_nodes *nodes, uint64_t shunned)
{
    uint32_t seen = 0;
    for (uint32_t node = 0; node < nodes->count; node++)
        if (!(shunned & bit(node)) && roll(tour, ++seen) == 0)
            tour->at = node;
    return seen > 0;
}

static bool choose_untried(tl_tour *tour, const tl_nodes *nodes)
{
    return choose(tour, nodes, tour->round.tried | tour->suspects) ||
           choose(tour, nodes, tour->round.tried);
}

tl_tour tl_tour_begin(const tl_nodes *nodes, uint64_t seed)
{
    tl_tour tour = {.dice = tl_hash(&seed, sizeof seed)};
    choose_untried(&tour, nodes);
    return tour;
}

static bool is_silence(tl_status status)
{
    return status == TL_ERR_TIMEOUT || status == TL_ERR_NETWORK;
}

bool tl_is_fault_of_node(tl_status status)
{
    return is_silence(status) || status == TL_ERR_FULL || status == TL_ERR_SHUTDOWN ||
           status == TL_ERR_STORAGE || status == TL_ERR_REDIRECT || status == TL_ERR_MALFORMED;
}

bool tl_tour_move_on(tl_tour *tour, const tl_nodes *nodes, tl_status fault)
{
    tl_round *round = &tour->round;
    round->tried |= bit(tour->at);
    round->redirects_in_a_row = 0;
    round->unanswered |= fault == TL_ERR_TIMEOUT || fault == TL_ERR_REDIRECT;
    round->refused |= !is_silence(fault) && fault != TL_ERR_REDIRECT;
    tour->suspects |= is_silence(fault) ? bit(tour->at) : 0;
    if (choose_untried(tour, nodes))
        return true;

    /* A dead owner is soon replaced, and a slow network needs more patience. A refusal stands. */
    tour->hopeful = round->unanswered && (round->redirected || !round->refused);
    tour->vain_rounds += tour->hopeful && tour->vain_rounds < MOST_DOUBLINGS;
    *round = (tl_round){0};
    choose_untried(tour, nodes);
    return false;
}

bool tl_tour_follow(tl_tour *tour, uint32_t named)
{
    tl_round *round = &tour->round;
    round->tried |= bit(tour->at);
    round->redirected = true;
    tour->at = named;
    if (++round->redirects_in_a_row < TL_MAX_REDIRECTS)
        return true;
    tour->hopeful = true;
    *round = (tl_round){0};
    return false;
}

void tl_tour_note_answer(tl_tour *tour, const ENetPeer *peer)
{
    tour->suspects &= ~bit(tour->at);
    tour->round_trip_ms = peer->roundTripTime;
}

void tl_tour_note_stay(tl_tour *tour, uint32_t stay_ms)
{
    tour->vain_rounds = 0;
    if (stay_ms >= REAL_STAY_MS)
        tour->round = (tl_round){0};
}

uint32_t tl_tour_patience_ms(const tl_tour *tour, const tl_nodes *nodes, uint32_t timeout_ms)
{
    uint32_t patience_ms = (LEAST_PATIENCE_MS << tour->vain_rounds) + 4 * tour->round_trip_ms;
    return tl_nodes_are_cluster(nodes) && patience_ms < timeout_ms ? patience_ms : timeout_ms;
}

/* Between half of the step and all of it, so that a crowd which was cut off together spreads. */
uint32_t tl_tour_begin_pause(tl_tour *tour, uint32_t pauses)
{
    tour->round.redirects_in_a_row = 0;
    uint32_t step = SHORTEST_PAUSE_MS;
    for (uint32_t i = 0; i < pauses && step < LONGEST_PAUSE_MS; i++)
        step *= 2;
    return step - roll(tour, step / 2);
}
