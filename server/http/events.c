/* GET /v1/rooms/ROOM/state and /events. */
#include "http/exchange.h"

#include <inttypes.h>

typedef struct reading {
    tl_value hello;
    uint64_t limit, count;
} reading;

static void hear_snapshot(tl_exchange *self, const tl_value *event)
{
    if (tl_is_event(event, "snapshot"))
        tl_answer_json(self, 200, event);
}

static void ask_for_snapshot(tl_exchange *self)
{
    self->hear = hear_snapshot;
    if (tl_talk_begin(self))
        tl_talk_hello(self, tl_snapshot_hello(self->arena));
}

void tl_serve_state(tl_exchange *self)
{
    tl_if_room_exists(self, ask_for_snapshot);
}

static void hear_for_stream(tl_exchange *self, const tl_value *event)
{
    const tl_value *seq = tl_get(event, "seq");
    if (tl_is_event(event, "welcome")) {
        /* An id without data, so that a reader who has had no event yet still resumes from here. */
        tl_print(&self->out, "id: %" PRId64 "\n\n", seq->integer);
        tl_answer(self, 200, "text/event-stream");
    }
    if (!self->status || !seq || tl_is_event(event, "welcome"))
        return;
    tl_print(&self->out, "id: %" PRId64 "\ndata: ", seq->integer);
    tl_json_write(&self->out, event);
    tl_print(&self->out, "\n\n");
    tl_answer_more(self);
}

static void hear_for_array(tl_exchange *self, const tl_value *event)
{
    reading *state = self->state;
    if (tl_get(event, "seq") && !tl_is_event(event, "welcome")) {
        tl_buffer_append_byte(&self->out, state->count++ ? ',' : '[');
        tl_json_write(&self->out, event);
    }
    if (tl_is_event(event, "pong") || state->count == state->limit) {
        tl_print(&self->out, "%s]\n", state->count ? "" : "[");
        tl_answer(self, 200, TL_JSON);
    } else if (tl_is_event(event, "error") && tl_get(event, "ref")) {
        tl_reject_as(self, TL_ERR_STORAGE, tl_as_text(tl_get(event, "message")));
    }
}

/* The answer to a ping comes after all that the room has had. */
static void ask_for_array(tl_exchange *self)
{
    const reading *state = self->state;
    tl_value ping = tl_map();
    tl_map_add(self->arena, &ping, "op", tl_text("ping"));
    tl_map_add(self->arena, &ping, "ref", tl_int(0));
    self->hear = hear_for_array;
    if (!tl_talk_begin(self))
        return;
    tl_talk_hello(self, state->hello);
    tl_talk_send(self, &ping);
}

static bool read_count(tl_exchange *self, const char *name, const char *text, uint64_t least,
                       uint64_t most, uint64_t *out)
{
    if (!text)
        return true;
    *out = strtoull(text, NULL, 10);
    if (*text && text[strspn(text, "0123456789")] == '\0' && *out >= least && *out <= most)
        return true;
    tl_reject(self, 400, TL_ERR_BAD_VALUE,
              "%s is %s, must be a whole number from %" PRIu64 " to %" PRIu64, name,
              tl_quote(text).text, least, most);
    return false;
}

static tl_value split_at_commas(tl_arena *arena, const char *text)
{
    tl_value words = tl_list();
    for (size_t size; *text; text += size + (text[size] == ',')) {
        size = strcspn(text, ",");
        tl_list_add(arena, &words, tl_text(tl_arena_text(arena, text, size)));
    }
    return words;
}

static bool check_arguments(tl_exchange *self)
{
    for (size_t i = 0; i < self->request.arguments.count; i++) {
        const char *argument = self->request.arguments.items[i];
        const char *name = tl_arena_text(self->arena, argument, strcspn(argument, "="));
        const tl_parameter *known = tl_event_parameters;
        while (known->name && strcmp(name, known->name) != 0)
            known++;
        if (!known->name)
            tl_reject(self, 400, TL_ERR_BAD_VALUE, "this route has no parameter %s",
                      tl_quote(name).text);
        if (!tl_utf8_valid(argument, strlen(argument)))
            tl_reject_as(self, TL_ERR_BAD_VALUE, "a parameter is not UTF-8");
    }
    return !self->status;
}

void tl_serve_events(tl_exchange *self)
{
    const tl_request *request = &self->request;
    bool streams = request->accept && strstr(request->accept, "text/event-stream");
    bool resumes = streams && request->last_event_id;
    const char *given = resumes ? request->last_event_id : tl_argument(self, "after");
    const char *incarnation = tl_argument(self, "incarnation"),
               *kinds = tl_argument(self, "events");
    reading *state = self->state = tl_arena_alloc(self->arena, sizeof *state);
    *state = (reading){tl_map(), .limit = TL_EVENTS_AT_ONCE};
    uint64_t after = 0;
    if (!check_arguments(self) ||
        !read_count(self, resumes ? "Last-Event-ID" : "after", given, 0, UINT64_C(1) << 53,
                    &after) ||
        !read_count(self, "limit", tl_argument(self, "limit"), 1, TL_EVENTS_AT_ONCE, &state->limit))
        return;

    tl_map_add(self->arena, &state->hello, "snapshot", tl_bool(false));
    if (given || incarnation || !streams)
        tl_map_add(self->arena, &state->hello, "after", tl_int((int64_t)after));
    if (incarnation)
        tl_map_add(self->arena, &state->hello, "incarnation", tl_text(incarnation));
    if (kinds)
        tl_map_add(self->arena, &state->hello, "events", split_at_commas(self->arena, kinds));
    self->streaming = streams;
    self->hear = hear_for_stream;
    if (!streams && incarnation)
        ask_for_array(self); /* if the room has closed, that is 410 */
    else if (!streams)
        tl_if_room_exists(self, ask_for_array);
    else if (tl_talk_begin(self))
        tl_talk_hello(self, state->hello);
}
