#include "connection/socket_race.h"

static void enlarge_buffers(tl_socket socket)
{
    const int bytes = 256 << 10; /* as for ENet's own sockets */
    setsockopt(socket, SOL_SOCKET, SO_RCVBUF, (const char *)&bytes, sizeof bytes);
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, (const char *)&bytes, sizeof bytes);
}

tl_status tl_socket_race_open(tl_socket_race *race, const tl_resolved *host, tl_error *err)
{
    tl_error failure = {0};
    race->count = 0;
    for (uint32_t i = 0; i < host->count; i++) {
        const tl_address *address = &host->addresses[i];
        tl_socket opened;
        if (tl_socket_open(&address->any, tl_address_size(address), &opened, &failure) != TL_OK)
            continue;
        enlarge_buffers(opened);
        race->sockets[race->count++] = opened;
    }
    return race->count > 0 ? TL_OK : tl_fail(err, TL_ERR_NETWORK, "%s", failure.message);
}

void tl_socket_race_close(tl_socket_race *race)
{
    while (race->count > 0)
        tl_socket_close(race->sockets[--race->count]);
}

/* A connected socket reports an ICMP error by failing its next call, which then does nothing else.
 * Anyone can forge such an error, so the call is simply made again. */
static bool should_repeat(int result)
{
    return result < 0 && !tl_socket_would_block();
}

void tl_socket_race_send(const tl_socket_race *race, const uint8_t *bytes, size_t size)
{
    for (uint32_t i = 0; i < race->count; i++)
        if (should_repeat((int)send(race->sockets[i], (const char *)bytes, size, 0)))
            send(race->sockets[i], (const char *)bytes, size, 0);
}

static void keep_only(tl_socket_race *race, tl_socket winner)
{
    for (uint32_t i = 0; i < race->count; i++)
        if (race->sockets[i] != winner)
            tl_socket_close(race->sockets[i]);
    *race = (tl_socket_race){.sockets = {winner}, .count = 1};
}

int tl_socket_race_receive(tl_socket_race *race, uint8_t *out, size_t capacity)
{
    for (uint32_t i = 0; i < race->count; i++) {
        int size = (int)recv(race->sockets[i], (char *)out, capacity, 0);
        if (should_repeat(size))
            size = (int)recv(race->sockets[i], (char *)out, capacity, 0);
        if (size >= 0) {
            keep_only(race, race->sockets[i]);
            return size;
        }
    }
    return -1;
}
