#include "token/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RECOMMENDED_SIZE = 32 }; /* the size of the hash, as RFC 7518 requires */

void tl_secret_init(tl_secret *secret, const void *key, size_t size)
{
    crypto_auth_hmacsha256_init(&secret->keyed, key, size);
}

bool tl_secret_equal(const tl_secret *a, const tl_secret *b)
{
    crypto_auth_hmacsha256_state states[] = {a->keyed, b->keyed};
    uint8_t macs[2][crypto_auth_hmacsha256_BYTES];
    for (size_t i = 0; i < 2; i++)
        crypto_auth_hmacsha256_final(&states[i], macs[i]);
    sodium_memzero(states, sizeof states);
    return sodium_memcmp(macs[0], macs[1], sizeof *macs) == 0;
}

/* The read is unbuffered, so that no copy of the secret stays in memory. Returns 0 or an errno. */
static int read_up_to(const char *path, uint8_t *bytes, size_t capacity, size_t *size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    ssize_t got;
    while ((got = read(file, bytes + *size, capacity - *size)) > 0)
        *size += (size_t)got;
    int failure = got < 0 ? errno : 0;
    close(file);
    return failure;
}

static bool is_white_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static tl_status read_key(const char *path, uint8_t key[TL_MAX_SECRET + 1], size_t *size,
                          tl_error *err)
{
    if (sodium_init() < 0)
        return tl_fail(err, TL_ERR_UNSUPPORTED, "cannot be used: libsodium does not start");
    int failure = read_up_to(path, key, TL_MAX_SECRET + 1, size);
    if (failure)
        return tl_fail(err, TL_ERR_BAD_VALUE, "cannot be read: %s", strerror(failure));
    if (*size > TL_MAX_SECRET)
        return tl_fail(err, TL_ERR_LIMIT, "is larger than the limit of %d bytes", TL_MAX_SECRET);
    while (*size > 0 && is_white_space(key[*size - 1]))
        --*size;
    return *size > 0 ? TL_OK : tl_fail(err, TL_ERR_BAD_VALUE, "is empty; " TL_HOW_TO_MAKE_A_SECRET);
}

tl_status tl_secret_read(tl_secret *secret, const char *path, tl_error *problem)
{
    uint8_t key[TL_MAX_SECRET + 1];
    size_t size = 0;
    tl_error err;
    tl_status status = read_key(path, key, &size, &err);
    if (status == TL_OK)
        tl_secret_init(secret, key, size);
    sodium_memzero(key, sizeof key);

    *problem = (tl_error){0};
    if (status != TL_OK)
        tl_fail(problem, status, "the secret file %s %s", tl_quote(path).text, err.message);
    else if (size < RECOMMENDED_SIZE)
        tl_fail(problem, status,
                "warning: the secret in %s is shorter than %d bytes, so anyone who reaches the "
                "server may guess it; " TL_HOW_TO_MAKE_A_SECRET,
                tl_quote(path).text, RECOMMENDED_SIZE);
    return status;
}

tl_status tl_secret_read_again(tl_secret *secret, const char *path, tl_error *problem)
{
    struct stat file;
    if (stat(path, &file) != 0 || !(S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode)))
        return tl_secret_read(secret, path, problem);
    *problem = (tl_error){0};
    return TL_OK;
}

bool tl_secret_load(tl_secret *secret, const char *path, const char *program)
{
    tl_error problem;
    tl_status status = tl_secret_read(secret, path, &problem);
    if (*problem.message)
        (void)fprintf(stderr, "%s: %s\n", program, problem.message);
    return status == TL_OK;
}
