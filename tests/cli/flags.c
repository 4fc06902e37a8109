/* Tests the flag parser on a table with one flag of each kind. */
#include "cmdline/cli.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *world, *script, *address = "localhost:7";
static uint32_t clients = 4000;
static double rate;
static bool watch;

static const tl_operand operands[] = {{"WORLD", "a level", &world, false},
                                      {"SCRIPT", "commands", &script, true}};
static tl_flag flags[] = {
    {.name = "listen", .value_name = "HOST:PORT", .text = &address, .doc = "where to wait"},
    {.name = "max-clients", .value_name = "N", .count = &clients, .min = 1, .max = 1e6},
    {.name = "rate", .value_name = "HZ", .number = &rate},
    {.name = "watch", .on = &watch}};
static const tl_cli cli = {.program = "game host",
                           .summary = "Hosts.",
                           .operands = operands,
                           .operand_count = TL_COUNT(operands),
                           .flags = flags,
                           .flag_count = TL_COUNT(flags),
                           .reads_environment = true};

enum { CONTINUES = -1 };
static char printed[2000]; /* on stdout and stderr */

static int parse(const char *line)
{
    static char words[200];
    char *argv[20] = {"host"};
    int argc = 1;
    snprintf(words, sizeof words, "%s", line);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;

    FILE *capture = tmpfile();
    int out = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO), status;
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    bool continues = tl_cli_parse(&cli, argc, argv, &status);
    dup2(out, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    rewind(capture);
    printed[fread(printed, 1, sizeof printed - 1, capture)] = '\0';
    fclose(capture);
    return continues ? CONTINUES : status;
}

#define ASSERT_PRINTED(words) ck_assert_msg(strstr(printed, words), "printed: %s", printed)

START_TEST(flags_and_operands_mix_in_any_order)
{
    ck_assert_int_eq(parse("--watch w.yaml --rate 2.5 --listen=a=b -- --odd"), CONTINUES);
    ck_assert(watch && rate == 2.5 && clients == 4000);
    ck_assert_str_eq(address, "a=b");
    ck_assert_str_eq(world, "w.yaml");
    ck_assert_str_eq(script, "--odd");
    ck_assert_str_eq(printed, "");
}
END_TEST

static const char *const mistakes[][2] = {
    {"", "game host: WORLD is missing\nSee `game host --help`.\n"},
    {"a b c", "unexpected argument \"c\""},
    {"w --lisen=x", "unknown flag \"--lisen\"; did you mean --listen?"},
    {"w --max_clients 1", "did you mean --max-clients?"},
    {"w -watch", "did you mean --watch?"},
    {"w --zzz\x1b", "unknown flag \"--zzz\\x1b\"\n"},
    {"w --listen", "--listen needs a value: --listen HOST:PORT"},
    {"w --listen --watch", "--listen needs a value"},
    {"w --max-clients 0", "--max-clients is \"0\", must be a whole number from 1 to 1000000"},
    {"w --max-clients -1", "must be a whole number"},
    {"w --max-clients 1.5", "must be a whole number"},
    {"w --max-clients 4294967297", "must be a whole number"},
    {"w --rate 2,5", "--rate is \"2,5\", must be a number, 0 or more"},
    {"w --rate nan", "must be a number"},
    {"w --rate=", "must be a number"},
    {"w --watch=maybe", "must be true or false"},
};

START_TEST(a_mistake_is_a_usage_error_that_names_it)
{
    ck_assert_int_eq(parse(mistakes[_i][0]), TL_EXIT_USAGE);
    ASSERT_PRINTED(mistakes[_i][1]);
}
END_TEST

START_TEST(the_environment_gives_what_the_command_line_does_not)
{
    setenv("TRIPLINE_MAX_CLIENTS", "12", 1);
    setenv("TRIPLINE_WATCH", "1", 1);
    setenv("TRIPLINE_RATE", "overruled", 1);
    setenv("TRIPLINE_LISTEN", "", 1);
    ck_assert_int_eq(parse("w --rate 3"), CONTINUES);
    ck_assert(clients == 12 && watch && rate == 3);
    ck_assert_str_eq(address, "localhost:7");
    ck_assert_int_eq(parse("w"), TL_EXIT_USAGE);
    ASSERT_PRINTED("TRIPLINE_RATE is \"overruled\"");
}
END_TEST

START_TEST(a_misspelt_variable_is_warned_of_and_a_foreign_one_is_not)
{
    setenv("TRIPLINE_SERVICE_HOST", "x", 1);
    setenv("TRIPLINE_MAX_CLIENT", "12", 1);
    ck_assert_int_eq(parse("w"), CONTINUES);
    ck_assert_str_eq(printed, "game host: warning: \"TRIPLINE_MAX_CLIENT\" is ignored; did you "
                              "mean TRIPLINE_MAX_CLIENTS?\n");
}
END_TEST

START_TEST(a_required_flag_may_come_from_either_place)
{
    flags[2].required = true;
    ck_assert_int_eq(parse("w"), TL_EXIT_USAGE);
    ASSERT_PRINTED("--rate HZ is missing");
    setenv("TRIPLINE_RATE", "1", 1);
    ck_assert_int_eq(parse("w"), CONTINUES);
}
END_TEST

START_TEST(help_shows_the_defaults_whatever_else_was_typed)
{
    ck_assert_int_eq(parse("--max-clients 5 --nonsense --help"), TL_EXIT_OK);
    ASSERT_PRINTED("usage: game host WORLD [SCRIPT] [FLAG...]\n");
    ASSERT_PRINTED("where to wait (default localhost:7)\n");
    ASSERT_PRINTED("(default 4000)\n");
    ck_assert_int_eq(parse("--version"), TL_EXIT_OK);
    ck_assert_str_eq(printed, "game " TL_VERSION "\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, flags_and_operands_mix_in_any_order);
    tcase_add_loop_test(tests, a_mistake_is_a_usage_error_that_names_it, 0, TL_COUNT(mistakes));
    tcase_add_test(tests, the_environment_gives_what_the_command_line_does_not);
    tcase_add_test(tests, a_misspelt_variable_is_warned_of_and_a_foreign_one_is_not);
    tcase_add_test(tests, a_required_flag_may_come_from_either_place);
    tcase_add_test(tests, help_shows_the_defaults_whatever_else_was_typed);
}
