#include "cli/session.h"

#include "cli/words.h"
#include "sdk/wishes.h"
#include "token/token.h"
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <tripline/client.h>
#include <unistd.h>

/* A batch of commands is followed by a ping, whose pong says that they have all had their effect.
 * The next batch waits for that, so a script of any length stays within the SDK's limits. */
#define OWN_REF "$cli"
enum { BATCH_LINES = 1000, BATCH_BYTES = 1 << 20, NAP_MS = 5, EVENTS_BETWEEN_NAPS = 10000 };

typedef struct session {
    const options *asked;
    tl_client *client;
    tl_arena *scratch;
    tl_lines input;
    printer printer;
    tl_wishes filter; /* for what the server sends before it has our subscription */
    uint64_t printed;
    bool subscribed, awaits_reply, input_ended;
    bool done, failed;
} session;

TL_PRINTF(2, 3) static void give_up(session *self, const char *format, ...)
{
    va_list arguments;
    tl_error err;
    va_start(arguments, format);
    tl_vfail(&err, TL_ERR_UNKNOWN, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, PROGRAM ": %s\n", err.message);
    self->done = self->failed = true;
}

/* NULL if there is none to be had. */
static const char *token(session *self)
{
    const options *asked = self->asked;
    if (!asked->has_secret)
        return asked->token;
    tl_grant grant = {.role = "backend", .room = asked->room, .seconds = TL_BACKEND_TOKEN_SECONDS};
    tl_value claims = tl_grant_claims(&grant, self->scratch);
    return tl_token_make(&asked->secret, &claims, self->scratch);
}

static void send_or_give_up(session *self, const tl_value *command)
{
    tl_error err;
    if (tl_client_send(self->client, command, &err) != TL_OK)
        give_up(self, "%s", err.message);
}

/* The key makes the SDK send it again over a new link. No room remembers that of a ping. */
static void ask_for_pong(session *self)
{
    tl_value ping = tl_map();
    tl_map_add(self->scratch, &ping, "op", tl_text("ping"));
    tl_map_add(self->scratch, &ping, "ref", tl_text(OWN_REF));
    tl_map_add(self->scratch, &ping, "key", tl_text(OWN_REF));
    send_or_give_up(self, &ping);
    self->awaits_reply = true;
}

static void send_line(session *self, tl_line line)
{
    tl_value command;
    tl_error err;
    if (words_read_line(line, self->scratch, &command, &err) != TL_OK ||
        tl_client_send(self->client, &command, &err) != TL_OK) {
        (void)fprintf(stderr, "stdin:%" PRIu64 ": %s\n", self->input.number, err.message);
        self->failed = true;
    }
    tl_arena_reset(self->scratch);
}

static void send_batch(session *self)
{
    size_t lines = 0, bytes = 0;
    bool more = true;
    tl_line line;
    while (lines < BATCH_LINES && bytes < BATCH_BYTES &&
           (more = tl_lines_next(&self->input, &line))) {
        send_line(self, line);
        lines++;
        bytes += line.size;
    }
    self->input_ended = !more && self->input.ended;
    if (self->input.failure)
        give_up(self, "cannot read the commands: %s", strerror(self->input.failure));
    else if (lines > 0)
        ask_for_pong(self);
}

static void send_more(session *self)
{
    if (self->input_ended) {
        self->done = !self->asked->follow;
    } else if (self->asked->command.kind == TL_NULL) {
        send_batch(self);
    } else {
        send_or_give_up(self, &self->asked->command);
        ask_for_pong(self);
        self->input_ended = true;
    }
}

/* A token's room overrules the one asked for, and commands must not reach a room by surprise. */
static void check_room(session *self, const tl_event *welcome)
{
    const char *room = tl_as_text(tl_get(welcome->details, "room")), *meant = self->asked->room;
    if (room && meant && strcmp(room, meant) != 0)
        give_up(self, "the token is for the room %s, but --room is %s", tl_quote(room).text,
                tl_quote(meant).text);
}

static void take_pong(session *self)
{
    const options *asked = self->asked;
    bool typed = asked->command.kind == TL_NULL && isatty(STDIN_FILENO);
    if (!self->subscribed && (asked->follow || typed))
        (void)fprintf(stderr, PROGRAM ": connected to %s%s\n", asked->address,
                      typed ? ". Type commands, such as: query entity=NAME" : "");
    self->subscribed = true;
    self->awaits_reply = false;
}

static bool is_wanted(const session *self, const tl_event *event)
{
    const tl_wishes *filter = &self->filter;
    if (event->kind == TL_EVENT_WELCOME || event->kind == TL_EVENT_SNAPSHOT)
        return filter->has_events && tl_wishes_cover_kind(filter, event->kind);
    return self->subscribed || event->seq == 0 ||
           (tl_wishes_cover_kind(filter, event->kind) && tl_wishes_cover_names(filter, event));
}

/* A reader that has seen enough, such as `head`, is no failure of one who only follows. */
static void stop_printing(session *self)
{
    if (errno != EPIPE || !self->asked->follow)
        give_up(self, "cannot write the events: %s", strerror(errno));
    self->done = true;
}

static void take_event(session *self, const tl_event *event)
{
    const char *ref = tl_as_text(event->ref);
    if (event->kind == TL_EVENT_PONG && ref && strcmp(ref, OWN_REF) == 0) {
        take_pong(self);
        return;
    }
    if (event->kind == TL_EVENT_WELCOME)
        check_room(self, event);
    if (event->kind == TL_EVENT_ERROR) {
        self->failed = true;
        /* It may be a lost link, and the first token may have expired by now. */
        tl_client_set_token(self->client, token(self), NULL);
    }
    if (self->done || !is_wanted(self, event))
        return;
    if (!printer_print(&self->printer, event, self->scratch))
        stop_printing(self);
    else if (++self->printed == self->asked->count)
        self->done = true;
}

/* Whether it has taken all that there are. */
static bool take_events(session *self)
{
    const tl_event *event = NULL;
    for (int i = 0; i < EVENTS_BETWEEN_NAPS && !self->done; i++) {
        event = tl_client_poll(self->client);
        if (!event)
            break;
        take_event(self, event);
        tl_arena_reset(self->scratch);
    }
    if (!ferror(stdout) && fflush(stdout) != 0)
        stop_printing(self);
    return !event;
}

static void nap(void)
{
    poll(NULL, 0, NAP_MS);
}

static void converse(session *self, const volatile sig_atomic_t *interrupted)
{
    send_or_give_up(self, &self->asked->subscribe);
    ask_for_pong(self);
    while (!self->done && !*interrupted) {
        bool idle = take_events(self);
        tl_error err;
        if (tl_client_failure(self->client, &err) != TL_OK)
            give_up(self, "%s", err.message);
        else if (!self->done && !self->awaits_reply &&
                 tl_client_get_state(self->client) == TL_CLIENT_JOINED)
            send_more(self);
        if (idle && !self->done)
            nap();
    }
    if (!self->done && !self->asked->follow)
        give_up(self, "interrupted");
}

static void leave(tl_client *client)
{
    tl_client_leave(client);
    while (tl_client_get_state(client) != TL_CLIENT_CLOSED)
        if (!tl_client_poll(client))
            nap();
    tl_client_destroy(client);
}

static bool join(session *self)
{
    const options *asked = self->asked;
    tl_error err = {"out of memory"};
    if (self->scratch && tl_wishes_note(&self->filter, &asked->subscribe, self->scratch)) {
        const tl_client_def def = {.address = asked->address,
                                   .room = asked->room,
                                   .role = TL_CLIENT_BACKEND,
                                   .token = token(self),
                                   .timeout_ms = (uint32_t)(asked->timeout * 1000),
                                   .reconnect_ms = asked->follow ? INT64_MAX : -1};
        if (tl_client_create(&def, &self->client, &err) == TL_OK)
            return true;
    }
    give_up(self, "%s", err.message);
    return false;
}

bool session_run(const options *asked, const volatile sig_atomic_t *interrupted)
{
    session self = {.asked = asked,
                    .scratch = tl_arena_create(NULL),
                    .input = {.descriptor = STDIN_FILENO, .never_waits = true},
                    .printer = {.style = asked->style}};
    if (join(&self)) {
        converse(&self, interrupted);
        leave(self.client);
    }
    tl_buffer_release(&self.filter.entities);
    printer_release(&self.printer);
    tl_lines_release(&self.input);
    tl_arena_destroy(self.scratch);
    return !self.failed;
}
