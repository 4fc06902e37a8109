/* Opens and closes the JetStream store, and implements its smaller methods. */
#include "storage/jetstream/room_log.h"

#define FLUSH_TIMEOUT (2 * TL_SECOND)

enum { MAX_SEGMENT_BATCHES = 64, KEEPALIVES_PER_RETENTION = 4, MIN_RETENTION_SECONDS = 8 };

double tl_jetstream_retention(double history)
{
    return history > MIN_RETENTION_SECONDS ? history : MIN_RETENTION_SECONDS;
}

/* If NATS does not answer, this returns true. A caller that then opens the room gets the error. */
static bool may_exist(tl_nats *nats, const char *escaped_room)
{
    tl_room_log_state state;
    return tl_room_log_fetch_state(nats, escaped_room, &state, NULL) != TL_OK || state.exists;
}

/* Returns only 0 or 1. The real id comes from a room reader. */
static tl_store_entry_id newest(tl_store *store, const char *room)
{
    return may_exist(((tl_jetstream *)store)->nats, tl_nats_escape(room).text);
}

static void list_rooms(tl_store *store, tl_strings *out)
{
    tl_nats *nats = ((tl_jetstream *)store)->nats;
    tl_strings escaped_rooms;
    size_t in_journal;
    tl_room_log_list_rooms(nats, &escaped_rooms, &in_journal, NULL);
    char room[TL_MAX_NAME + 1];
    for (size_t i = 0; i < escaped_rooms.count; i++)
        if (tl_nats_unescape(escaped_rooms.items[i], room) &&
            (i >= in_journal || may_exist(nats, escaped_rooms.items[i])))
            tl_strings_add(out, room);
    tl_strings_release(&escaped_rooms);
}

static tl_status each_backlog(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err)
{
    return tl_archive_read_backlog(((tl_jetstream *)store)->nats, room, visit, context, err);
}

/* The `trim` method. One node trims for all, with tl_jetstream_trim, so this drops nothing. */
static bool write_due_states(tl_store *store, int64_t before, int64_t now)
{
    (void)before, (void)now;
    tl_jetstream_write_states((tl_jetstream *)store, TL_SECOND / 2);
    return false;
}

uint64_t tl_jetstream_unpublished_bytes(tl_store *store)
{
    tl_jetstream *self = (tl_jetstream *)store;
    uv_mutex_lock(&self->thread.lock);
    uint64_t bytes = self->unpublished_bytes;
    uv_mutex_unlock(&self->thread.lock);
    return bytes;
}

void tl_jetstream_flush(tl_store *store)
{
    uint64_t deadline = tl_now() + FLUSH_TIMEOUT;
    while (tl_jetstream_unpublished_bytes(store) && tl_now() < deadline)
        uv_sleep(1);
    tl_jetstream_write_states((tl_jetstream *)store, 0);
}

static void close_store(tl_store *store)
{
    tl_jetstream *self = (tl_jetstream *)store;
    tl_thread_stop(&self->thread);

    TL_EACH (log, self->busy)
        tl_room_log_release(*log);
    while (self->logs.count > 0)
        tl_room_log_close(self->logs.items[0]);
    tl_nats_pipeline_close(&self->pipeline);
    tl_nats_pipeline_close(&self->publisher_pipeline);
    uv_mutex_destroy(&self->write_lock);
    uv_mutex_destroy(&self->level_lock);
    tl_thread_release(&self->thread);
    tl_name_map_release(&self->by_room);
    tl_buffer_release(&self->cached_level_bytes);
    free(self->busy.items);
    free(self->logs.items);
    free(self->publishing.items);
    free(self);
}

tl_store *tl_jetstream_open(tl_nats *nats, const tl_config *config)
{
    static const tl_store_methods methods = {
        .newest = newest,
        .list_rooms = list_rooms,
        .each_backlog = each_backlog,
        .write = tl_jetstream_write,
        .trim = write_due_states,
        .close = close_store,
        .open_room_reader = tl_room_reader_open,
    };
    double retention = tl_jetstream_retention(config->history);
    tl_jetstream *self = TL_NEW(tl_jetstream, 1);
    *self = (tl_jetstream){
        .store = {&methods, "NATS", MAX_SEGMENT_BATCHES, tl_nats_max_data(nats),
                  .clock = tl_journal_clock_starting_at(tl_wall_time_ms())},
        .nats = nats,
        .pipeline.nats = nats,
        .publisher_pipeline.nats = nats,
        .keepalive_interval = tl_duration(retention / KEEPALIVES_PER_RETENTION),
        .cached_level_bytes.allocator = tl_aborting_allocator,
    };
    tl_mutex_init(&self->write_lock);
    tl_mutex_init(&self->level_lock);
    tl_thread_init(&self->thread);
    tl_thread_start(&self->thread, tl_publisher_run, self);
    return &self->store;
}
