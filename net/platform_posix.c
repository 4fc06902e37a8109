/* Implements net/platform.h for Linux, macOS and their relatives. */
#include "net/platform.h"

#include "base/base.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

/* Elsewhere the linker's `-z nodelete` keeps the library loaded. */
void tl_platform_init(void)
{
#ifdef __APPLE__
    Dl_info library;
    if (dladdr((const void *)tl_platform_init, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

uint64_t tl_monotonic_ns(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *run_task(void *context)
{
    tl_task *task = context;
    task->run(task);
    return NULL;
}

bool tl_task_start(tl_task *task)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_task, task) != 0)
        return false;
    pthread_detach(thread);
    return true;
}

#ifdef __APPLE__
/* A socket that the system has reclaimed from a suspended app would raise SIGPIPE. */
static int create_socket(int family)
{
    int created = socket(family, SOCK_DGRAM, 0);
    if (created >= 0) {
        fcntl(created, F_SETFD, FD_CLOEXEC);
        fcntl(created, F_SETFL, O_NONBLOCK);
        setsockopt(created, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
    }
    return created;
}
#else
static int create_socket(int family)
{
    return socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}
#endif

tl_status tl_socket_open(const struct sockaddr *peer, socklen_t peer_size, tl_socket *out,
                         tl_error *err)
{
    *out = create_socket(peer->sa_family);
    if (*out >= 0 && connect(*out, peer, peer_size) == 0)
        return TL_OK;
    tl_fail(err, TL_ERR_NETWORK, "cannot open a socket: %s", strerror(errno));
    if (*out >= 0)
        close(*out);
    return TL_ERR_NETWORK;
}

void tl_socket_close(tl_socket socket)
{
    close(socket);
}

bool tl_socket_would_block(void)
{
    return errno == EAGAIN;
}
