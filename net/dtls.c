#include "net/dtls.h"

#include <openssl/err.h>
#include <string.h>

enum {
    FIRST_RESEND_US = 400000,
    LATER_RESEND_US = 1000000,
    GCM_NONCE_SIZE = EVP_GCM_TLS_EXPLICIT_IV_LEN,
    TAG_SIZE = EVP_GCM_TLS_TAG_LEN /* the same with ChaCha20-Poly1305 */
};

/* Only AEAD ciphers, because with the others OpenSSL ends a session at the first forged record. */
#ifdef OPENSSL_NO_ASM /* In plain C, AES is slow and its timing depends on the key. */
#define CIPHERS "ECDHE+CHACHA20:ECDHE+AES128+AESGCM:ECDHE+AESGCM"
#else
#define CIPHERS "ECDHE+AES128+AESGCM:ECDHE+CHACHA20:ECDHE+AESGCM"
#endif
#define GROUPS "X25519:P-256:P-384:P-521" /* the cheapest key exchange first */

static int read_datagram(BIO *bio, char *out, size_t capacity, size_t *size)
{
    tl_dtls *self = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    if (!self->input) {
        BIO_set_retry_read(bio);
        return 0;
    }
    *size = self->input_size < capacity ? self->input_size : capacity;
    memcpy(out, self->input, *size);
    self->input = NULL;
    return 1;
}

static int write_datagram(BIO *bio, const char *bytes, size_t size, size_t *written)
{
    const tl_dtls *self = BIO_get_data(bio);
    self->sink.send(self->sink.context, (const uint8_t *)bytes, size);
    *written = size;
    return 1;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static BIO_METHOD *bio_method;

static void create_bio_method(void)
{
    bio_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "datagrams");
    if (bio_method) {
        BIO_meth_set_read_ex(bio_method, read_datagram);
        BIO_meth_set_write_ex(bio_method, write_datagram);
        BIO_meth_set_ctrl(bio_method, control);
    }
}

SSL_CTX *tl_dtls_context_create(void)
{
    static CRYPTO_ONCE once = CRYPTO_ONCE_STATIC_INIT;
    CRYPTO_THREAD_run_once(&once, create_bio_method);
    SSL_CTX *context = bio_method ? SSL_CTX_new(DTLS_method()) : NULL;
    if (!context || !SSL_CTX_set_cipher_list(context, CIPHERS) ||
        !SSL_CTX_set1_groups_list(context, GROUPS)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_min_proto_version(context, DTLS1_2_VERSION);
    SSL_CTX_set_max_proto_version(context, DTLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_QUERY_MTU | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET |
                                     SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_max_send_fragment(context, TL_MAX_UDP_PAYLOAD); /* sizes the write buffer */
    return context;
}

/* OpenSSL's own timer starts at a second and doubles, which is too slow for a lossy network. */
static unsigned resend_delay_us(SSL *ssl, unsigned last_us)
{
    (void)ssl;
    return last_us == 0 ? FIRST_RESEND_US : LATER_RESEND_US;
}

bool tl_dtls_open(tl_dtls *self, SSL_CTX *context, tl_datagram_sink sink)
{
    BIO *bio = BIO_new(bio_method);
    *self = (tl_dtls){.ssl = bio ? SSL_new(context) : NULL, .sink = sink};
    if (!self->ssl) {
        BIO_free(bio);
        return false;
    }
    BIO_set_data(bio, self);
    BIO_set_init(bio, 1);
    SSL_set_bio(self->ssl, bio, bio);
    SSL_set_mtu(self->ssl, TL_MAX_UDP_PAYLOAD);
    DTLS_set_timer_cb(self->ssl, resend_delay_us);
    return true;
}

void tl_dtls_move(tl_dtls *to, tl_dtls *from, tl_datagram_sink sink)
{
    *to = (tl_dtls){.ssl = from->ssl, .sink = sink};
    *from = (tl_dtls){0};
    BIO_set_data(SSL_get_rbio(to->ssl), to);
}

void tl_dtls_close(tl_dtls *self)
{
    if (self->ssl && SSL_is_init_finished(self->ssl) && SSL_shutdown(self->ssl) < 0)
        ERR_clear_error();
    SSL_free(self->ssl);
    self->ssl = NULL;
}

tl_dtls_state tl_dtls_handshake(tl_dtls *self, const uint8_t *bytes, size_t size,
                                const char **cause)
{
    self->input = size > 0 ? bytes : NULL;
    self->input_size = size;
    ERR_clear_error();
    int result = SSL_do_handshake(self->ssl);
    self->input = NULL;
    if (result == 1)
        return TL_DTLS_ESTABLISHED;
    if (SSL_get_error(self->ssl, result) == SSL_ERROR_WANT_READ)
        return TL_DTLS_HANDSHAKING;
    *cause = ERR_reason_error_string(ERR_peek_error());
    *cause = *cause ? *cause : "closed by the other end";
    ERR_clear_error();
    return TL_DTLS_CLOSED;
}

static size_t big_endian_16(const uint8_t *bytes)
{
    return (size_t)bytes[0] << 8 | bytes[1];
}

/* OpenSSL drops a record that fails authentication, but may end the session over one that never
 * gets that far: one from before the keys (epoch 0), or one too short for its nonce and tag. */
static bool can_be_authenticated(const tl_dtls *self, const uint8_t *record, size_t size)
{
    if (big_endian_16(record + 1) != DTLS1_2_VERSION || tl_dtls_epoch(record) != 1)
        return false;
    size_t body_size = size - TL_DTLS_HEADER_SIZE;
    return body_size > GCM_NONCE_SIZE + TAG_SIZE ||
           (body_size > TAG_SIZE &&
            SSL_CIPHER_get_cipher_nid(SSL_get_current_cipher(self->ssl)) == NID_chacha20_poly1305);
}

static tl_dtls_state read_record(tl_dtls *self, const uint8_t *record, size_t record_size,
                                 tl_datagram_sink receiver)
{
    uint8_t content[TL_MAX_RECEIVED_DATAGRAM];
    size_t size;
    self->input = record;
    self->input_size = record_size;
    bool has_content = SSL_read_ex(self->ssl, content, sizeof content, &size);
    self->input = NULL;
    if (has_content) {
        receiver.send(receiver.context, content, size);
        return TL_DTLS_ESTABLISHED;
    }
    ERR_clear_error();
    return SSL_want_read(self->ssl) ? TL_DTLS_ESTABLISHED : TL_DTLS_CLOSED;
}

tl_dtls_state tl_dtls_read(tl_dtls *self, const uint8_t *bytes, size_t size,
                           tl_datagram_sink receiver)
{
    tl_dtls_state state = TL_DTLS_ESTABLISHED;
    while (size >= TL_DTLS_HEADER_SIZE && state == TL_DTLS_ESTABLISHED) {
        size_t record_size = TL_DTLS_HEADER_SIZE + big_endian_16(bytes + TL_DTLS_HEADER_SIZE - 2);
        if (record_size > size)
            break;
        if (can_be_authenticated(self, bytes, record_size))
            state = read_record(self, bytes, record_size, receiver);
        bytes += record_size;
        size -= record_size;
    }
    return state;
}

void tl_dtls_write(tl_dtls *self, const uint8_t *bytes, size_t size)
{
    size_t written;
    if (!SSL_write_ex(self->ssl, bytes, size, &written))
        ERR_clear_error();
}
