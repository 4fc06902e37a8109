/* Loads the secret that signs tokens. A loaded secret is read-only, so threads may share it. */
#pragma once

#include "base/base.h"
#include <sodium/crypto_auth_hmacsha256.h>

#define TL_HOW_TO_MAKE_A_SECRET "make one with: head -c 32 /dev/urandom | base64"

enum { TL_MAX_SECRET = 65536 };   /* bytes of its file */
enum { TL_MAX_SECRET_FILES = 8 }; /* uses of --secret-file, of which the first signs */

/* Only the keyed HMAC state is kept, and not the secret's own bytes. */
typedef struct tl_secret {
    crypto_auth_hmacsha256_state keyed;
} tl_secret;

void tl_secret_init(tl_secret *secret, const void *key, size_t size);
bool tl_secret_equal(const tl_secret *a, const tl_secret *b);

/* Reads the file, which blocks. The secret is its bytes without trailing white space. After a
 * success, `problem` has a warning if the secret is short, and is otherwise empty. */
tl_status tl_secret_read(tl_secret *secret, const char *path, tl_error *problem);

/* Keeps the secret if it came from a pipe, which gives it only once, and could block. */
tl_status tl_secret_read_again(tl_secret *secret, const char *path, tl_error *problem);

/* Also prints the error or the warning on stderr, after the name `program`. */
bool tl_secret_load(tl_secret *secret, const char *path, const char *program);
