/* Loads the certificate and key of --tls-cert and --tls-key. */
#include "transport/tcp_socket.h"

#include "common/log.h"
#include "common/memory.h"
#include <errno.h>
#include <openssl/err.h>
#include <unistd.h>

static bool is_readable(const char *flag, const char *path)
{
    if (access(path, R_OK) == 0)
        return true;
    tl_log(TL_LOG_ERROR, "cannot read %s %s: %s", flag, tl_quote(path).text, strerror(errno));
    return false;
}

SSL_CTX *tl_tls_context_create(const tl_config *config)
{
    if (!is_readable("--tls-cert", config->tls_cert) || !is_readable("--tls-key", config->tls_key))
        return NULL;
    SSL_CTX *tls = tl_must_alloc(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
    /* Requests and frames state their lengths, so truncation is detected without close_notify. */
    SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                              SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF); /* tickets need no memory here */
    SSL_CTX_set_default_passwd_cb_userdata(tls, "");         /* never prompt for a passphrase */
    if (SSL_CTX_use_certificate_chain_file(tls, config->tls_cert) == 1 &&
        SSL_CTX_use_PrivateKey_file(tls, config->tls_key, SSL_FILETYPE_PEM) == 1 &&
        SSL_CTX_check_private_key(tls) == 1)
        return tls;
    const char *cause = ERR_reason_error_string(ERR_get_error());
    tl_log(TL_LOG_ERROR,
           "cannot use --tls-cert and --tls-key (%s): each must be PEM, and they must belong "
           "together",
           cause ? cause : "unreadable");
    SSL_CTX_free(tls);
    return NULL;
}
