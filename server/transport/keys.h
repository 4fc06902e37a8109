/* The keys and certificates with which the server proves itself, over DTLS and HTTPS. The main
 * thread loads them, and the handshakes of any thread use them. */
#pragma once

#include "auth/secrets.h"
#include <openssl/ssl.h>

typedef struct tl_server_keys tl_server_keys;

/* Reads --tls-cert and --tls-key, and derives a key from each secret. Without a secret it derives a
 * random one, so that a client that expects another is told so. On failure it logs the cause and
 * returns NULL. */
tl_server_keys *tl_server_keys_load(const tl_config *config, const tl_token_secrets *secrets);
void tl_server_keys_destroy(tl_server_keys *keys); /* ignores NULL */

/* A key that one of these replaces stays available to clients that ask for it by name. Faulty files
 * are logged, and change nothing. */
void tl_server_keys_reload_certificate(tl_server_keys *keys);
void tl_server_keys_set_secrets(tl_server_keys *keys, const tl_token_secrets *secrets);

/* Makes each handshake of the context use the key that the client names in SNI. Any other client
 * gets --tls-cert, or else the key of the first secret. */
void tl_server_keys_attach(tl_server_keys *keys, SSL_CTX *context);
