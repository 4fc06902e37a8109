/* ENet takes three small blocks for each packet, and gives them back hundreds at a time, which is
 * past what malloc is quick at. Only the gate's thread uses ENet. */
#include "transport/udp.h"

#include <stdlib.h>

typedef union block {
    union block *next; /* while it is spare */
    bool small;
    max_align_t aligned;
} block;

#ifdef __SANITIZE_ADDRESS__
enum { MOST_SPARES = 1 }; /* so that a use after free still shows */
#else
enum { MOST_SPARES = 4096 };
#endif
enum { SMALL_BYTES = 112 };

static block *spares;
static int spare_count;

static void *ENET_CALLBACK take(size_t size)
{
    bool small = size <= SMALL_BYTES;
    block *taken = spares;
    if (small && taken) {
        spares = taken->next;
        spare_count--;
    } else if (!(taken = malloc(sizeof *taken + (small ? SMALL_BYTES : size)))) {
        return NULL;
    }
    taken->small = small;
    return taken + 1;
}

static void ENET_CALLBACK give_back(void *memory)
{
    block *given = memory ? (block *)memory - 1 : NULL;
    if (!given || !given->small || spare_count == MOST_SPARES) {
        free(given);
        return;
    }
    given->next = spares;
    spares = given;
    spare_count++;
}

void tl_udp_initialise(void)
{
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){take, give_back, NULL});
}
