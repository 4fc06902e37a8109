#include "net/fingerprint.h"

#include <openssl/sha.h>
#include <openssl/x509.h>
#include <stdio.h>
#include <string.h>

tl_fingerprint tl_fingerprint_of(const EVP_PKEY *key)
{
    tl_fingerprint out = {0};
    unsigned char *der = NULL, hash[SHA256_DIGEST_LENGTH];
    int size = i2d_PUBKEY(key, &der);
    if (size > 0 && SHA256(der, (size_t)size, hash))
        for (size_t i = 0; i < sizeof hash; i++)
            snprintf(out.hex + 2 * i, 3, "%02x", hash[i]);
    OPENSSL_free(der);
    return out;
}

/* The answers of <ctype.h> depend on the game's locale. */
static bool is_among(char character, const char *characters)
{
    return character != '\0' && strchr(characters, character);
}

bool tl_fingerprint_parse(const char *text, size_t size, tl_fingerprint *out)
{
    enum { LOWER_CASE_BIT = 0x20 }; /* Digits have it already. */
    tl_fingerprint parsed = {0};
    size_t digits = 0;
    for (size_t i = 0; i < size; i++) {
        if (is_among(text[i], "0123456789abcdefABCDEF") && digits < sizeof parsed.hex - 1)
            parsed.hex[digits++] = (char)(text[i] | LOWER_CASE_BIT);
        else if (!is_among(text[i], ": \t\n\v\f\r"))
            return false;
    }
    if (digits < sizeof parsed.hex - 1)
        return false;
    *out = parsed;
    return true;
}

tl_key_name tl_key_name_of(const tl_fingerprint *fingerprint)
{
    tl_key_name out;
    snprintf(out.text, sizeof out.text, "%.32s.tripline", fingerprint->hex);
    return out;
}
