/* The routes that manage rooms: GET /v1/rooms, and PUT and DELETE /v1/rooms/ROOM. Calls to the
 * store run on libuv's thread pool, because they may block. */
#include "api/http/exchange.h"

#include "common/world_loader.h"
#include "room/core/world_override.h"
#include "storage/storage.h"

static bool is_open(const tl_frontend *frontend, const char *name)
{
    const tl_directory_entry *room = tl_directory_find(&frontend->directory, name);
    return (strcmp(name, TL_MAIN_ROOM) == 0 && !frontend->ownership) ||
           (room && !room->deleted && !room->evicted_at &&
            tl_gauge_get(&frontend->room_gauges[room->number].open));
}

/* A deleted room stays in the store until the deletion is durable. Until then it counts as missing,
 * because reading it would recreate it. A second DELETE is the exception: it waits for the same
 * outcome as the first. */
static bool exists(const tl_http_exchange *self)
{
    const tl_frontend *frontend = self->http->frontend;
    const tl_directory_entry *room = tl_directory_find(&frontend->directory, self->driver.room);
    bool is_being_deleted = room && room->deleted && self->route != TL_ROUTE_DELETE_ROOM;
    return (self->is_stored && !is_being_deleted) || strcmp(self->driver.room, TL_MAIN_ROOM) == 0 ||
           is_open(frontend, self->driver.room);
}

static void look_in_store(tl_http_exchange *self)
{
    tl_store *store = self->http->storage ? self->http->storage->store : NULL;
    self->is_stored = store && store->methods->newest(store, self->driver.room) != 0;
}

void tl_http_reject_missing_room(tl_http_exchange *self)
{
    tl_http_reject(self, 404, TL_ERR_NOT_FOUND, "there is no room %s",
                   tl_quote(self->driver.room).text);
}

static void continue_if_found(tl_http_exchange *self)
{
    (exists(self) ? self->then : self->otherwise)(self);
}

void tl_http_if_room_exists(tl_http_exchange *self, tl_http_fn *then, tl_http_fn *otherwise)
{
    self->then = then;
    self->otherwise = otherwise;
    if (self->http->storage && !is_open(self->http->frontend, self->driver.room))
        tl_http_exchange_run_blocking(self, look_in_store, continue_if_found);
    else
        continue_if_found(self);
}

typedef struct room_list {
    tl_strings names;
    tl_name_map owners; /* node names, by room */
    tl_status status;   /* of listing the owners */
    tl_error why;
} room_list;

static void add_owner(void *context, const tl_node_instance *holder, const char *room)
{
    tl_http_exchange *self = context;
    tl_peer_liveness liveness =
        tl_peers_liveness(self->http->frontend->ownership->cluster->peers, holder, NULL);
    if (liveness == TL_PEER_ALIVE || liveness == TL_PEER_SILENT)
        tl_name_map_put(&((room_list *)self->state)->owners, tl_arena_strdup(self->arena, room),
                        tl_arena_strdup(self->arena, holder->name));
}

static void list_stored(tl_http_exchange *self)
{
    tl_store *store = self->http->storage->store;
    const tl_room_ownership *ownership = self->http->frontend->ownership;
    room_list *all = self->state;
    store->methods->list_rooms(store, &all->names);
    if (ownership)
        all->status =
            tl_lease_index_list(ownership->cluster->nats, NULL, add_owner, self, &all->why);
}

static tl_value describe(tl_http_exchange *self, const char *name)
{
    static const tl_room_gauges closed;
    const tl_frontend *frontend = self->http->frontend;
    const tl_directory_entry *entry = tl_directory_find(&frontend->directory, name);
    const tl_room_gauges *gauges = !is_open(frontend, name) ? &closed
                                   : entry                  ? &frontend->room_gauges[entry->number]
                                                            : frontend->room_gauges;
    double tick_ms = (double)tl_gauge_get(&gauges->tick_time) / TL_MILLISECOND;
    tl_value room =
        TL_MAP_OF(self->arena, {"room", tl_text(name)}, {"open", tl_bool(gauges != &closed)},
                  {"players", tl_int((int64_t)tl_gauge_get(&gauges->players))},
                  {"backends", tl_int((int64_t)tl_gauge_get(&gauges->backends))},
                  {"tick_ms", tl_float(tick_ms)});
    const char *owner = tl_name_map_get(&((room_list *)self->state)->owners, name);
    if (owner)
        tl_map_add(self->arena, &room, "node", tl_text(owner));
    return room;
}

static void respond_with_rooms(tl_http_exchange *self)
{
    room_list *all = self->state;
    const tl_frontend *frontend = self->http->frontend;
    tl_strings_add(&all->names, TL_MAIN_ROOM);
    TL_EACH (room, frontend->directory.by_number)
        if (*room && is_open(frontend, (*room)->name))
            tl_strings_add(&all->names, (*room)->name);
    tl_strings_sort(&all->names);
    tl_value rooms = tl_list();
    for (size_t i = 0; i < all->names.count; i++)
        if ((i == 0 || strcmp(all->names.items[i], all->names.items[i - 1]) != 0) &&
            (!self->driver.only_room || strcmp(all->names.items[i], self->driver.only_room) == 0))
            tl_list_add(self->arena, &rooms, describe(self, all->names.items[i]));
    if (all->status != TL_OK)
        tl_http_reject_as(self, TL_ERR_STORAGE, all->why.message);
    tl_http_respond_json(self, 200, &rooms);
    tl_strings_release(&all->names);
    tl_name_map_release(&all->owners);
}

void tl_http_serve_rooms(tl_http_exchange *self)
{
    self->state = tl_arena_zeroed(self->arena, sizeof(room_list));
    if (self->http->storage)
        tl_http_exchange_run_blocking(self, list_stored, respond_with_rooms);
    else
        respond_with_rooms(self);
}

typedef struct upload {
    tl_world_override *override; /* NULL if the world file has a fault */
    tl_value lines;              /* the file's faults and warnings */
    bool existed;
} upload;

static void load_upload(tl_http_exchange *self)
{
    upload *state = self->state;
    look_in_store(self);
    tl_world_def def = {.limits = &self->http->config->limits};
    char *faults = NULL;
    size_t size;
    FILE *report = tl_must_alloc(open_memstream(&faults, &size));
    tl_buffer_reserve(&self->body, 1);
    tl_world_source source = {"body", report, self->body.bytes, self->body.size};
    tl_loaded_level level;
    tl_world *trial = tl_load_world(source, &def, &level);
    if (trial)
        state->override = tl_world_override_create(level.arena, *level.value);
    tl_world_template_destroy(level.world_template); /* one room has no other to share with */
    tl_world_destroy(trial);

    (void)fclose(report);
    state->lines = tl_http_lines_of(self->arena, tl_must_alloc(faults));
    free(faults);
}

static void refuse_world(tl_http_exchange *self, tl_value faults)
{
    const char *first = "the world has a fault";
    for (uint32_t i = faults.size; i-- > 0;)
        if (!strstr(faults.items[i].text, ": warning: "))
            first = faults.items[i].text;
    tl_value error = tl_api_error(self->arena, TL_ERR_BAD_VALUE, first);
    tl_map_add(self->arena, &error, "faults", faults);
    tl_http_respond_json(self, 400, &error);
}

/* With storage, the welcome is sent only after the new world is durable. */
static void on_welcome(tl_http_exchange *self, const tl_value *event)
{
    const upload *state = self->state;
    if (!tl_is_event(event, "welcome"))
        return;
    tl_value answer =
        TL_MAP_OF(self->arena, {"room", tl_text(self->driver.room)},
                  {"incarnation", *tl_get(event, "incarnation")}, {"warnings", state->lines});
    tl_http_respond_json(self, state->existed ? 200 : 201, &answer);
}

static void drop_world(tl_http_exchange *self)
{
    tl_world_override_destroy(((upload *)self->state)->override);
}

static void assign_world(tl_http_exchange *self)
{
    upload *state = self->state;
    tl_http *http = self->http;
    if (tl_storage_is_stalled(http->storage))
        tl_http_reject_as(self, TL_ERR_STORAGE, "the server cannot store anything now");
    if (self->status || !tl_http_connect(self)) {
        drop_world(self);
        return;
    }
    state->existed = exists(self);
    self->on_event = on_welcome;
    tl_error why;
    tl_status status = tl_frontend_assign_world(http->frontend, &self->driver.connection,
                                                self->driver.room, state->override, &why);
    if (status == TL_OK)
        tl_room_request_send_hello(&self->driver, tl_hello_without_events(self->arena, false));
    else
        tl_http_reject_as(self, status, why.message);
}

static void assign_if_valid(tl_http_exchange *self)
{
    const upload *state = self->state;
    if (state->override)
        tl_http_if_room_is_local(self, assign_world, drop_world);
    else
        refuse_world(self, state->lines);
}

void tl_http_serve_put_room(tl_http_exchange *self)
{
    upload *state = self->state = tl_arena_alloc(self->arena, sizeof *state);
    *state = (upload){.lines = tl_list()};
    if (self->body.size == 0)
        tl_http_reject_as(self, TL_ERR_BAD_VALUE, "the body is empty, and must be a world file");
    else
        tl_http_exchange_run_blocking(self, load_upload, assign_if_valid);
}

static void on_deleted(void *context, tl_status status)
{
    tl_http_exchange *self = context;
    if (status == TL_OK)
        tl_http_respond(self, 204, NULL);
    else
        tl_http_reject_as(self, status,
                          "the server closed, or lost the room, before the deletion was stored");
    tl_http_exchange_release(self);
}

static void delete_room(tl_http_exchange *self)
{
    if (self->http->frontend->ownership && !tl_http_authorize(self, true))
        return;
    tl_error why;
    tl_status status =
        tl_frontend_delete_room(self->http->frontend, self->driver.room, on_deleted, self, &why);
    if (status == TL_OK)
        self->references++;
    else
        tl_http_reject_as(self, status, why.message);
}

static void delete_if_local(tl_http_exchange *self)
{
    tl_http_if_room_is_local(self, delete_room, NULL);
}

void tl_http_serve_delete_room(tl_http_exchange *self)
{
    tl_http_if_room_exists(self, delete_if_local, tl_http_reject_missing_room);
}
