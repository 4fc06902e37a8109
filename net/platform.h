/* All that the client needs from the operating system beyond the C library and getaddrinfo.
 * platform_posix.c and platform_windows.c implement it. Any thread may call these. */
#pragma once

#include <tripline/core.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
typedef SOCKET tl_socket;
#else
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
typedef int tl_socket;
#endif

/* Call this before using sockets or addresses, as often as you like. It also keeps the library
 * loaded until the process ends, because a thread may run our code after the last client is gone:
 * a lookup that has not finished, or OpenSSL's cleanup when a thread exits. */
void tl_platform_init(void);

uint64_t tl_monotonic_ns(void);

typedef struct tl_task {
    void (*run)(struct tl_task *task);
} tl_task;

/* Runs a task on a new thread, which nobody waits for. Returns false if there is none to be had. */
bool tl_task_start(tl_task *task);

/* Opens a UDP socket that never blocks, raises no signal, and is not inherited by child processes.
 * It exchanges datagrams only with `peer`. Fails with TL_ERR_NETWORK. */
tl_status tl_socket_open(const struct sockaddr *peer, socklen_t peer_size, tl_socket *out,
                         tl_error *err);
void tl_socket_close(tl_socket socket);

/* Returns whether this thread's last socket call failed only because it would have had to wait. */
bool tl_socket_would_block(void);
