/* Implements net/platform.h for Windows. */
#include "net/platform.h"

#include "base/base.h"
#include <mswsock.h>
#include <process.h>

static INIT_ONCE once = INIT_ONCE_STATIC_INIT;

/* If Winsock does not start, opening a socket fails too and reports it. */
static BOOL CALLBACK init_once(INIT_ONCE *unused, void *parameter, void **context)
{
    (void)unused, (void)parameter, (void)context;
    HMODULE library;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (LPCWSTR)&once, &library);
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    return TRUE;
}

void tl_platform_init(void)
{
    InitOnceExecuteOnce(&once, init_once, NULL, NULL);
}

uint64_t tl_monotonic_ns(void)
{
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    uint64_t counts = (uint64_t)now.QuadPart, hz = (uint64_t)frequency.QuadPart;
    return counts / hz * 1000000000 + counts % hz * 1000000000 / hz;
}

static void run_task(void *context)
{
    tl_task *task = context;
    task->run(task);
}

bool tl_task_start(tl_task *task)
{
    return _beginthread(run_task, 0, task) != (uintptr_t)-1;
}

/* Windows would otherwise fail one receive for each datagram that met a closed port. */
static void ignore_closed_ports(SOCKET socket)
{
    BOOL is_on = FALSE;
    DWORD unused;
    WSAIoctl(socket, SIO_UDP_CONNRESET, &is_on, sizeof is_on, NULL, 0, &unused, NULL, NULL);
}

tl_status tl_socket_open(const struct sockaddr *peer, socklen_t peer_size, tl_socket *out,
                         tl_error *err)
{
    *out = WSASocketW(peer->sa_family, SOCK_DGRAM, IPPROTO_UDP, NULL, 0,
                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (*out != INVALID_SOCKET && ioctlsocket(*out, FIONBIO, &(u_long){1}) == 0 &&
        connect(*out, peer, peer_size) == 0) {
        ignore_closed_ports(*out);
        return TL_OK;
    }
    tl_fail(err, TL_ERR_NETWORK, "cannot open a socket: Winsock error %d", WSAGetLastError());
    if (*out != INVALID_SOCKET)
        closesocket(*out);
    return TL_ERR_NETWORK;
}

void tl_socket_close(tl_socket socket)
{
    closesocket(socket);
}

bool tl_socket_would_block(void)
{
    return WSAGetLastError() == WSAEWOULDBLOCK;
}
