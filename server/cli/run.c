/* tripline run: runs a script of commands with no network or clock, and prints the events. */
#include "base/limits.h"
#include "cli/subcommands.h"
#include "cmdline/cli.h"
#include "cmdline/line_reader.h"
#include "common/limit_flags.h"
#include "common/packets.h"
#include "common/world_loader.h"
#include "host/host_api.h"
#include "schema/commands.h"
#include "schema/session.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct script_run {
    tl_world *world;
    const tl_limits *limits;
    const char *script; /* the script's name, for messages */
    tl_line_reader lines;
    tl_arena *arena; /* holds the current line's commands */
    tl_buffer printed;
    uint64_t last_sender;      /* each `hello` gets an id of its own; the backend's is 0 */
    bool has_pending_commands; /* submitted since the last tick */
    bool saw_error;
    bool stopped; /* by an I/O or memory failure, which has been reported */
} script_run;

static void stop(script_run *run, const char *what, int failure)
{
    if (!run->stopped)
        (void)fprintf(stderr, "tripline run: %s: %s\n", what, strerror(failure));
    run->stopped = true;
}

static void stop_if_out_of_memory(script_run *run, bool out_of_memory)
{
    if (out_of_memory)
        stop(run, "cannot go on", ENOMEM);
}

static void stop_unless_written(script_run *run, bool written)
{
    if (!written)
        stop(run, "cannot write the events", errno);
}

static void print_event(script_run *run, const tl_event *event)
{
    tl_arena_mark mark = tl_arena_save(run->arena);
    tl_value value = tl_event_to_value(run->arena, event);
    tl_buffer *line = &run->printed;
    tl_buffer_clear(line);
    tl_json_write(line, &value);
    tl_buffer_append_byte(line, '\n');
    stop_if_out_of_memory(run, line->failed || tl_arena_failed(run->arena));
    if (!run->stopped)
        stop_unless_written(run, fwrite(line->bytes, 1, line->size, stdout) == line->size);
    tl_arena_rewind(run->arena, mark);
    run->saw_error |= event->kind == TL_EVENT_ERROR;
}

static void run_ticks(script_run *run, uint32_t ticks)
{
    for (; ticks > 0 && !run->stopped; ticks--) {
        if (!run->has_pending_commands && tl_world_is_idle(run->world)) {
            tl_world_skip(run->world, ticks);
            return;
        }
        run->has_pending_commands = false;
        stop_if_out_of_memory(run, tl_world_step(run->world) != TL_OK);
        const tl_event *event;
        for (size_t i = 0; !run->stopped && (event = tl_world_event(run->world, i)); i++)
            print_event(run, event);
    }
}

/* Prints the error with its line number, which the next tick's `error` event lacks. */
static void report_line_error(script_run *run, tl_status status, const tl_error *err)
{
    (void)fprintf(stderr, "%s:%" PRIu64 ": %s\n", run->script, run->lines.line_number,
                  err->message);
    run->saw_error = true;
    stop_if_out_of_memory(run, status == TL_ERR_MEMORY);
}

static void refuse(script_run *run, const tl_value *ref, tl_status status, const tl_error *err)
{
    tl_world_refuse(run->world, 0, ref, status, err->message);
    run->has_pending_commands = true;
    report_line_error(run, status, err);
}

static void print_ok(script_run *run, const tl_value *ref)
{
    print_event(run,
                &(tl_event){.kind = TL_EVENT_OK, .tick = tl_world_tick(run->world), .ref = ref});
}

static void run_step(script_run *run, const tl_value *value)
{
    tl_checker checker = {.arena = run->arena};
    tl_command step;
    if (!tl_command_read(&checker, value, false, &step)) {
        refuse(run, step.ref, checker.status, &checker.error);
        return;
    }
    if (tl_world_tick(run->world) + step.ticks > TL_MAX_TICK) {
        tl_error err;
        refuse(
            run, step.ref,
            tl_fail(&err, TL_ERR_LIMIT, "step: a world has at most %" PRIu64 " ticks", TL_MAX_TICK),
            &err);
        return;
    }
    run_ticks(run, step.ticks);
    if (step.ref)
        print_ok(run, step.ref);
    stop_unless_written(run, fflush(stdout) == 0);
}

static tl_status join(script_run *run, const tl_hello *hello, tl_error *err)
{
    if (!hello->name || hello->role != TL_ROLE_PLAYER)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: a script joins only players, by their `name`");
    if (hello->token)
        return tl_fail(
            err, TL_ERR_BAD_VALUE,
            "hello: a script has no tokens; give a `pos`, or a `prefab` that has the tags");
    const tl_start_def def = {
        hello->name, hello->prefab, .requested_pos = hello->has_pos ? &hello->pos : NULL,
        .requested_yaw = hello->has_yaw ? &hello->yaw : NULL, .is_trusted = true};
    tl_start start;
    tl_status status = tl_world_choose_start(run->world, &def, &start, err);
    if (status != TL_OK)
        return status;
    tl_value fields =
        TL_MAP_OF(run->arena, {"name", tl_text(hello->name)}, {"account", tl_text(hello->name)},
                  {"prefab", tl_text(hello->prefab)}, {"yaw", tl_float(start.yaw)});
    if (start.source != TL_START_NOWHERE)
        tl_map_add(run->arena, &fields, "pos", tl_vector(run->arena, start.pos));
    return tl_world_join(run->world, &fields, ++run->last_sender, err);
}

static void run_hello(script_run *run, const tl_value *value)
{
    tl_checker checker = {.arena = run->arena};
    tl_hello hello;
    tl_status status =
        tl_hello_read(&checker, value, &hello) ? join(run, &hello, &checker.error) : checker.status;
    if (status != TL_OK)
        refuse(run, hello.ref, status, &checker.error);
    else if (hello.ref)
        print_ok(run, hello.ref);
    run->has_pending_commands = true;
}

/* A script cannot listen for `teleported`, so a player's move has the current epoch by default. */
static tl_value players_command(script_run *run, const tl_value *given, const char *player)
{
    tl_value command = tl_map_without(run->arena, given, "as");
    tl_op op = tl_op_of(given);
    if ((op != TL_OP_MOVE && !tl_is_press(op)) || tl_get(given, "epoch"))
        return command;
    uint32_t epoch = tl_world_epoch(run->world, tl_world_find(run->world, player));
    tl_map_add(run->arena, &command, "epoch", tl_int(epoch));
    return command;
}

static void run_command(script_run *run, const tl_value *given)
{
    if (tl_op_of(given) == TL_OP_STEP) {
        run_step(run, given);
        return;
    }
    if (tl_op_of(given) == TL_OP_HELLO) {
        run_hello(run, given);
        return;
    }
    const tl_sender sender = {.player = tl_get_text(given, "as")};
    tl_error err;
    if (!sender.player && tl_get(given, "as")) {
        tl_fail(&err, TL_ERR_BAD_VALUE, "`as` must be a player's name");
        refuse(run, tl_command_ref(given), TL_ERR_BAD_VALUE, &err);
        return;
    }
    tl_value command = sender.player ? players_command(run, given, sender.player) : *given;
    tl_status status = tl_world_submit(run->world, &command, &sender, &err);
    run->has_pending_commands = true;
    if (status != TL_OK)
        report_line_error(run, status, &err);
}

static void run_line(script_run *run, tl_line line)
{
    tl_arena_reset(run->arena);
    tl_value value = tl_null();
    tl_error err;
    tl_status status = tl_line_parse_json(line, run->arena, run->limits->nesting, &value, &err);
    if (status != TL_OK)
        refuse(run, NULL, status, &err);
    else if (value.kind != TL_LIST)
        run_command(run, &value);
    else
        for (uint32_t i = 0; i < value.size && !run->stopped; i++)
            run_command(run, &value.items[i]);
}

static void run_script(script_run *run)
{
    run->arena = tl_arena_create(NULL);
    stop_if_out_of_memory(run, !run->arena);
    tl_line line;
    while (!run->stopped && tl_line_reader_next(&run->lines, &line))
        run_line(run, line);
    if (run->has_pending_commands)
        run_ticks(run, 1);
    stop_unless_written(run, fflush(stdout) == 0);

    tl_arena_destroy(run->arena);
    tl_buffer_release(&run->printed);
    tl_line_reader_release(&run->lines);
}

static void log_line(void *context, const char *line)
{
    (void)context;
    (void)fprintf(stderr, "%s\n", line);
}

static int run_files(const char *world_path, const char *script_path, const tl_limits *limits)
{
    const tl_world_def def = {.log = log_line, .limits = limits};
    script_run run = {.world = tl_load_standalone_world(world_path, def), .limits = limits};
    if (!run.world)
        return TL_EXIT_FAILED;

    bool from_stdin = strcmp(script_path, "-") == 0;
    run.script = from_stdin ? "stdin" : script_path;
    run.lines.descriptor = from_stdin ? STDIN_FILENO : open(script_path, O_RDONLY);
    if (run.lines.descriptor < 0) {
        run.lines.read_errno = errno;
    } else {
        run_script(&run);
        close(run.lines.descriptor);
    }
    if (run.lines.read_errno)
        (void)fprintf(stderr, "%s: cannot read it: %s\n", run.script,
                      strerror(run.lines.read_errno));
    tl_world_destroy(run.world);
    return run.saw_error || run.stopped || run.lines.read_errno ? TL_EXIT_FAILED : TL_EXIT_OK;
}

int tl_run_main(int argc, char **argv)
{
    const char *world = NULL, *script = "-";
    const tl_operand operands[] = {
        {.name = "WORLD", .doc = TL_WORLD_OPERAND_DOC, .text = &world},
        {.name = "SCRIPT",
         .doc = "commands as JSON Lines; standard input if left out or -",
         .text = &script,
         .optional = true}};
    tl_limits limits = tl_default_limits;
    const tl_flag flags[] = {TL_LIMIT_FLAGS(limits)};
    const tl_cli cli = {
        .program = "tripline run",
        .summary =
            "Runs commands against a world, with no network or clock, and prints every event\n"
            "and reply as JSON Lines. {\"op\": \"step\"} runs a tick. The exit status is 1 after\n"
            "any error event.",
        .operands = operands,
        .operand_count = TL_COUNT(operands),
        .flags = flags,
        .flag_count = TL_COUNT(flags),
        .reads_environment = true,
        .skips_env_warnings = true};
    int exit_status;
    return tl_cli_parse(&cli, argc, argv, &exit_status) ? run_files(world, script, &limits)
                                                        : exit_status;
}
