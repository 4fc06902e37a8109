/* The secrets of --secret-file and --webhook-secret-file, which SIGHUP can replace. The main thread
 * loads them, and any thread may copy the current ones. */
#pragma once

#include "common/config.h"
#include "token/secret.h"

typedef struct tl_secrets tl_secrets;

/* A token may be signed with any of these. The server itself signs with the first. */
typedef struct tl_token_secrets {
    tl_secret items[TL_MAX_SECRET_FILES];
    size_t count; /* 0 without --secret-file */
} tl_token_secrets;

/* Logs the cause and returns NULL on failure. */
tl_secrets *tl_secrets_load(const tl_config *config);
void tl_secrets_destroy(tl_secrets *secrets); /* ignores NULL */

/* Reads the files again. If one is faulty, it logs the cause and changes nothing. */
bool tl_secrets_reload(tl_secrets *secrets);

tl_token_secrets tl_secrets_for_tokens(tl_secrets *secrets);
bool tl_secrets_for_webhook(tl_secrets *secrets, tl_secret *out); /* false if there is none */
