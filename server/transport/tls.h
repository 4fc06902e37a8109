/* The certificate and key of --tls-cert and --tls-key. */
#pragma once

#include "common/config.h"
#include <openssl/ssl.h>

/* Reads both files. NULL if they cannot be used, which it has logged. Each connection holds a
 * reference, so the context may be freed while connections are open. */
SSL_CTX *tl_tls_context_create(const tl_config *config);
