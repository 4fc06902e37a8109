#include "schema/routes.h"

#include "base/base.h"

static const tl_route_parameter_spec event_parameters[] = {
    {"after", "integer",
     "The last `seq` seen. Without it, an array starts at 1 and a stream starts with the next "
     "event."},
    {"incarnation", "string", "The room's `incarnation` that `after` refers to."},
    {"events", "string",
     "The kinds of event to return, separated by commas. By default all but `collider_*`."},
    {"limit", "integer", "The maximum number of events in an array, up to 100,000."},
    {0}};

static const tl_route_parameter_spec history_parameters[] = {
    {"entities", "string", "Only events about one of these entities, separated by commas."},
    {"events", "string", "Only these kinds of event, separated by commas."},
    {"contains", "string", "Only events that contain all of these texts, separated by commas."},
    {"before", "integer", "Only events with a lower `seq`, such as the last response's `cursor`."},
    {"after", "integer", "Only events with a higher `seq`."},
    {"limit", "integer", "The maximum number of events, up to 1,000. The default is 100."},
    {0}};

const tl_route_spec tl_routes[] = {
    [TL_ROUTE_HEALTH] = {"GET", "/healthz", "health",
                         "Whether the server is healthy. It is not while it shuts down or cannot "
                         "write to its storage.",
                         .response = "health", .statuses = "200 503", .is_public = true},
    [TL_ROUTE_METRICS] = {"GET", "/metrics", "metrics", "Metrics in the Prometheus text format.",
                          .statuses = "200"},
    [TL_ROUTE_OPENAPI] = {"GET", "/v1/openapi.json", "describe", "This description.",
                          .statuses = "200"},
    [TL_ROUTE_STATUS] = {"GET", "/v1/status", "getStatus",
                         "Why rooms are paused, and the faults of a world file that was not "
                         "reloaded. It never waits for a room or for storage.",
                         .response = "status", .statuses = "200"},
    [TL_ROUTE_ROOMS] = {"GET", "/v1/rooms", "listRooms", "The rooms that are open or stored.",
                        .response = "rooms", .statuses = "200 503"},
    [TL_ROUTE_COMMANDS] = {"POST", "/v1/rooms/{room}/commands", "sendCommands",
                           "Submits a command or an array of commands, and responds after their "
                           "tick with one reply for each. The room is created on first use.",
                           "commands", "events", .statuses = "200 307 400 410 413 415 503"},
    [TL_ROUTE_STATE] = {"GET", "/v1/rooms/{room}/state", "getState", "The room's snapshot.",
                        .response = "event_snapshot", .statuses = "200 307 404 410 503"},
    [TL_ROUTE_EVENTS] = {"GET", "/v1/rooms/{room}/events", "getEvents",
                         "Past events as an array, or with `Accept: text/event-stream` a live "
                         "stream, for which the room is created on first use.",
                         .response = "events", .statuses = "200 307 400 404 410 503",
                         .parameters = event_parameters},
    [TL_ROUTE_HISTORY] = {"GET", "/v1/rooms/{room}/history", "searchHistory",
                          "The newest past events that pass the filters, oldest first.",
                          .response = "event_result", .statuses = "200 307 400 404 410 503",
                          .parameters = history_parameters},
    [TL_ROUTE_PUT_ROOM] =
        {"PUT", "/v1/rooms/{room}", "putRoom",
         "Creates a room from the world file in the body, or reloads an existing room from it.",
         "world", "loaded", "200 201 307 400 410 413 415 503", .takes_yaml = true},
    [TL_ROUTE_DELETE_ROOM] = {"DELETE", "/v1/rooms/{room}", "deleteRoom",
                              "Closes a room, with exits for its players, and deletes its state.",
                              .statuses = "204 307 404 503"},
    [TL_ROUTE_WEBSOCKET] = {"GET", "/v1/ws", "connect",
                            "A WebSocket with the messages of the ENet protocol: MessagePack in "
                            "binary frames, or JSON in text frames. The token goes in `hello`.",
                            .statuses = "101 400 426", .is_public = true},
};

const char *tl_http_phrase(int status)
{
    static const char *const phrases[] = {[101] = "Switching Protocols",
                                          [200] = "OK",
                                          [201] = "Created",
                                          [204] = "No Content",
                                          [307] = "Temporary Redirect",
                                          [400] = "Bad Request",
                                          [401] = "Unauthorized",
                                          [403] = "Forbidden",
                                          [404] = "Not Found",
                                          [405] = "Method Not Allowed",
                                          [410] = "Gone",
                                          [413] = "Content Too Large",
                                          [415] = "Unsupported Media Type",
                                          [426] = "Upgrade Required",
                                          [431] = "Request Header Fields Too Large",
                                          [503] = "Service Unavailable"};
    return (size_t)status < TL_COUNT(phrases) && phrases[status] ? phrases[status] : "";
}
