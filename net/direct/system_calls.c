/* Defines sendmsg, recvmsg and gettimeofday in the program, so that the dynamic linker binds ENet's
 * calls to these. Replacing ENet's own enet_socket_send would have no effect on Ubuntu, which links
 * libraries with -Bsymbolic-functions. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT */
#include "net/direct/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))

/* Only our hosts have no socket, so these serve every other caller. */
static __typeof__(sendmsg) *system_sendmsg;
static __typeof__(recvmsg) *system_recvmsg;

static _Thread_local const uint64_t *clock_ms; /* set only while ENet runs one of our hosts */

__attribute__((constructor)) static void find_system_functions(void)
{
    system_sendmsg = dlsym(RTLD_NEXT, "sendmsg");
    system_recvmsg = dlsym(RTLD_NEXT, "recvmsg");
}

EXPORTED ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    if (fd != ENET_SOCKET_NULL)
        return system_sendmsg(fd, message, flags);
    return (ssize_t)tl_enet_hook_send((const ENetBuffer *)message->msg_iov);
}

EXPORTED ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    if (fd != ENET_SOCKET_NULL)
        return system_recvmsg(fd, message, flags);
    size_t size = tl_enet_hook_receive(message->msg_iov->iov_base);
    if (size == 0) {
        errno = EWOULDBLOCK;
        return -1;
    }
    *(struct sockaddr_in *)message->msg_name = (struct sockaddr_in){
        .sin_addr.s_addr = TL_ENET_PEER_ADDRESS.host, .sin_port = htons(TL_ENET_PEER_ADDRESS.port)};
    return (ssize_t)size;
}

void tl_enet_hook_clock(const uint64_t *now_ms)
{
    clock_ms = now_ms;
}

EXPORTED int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    (void)tz;
    struct timespec now;
    if (clock_ms)
        now = (struct timespec){(time_t)(*clock_ms / 1000), (long)(*clock_ms % 1000) * 1000000};
    else
        clock_gettime(CLOCK_REALTIME, &now);
    *tv = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}
