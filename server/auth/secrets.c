#include "auth/secrets.h"

#include "common/log.h"
#include "common/memory.h"
#include "common/thread.h"
#include <sodium.h>

typedef struct secret_set {
    tl_token_secrets tokens;
    tl_secret webhook;
} secret_set;

struct tl_secrets {
    const tl_config *config;
    uv_mutex_t lock;
    secret_set current; /* only the main thread writes it, under the lock */
};

static bool read_file(tl_secret *secret, const char *path, bool is_reload)
{
    tl_error problem;
    bool is_read =
        (is_reload ? tl_secret_read_again : tl_secret_read)(secret, path, &problem) == TL_OK;
    if (*problem.message)
        tl_log(is_read ? TL_LOG_WARNING : TL_LOG_ERROR, "%s", problem.message);
    return is_read;
}

/* Anyone who can check an HMAC can make one, so the receiver must not get a token secret. */
static bool has_own_webhook_secret(const tl_config *config, const secret_set *set)
{
    for (size_t i = 0; config->webhook && i < set->tokens.count; i++) {
        if (config->webhook_secret && !tl_secret_equal(&set->webhook, &set->tokens.items[i]))
            continue;
        tl_log(TL_LOG_ERROR,
               "with --secret-file, --webhook needs a --webhook-secret-file that holds a different "
               "secret, or its receiver could make tokens; " TL_HOW_TO_MAKE_A_SECRET);
        return false;
    }
    return true;
}

static bool read_files(const tl_config *config, secret_set *set, bool is_reload)
{
    for (size_t i = 0; i < TL_MAX_SECRET_FILES && config->secret_paths[i]; i++) {
        if (!read_file(&set->tokens.items[i], config->secret_paths[i], is_reload))
            return false;
        set->tokens.count = i + 1;
    }
    if (config->webhook_secret && !read_file(&set->webhook, config->webhook_secret, is_reload))
        return false;
    return has_own_webhook_secret(config, set);
}

tl_secrets *tl_secrets_load(const tl_config *config)
{
    tl_secrets *self = TL_NEW(tl_secrets, 1);
    self->config = config;
    tl_mutex_init(&self->lock);
    if (read_files(config, &self->current, false))
        return self;
    tl_secrets_destroy(self);
    return NULL;
}

void tl_secrets_destroy(tl_secrets *self)
{
    if (!self)
        return;
    uv_mutex_destroy(&self->lock);
    sodium_memzero(self, sizeof *self);
    free(self);
}

bool tl_secrets_reload(tl_secrets *self)
{
    secret_set fresh = self->current;
    bool is_valid = read_files(self->config, &fresh, true);
    if (is_valid) {
        uv_mutex_lock(&self->lock);
        self->current = fresh;
        uv_mutex_unlock(&self->lock);
    } else {
        tl_log(TL_LOG_ERROR, "not reloading the secrets; the old ones stay in use");
    }
    sodium_memzero(&fresh, sizeof fresh);
    if (is_valid && self->config->webhook_secret)
        tl_log(TL_LOG_INFO, "reread --webhook-secret-file");
    return is_valid;
}

tl_token_secrets tl_secrets_for_tokens(tl_secrets *self)
{
    uv_mutex_lock(&self->lock);
    tl_token_secrets copy = self->current.tokens;
    uv_mutex_unlock(&self->lock);
    return copy;
}

bool tl_secrets_for_webhook(tl_secrets *self, tl_secret *out)
{
    uv_mutex_lock(&self->lock);
    *out = self->current.webhook;
    uv_mutex_unlock(&self->lock);
    return self->config->webhook_secret;
}
