/* The store's methods, and its life. */
#include "storage/jetstream/room_log.h"

#include "common/loop.h"

#define LAST_CHANCE (2 * TL_SECOND)

enum { CHAPTER_PAGES = 64, MARKS_IN_RETENTION = 4, LEAST_RETENTION = 8 };

double tl_jetstream_retention(double history)
{
    return history > LEAST_RETENTION ? history : LEAST_RETENTION;
}

/* Where NATS does not answer, the room may exist, and whoever goes on to open it hears the cause.
 */
static bool may_exist(tl_nats *nats, const char *key)
{
    tl_room_log_state spine;
    return tl_room_log_fetch_state(nats, key, &spine, NULL) != TL_OK || spine.exists;
}

/* It only tells none from some. */
static tl_store_entry_id newest(tl_store *store, const char *room)
{
    return may_exist(((tl_jetstream *)store)->nats, tl_nats_escape(room).text);
}

static void each_room(tl_store *store, tl_room_visitor *visit, void *context)
{
    tl_nats *nats = ((tl_jetstream *)store)->nats;
    tl_nats_keys keys;
    size_t recent;
    tl_room_log_list_keys(nats, &keys, &recent, NULL);
    char room[TL_MAX_NAME + 1];
    for (size_t i = 0; i < keys.count; i++)
        if (tl_nats_unescape(keys.items[i], room) &&
            (i >= recent || may_exist(nats, keys.items[i])))
            visit(context, room);
    tl_nats_keys_release(&keys);
}

static tl_status each_backlog(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err)
{
    return tl_archive_read_backlog(((tl_jetstream *)store)->nats, room, visit, context, err);
}

/* Forgetting is tl_jetstream_trim's, which one node does for all. */
static bool forget(tl_store *store, int64_t before, int64_t now)
{
    (void)before, (void)now;
    tl_jetstream_write_states((tl_jetstream *)store, TL_SECOND / 2);
    return false;
}

uint64_t tl_jetstream_unpublished_bytes(tl_store *store)
{
    tl_jetstream *self = (tl_jetstream *)store;
    uv_mutex_lock(&self->lock);
    uint64_t bytes = self->unpublished;
    uv_mutex_unlock(&self->lock);
    return bytes;
}

void tl_jetstream_flush(tl_store *store)
{
    for (uint64_t due = tl_now() + LAST_CHANCE;
         tl_jetstream_unpublished_bytes(store) && tl_now() < due;)
        uv_sleep(1);
    tl_jetstream_write_states((tl_jetstream *)store, 0);
}

static void close_store(tl_store *store)
{
    tl_jetstream *self = (tl_jetstream *)store;
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_signal(&self->news_came);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->herald);
    for (size_t i = 0; i < self->busy.count; i++)
        tl_room_log_release(self->busy.items[i]);
    while (self->books.count > 0)
        tl_room_log_close(self->books.items[0]);
    tl_nats_pipeline_close(&self->courier);
    tl_nats_pipeline_close(&self->heralds_courier);
    uv_mutex_destroy(&self->writing);
    uv_mutex_destroy(&self->lock);
    uv_mutex_destroy(&self->level_lock);
    uv_cond_destroy(&self->news_came);
    tl_name_map_release(&self->by_room);
    tl_buffer_release(&self->level_bytes);
    free(self->busy.items);
    free(self->books.items);
    free(self->called.items);
    free(self);
}

tl_store *tl_jetstream_open(tl_nats *nats, const tl_config *config)
{
    static const tl_store_methods methods = {
        .newest = newest,
        .each_room = each_room,
        .each_backlog = each_backlog,
        .write = tl_jetstream_write,
        .trim = forget,
        .close = close_store,
        .open_room_reader = tl_room_reader_open,
    };
    tl_jetstream *self = TL_NEW(tl_jetstream, 1);
    *self = (tl_jetstream){
        .store = {&methods, .medium = "NATS", .max_segment_batches = CHAPTER_PAGES},
        .nats = nats,
        .courier.nats = nats,
        .heralds_courier.nats = nats,
        .keepalive = tl_duration(tl_jetstream_retention(config->history) / MARKS_IN_RETENTION),
        .level_bytes.allocator = tl_aborting_allocator,
    };
    self->store.max_backlog_part_bytes = tl_nats_max_data(nats);
    tl_uv_require(uv_mutex_init(&self->writing), "make a lock");
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_mutex_init(&self->level_lock), "make a lock");
    tl_uv_require(uv_cond_init(&self->news_came), "make a wake-up signal");
    tl_uv_require(uv_thread_create(&self->herald, tl_publisher_run, self), "start a thread");
    return &self->store;
}
