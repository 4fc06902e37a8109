#define _GNU_SOURCE /* NOLINT: for recvmmsg, sendmmsg and in6_pktinfo */
#include "transport/udp/batch.h"

#include <errno.h>
#include <netinet/udp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { IPV4_OFFSET = sizeof(struct in6_addr) - sizeof(struct in_addr) };
enum { MAX_RUN_BYTES = 60000 }; /* a run must fit one IP packet, with its headers */

_Static_assert(TL_UDP_BATCH_SIZE <= 64, "a run may have 64 segments");

typedef struct control_space {
    alignas(struct cmsghdr)
        uint8_t bytes[CMSG_SPACE(sizeof(struct in6_pktinfo)) + CMSG_SPACE(sizeof(uint16_t))];
} control_space;

struct tl_udp_batch {
    size_t count, runs; /* of datagrams to send, and of headers: one for each run */
    bool segments;
    struct mmsghdr headers[TL_UDP_BATCH_SIZE];
    struct iovec contents[TL_UDP_BATCH_SIZE];
    control_space controls[TL_UDP_BATCH_SIZE];
    tl_udp_datagram datagrams[TL_UDP_BATCH_SIZE];
};

bool tl_udp_report_local_address(int socket, int family)
{
    int on = 1;
    return family == AF_INET
               ? setsockopt(socket, IPPROTO_IP, IP_PKTINFO, &on, sizeof on) == 0
               : setsockopt(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, &on, sizeof on) == 0;
}

/* Points a header at the datagram with the index `i`. */
static struct msghdr *reset_header(tl_udp_batch *self, size_t header, size_t i)
{
    tl_udp_datagram *datagram = &self->datagrams[i];
    self->contents[i] = (struct iovec){datagram->bytes, sizeof datagram->bytes};
    self->headers[header].msg_hdr = (struct msghdr){.msg_name = &datagram->route.remote,
                                                    .msg_namelen = sizeof datagram->route.remote,
                                                    .msg_iov = &self->contents[i],
                                                    .msg_iovlen = 1,
                                                    .msg_control = &self->controls[i],
                                                    .msg_controllen = sizeof self->controls[i]};
    return &self->headers[header].msg_hdr;
}

tl_udp_batch *tl_udp_batch_create(void)
{
    tl_udp_batch *self = calloc(1, sizeof *self);
    for (size_t i = 0; self && i < TL_UDP_BATCH_SIZE; i++)
        reset_header(self, i, i);
    return self;
}

void tl_udp_batch_use_segmentation(tl_udp_batch *self, int socket)
{
    int size;
    self->segments =
        getsockopt(socket, SOL_UDP, UDP_SEGMENT, &size, &(socklen_t){sizeof size}) == 0;
}

static struct in6_addr read_local_address(struct msghdr *header)
{
    struct in6_addr local = {0};
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (control && control->cmsg_level == IPPROTO_IP)
        memcpy(local.s6_addr + IPV4_OFFSET,
               CMSG_DATA(control) + offsetof(struct in_pktinfo, ipi_spec_dst),
               sizeof(struct in_addr));
    else if (control)
        memcpy(&local, CMSG_DATA(control) + offsetof(struct in6_pktinfo, ipi6_addr), sizeof local);
    return local;
}

size_t tl_udp_batch_receive(tl_udp_batch *self, int socket, tl_udp_datagram **out)
{
    int count = recvmmsg(socket, self->headers, TL_UDP_BATCH_SIZE, MSG_DONTWAIT, NULL);
    for (int i = 0; i < count; i++) {
        struct msghdr *header = &self->headers[i].msg_hdr;
        self->datagrams[i].size = header->msg_flags & MSG_TRUNC ? 0 : self->headers[i].msg_len;
        self->datagrams[i].route.local = read_local_address(header);
        reset_header(self, (size_t)i, (size_t)i);
    }
    *out = self->datagrams;
    return count > 0 ? (size_t)count : 0;
}

static void add_control(struct msghdr *header, int level, int type, const void *data, size_t size)
{
    struct cmsghdr *control = (void *)((char *)header->msg_control + header->msg_controllen);
    *control = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(control), data, size);
    header->msg_controllen += CMSG_SPACE(size);
}

static void write_local_address(struct msghdr *header, const tl_udp_route *route)
{
    header->msg_controllen = 0;
    if (IN6_IS_ADDR_UNSPECIFIED(&route->local))
        return;
    if (route->remote.any.sa_family == AF_INET) {
        struct in_pktinfo info = {0};
        memcpy(&info.ipi_spec_dst, route->local.s6_addr + IPV4_OFFSET, sizeof info.ipi_spec_dst);
        add_control(header, IPPROTO_IP, IP_PKTINFO, &info, sizeof info);
    } else {
        struct in6_pktinfo info = {route->local, route->remote.v6.sin6_scope_id};
        add_control(header, IPPROTO_IPV6, IPV6_PKTINFO, &info, sizeof info);
    }
}

/* All the datagrams of a run have one size, except that the last may be smaller. */
static bool continues_run(const tl_udp_batch *self, const tl_udp_route *route, size_t size)
{
    if (!self->segments || self->runs == 0 || size == 0)
        return false;
    const struct msghdr *run = &self->headers[self->runs - 1].msg_hdr;
    size_t segment = run->msg_iov[0].iov_len;
    const tl_udp_route *last = &self->datagrams[self->count - 1].route;
    /* NOLINTNEXTLINE: a route is only ever copied, and a false difference merely ends the run */
    return memcmp(last, route, sizeof *route) == 0 && size <= segment &&
           self->contents[self->count - 1].iov_len == segment &&
           run->msg_iovlen * segment + size <= MAX_RUN_BYTES;
}

void tl_udp_batch_add(tl_udp_batch *self, tl_udp_sockets sockets, const tl_udp_route *route,
                      const uint8_t *bytes, size_t size)
{
    size_t i = self->count;
    if (continues_run(self, route, size)) {
        struct msghdr *run = &self->headers[self->runs - 1].msg_hdr;
        uint16_t segment = (uint16_t)run->msg_iov[0].iov_len;
        if (++run->msg_iovlen == 2)
            add_control(run, SOL_UDP, UDP_SEGMENT, &segment, sizeof segment);
    } else {
        write_local_address(reset_header(self, self->runs++, i), route);
    }
    self->datagrams[i].route = *route;
    self->contents[i] = (struct iovec){memcpy(self->datagrams[i].bytes, bytes, size), size};
    if (++self->count == TL_UDP_BATCH_SIZE)
        tl_udp_batch_send(self, sockets);
}

/* The kernel refuses a run on some routes, such as through IPsec or with a smaller MTU. */
static void send_one_by_one(struct msghdr run, int socket)
{
    struct mmsghdr headers[TL_UDP_BATCH_SIZE];
    unsigned count = (unsigned)run.msg_iovlen;
    run.msg_controllen -= CMSG_SPACE(sizeof(uint16_t));
    run.msg_iovlen = 1;
    for (unsigned i = 0; i < count; i++, run.msg_iov++)
        headers[i] = (struct mmsghdr){run, 0};
    sendmmsg(socket, headers, count, MSG_DONTWAIT);
}

/* A datagram that fails, or that no socket has room for, is lost like any other. */
void tl_udp_batch_send(tl_udp_batch *self, tl_udp_sockets sockets)
{
    for (size_t done = 0, i = 0; done < self->runs && i < sockets.count;) {
        unsigned left = (unsigned)(self->runs - done);
        int sent = sendmmsg(sockets.all[i], self->headers + done, left, MSG_DONTWAIT);
        if (sent < 0 && errno == EAGAIN) {
            i++;
            continue;
        }
        if (sent < 0 && self->headers[done].msg_hdr.msg_iovlen > 1)
            send_one_by_one(self->headers[done].msg_hdr, sockets.all[i]);
        done += sent > 0 ? (size_t)sent : 1;
    }
    self->count = self->runs = 0;
}
