/* A non-blocking TCP socket, with or without TLS. The first reads do the TLS handshake. */
#pragma once

#include "common/config.h"
#include <openssl/ssl.h>

typedef struct tl_tcp_socket {
    int descriptor;
    SSL *tls; /* or NULL */
    /* UV_READABLE or UV_WRITABLE while that direction is blocked, else 0. With TLS, a read may have
     * to wait until it can write. */
    int read_awaits, write_awaits;
    bool input_ended; /* the peer will send no more, but may still be reading */
    bool failed;      /* nothing more can be written */
    bool output_ended;
} tl_tcp_socket;

/* tls.c. If the certificate or key cannot be used, it logs the cause and returns NULL. */
SSL_CTX *tl_tls_context_create(const tl_config *config);

tl_tcp_socket tl_tcp_socket_open(int descriptor, SSL_CTX *tls); /* which may be NULL */
void tl_tcp_socket_close(tl_tcp_socket *socket);

uint32_t
tl_tcp_socket_peer_address(const tl_tcp_socket *socket); /* as ENet has it; 0 if it has gone */

void tl_tcp_socket_unblock(tl_tcp_socket *socket, int events); /* that libuv has reported */

/* Each returns how many bytes it moved. After a write of none, the next must begin with the same
 * bytes. */
size_t tl_tcp_socket_read(tl_tcp_socket *socket, void *bytes, size_t size);
size_t tl_tcp_socket_write(tl_tcp_socket *socket, const void *bytes, size_t size);

/* A half-close. Repeat it until `output_ended`. */
void tl_tcp_socket_end_output(tl_tcp_socket *socket);
