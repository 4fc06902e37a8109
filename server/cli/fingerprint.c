/* tripline fingerprint: prints what a client needs in order to recognize a server. */
#include "cli/subcommands.h"
#include "cmdline/cli.h"
#include "common/memory.h"
#include "token/server_key.h"
#include "transport/certificate.h"

#include <errno.h>
#include <openssl/pem.h>

static X509 *root_certificate_of(const tl_secret *secret)
{
    EVP_PKEY *key = tl_must_alloc(tl_server_key_derive(secret));
    X509 *root = tl_certificate_for_root(key);
    EVP_PKEY_free(key);
    return root;
}

/* Prints only the certificates, because the file may also hold the private key. */
static bool print_certificates_in(const char *path)
{
    BIO *file = BIO_new_file(path, "rb");
    bool printed = file;
    for (X509 *next; printed && (next = PEM_read_bio_X509_AUX(file, NULL, NULL, ""));) {
        printed = PEM_write_X509(stdout, next);
        X509_free(next);
    }
    BIO_free(file);
    return printed;
}

static bool print_pem(const tl_secret *secret, const char *certificate_path)
{
    if (certificate_path)
        return print_certificates_in(certificate_path);
    X509 *root = root_certificate_of(secret);
    bool printed = PEM_write_X509(stdout, root);
    X509_free(root);
    return printed;
}

int tl_fingerprint_main(int argc, char **argv)
{
    const char *secret_paths[TL_MAX_SECRET_FILES] = {0}, *certificate_path = NULL;
    bool as_pem = false;
    const tl_flag flags[] = {
        {"secret-file", "FILE",
         "the server's secret, from which it derives a key; of several, the first",
         .text = secret_paths, .max_uses = TL_COUNT(secret_paths)},
        {"tls-cert", "FILE", "the server's certificate, to use in place of that key",
         .text = &certificate_path},
        {"pem", NULL, "print the certificate to trust, for clients such as Godot", .on = &as_pem},
    };
    const tl_cli cli = {
        .program = "tripline fingerprint",
        .summary = "Prints the fingerprint of a server's key, for the claim `srv` of its tokens.",
        .flags = flags,
        .flag_count = TL_COUNT(flags)};
    int exit_status;
    if (!tl_cli_parse(&cli, argc, argv, &exit_status))
        return exit_status;
    if (!secret_paths[0] && !certificate_path)
        return tl_cli_usage_error(&cli, "--secret-file or --tls-cert is needed");

    tl_secret secret;
    if (!certificate_path && !tl_secret_load(&secret, secret_paths[0], cli.program))
        return TL_EXIT_FAILED;
    tl_fingerprint fingerprint;
    tl_error err;
    if (tl_server_key_fingerprint(&secret, certificate_path, &fingerprint, &err) == TL_OK) {
        bool printed = as_pem ? print_pem(&secret, certificate_path) : puts(fingerprint.hex) >= 0;
        if (printed && fflush(stdout) == 0)
            return TL_EXIT_OK;
        tl_fail(&err, TL_ERR_STORAGE, "cannot write it: %s", strerror(errno));
    }
    (void)fprintf(stderr, "%s: %s\n", cli.program, err.message);
    return TL_EXIT_FAILED;
}
