#include "cli/options.h"

#include "cli/command_parser.h"
#include "cmdline/cli.h"
#include "connection/node_list.h"
#include "schema/session.h"
#include <stdlib.h>
#include <unistd.h>

typedef struct raw_options {
    const char *events, *entities, *format, *secret_paths[TL_MAX_SECRET_FILES];
    double positions;
    const char **words;
    size_t word_count;
} raw_options;

static void add_list(tl_value *map, const char *key, const char *comma_list, tl_arena *arena)
{
    if (!comma_list)
        return;
    tl_value list = tl_list();
    size_t size;
    for (const char *item; (item = tl_split(&comma_list, ",", &size));)
        tl_list_add(arena, &list, tl_text(tl_arena_text(arena, item, size)));
    tl_map_add(arena, map, key, list);
}

static int read_filters(const tl_cli *cli, const raw_options *raw, tl_arena *arena,
                        tl_value *subscribe)
{
    *subscribe =
        TL_MAP_OF(arena, {"op", tl_text("subscribe")}, {"positions", tl_float(raw->positions)});
    add_list(subscribe, "events", raw->events, arena);
    add_list(subscribe, "entities", raw->entities, arena);
    tl_checker checker = {.arena = arena};
    if (!tl_subscribe_read(&checker, subscribe, &(tl_subscribe){0}))
        return tl_cli_usage_error(cli, "%s", checker.error.message);
    return TL_EXIT_OK;
}

static bool choose_format(const char *format, cli_format *out)
{
    bool terminal = isatty(STDOUT_FILENO);
    const char *no_colour = getenv("NO_COLOR"), *type = getenv("TERM");
    bool colours = terminal && !(no_colour && *no_colour) && type && strcmp(type, "dumb") != 0;
    bool json = format ? strcmp(format, "json") == 0 : !terminal;
    *out = json ? CLI_FORMAT_JSON : colours ? CLI_FORMAT_COLOURED : CLI_FORMAT_TEXT;
    return json || !format || strcmp(format, "text") == 0;
}

static int interpret_options(const tl_cli *cli, const raw_options *raw, tl_arena *arena,
                             cli_options *out)
{
    tl_error err;
    if (tl_node_list_parse(out->address, &(tl_node_list){0}, &err) != TL_OK)
        return tl_cli_usage_error(cli, "--connect: %s", err.message);
    if (!choose_format(raw->format, &out->format))
        return tl_cli_usage_error(cli, "--format is %s, must be text or json",
                                  tl_quote(raw->format).text);
    if (raw->word_count > 0 &&
        cli_parse_words(raw->words, raw->word_count, arena, &out->command, &err) != TL_OK)
        return tl_cli_usage_error(cli, "%s", err.message);
    out->follow |= out->count > 0;
    out->secret_path = out->token ? NULL : raw->secret_paths[0];
    if (out->secret_path && !tl_secret_load(&out->secret, out->secret_path, PROGRAM))
        return TL_EXIT_FAILED;
    int status =
        tl_trust_options_load(&out->trust, cli, out->secret_path ? &out->secret : NULL, arena);
    return status == TL_EXIT_OK ? read_filters(cli, raw, arena, &out->subscribe) : status;
}

bool cli_options_read(int argc, char **argv, tl_arena *arena, cli_options *out, int *exit_status)
{
    *out = (cli_options){.address = TL_DEFAULT_ADDRESS};
    const char **words = tl_arena_alloc(arena, (size_t)argc * sizeof *words);
    raw_options raw = {.words = words};
    const tl_operand command = {"COMMAND",
                                "OP KEY=VALUE..., or JSON. Without it, one per line from stdin",
                                words, .optional = true};
    const tl_flag flags[] = {
        {"connect", "HOST:PORT", "the server, or a cluster's nodes with commas between",
         .text = &out->address},
        {"room", "ROOM", "the room, if not main", .text = &out->room},
        {"token", "TOKEN", "a backend's token, or a player's", .text = &out->token},
        {"secret-file", "FILE", "the server's secret, to make a token and encrypt with",
         .text = raw.secret_paths, .max_uses = TL_COUNT(raw.secret_paths)},
        tl_fingerprint_flag(&out->trust),
        tl_ca_flag(&out->trust),
        {"allow-plaintext", NULL, "send a token without `srv` unencrypted, even beyond loopback",
         .on = &out->trust.allow_plaintext},
        {"events", "KIND,...", "print only these kinds, and replies", .text = &raw.events},
        {"entities", "NAME,...", "print only events that name one of these", .text = &raw.entities},
        {"positions", "HZ", "also print where things have moved", .number = &raw.positions,
         .max = 240},
        {"follow", NULL, "keep printing after the last command, and reconnect if needed",
         .on = &out->follow},
        {"count", "N", "follow until this many lines are printed", .count = &out->count, .min = 1},
        {"format", "FORMAT", "text or json; by default text on a terminal, otherwise json",
         .text = &raw.format},
        {"timeout", "S", "how long the server may be silent: 10, or 2 in a cluster",
         .number = &out->timeout, .min = 0.1, .max = 3600},
    };
    const tl_cli cli = {
        .program = PROGRAM,
        .summary = "Sends commands to a room as a backend, and prints its events and replies.\n"
                   "    " PROGRAM " why entity=gate object=ann\n"
                   "    " PROGRAM " --follow --events enter,exit",
        .operands = &command,
        .operand_count = 1,
        .last_operand_count = &raw.word_count,
        .flags = flags,
        .flag_count = TL_COUNT(flags),
        .reads_environment = true,
        .skips_env_warnings = true,
    };
    *exit_status = TL_EXIT_FAILED;
    if (!words || !tl_cli_parse(&cli, argc, argv, exit_status))
        return false;
    *exit_status = interpret_options(&cli, &raw, arena, out);
    return *exit_status == TL_EXIT_OK;
}
