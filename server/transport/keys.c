#include "transport/keys.h"

#include "common/log.h"
#include "common/memory.h"
#include "common/thread.h"
#include "token/server_key.h"
#include "transport/certificate.h"
#include "transport/key_files.h"
#include <sodium.h>
#include <strings.h>

typedef struct server_key {
    SSL_CTX *holder; /* has the key and its certificates, or is NULL */
    tl_fingerprint fingerprint;
    tl_key_name name;
} server_key;

enum { MAX_REPLACED_KEYS = 8 };

/* Where each kind of key starts, in order of preference. Replaced keys come newest first. */
enum {
    CERTIFICATE,
    DERIVED,
    REPLACED = DERIVED + TL_MAX_SECRET_FILES,
    KEY_COUNT = REPLACED + MAX_REPLACED_KEYS
};

struct tl_server_keys {
    const tl_config *config;
    uv_mutex_t lock;
    server_key keys[KEY_COUNT]; /* guarded by the lock */
};

static server_key key_in(SSL_CTX *holder)
{
    /* Clients hash the certificate's encoding of the key, which the key's own file may not have. */
    tl_fingerprint fingerprint =
        tl_fingerprint_of(X509_get0_pubkey(SSL_CTX_get0_certificate(holder)));
    return (server_key){holder, fingerprint, tl_key_name_of(&fingerprint)};
}

static server_key derive_key(const tl_secret *secret)
{
    SSL_CTX *holder = tl_must_alloc(SSL_CTX_new(TLS_server_method()));
    EVP_PKEY *key = tl_must_alloc(tl_server_key_derive(secret));
    X509 *certificate = tl_certificate_for_server(key);
    tl_must_alloc(SSL_CTX_use_cert_and_key(holder, certificate, key, NULL, true) ? holder : NULL);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return key_in(holder);
}

static bool works_with_dtls(const server_key *key)
{
    return tl_server_key_works_with_dtls(SSL_CTX_get0_privatekey(key->holder));
}

static bool read_key(const tl_config *config, server_key *out)
{
    SSL_CTX *holder = tl_key_files_read(config->tls_cert, config->tls_key);
    if (!holder)
        return false;
    *out = key_in(holder);
    if (!works_with_dtls(out))
        tl_log(TL_LOG_WARNING,
               "warning: " TL_DTLS_KEY_RULE
               ", so --tls-cert serves only HTTPS, and UDP clients get the key of the secret");
    return true;
}

static server_key random_key(void)
{
    uint8_t bytes[crypto_auth_hmacsha256_KEYBYTES];
    randombytes_buf(bytes, sizeof bytes);
    tl_secret secret;
    tl_secret_init(&secret, bytes, sizeof bytes);
    return derive_key(&secret);
}

tl_server_keys *tl_server_keys_load(const tl_config *config, const tl_token_secrets *secrets)
{
    server_key certificate = {0};
    if (config->tls_cert && !read_key(config, &certificate))
        return NULL;
    tl_server_keys *self = TL_NEW(tl_server_keys, 1);
    self->config = config;
    tl_mutex_init(&self->lock);
    self->keys[CERTIFICATE] = certificate;
    for (size_t i = 0; i < secrets->count; i++)
        self->keys[DERIVED + i] = derive_key(&secrets->items[i]);
    if (secrets->count == 0)
        self->keys[DERIVED] = random_key();
    return self;
}

void tl_server_keys_destroy(tl_server_keys *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < KEY_COUNT; i++)
        SSL_CTX_free(self->keys[i].holder);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static bool is_same_key(const server_key *a, const server_key *b)
{
    return strcmp(a->fingerprint.hex, b->fingerprint.hex) == 0;
}

/* Connected clients pin the old key when they resume, and so may tokens that are on their way. */
static void replace_key(tl_server_keys *self, size_t index, server_key fresh)
{
    server_key *replaced = &self->keys[REPLACED], old = self->keys[index], unused = old;
    uv_mutex_lock(&self->lock);
    self->keys[index] = fresh;
    if (!is_same_key(&old, &fresh)) {
        size_t last = 0;
        while (last < MAX_REPLACED_KEYS - 1 && !is_same_key(&replaced[last], &old))
            last++;
        unused = replaced[last];
        memmove(replaced + 1, replaced, last * sizeof *replaced);
        replaced[0] = old;
    }
    uv_mutex_unlock(&self->lock);
    SSL_CTX_free(unused.holder);
}

void tl_server_keys_reload_certificate(tl_server_keys *self)
{
    server_key fresh;
    if (!self->config->tls_cert || !read_key(self->config, &fresh))
        return;
    replace_key(self, CERTIFICATE, fresh);
    tl_log(TL_LOG_INFO, "reloaded --tls-cert, whose fingerprint is %s", fresh.fingerprint.hex);
}

void tl_server_keys_set_secrets(tl_server_keys *self, const tl_token_secrets *secrets)
{
    for (size_t i = 0; i < secrets->count; i++) {
        server_key fresh = derive_key(&secrets->items[i]);
        replace_key(self, DERIVED + i, fresh);
        tl_log(TL_LOG_INFO, "reread --secret-file %s, whose fingerprint is %s",
               tl_quote(self->config->secret_paths[i]).text, fresh.fingerprint.hex);
    }
}

static const server_key *choose_key(const tl_server_keys *self, const SSL *ssl)
{
    const char *wanted = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
    const server_key *chosen = NULL;
    for (const server_key *key = self->keys; key < self->keys + KEY_COUNT; key++) {
        if (!key->holder || (SSL_is_dtls(ssl) && !works_with_dtls(key)))
            continue;
        if (wanted && strcasecmp(wanted, key->name.text) == 0)
            return key;
        chosen = chosen ? chosen : key;
    }
    return chosen;
}

static int use_chosen_key(SSL *ssl, void *context)
{
    tl_server_keys *self = context;
    STACK_OF(X509) *chain = NULL;
    uv_mutex_lock(&self->lock);
    SSL_CTX *holder = choose_key(self, ssl)->holder;
    SSL_CTX_get0_chain_certs(holder, &chain);
    int result = SSL_use_cert_and_key(ssl, SSL_CTX_get0_certificate(holder),
                                      SSL_CTX_get0_privatekey(holder), chain, true);
    uv_mutex_unlock(&self->lock);
    return result;
}

void tl_server_keys_attach(tl_server_keys *self, SSL_CTX *context)
{
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_cert_cb(context, use_chosen_key, self);
}
