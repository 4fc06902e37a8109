/* The WebSocket transport: a TCP connection, after its handshake, as a connection to the front end.
 * The server replies in the format of the client's first frame: JSON for a text frame, MessagePack
 * for a binary one. It belongs to the main thread. */
#pragma once

#include "transport/tcp_connection.h"

/* These set and clear `tcp->websocket`. */
void tl_websocket_open(tl_tcp_connection *tcp);
void tl_websocket_destroy(tl_websocket *websocket);

/* Reads the frames in the connection's input, and flushes its output. */
void tl_websocket_advance(tl_websocket *websocket);

/* Sends pings and applies timeouts. Call it several times a second. */
void tl_websocket_sweep(tl_websocket *websocket, uint64_t now);
