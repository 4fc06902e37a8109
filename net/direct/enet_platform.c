/* Takes the place of ENet's unix.c and win32.c in the self-contained library. That ENet opens no
 * socket, has a clock that never jumps, and leaves the timer resolution of Windows as it is. */
#include "net/direct/hooks.h"

#include "net/platform.h"

int enet_initialize(void)
{
    return 0;
}

int enet_socket_send(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers,
                     size_t count)
{
    (void)socket, (void)address, (void)count;
    return (int)tl_enet_hook_send(buffers);
}

int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers, size_t count)
{
    (void)socket, (void)count;
    *address = TL_ENET_PEER_ADDRESS;
    return (int)tl_enet_hook_receive(buffers->data);
}

enet_uint32 enet_time_get(void)
{
    return (enet_uint32)(tl_monotonic_ns() / 1000000);
}

void tl_enet_hook_clock(const uint64_t *now_ms)
{
    (void)now_ms; /* Only the server brings its own clock. */
}

enet_uint32 enet_host_random_seed(void)
{
    return (enet_uint32)tl_monotonic_ns();
}

/* ENet makes a socket for each host, which tl_enet_host_open then discards. */

ENetSocket enet_socket_create(ENetSocketType type)
{
    (void)type;
    return 0;
}

int enet_socket_set_option(ENetSocket socket, ENetSocketOption option, int value)
{
    (void)socket, (void)option, (void)value;
    return 0;
}

void enet_socket_destroy(ENetSocket socket)
{
    (void)socket;
}

/* ENet calls the rest only for a host with an address or a service with a timeout. We use neither.
 */

int enet_socket_bind(ENetSocket socket, const ENetAddress *address)
{
    (void)socket, (void)address;
    return -1;
}

int enet_socket_get_address(ENetSocket socket, ENetAddress *address)
{
    (void)socket, (void)address;
    return -1;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): ENet declares it. */
int enet_socket_wait(ENetSocket socket, enet_uint32 *condition, enet_uint32 timeout)
{
    (void)socket, (void)condition, (void)timeout;
    return -1;
}
