/* Reads a .creds file. nats.c can do that too, but treats a CR as part of the seed. The file is
 * read again for each connection, so it may be replaced while the node runs. */
#include "nats/client.h"

#include <sodium.h>
#include <stdio.h>

enum { MAX_CREDS = 64 << 10 };

/* Returns the word after the first line that contains `marker`, or NULL. The caller frees it. */
static char *read_value_after(const char *path, const char *marker)
{
    char *text = TL_NEW(char, MAX_CREDS + 1), *word = NULL;
    FILE *file = fopen(path, "rb");
    const char *at = file && fread(text, 1, MAX_CREDS, file) > 0 ? strstr(text, marker) : NULL;
    if (at && (at = strchr(at, '\n'))) {
        at += strspn(at, " \t\r\n");
        word = tl_must_alloc(strndup(at, strcspn(at, " \t\r\n")));
    }
    if (file)
        (void)fclose(file);
    sodium_memzero(text, MAX_CREDS);
    free(text);
    return word;
}

static natsStatus fail_as_invalid(char **cause)
{
    *cause = tl_strdup("--nats-creds must be a user's JWT and seed, in at most 64 KiB");
    return NATS_ERR;
}

static natsStatus get_jwt(char **jwt, char **cause, void *path)
{
    *jwt = read_value_after(path, "BEGIN NATS USER JWT");
    return *jwt ? NATS_OK : fail_as_invalid(cause);
}

static natsStatus sign(char **cause, unsigned char **signature, int *size, const char *nonce,
                       void *path)
{
    char *seed = read_value_after(path, "NKEY SEED");
    if (!seed)
        return fail_as_invalid(cause);
    natsStatus status = nats_Sign(seed, nonce, signature, size);
    sodium_memzero(seed, strlen(seed));
    free(seed);
    return status == NATS_OK ? NATS_OK : fail_as_invalid(cause);
}

natsStatus tl_nats_use_creds(natsOptions *options, const char *path)
{
    return natsOptions_SetUserCredentialsCallbacks(options, get_jwt, (void *)path, sign,
                                                   (void *)path);
}
