#include "bots/options.h"

#include "base/limits.h"
#include "bots/util/alloc.h"
#include "cmdline/cli.h"

static const char *const patterns[] = {"wander", "crowd", "churn"};

static int interpret_options(const tl_cli *cli, const char *address, const char *pattern_name,
                             bot_options *out)
{
    tl_error err;
    if (tl_node_list_parse(address, &out->nodes, &err) != TL_OK)
        return tl_cli_usage_error(cli, "--connect: %s", err.message);
    if (out->rooms > out->players)
        return tl_cli_usage_error(cli, "--rooms is %u, must be at most --players, which is %u",
                                  out->rooms, out->players);
    if (out->json && out->events)
        return tl_cli_usage_error(cli, "--json and --events both write to stdout: choose one");
    for (size_t i = 0; i < TL_COUNT(patterns); i++) {
        out->pattern = (bot_pattern)i;
        if (strcmp(pattern_name, patterns[i]) == 0)
            return TL_EXIT_OK;
    }
    return tl_cli_usage_error(cli, "--pattern is %s, must be wander, crowd or churn",
                              tl_quote(pattern_name).text);
}

static int load_files(const tl_cli *cli, const char *secret_path, tl_arena *arena, bot_options *out)
{
    out->has_secret = secret_path;
    if (secret_path && !tl_secret_load(&out->secret, secret_path, cli->program))
        return TL_EXIT_FAILED;
    return tl_trust_options_load(&out->trust, cli, secret_path ? &out->secret : NULL, arena);
}

bool bot_options_read(int argc, char **argv, tl_arena *arena, bot_options *out, int *exit_status)
{
    const char *address = TL_DEFAULT_ADDRESS, *pattern_name = patterns[BOT_PATTERN_WANDER];
    const char *secret_paths[TL_MAX_SECRET_FILES] = {0};
    const char **tags = BOT_NEW(arena, const char *, TL_MAX_TAGS);
    const char **teams = BOT_NEW(arena, const char *, BOT_MAX_TEAMS);
    *out = (bot_options){.identity.prefab = "player",
                         .players = 10,
                         .rooms = 1,
                         .seed = 1,
                         .rate = 20,
                         .seconds = 10,
                         .speed = 5,
                         .timeout = 15};
    const tl_flag flags[] = {
        {"connect", "HOST:PORT", "the server, or a cluster's nodes with commas between",
         .text = &address},
        {"world", "WORLD", "the world file that the server is running", .text = &out->world_path,
         .required = true},
        {"secret-file", "FILE", "the server's secret, to make tokens and encrypt with",
         .text = secret_paths, .max_uses = TL_COUNT(secret_paths)},
        tl_fingerprint_flag(&out->trust),
        tl_ca_flag(&out->trust),
        {"allow-plaintext", NULL, "do not encrypt with --secret-file, even beyond loopback",
         .on = &out->trust.allow_plaintext},
        {"players", "N", "bots, each on its own connection", .count = &out->players, .min = 1,
         .max = 50000},
        {"rate", "HZ", "positions that each sends in a second", .number = &out->rate, .min = 1,
         .max = 240},
        {"seconds", "S", "how long to play once all have joined", .number = &out->seconds,
         .min = 0.01, .max = 1e6},
        {"rooms", "N", "rooms to share the bots among", .count = &out->rooms, .min = 1,
         .max = 50000},
        {"ramp", "S", "seconds over which they join", .number = &out->ramp, .max = 1e6},
        {"pattern", "NAME", "wander, crowd (all at one trigger) or churn (leave and rejoin)",
         .text = &pattern_name},
        {"speed", "M/S", "how fast they walk, up to their prefab's max_speed",
         .number = &out->speed, .min = 0.1, .max = 1000},
        {"prefab", "NAME", "the prefab that they join as", .text = &out->identity.prefab},
        {"tag", "TAG", "a tag for every bot; may be repeated", .text = tags,
         .max_uses = TL_MAX_TAGS},
        {"team", "TEAM", "their team; repeat it to deal them out among several", .text = teams,
         .max_uses = BOT_MAX_TEAMS},
        {"seed", "N", "chooses where they start and walk", .count = &out->seed},
        {"timeout", "S", "how long a bot waits for an answer", .number = &out->timeout, .min = 0.1,
         .max = 3600},
        {"allow-unverified", NULL, "succeed even if no crossing could be judged, as for load alone",
         .on = &out->allow_unverified},
        {"json", NULL, "print the summary as one JSON object", .on = &out->json},
        {"events", NULL, "print what each bot does and, with up to 4, hears", .on = &out->events},
        {"quiet", NULL, "show no progress", .on = &out->quiet},
    };
    const tl_cli cli = {
        .program = "tripline-bots",
        .summary =
            "Simulated players that walk a world and check the events that they get.\n"
            "The status is 1 after any missing or unexpected event or failed connection, and\n"
            "if no crossing could be judged.",
        .flags = flags,
        .flag_count = TL_COUNT(flags),
    };
    if (!tl_cli_parse(&cli, argc, argv, exit_status))
        return false;
    out->identity.tags = tl_texts_before_null(tags, TL_MAX_TAGS);
    out->identity.teams = tl_texts_before_null(teams, BOT_MAX_TEAMS);
    *exit_status = interpret_options(&cli, address, pattern_name, out);
    if (*exit_status == TL_EXIT_OK)
        *exit_status = load_files(&cli, secret_paths[0], arena, out);
    return *exit_status == TL_EXIT_OK;
}
