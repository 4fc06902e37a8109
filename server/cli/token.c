/* tripline token: signs and prints a token from the claims that its flags give. */
#include "token/token.h"
#include "base/limits.h"
#include "cli/subcommands.h"
#include "cmdline/cli.h"
#include "token/server_key.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fail(const char *what, int failure)
{
    (void)fprintf(stderr, "tripline token: %s: %s\n", what, strerror(failure));
    return TL_EXIT_FAILED;
}

static int print_token(const tl_cli *cli, const char *secret_path, const char *certificate_path,
                       tl_grant grant, tl_arena *arena)
{
    tl_secret secret;
    if (!tl_secret_load(&secret, secret_path, cli->program))
        return TL_EXIT_FAILED;
    tl_fingerprint server;
    tl_error err;
    if (tl_server_key_fingerprint(&secret, certificate_path, &server, &err) != TL_OK) {
        (void)fprintf(stderr, "%s: %s\n", cli->program, err.message);
        return TL_EXIT_FAILED;
    }
    grant.server = server.hex;

    /* The claims are read back, so that no token is printed that a server would refuse. */
    tl_value claims = tl_grant_claims(&grant, arena);
    tl_claims read;
    if (tl_claims_read(&claims, arena, &read, &err) != TL_OK)
        return tl_cli_usage_error(cli, "%s", err.message);

    const char *token = tl_token_make(&secret, &claims, arena);
    if (!token)
        return fail("cannot make it", ENOMEM);
    return puts(token) < 0 || fflush(stdout) != 0 ? fail("cannot write it", errno) : TL_EXIT_OK;
}

/* Takes "1,2,3", also with spaces or in square brackets. The claim's own check limits the range. */
static bool read_position(const char *text, tl_vec3 *out)
{
    bool has_brackets = *text == '[';
    char *end = (char *)text + has_brackets;
    double *coordinates[] = {&out->x, &out->y, &out->z};
    for (int i = 0; i < 3; i++) {
        if (i > 0 && *end++ != ',')
            return false;
        const char *start = end;
        *coordinates[i] = strtod(start, &end);
        if (end == start)
            return false;
        end += strspn(end, " ");
    }
    return strcmp(end, has_brackets ? "]" : "") == 0;
}

int tl_token_main(int argc, char **argv)
{
    const char *secret_paths[TL_MAX_SECRET_FILES] = {0}, *certificate_path = NULL, *pos_text = NULL,
               *tags[TL_MAX_TAGS] = {0};
    tl_grant grant = {.role = "player"};
    const tl_flag flags[] = {
        {"secret-file", "FILE", "the server's secret; of several, the first signs",
         .text = secret_paths, .max_uses = TL_COUNT(secret_paths), .required = true},
        {"tls-cert", "FILE", "the server's certificate, for clients to expect",
         .text = &certificate_path},
        {"name", "NAME", "the player's entity; a backend needs none", .text = &grant.name},
        {"role", "ROLE", "player, observer or backend", .text = &grant.role},
        {"room", "ROOM", "the room to join, if not main", .text = &grant.room},
        {"prefab", "NAME", "what to join as, if not player", .text = &grant.prefab},
        {"pos", "X,Y,Z", "where the player starts", .text = &pos_text},
        {"tag", "TAG", "a tag for the player; may be repeated", .text = tags,
         .max_uses = TL_COUNT(tags)},
        {"team", "TEAM", "the team of a player or observer", .text = &grant.team},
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
    if ((pos_text || tags[0]) && strcmp(grant.role, "player") != 0)
        return tl_cli_usage_error(&cli, "--pos and --tag are only for --role player");
    if (grant.team && backend)
        return tl_cli_usage_error(&cli, "--team is not for --role backend, which sees everything");
    tl_vec3 pos;
    if (pos_text && !read_position(pos_text, &pos))
        return tl_cli_usage_error(&cli, "--pos is %s, must be three numbers such as 4,0,-2.5",
                                  tl_quote(pos_text).text);
    grant.pos = pos_text ? &pos : NULL;
    grant.tags = tl_texts_before_null(tags, TL_COUNT(tags));
    grant.single_use = !backend;
    if (!grant.seconds)
        grant.seconds = backend ? TL_BACKEND_TOKEN_SECONDS : TL_PLAYER_TOKEN_SECONDS;

    tl_arena *arena = tl_arena_create(NULL);
    exit_status = arena ? print_token(&cli, secret_paths[0], certificate_path, grant, arena)
                        : fail("cannot make it", ENOMEM);
    tl_arena_destroy(arena);
    return exit_status;
}
