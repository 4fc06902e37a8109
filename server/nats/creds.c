/* A .creds file. nats.c would read it too, but takes a CR for a part of the seed. It is read anew
 * for each connection, so it may be replaced while the node runs. */
#include "nats/client.h"

#include <sodium.h>
#include <stdio.h>

enum { MAX_CREDS = 64 << 10 };

/* The word on the line after the first that has `heading`, or NULL. Free it. */
static char *read_block(const char *path, const char *heading)
{
    char *text = TL_NEW(char, MAX_CREDS + 1), *word = NULL;
    FILE *file = fopen(path, "rb");
    const char *at = file && fread(text, 1, MAX_CREDS, file) > 0 ? strstr(text, heading) : NULL;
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

static natsStatus refuse(char **cause)
{
    *cause = tl_must_alloc(strdup("--nats-creds must be a user's JWT and seed, in at most 64 KiB"));
    return NATS_ERR;
}

static natsStatus give_jwt(char **jwt, char **cause, void *path)
{
    *jwt = read_block(path, "BEGIN NATS USER JWT");
    return *jwt ? NATS_OK : refuse(cause);
}

static natsStatus sign(char **cause, unsigned char **signature, int *size, const char *nonce,
                       void *path)
{
    char *seed = read_block(path, "NKEY SEED");
    if (!seed)
        return refuse(cause);
    natsStatus status = nats_Sign(seed, nonce, signature, size);
    sodium_memzero(seed, strlen(seed));
    free(seed);
    return status == NATS_OK ? NATS_OK : refuse(cause);
}

natsStatus tl_nats_use_creds(natsOptions *options, const char *path)
{
    return natsOptions_SetUserCredentialsCallbacks(options, give_jwt, (void *)path, sign,
                                                   (void *)path);
}
