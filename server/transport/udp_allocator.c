/* ENet's allocator, with a free list of small blocks. ENet allocates three small blocks for each
 * packet and frees hundreds at a time, which is slow with malloc. Only the main thread uses ENet,
 * so there is no lock. */
#include "transport/udp.h"

#include <stdlib.h>

typedef union block {
    union block *next; /* while it is on the free list */
    bool small;
    max_align_t aligned;
} block;

#ifdef __SANITIZE_ADDRESS__
enum { MAX_FREE_BLOCKS = 1 }; /* so that the sanitizer still sees a use after free */
#else
enum { MAX_FREE_BLOCKS = 4096 };
#endif
enum { SMALL_BYTES = 112 };

static block *free_list;
static int free_count;

static void *ENET_CALLBACK allocate(size_t size)
{
    bool small = size <= SMALL_BYTES;
    block *allocated = free_list;
    if (small && allocated) {
        free_list = allocated->next;
        free_count--;
    } else if (!(allocated = malloc(sizeof *allocated + (small ? SMALL_BYTES : size)))) {
        return NULL;
    }
    allocated->small = small;
    return allocated + 1;
}

static void ENET_CALLBACK deallocate(void *memory)
{
    block *freed = memory ? (block *)memory - 1 : NULL;
    if (!freed || !freed->small || free_count == MAX_FREE_BLOCKS) {
        free(freed);
        return;
    }
    freed->next = free_list;
    free_list = freed;
    free_count++;
}

void tl_udp_init(void)
{
    enet_initialize_with_callbacks(ENET_VERSION, &(ENetCallbacks){allocate, deallocate, NULL});
}
