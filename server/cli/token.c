/* tripline token: signs and prints a token from the claims that its flags give. */
#include "token/token.h"
#include "cli/subcommands.h"
#include "cmdline/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int fail(const char *what, int failure)
{
    (void)fprintf(stderr, "tripline token: %s: %s\n", what, strerror(failure));
    return TL_EXIT_FAILED;
}

static int print_token(const tl_cli *cli, const char *secret_path, const tl_grant *grant,
                       tl_arena *arena)
{
    tl_secret secret;
    if (!tl_secret_load(&secret, secret_path, cli->program))
        return TL_EXIT_FAILED;

    /* The claims are read back, so that no token is printed that a server would refuse. */
    tl_value claims = tl_grant_claims(grant, arena);
    tl_claims read;
    tl_error err;
    if (tl_claims_read(&claims, arena, &read, &err) != TL_OK)
        return tl_cli_usage_error(cli, "%s", err.message);

    const char *token = tl_token_make(&secret, &claims, arena);
    if (!token)
        return fail("cannot make it", ENOMEM);
    return puts(token) < 0 || fflush(stdout) != 0 ? fail("cannot write it", errno) : TL_EXIT_OK;
}

int tl_token_main(int argc, char **argv)
{
    const char *secret_path = NULL;
    tl_grant grant = {.role = "player"};
    const tl_flag flags[] = {
        {"secret-file", "FILE", "the server's secret", .text = &secret_path, .required = true},
        {"name", "NAME", "the player's entity; a backend needs none", .text = &grant.name},
        {"role", "ROLE", "player, observer or backend", .text = &grant.role},
        {"room", "ROOM", "the room to join, if not main", .text = &grant.room},
        {"prefab", "NAME", "what to join as, if not player", .text = &grant.prefab},
        {"ttl", "SECONDS", "how long it is good for: 60, or 3600 for a backend",
         .count = &grant.seconds, .min = 1, .max = 1e9},
    };
    const tl_cli cli = {
        .program = "tripline token",
        .summary = "Prints a token for a server with this secret. A backend's can be used again\n"
                   "until it expires, and any other only once.",
        .flags = flags,
        .flag_count = TL_COUNT(flags)};
    int exit_status;
    if (!tl_cli_parse(&cli, argc, argv, &exit_status))
        return exit_status;

    bool backend = strcmp(grant.role, "backend") == 0;
    if (!backend && !grant.name)
        return tl_cli_usage_error(&cli, "--name is needed, unless --role is backend");
    grant.single_use = !backend;
    if (!grant.seconds)
        grant.seconds = backend ? TL_BACKEND_TOKEN_SECONDS : TL_PLAYER_TOKEN_SECONDS;

    tl_arena *arena = tl_arena_create(NULL);
    exit_status =
        arena ? print_token(&cli, secret_path, &grant, arena) : fail("cannot make it", ENOMEM);
    tl_arena_destroy(arena);
    return exit_status;
}
