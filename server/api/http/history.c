/* GET /v1/rooms/ROOM/history: searches a room's past events. One `history` command reads only a
 * little, so that it cannot delay a tick. This route repeats it until it has enough events. */
#include "api/http/exchange.h"

#include "schema/session.h"

enum { MAX_COMMANDS = 256, MAX_RESPONSE_BYTES = 4 << 20 };

typedef struct history_request {
    tl_value filters;
    uint64_t limit, before; /* `before` is 0 for the present */
    uint32_t commands_sent;
    tl_value newest_first;
} history_request;

static void ask_for_page(tl_http_exchange *self)
{
    history_request *state = self->state;
    tl_value command =
        TL_MAP_OF(self->arena, {"op", tl_text("history")}, {"ref", tl_int(0)},
                  {"limit", tl_int((int64_t)(state->limit - state->newest_first.size))});
    if (state->before)
        tl_map_add(self->arena, &command, "before", tl_int((int64_t)state->before));
    tl_map_add_all(self->arena, &command, &state->filters);
    state->commands_sent++;
    tl_room_request_send(&self->driver, command);
}

static void respond_with_events(tl_http_exchange *self, const tl_value *last_page)
{
    const history_request *state = self->state;
    tl_value events = tl_list();
    for (uint32_t i = state->newest_first.size; i-- > 0;)
        tl_list_add(self->arena, &events, state->newest_first.items[i]);
    tl_value result = tl_map_without(self->arena, last_page, "ref");
    *(tl_value *)tl_get(&result, "events") = events;
    tl_http_respond_json(self, 200, &result);
}

static void add_page(tl_http_exchange *self, const tl_value *page)
{
    history_request *state = self->state;
    const tl_value *events = tl_get(page, "events"), *cursor = tl_get(page, "cursor");
    for (uint32_t i = events->size; i-- > 0;)
        tl_list_add(self->arena, &state->newest_first,
                    tl_value_copy(self->arena, &events->items[i]));
    tl_json_write(&self->out, events); /* only to measure them */
    if (cursor && state->newest_first.size < state->limit && state->commands_sent < MAX_COMMANDS &&
        self->out.size < MAX_RESPONSE_BYTES) {
        state->before = (uint64_t)cursor->integer;
        tl_http_exchange_defer(self, ask_for_page);
    } else {
        respond_with_events(self, page);
    }
}

static void on_event(tl_http_exchange *self, const tl_value *event)
{
    if (tl_is_event(event, "result"))
        add_page(self, event);
    else if (tl_is_event(event, "error") && tl_get(event, "ref"))
        tl_http_reject_as(self, tl_status_of(tl_get_text(event, "code")),
                          tl_get_text(event, "message"));
}

static void join_room(tl_http_exchange *self)
{
    self->on_event = on_event;
    if (!tl_http_connect(self))
        return;
    tl_room_request_send_hello(&self->driver, tl_hello_without_events(self->arena, false));
    ask_for_page(self);
}

void tl_http_serve_history(tl_http_exchange *self)
{
    static const char *const lists[] = {"entities", "events", "contains"};
    const tl_http_request *request = &self->request;
    history_request *state = self->state = tl_arena_alloc(self->arena, sizeof *state);
    *state = (history_request){tl_map(), TL_DEFAULT_HISTORY_EVENTS, .newest_first = tl_list()};
    uint64_t after = 0, highest = UINT64_C(1) << 53;
    if (!tl_http_check_parameters(self) ||
        !tl_http_read_count(self, "before", tl_http_request_parameter(request, "before"), 1,
                            highest, &state->before) ||
        !tl_http_read_count(self, "after", tl_http_request_parameter(request, "after"), 0, highest,
                            &after) ||
        !tl_http_read_count(self, "limit", tl_http_request_parameter(request, "limit"), 1,
                            TL_MAX_HISTORY_EVENTS, &state->limit))
        return;

    tl_map_add(self->arena, &state->filters, "after", tl_int((int64_t)after));
    for (size_t i = 0; i < TL_COUNT(lists); i++) {
        const char *text = tl_http_request_parameter(request, lists[i]);
        if (text)
            tl_map_add(self->arena, &state->filters, lists[i],
                       tl_http_split_at_commas(self->arena, text));
    }
    tl_http_if_room_exists(self, join_room, tl_http_reject_missing_room);
}
