/* A bare ENet host in the place of a server, so that a test sees and decides every packet. */
#pragma once

#include <tripline/client.h>

extern tl_client *client;

/* Creates the client and waits for its connection. */
void fake_server_start(tl_client_def def);
void fake_server_stop(void);

/* Sends events that are written as JSON, with ' for ". Returns once the client has polled them
 * all. */
void server_sends_and_waits(const char *json);
void server_sends_bytes(const void *bytes, size_t size);
void server_sends(const char *json); /* Sends such events without waiting. */
void server_flushes(void);           /* Puts them on the wire, without polling the client. */
void server_disconnects(tl_status status);

/* Returns the client's next packet, as in "1 unreliable [1.0,2.0,3.0]", with ' for ". */
const char *server_receives(void);

void server_loses_datagrams(bool losing);
void run_for_a_moment(void); /* Services the server and the client once. */
void run_until_closed(void);
