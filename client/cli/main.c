/* tripline-cli: joins a room as a backend, sends it commands, and prints its events. */
#include "cli/command_parser.h"
#include "cli/options.h"
#include "cmdline/cli.h"
#include "cmdline/signals.h"
#include "sdk/subscriptions.h"
#include "token/server_key.h"
#include "token/token.h"
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <tripline/client.h>
#include <unistd.h>

/* Each batch of commands is followed by a ping with this ref, whose pong shows that they have all
 * taken effect. The next batch waits for it, so a long script stays within the SDK's limits. */
#define SYNC_REF "$cli"
enum { BATCH_LINES = 1000, BATCH_BYTES = 1 << 20, IDLE_SLEEP_MS = 5, MAX_EVENTS_PER_PASS = 10000 };

typedef struct cli_session {
    const cli_options *options;
    tl_client *client;
    tl_secret secret; /* the options' at first, and then what their file last held */
    tl_fingerprint server_key;
    tl_arena *scratch;
    tl_line_reader input;
    tl_buffer output_line;
    tl_subscriptions filter; /* for events that arrive before the server has subscribed us */
    uint64_t printed;
    bool is_player; /* by its token */
    bool has_joined, subscribed, awaits_pong, input_ended;
    bool done, failed;
} cli_session;

TL_PRINTF(2, 3) static void fail(cli_session *self, const char *format, ...)
{
    va_list arguments;
    tl_error err;
    va_start(arguments, format);
    tl_vfail(&err, TL_ERR_UNKNOWN, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, PROGRAM ": %s\n", err.message);
    self->done = self->failed = true;
}

/* Returns the given token, a new one signed with the secret, or NULL if there is neither. */
static const char *make_token(cli_session *self)
{
    const cli_options *options = self->options;
    if (!options->secret_path)
        return options->token;
    tl_grant grant = {.role = "backend",
                      .room = options->room,
                      .seconds = TL_BACKEND_TOKEN_SECONDS,
                      .server = self->server_key.hex};
    tl_value claims = tl_grant_claims(&grant, self->scratch);
    return tl_token_make(&self->secret, &claims, self->scratch);
}

/* The server may come back with another secret. A file that is being replaced changes nothing. */
static void reread_secret(cli_session *self)
{
    tl_secret secret = self->secret;
    tl_error problem;
    if (tl_secret_read_again(&secret, self->options->secret_path, &problem) != TL_OK ||
        tl_secret_equal(&secret, &self->secret) ||
        tl_server_key_fingerprint(&secret, NULL, &self->server_key, NULL) != TL_OK)
        return;
    self->secret = secret;
    tl_client_set_token(self->client, make_token(self), NULL);
}

static void send_or_fail(cli_session *self, const tl_value *command)
{
    tl_error err;
    if (tl_client_send(self->client, command, &err) != TL_OK)
        fail(self, "%s", err.message);
}

/* The idempotency key makes the SDK resend the ping after a reconnect. Rooms do not store it, and
 * refuse it from a player. */
static void send_sync_ping(cli_session *self)
{
    tl_value ping = TL_MAP_OF(self->scratch, {"op", tl_text("ping")}, {"ref", tl_text(SYNC_REF)});
    if (!self->is_player)
        tl_map_add(self->scratch, &ping, "key", tl_text(SYNC_REF));
    send_or_fail(self, &ping);
    self->awaits_pong = true;
}

static void send_line(cli_session *self, tl_line line)
{
    tl_value command;
    tl_error err;
    if (cli_parse_line(line, self->scratch, &command, &err) != TL_OK ||
        tl_client_send(self->client, &command, &err) != TL_OK) {
        (void)fprintf(stderr, "stdin:%" PRIu64 ": %s\n", self->input.line_number, err.message);
        self->failed = true;
    }
    tl_arena_reset(self->scratch);
}

static void send_batch(cli_session *self)
{
    size_t lines = 0, bytes = 0;
    bool more = true;
    tl_line line;
    while (lines < BATCH_LINES && bytes < BATCH_BYTES &&
           (more = tl_line_reader_next(&self->input, &line))) {
        send_line(self, line);
        lines++;
        bytes += line.size;
    }
    self->input_ended = !more && self->input.ended;
    if (self->input.read_errno)
        fail(self, "cannot read the commands: %s", strerror(self->input.read_errno));
    else if (lines > 0)
        send_sync_ping(self);
}

static void send_more(cli_session *self)
{
    if (self->input_ended) {
        self->done = !self->options->follow;
    } else if (self->options->command.kind == TL_NULL) {
        send_batch(self);
    } else {
        send_or_fail(self, &self->options->command);
        send_sync_ping(self);
        self->input_ended = true;
    }
}

/* A token's room overrides --room, and commands must not reach the wrong room unnoticed. */
static void fail_if_wrong_room(cli_session *self, const tl_event *welcome)
{
    const char *room = tl_get_text(welcome->details, "room");
    const char *requested = self->options->room;
    if (room && requested && strcmp(room, requested) != 0)
        fail(self, "the token is for the room %s, but --room is %s", tl_quote(room).text,
             tl_quote(requested).text);
}

/* The first ping waits for the role, and a player's ping is lost with its connection. */
static void handle_welcome(cli_session *self, const tl_event *welcome)
{
    fail_if_wrong_room(self, welcome);
    self->is_player = welcome->entity != NULL;
    if (!self->has_joined || (self->is_player && self->awaits_pong))
        send_sync_ping(self);
    self->has_joined = true;
}

static void handle_sync_pong(cli_session *self)
{
    const cli_options *options = self->options;
    bool is_interactive = options->command.kind == TL_NULL && isatty(STDIN_FILENO);
    if (!self->subscribed && (options->follow || is_interactive))
        (void)fprintf(stderr, PROGRAM ": connected to %s%s\n", options->address,
                      is_interactive ? ". Type commands, such as: query entity=NAME" : "");
    self->subscribed = true;
    self->awaits_pong = false;
}

static bool is_wanted(const cli_session *self, const tl_event *event)
{
    const tl_subscriptions *filter = &self->filter;
    if (event->kind == TL_EVENT_WELCOME || event->kind == TL_EVENT_SNAPSHOT)
        return filter->has_events && tl_subscriptions_match_kind(filter, event->kind);
    return self->subscribed || event->seq == 0 ||
           (tl_subscriptions_match_kind(filter, event->kind) &&
            tl_subscriptions_match_entities(filter, event));
}

/* With --follow it is not a failure if the reader, such as `head`, closes the pipe. */
static void handle_write_error(cli_session *self)
{
    if (errno != EPIPE || !self->options->follow)
        fail(self, "cannot write the events: %s", strerror(errno));
    self->done = true;
}

static void handle_event(cli_session *self, const tl_event *event)
{
    const char *ref = tl_as_text(event->ref);
    if (event->kind == TL_EVENT_PONG && ref && strcmp(ref, SYNC_REF) == 0) {
        handle_sync_pong(self);
        return;
    }
    if (event->kind == TL_EVENT_WELCOME)
        handle_welcome(self, event);
    if (event->kind == TL_EVENT_ERROR) {
        self->failed = true;
        /* The error may be a lost connection, and the first token may have expired by now. */
        tl_client_set_token(self->client, make_token(self), NULL);
    }
    if (self->done || !is_wanted(self, event))
        return;
    if (!cli_print_event(event, self->options->format, &self->output_line, self->scratch))
        handle_write_error(self);
    else if (++self->printed == self->options->count)
        self->done = true;
}

/* Returns true if no more events are waiting. */
static bool drain_events(cli_session *self)
{
    const tl_event *event = NULL;
    for (int i = 0; i < MAX_EVENTS_PER_PASS && !self->done; i++) {
        event = tl_client_poll(self->client);
        if (!event)
            break;
        handle_event(self, event);
        tl_arena_reset(self->scratch);
    }
    if (!ferror(stdout) && fflush(stdout) != 0)
        handle_write_error(self);
    return !event;
}

static void run_until_done(cli_session *self, const volatile sig_atomic_t *interrupted)
{
    send_or_fail(self, &self->options->subscribe);
    while (!self->done && !*interrupted) {
        bool idle = drain_events(self);
        tl_client_state state = tl_client_get_state(self->client);
        tl_error err;
        if (tl_client_failure(self->client, &err) != TL_OK)
            fail(self, "%s", err.message);
        else if (state == TL_CLIENT_RECONNECTING && self->options->secret_path)
            reread_secret(self);
        else if (state == TL_CLIENT_JOINED && !self->done && !self->awaits_pong)
            send_more(self);
        if (idle && !self->done)
            poll(NULL, 0, IDLE_SLEEP_MS);
    }
    if (!self->done && !self->options->follow)
        fail(self, "interrupted");
}

static void leave(tl_client *client)
{
    tl_client_leave(client);
    while (tl_client_get_state(client) != TL_CLIENT_CLOSED)
        if (!tl_client_poll(client))
            poll(NULL, 0, IDLE_SLEEP_MS);
    tl_client_destroy(client);
}

static bool join(cli_session *self)
{
    const cli_options *options = self->options;
    tl_error err = {"out of memory"};
    if (self->scratch &&
        tl_subscriptions_record(&self->filter, &options->subscribe, self->scratch)) {
        const tl_client_def def = {.address = options->address,
                                   .room = options->room,
                                   .role = TL_CLIENT_BACKEND,
                                   .token = make_token(self),
                                   .timeout_ms = (uint32_t)(options->timeout * 1000),
                                   .reconnect_ms = options->follow ? INT64_MAX : -1,
                                   .fingerprint = options->trust.fingerprint,
                                   .ca_pem = options->trust.ca_pem,
                                   .allow_plaintext = options->trust.allow_plaintext};
        if (tl_client_create(&def, &self->client, &err) == TL_OK)
            return true;
    }
    fail(self, "%s", err.message);
    return false;
}

static bool cli_session_run(const cli_options *options, const volatile sig_atomic_t *interrupted)
{
    cli_session self = {.options = options,
                        .secret = options->secret,
                        .server_key = options->trust.secret_key,
                        .scratch = tl_arena_create(NULL),
                        .input = {.descriptor = STDIN_FILENO, .nonblocking = true}};
    if (join(&self)) {
        run_until_done(&self, interrupted);
        leave(self.client);
    }
    tl_buffer_release(&self.filter.entities);
    tl_buffer_release(&self.output_line);
    tl_line_reader_release(&self.input);
    tl_arena_destroy(self.scratch);
    return !self.failed;
}

int main(int argc, char **argv)
{
    tl_arena *arena = tl_arena_create(NULL);
    cli_options options;
    int status = TL_EXIT_FAILED;
    if (arena && cli_options_read(argc, argv, arena, &options, &status)) {
        signal(SIGPIPE, SIG_IGN);
        status = cli_session_run(&options, tl_catch_interrupts()) ? TL_EXIT_OK : TL_EXIT_FAILED;
    }
    tl_arena_destroy(arena);
    return status;
}
