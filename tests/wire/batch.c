/* Sending a batch: in runs, and through sockets whose buffers fill as behind a busy network card.
 */
#include "support/suite.h"

#include "transport/udp/batch.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SOCKETS = 3, SMALLEST_BUFFER = 1 };

START_TEST(a_full_socket_passes_the_rest_on_in_order)
{
    int senders[SOCKETS], receivers[SOCKETS];
    for (size_t i = 0; i < SOCKETS; i++) {
        int ends[2]; /* This type ignores the address, and keeps what is unread in the buffer. */
        ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
        setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &(int){SMALLEST_BUFFER}, sizeof(int));
        senders[i] = ends[0];
        receivers[i] = ends[1];
    }
    tl_udp_batch *batch = tl_udp_batch_create();
    for (size_t number = 0; number < TL_UDP_BATCH_SIZE; number++)
        tl_udp_batch_add(batch, (tl_udp_sockets){senders, SOCKETS}, &(tl_udp_route){0},
                         &(uint8_t){(uint8_t)number}, 1);

    size_t received = 0;
    for (size_t i = 0; i < SOCKETS; i++) {
        size_t before = received;
        for (uint8_t number; recv(receivers[i], &number, 1, MSG_DONTWAIT) == 1; received++)
            ck_assert_uint_eq(number, received);
        ck_assert_uint_gt(received, before);
        close(senders[i]);
        close(receivers[i]);
    }
    ck_assert_uint_lt(received, TL_UDP_BATCH_SIZE); /* The rest was dropped, without waiting. */
    free(batch);
}

static int loopback_socket(tl_udp_route *route)
{
    int made = socket(AF_INET, SOCK_DGRAM, 0);
    *route = (tl_udp_route){0};
    route->remote.v4 = (struct sockaddr_in){AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof route->remote.v4;
    ck_assert(bind(made, &route->remote.any, size) == 0 &&
              getsockname(made, &route->remote.any, &size) == 0);
    return made;
}

/* In round 1 the route has a local address too. In round 2 the kernel refuses every run, as it does
 * for a socket without checksums. */
START_TEST(runs_arrive_as_the_datagrams_that_were_added)
{
    static const size_t sizes[] = {900, 900, 900, 40, 900, 1200, 1200, 0, 7, 7, 7, 8, 8, 8, 8};
    enum { FIRST_FOR_OTHER = 13 };
    tl_udp_route routes[3];
    int sockets[] = {loopback_socket(&routes[0]), loopback_socket(&routes[1]),
                     loopback_socket(&routes[2])};
    tl_udp_sockets sender = {&sockets[2], 1};
    if (_i == 1)
        routes[0].local.s6_addr32[3] = htonl(INADDR_LOOPBACK);
    setsockopt(sockets[2], SOL_SOCKET, SO_NO_CHECK, &(int){_i == 2}, sizeof(int));
    tl_udp_batch *batch = tl_udp_batch_create();
    tl_udp_batch_use_segmentation(batch, sockets[2]);

    uint8_t bytes[TL_MAX_RECEIVED_DATAGRAM];
    size_t count = sizeof sizes / sizeof *sizes;
    for (size_t i = 0; i < count; i++)
        tl_udp_batch_add(batch, sender, &routes[i >= FIRST_FOR_OTHER],
                         memset(bytes, (int)i, sizes[i]), sizes[i]);
    tl_udp_batch_send(batch, sender);
    for (size_t i = 0; i < count; i++) {
        ck_assert_int_eq(recv(sockets[i >= FIRST_FOR_OTHER], bytes, sizeof bytes, 0), sizes[i]);
        ck_assert(sizes[i] == 0 || (bytes[0] == i && bytes[sizes[i] - 1] == i));
    }
    for (size_t i = 0; i < 3; i++) {
        ck_assert_int_eq(recv(sockets[i], bytes, sizeof bytes, MSG_DONTWAIT), -1);
        close(sockets[i]);
    }
    free(batch);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_full_socket_passes_the_rest_on_in_order);
    tcase_add_loop_test(tests, runs_arrive_as_the_datagrams_that_were_added, 0, 3);
}
