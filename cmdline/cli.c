/* Parses the command line and the environment according to a program's tl_cli. */
#include "cmdline/cli.h"
#include "cmdline/help.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

extern char **environ;

enum { MAX_FLAGS = 64 };

typedef struct parser {
    const tl_cli *cli;
    bool given[MAX_FLAGS];
    size_t operands;
} parser;

int tl_cli_usage_error(const tl_cli *cli, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", cli->program);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nSee `%s --help`.\n", cli->program);
    va_end(arguments);
    return TL_EXIT_USAGE;
}

#define USAGE_ERROR(cli, ...) (tl_cli_usage_error(cli, __VA_ARGS__), false)

static bool set_switch(const tl_cli *cli, const tl_flag *flag, const char *label, const char *value)
{
    static const char *const off_and_on[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; i < TL_COUNT(off_and_on); i++) {
        if (strcasecmp(value, off_and_on[i]) == 0) {
            *flag->on = i % 2;
            return true;
        }
    }
    return USAGE_ERROR(cli, "%s is %s, must be true or false", label, tl_quote(value).text);
}

static bool set_number(const tl_cli *cli, const tl_flag *flag, const char *label, const char *value)
{
    bool bounded = flag->min != 0 || flag->max != 0;
    double max = bounded && flag->max >= flag->min ? flag->max : INFINITY;
    if (flag->count && max > UINT32_MAX)
        max = UINT32_MAX;

    char *end;
    double number = strtod(value, &end);
    if (end != value && !*end && isfinite(number) && number >= flag->min && number <= max) {
        if (flag->number) {
            *flag->number = number;
            return true;
        }
        if (flag->count && number == (uint32_t)number) {
            *flag->count = (uint32_t)number;
            return true;
        }
    }
    if (isinf(max))
        return USAGE_ERROR(cli, "%s is %s, must be a number, %.10g or more", label,
                           tl_quote(value).text, flag->min);
    return USAGE_ERROR(cli, "%s is %s, must be a %s from %.10g to %.10g", label,
                       tl_quote(value).text, flag->count ? "whole number" : "number", flag->min,
                       max);
}

/* `label` is the flag or environment variable as the user wrote it, for error messages. */
static bool set_flag(parser *self, const tl_flag *flag, const char *label, const char *value)
{
    self->given[flag - self->cli->flags] = true;
    if (flag->on)
        return set_switch(self->cli, flag, label, value ? value : "true");
    if (!value)
        return USAGE_ERROR(self->cli, "%s needs a value: %s %s", label, label,
                           tl_flag_value_name(flag));
    if (!flag->text)
        return set_number(self->cli, flag, label, value);
    size_t index = 0;
    while (flag->max_uses && flag->text[index])
        if (++index == flag->max_uses)
            return USAGE_ERROR(self->cli, "%s may be given %zu times", label, flag->max_uses);
    flag->text[index] = value;
    return true;
}

/* Returns the flag named `suggestion->word`. If there is none, it returns NULL and `suggestion` has
 * the closest name. */
static const tl_flag *find_flag(const tl_cli *cli, tl_suggestion *suggestion)
{
    for (size_t i = 0; i < cli->flag_count; i++) {
        if (strcmp(cli->flags[i].name, suggestion->word) == 0)
            return &cli->flags[i];
        tl_suggestion_consider(suggestion, cli->flags[i].name);
    }
    return NULL;
}

static bool report_unknown_flag(const tl_cli *cli, const char *argument, tl_suggestion *suggestion)
{
    tl_suggestion_consider(suggestion, "help");
    tl_suggestion_consider(suggestion, "version");
    if (suggestion->best)
        return USAGE_ERROR(cli, "unknown flag %s; did you mean --%s?", tl_quote(argument).text,
                           suggestion->best);
    return USAGE_ERROR(cli, "unknown flag %s", tl_quote(argument).text);
}

/* Advances `*at` if the flag takes the next argument as its value. */
static bool read_flag(parser *self, char **argv, int argc, int *at)
{
    const char *argument = argv[*at], *value = strchr(argument, '=');
    tl_flag_text label;
    snprintf(label.text, sizeof label.text, "%.*s", (int)strcspn(argument, "="), argument);

    for (size_t i = 0; i < self->cli->flag_count; i++)
        if (label.text[1] && label.text[1] == self->cli->flags[i].letter && !label.text[2])
            snprintf(label.text, sizeof label.text, "--%s", self->cli->flags[i].name);

    size_t dashes = strspn(label.text, "-");
    tl_suggestion suggestion = {.word = label.text + dashes};
    const tl_flag *flag = find_flag(self->cli, &suggestion);
    if (flag && dashes != 2)
        suggestion = (tl_suggestion){.word = flag->name, .best = flag->name};
    if (!flag || dashes != 2)
        return report_unknown_flag(self->cli, label.text, &suggestion);

    if (value)
        value++;
    else if (!flag->on && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    return set_flag(self, flag, label.text, value);
}

static bool read_operand(parser *self, const char *argument)
{
    if (self->operands == self->cli->operand_count)
        return USAGE_ERROR(self->cli, "unexpected argument %s", tl_quote(argument).text);
    if (self->cli->last_operand_count && self->operands + 1 == self->cli->operand_count)
        self->cli->operands[self->operands].text[(*self->cli->last_operand_count)++] = argument;
    else
        *self->cli->operands[self->operands++].text = argument;
    return true;
}

static bool read_arguments(parser *self, int argc, char **argv)
{
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        if (!flags_ended && strcmp(argv[at], "--") == 0) {
            flags_ended = true;
            continue;
        }
        bool is_flag = !flags_ended && argv[at][0] == '-' && argv[at][1];
        if (!(is_flag ? read_flag(self, argv, argc, &at) : read_operand(self, argv[at])))
            return false;
    }
    return true;
}

static size_t variable_count(const tl_flag *flag)
{
    return flag->max_uses ? flag->max_uses : 1;
}

/* A flag that may be repeated goes on in TRIPLINE_FLAG_2, TRIPLINE_FLAG_3 and so on. */
static tl_flag_text variable_name(const tl_flag *flag, size_t index)
{
    tl_flag_text name = tl_flag_env_name(flag->name);
    size_t length = strlen(name.text);
    if (index > 0)
        snprintf(name.text + length, sizeof name.text - length, "_%zu", index + 1);
    return name;
}

static bool is_known_variable(const tl_cli *cli, const char *name)
{
    for (const tl_flag *flag = cli->flags; flag < cli->flags + cli->flag_count; flag++)
        for (size_t i = 0; i < variable_count(flag); i++)
            if (strcmp(variable_name(flag, i).text, name) == 0)
                return true;
    return false;
}

/* This only warns, because other programs and Kubernetes' service links use the same prefix. */
static void warn_if_misspelt(const tl_cli *cli, const char *variable)
{
    if (!tl_after_prefix(variable, TL_ENV_PREFIX))
        return;
    tl_flag_text written, name;
    snprintf(written.text, sizeof written.text, "%.*s", (int)strcspn(variable, "="), variable);
    name = written;
    for (char *c = name.text; *c; c++)
        *c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));

    tl_suggestion suggestion = {.word = name.text + strlen(TL_ENV_PREFIX)};
    const tl_flag *flag = find_flag(cli, &suggestion);
    const char *intended = flag ? flag->name : suggestion.best;
    if (intended && !is_known_variable(cli, written.text))
        fprintf(stderr, "%s: warning: %s is ignored; did you mean %s?\n", cli->program,
                tl_quote(written.text).text, tl_flag_env_name(intended).text);
}

static bool read_variables(parser *self, const tl_flag *flag)
{
    for (size_t i = 0; i < variable_count(flag); i++) {
        tl_flag_text variable = variable_name(flag, i);
        const char *value = getenv(variable.text);
        /* Compose files and CI systems pass an unset variable on as an empty one. */
        if (value && *value && !set_flag(self, flag, variable.text, value))
            return false;
    }
    return true;
}

static bool read_environment(parser *self)
{
    for (char **variable = environ; !self->cli->skips_env_warnings && variable && *variable;
         variable++)
        warn_if_misspelt(self->cli, *variable);
    for (size_t i = 0; i < self->cli->flag_count; i++)
        if (!self->given[i] && !read_variables(self, &self->cli->flags[i]))
            return false;
    return true;
}

static bool check_required(const parser *self)
{
    const tl_cli *cli = self->cli;
    if (self->operands < cli->operand_count && !cli->operands[self->operands].optional)
        return USAGE_ERROR(cli, "%s is missing", cli->operands[self->operands].name);
    for (size_t i = 0; i < cli->flag_count; i++)
        if (cli->flags[i].required && !self->given[i])
            return USAGE_ERROR(cli, "--%s %s is missing", cli->flags[i].name,
                               tl_flag_value_name(&cli->flags[i]));
    return true;
}

/* This runs before parsing, so the help shows the defaults and appears despite other mistakes. */
static bool handle_help_or_version(const tl_cli *cli, int argc, char **argv)
{
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
        if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
            tl_print_help(cli);
            return true;
        }
        if (strcmp(argv[at], "--version") == 0) {
            printf("%.*s " TL_VERSION "\n", (int)strcspn(cli->program, " "), cli->program);
            return true;
        }
    }
    return false;
}

bool tl_cli_parse(const tl_cli *cli, int argc, char **argv, int *exit_status)
{
    assert(cli->flag_count <= MAX_FLAGS);
    if (handle_help_or_version(cli, argc, argv)) {
        *exit_status = fflush(stdout) == 0 ? TL_EXIT_OK : TL_EXIT_FAILED;
        return false;
    }
    parser self = {.cli = cli};
    bool usable = read_arguments(&self, argc, argv) &&
                  (!cli->reads_environment || read_environment(&self)) && check_required(&self);
    *exit_status = usable ? TL_EXIT_OK : TL_EXIT_USAGE;
    return usable;
}
