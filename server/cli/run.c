/* tripline run: runs a script of commands on a fixed clock, and prints the events. */
#include "base/limits.h"
#include "cli/run_clock.h"
#include "cli/script_players.h"
#include "cli/subcommands.h"
#include "cmdline/cli.h"
#include "cmdline/line_reader.h"
#include "common/limit_flags.h"
#include "common/packets.h"
#include "common/world_loader.h"
#include "host/kick_api.h"
#include "schema/commands.h"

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
    tl_script_players players;
    const char *listener;      /* the player whose events are printed, or NULL for all events */
    double start_time;         /* of tick 1; a `step` with `offline` moves it on */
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
    tl_event shown = *event;
    if (run->listener)
        shown.unix_time = 0; /* only backends get it */
    tl_value value = tl_event_to_value(run->arena, &shown);
    tl_buffer *line = &run->printed;
    tl_buffer_clear(line);
    tl_json_write(line, &value);
    tl_buffer_append_byte(line, '\n');
    stop_if_out_of_memory(run, line->failed || tl_arena_failed(run->arena));
    if (!run->stopped)
        stop_unless_written(run, fwrite(line->bytes, 1, line->size, stdout) == line->size);
    tl_arena_rewind(run->arena, mark);
}

static const tl_script_player *listener_of(const script_run *run)
{
    return run->listener ? tl_script_player_named(&run->players, run->listener) : NULL;
}

static void send_to_viewers(void *context, const tl_event *event, tl_viewer *const *viewers,
                            uint32_t count)
{
    const tl_script_player *listener = listener_of(context);
    for (uint32_t i = 0; listener && i < count; i++)
        if (viewers[i] == listener->viewer &&
            (tl_is_reply(event->kind) || listener->event_kinds & TL_EVENT_BIT(event->kind)))
            print_event(context, event);
}

/* Returns false unless the event answers the listener, which no viewer is told. */
static bool print_if_listeners_reply(script_run *run, const tl_event *event, uint64_t sender)
{
    const tl_script_player *listener = listener_of(run);
    bool is_denial = event->kind == TL_EVENT_DENIED;
    if (!listener || sender != listener->sender.id || (event->seq && !is_denial))
        return false;
    tl_event reply = is_denial ? tl_denial_reply(event) : *event;
    print_event(run, &reply);
    return true;
}

static void finish_event(void *context, size_t index)
{
    script_run *run = context;
    const tl_event *event = tl_world_event(run->world, index);
    bool is_error = event->kind == TL_EVENT_ERROR;
    run->saw_error |= is_error;
    if (!run->listener)
        print_event(run, event);
    else if (!print_if_listeners_reply(run, event, tl_world_route(run->world, index)->sender) &&
             is_error)
        (void)fprintf(stderr, "%s: tick %" PRIu64 ": %s\n", run->script, event->tick,
                      event->message);
}

static void disconnect_kicked(script_run *run)
{
    size_t count;
    const tl_kick *kicks = tl_world_kicks(run->world, &count);
    for (size_t i = 0; i < count; i++) {
        if (run->listener && strcmp(kicks[i].name, run->listener) == 0) {
            tl_event error = tl_kick_error(&kicks[i], run->arena);
            error.tick = tl_world_tick(run->world);
            print_event(run, &error);
        }
        tl_script_players_disconnect(&run->players, kicks[i].name);
    }
}

static void run_tick(script_run *run)
{
    run->has_pending_commands = false;
    const tl_event_sink sink = {send_to_viewers, finish_event, run, .kinds = UINT64_MAX};
    stop_if_out_of_memory(run, tl_world_step(run->world) != TL_OK ||
                                   tl_world_route_events(run->world, &sink) != TL_OK);
    if (!run->stopped)
        disconnect_kicked(run);
}

static void run_ticks(script_run *run, uint32_t ticks)
{
    while (ticks > 0 && !run->stopped) {
        uint32_t idle = run->has_pending_commands ? 0 : tl_run_clock_idle_ticks(run->world, ticks);
        if (idle > 0)
            tl_world_skip(run->world, idle);
        else
            run_tick(run);
        ticks -= idle > 0 ? idle : 1;
        tl_run_clock_update(run->world, run->start_time);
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
    tl_world_refuse(run->world, TL_SCRIPT_BACKEND, ref, status, err->message);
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
    run->start_time += step.offline;
    tl_run_clock_update(run->world, run->start_time);
    run_ticks(run, step.ticks);
    if (step.ref)
        print_ok(run, step.ref);
    stop_unless_written(run, fflush(stdout) == 0);
}

static void run_hello(script_run *run, const tl_value *hello)
{
    const char *name = tl_get_text(hello, "name");
    bool is_listener = name && run->listener && strcmp(name, run->listener) == 0;
    tl_value details;
    const tl_event snapshot = {.kind = TL_EVENT_SNAPSHOT,
                               .tick = tl_world_tick(run->world),
                               .seq = tl_world_seq(run->world),
                               .details = &details};
    tl_error err;
    tl_status status = tl_script_players_join(&run->players, hello, run->arena,
                                              is_listener ? &details : NULL, &err);
    const tl_value *ref = tl_command_ref(hello);
    if (status != TL_OK) {
        refuse(run, ref, status, &err);
        return;
    }
    run->has_pending_commands = true;
    if (ref && (is_listener || !run->listener))
        print_ok(run, ref);
    if (is_listener)
        print_event(run, &snapshot);
}

static void submit(script_run *run, const tl_value *command)
{
    tl_error err;
    tl_status status =
        tl_get(command, "as")
            ? tl_script_players_submit(&run->players, command, run->arena, &err)
            : tl_world_submit(run->world, command, &(tl_sender){.id = TL_SCRIPT_BACKEND}, &err);
    run->has_pending_commands = true;
    if (status != TL_OK)
        report_line_error(run, status, &err);
}

static void run_command(script_run *run, const tl_value *command)
{
    tl_op op = tl_op_of(command);
    if (op == TL_OP_STEP)
        run_step(run, command);
    else if (op == TL_OP_HELLO)
        run_hello(run, command);
    else
        submit(run, command);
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
    /* Otherwise a misspelt name would pass for a player who hears nothing. */
    if (run->listener && !listener_of(run) && !run->stopped) {
        (void)fprintf(stderr, "tripline run: --as: no player named %s has joined\n",
                      tl_quote(run->listener).text);
        run->saw_error = true;
    }

    tl_script_players_release(&run->players);
    tl_arena_destroy(run->arena);
    tl_buffer_release(&run->printed);
    tl_line_reader_release(&run->lines);
}

static void log_line(void *context, const char *line)
{
    (void)context;
    (void)fprintf(stderr, "%s\n", line);
}

static int run_files(const char *world_path, const char *script_path, const char *listener,
                     double start_time, const tl_limits *limits)
{
    const tl_world_def def = {.log = log_line, .limits = limits};
    script_run run = {.world = tl_load_standalone_world(world_path, def),
                      .limits = limits,
                      .listener = listener,
                      .start_time = start_time};
    if (!run.world)
        return TL_EXIT_FAILED;
    run.players.world = run.world;
    tl_run_clock_update(run.world, start_time);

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
    const char *world = NULL, *script = "-", *listener = NULL;
    const tl_operand operands[] = {
        {.name = "WORLD", .doc = TL_WORLD_OPERAND_DOC, .text = &world},
        {.name = "SCRIPT",
         .doc = "commands as JSON Lines; standard input if left out or -",
         .text = &script,
         .optional = true}};
    tl_limits limits = tl_default_limits;
    double start_time = TL_RUN_START_TIME;
    const tl_flag flags[] = {{"as", "NAME", "print only what this player hears", .text = &listener},
                             {"unix-time", "SECONDS", "the time of the first tick",
                              .number = &start_time, .min = 1, .max = TL_MAX_UNIX_TIME},
                             TL_LIMIT_FLAGS(limits)};
    const tl_cli cli = {
        .program = "tripline run",
        .summary =
            "Runs commands against a world, on a fixed clock, and prints every event\n"
            "and reply as JSON Lines. {\"op\": \"step\"} runs a tick. The exit status is 1 after\n"
            "any error event.",
        .operands = operands,
        .operand_count = TL_COUNT(operands),
        .flags = flags,
        .flag_count = TL_COUNT(flags),
        .reads_environment = true,
        .skips_env_warnings = true};
    int exit_status;
    return tl_cli_parse(&cli, argc, argv, &exit_status)
               ? run_files(world, script, listener, start_time, &limits)
               : exit_status;
}
