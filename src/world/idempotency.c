/* Stores each idempotency key with its first reply, so that a repeated command runs only once. */
#include "world/idempotency.h"

#include "schema/events.h"
#include "world/world.h"

enum { SMALLEST_CHUNK = 1 << 10, LARGEST_CHUNK = 256 << 10 };

/* Most replies are a plain `ok`, for which the tick is all that has to be kept. */
typedef struct key_record {
    uint64_t tick;                 /* the tick of the reply */
    uint64_t last_tick;            /* the last tick in which it must be kept */
    uint32_t key_size, reply_size; /* reply_size is 0 for a plain `ok` */
    uint8_t bytes[];               /* the packed key, then the packed reply */
} key_record;

/* Records are stored back to back in chunks, since a room may have millions and the oldest always
 * expires first. */
typedef struct chunk {
    tl_list_link link;
    size_t start, end, capacity;
    _Alignas(key_record) uint8_t bytes[];
} chunk;

/* A key whose command has no reply yet. Repeats from the same tick wait for that reply. */
typedef struct pending {
    tl_packed_key key;
    TL_ARRAY(tl_reply_target) repeats; /* in the events' arena */
} pending;

static size_t record_size(size_t contents)
{
    return (sizeof(key_record) + contents + _Alignof(key_record) - 1) & ~(_Alignof(key_record) - 1);
}

static size_t size_of(const key_record *record)
{
    return record_size((size_t)record->key_size + record->reply_size);
}

static key_record *record_at(chunk *in, size_t offset)
{
    return (key_record *)(in->bytes + offset);
}

static tl_packed_key pack_key(tl_world *world, const tl_value *key)
{
    /* An encoder may write a whole number as an integer or a float. Both are the same key. */
    bool is_whole = key->kind == TL_FLOAT && fabs(key->number) < 0x1p63 &&
                    key->number == (double)(int64_t)key->number;
    tl_value plain = is_whole ? tl_int((int64_t)key->number) : *key;
    return tl_pack_key(world->scratch, &plain);
}

static uint64_t hash_of(tl_packed_key key)
{
    return tl_hash(key.bytes, key.size);
}

static bool record_has_key(const void *item, const void *key)
{
    const key_record *record = item;
    return tl_packed_keys_equal((tl_packed_key){record->bytes, record->key_size},
                                *(const tl_packed_key *)key);
}

static bool pending_has_key(const void *item, const void *key)
{
    return tl_packed_keys_equal(((const pending *)item)->key, *(const tl_packed_key *)key);
}

static const key_record *find_record(const tl_world *world, tl_packed_key key)
{
    return tl_table_find(&world->idempotency.by_key, hash_of(key), record_has_key, &key);
}

static pending *find_pending(const tl_world *world, tl_packed_key key)
{
    return tl_table_find(&world->idempotency.pending, hash_of(key), pending_has_key, &key);
}

static uint64_t new_last_tick(const tl_world *world)
{
    return world->tick + tl_seconds_to_ticks(world, TL_IDEMPOTENCY_SECONDS);
}

/* Expired keys are trimmed well below the size limit, because every checkpoint holds all keys. */
static void expire_old_records(tl_world *world)
{
    tl_idempotency_store *all = &world->idempotency;
    while (all->bytes > TL_IDEMPOTENCY_TRIM_BYTES && all->chunks.first) {
        chunk *first = TL_FIRST(all->chunks, chunk, link);
        const key_record *oldest = record_at(first, first->start);
        if (oldest->last_tick >= world->tick)
            return;
        tl_table_remove(&all->by_key, hash_of((tl_packed_key){oldest->bytes, oldest->key_size}),
                        oldest);
        all->bytes -= size_of(oldest);
        first->start += size_of(oldest);
        if (first->start == first->end) {
            tl_list_remove(&all->chunks, &first->link);
            tl_heap_free(&world->heap, first);
        }
    }
}

static key_record *allocate(tl_world *world, size_t size)
{
    tl_idempotency_store *all = &world->idempotency;
    chunk *last = TL_CONTAINER_OF(all->chunks.last, chunk, link);
    if (!last || size > last->capacity - last->end) {
        size_t usual = all->bytes < LARGEST_CHUNK ? all->bytes + SMALLEST_CHUNK : LARGEST_CHUNK;
        size_t capacity = size > usual / 4 ? size : usual;
        last = tl_heap_alloc(&world->heap, sizeof *last + capacity);
        last->capacity = capacity;
        tl_list_append(&all->chunks, &last->link);
    }
    all->bytes += size;
    last->end += size;
    return record_at(last, last->end - size);
}

static void store_record(tl_world *world, tl_packed_key key, const tl_event *reply,
                         uint64_t last_tick)
{
    bool is_plain = reply->kind == TL_EVENT_OK && !reply->details;
    tl_value value = is_plain ? tl_null() : tl_event_to_value(world->scratch, reply);
    size_t reply_size = is_plain ? 0 : tl_value_pack(&value, NULL);
    key_record *added = allocate(world, record_size(key.size + reply_size));
    *added = (key_record){reply->tick, last_tick, (uint32_t)key.size, (uint32_t)reply_size};
    memcpy(added->bytes, key.bytes, key.size);
    if (!is_plain)
        tl_value_pack(&value, added->bytes + key.size);
    tl_table_add(world->heap_allocator, &world->idempotency.by_key, hash_of(key), added);
}

/* Without a `ref`, an `ok` is not sent. A repeated reply keeps its original `tick`. */
static void send_reply(tl_world *world, tl_event reply, const tl_value *ref, tl_event_scope scope)
{
    if (!ref && reply.kind == TL_EVENT_OK)
        return;
    reply.ref = tl_event_copy_value(world, ref);
    tl_append_event(world, &reply, &scope);
}

static void answer_again(tl_world *world, const key_record *record, tl_reply_target to)
{
    tl_arena *arena = world->events->arena;
    tl_event reply = {.kind = TL_EVENT_OK, .tick = record->tick};
    if (record->reply_size > 0) {
        tl_value value = tl_value_unpack(arena, record->bytes + record->key_size);
        tl_event_from_value(arena, &value, &reply, NULL);
    }
    send_reply(world, reply, to.ref, (tl_event_scope){.sender = to.sender});
}

bool tl_idempotency_answer_repeat(tl_world *world, const tl_value *key, tl_reply_target reply)
{
    tl_packed_key bytes = pack_key(world, key);
    const key_record *record = find_record(world, bytes);
    pending *first = record ? NULL : find_pending(world, bytes);
    if (record)
        answer_again(world, record, reply);
    if (first) {
        reply.ref = tl_event_copy_value(world, reply.ref);
        TL_APPEND_IN(world->events->arena, first->repeats) = reply;
    }
    return record || first;
}

/* The wrapped ref is [key], or [key, the sender's own ref]. */
static const tl_value *wrap_ref(tl_arena *arena, const tl_value *key, const tl_value *sender_ref)
{
    tl_value *ref = tl_arena_alloc(arena, sizeof *ref);
    *ref = tl_list();
    tl_list_add(arena, ref, *key);
    if (sender_ref)
        tl_list_add(arena, ref, *sender_ref);
    return ref;
}

tl_status tl_idempotency_register(tl_world *world, const tl_value *key, tl_reply_target *reply,
                                  tl_error *err)
{
    tl_idempotency_store *all = &world->idempotency;
    expire_old_records(world);
    if (all->bytes >= TL_MAX_IDEMPOTENCY_BYTES)
        return tl_fail(err, TL_ERR_LIMIT,
                       "the room's %d MiB for keys are full of ones that are under an hour old; "
                       "nothing was done, and this `key` may be sent again later",
                       TL_MAX_IDEMPOTENCY_BYTES >> 20);
    tl_packed_key bytes = pack_key(world, key);
    pending *added = tl_heap_alloc(&world->heap, sizeof *added + bytes.size);
    added->key = (tl_packed_key){memcpy(added + 1, bytes.bytes, bytes.size), bytes.size};
    tl_table_add(world->heap_allocator, &all->pending, hash_of(bytes), added);
    all->bytes += record_size(bytes.size);
    reply->ref = wrap_ref(world->scratch, key, reply->ref);
    return TL_OK;
}

void tl_idempotency_store_reply(tl_world *world, const tl_event *reply, tl_event_scope scope)
{
    const tl_value *ref = reply->ref;
    tl_event bare = *reply;
    bare.ref = NULL;
    /* A repeat is not a new denial, so it gets only the reply. */
    const tl_event repeated = bare.kind == TL_EVENT_DENIED ? tl_denial_reply(&bare) : bare;

    tl_arena_mark mark = tl_arena_save(world->scratch);
    pending *waiting = find_pending(world, pack_key(world, &ref->items[0]));
    if (waiting) /* it is missing only after loading a damaged state */
        store_record(world, waiting->key, &repeated, new_last_tick(world));
    tl_arena_rewind(world->scratch, mark);

    send_reply(world, bare, ref->size > 1 ? &ref->items[1] : NULL, scope);
    if (!waiting)
        return;
    TL_EACH (repeat, waiting->repeats)
        send_reply(world, repeated, repeat->ref, (tl_event_scope){.sender = repeat->sender});
    tl_table_remove(&world->idempotency.pending, hash_of(waiting->key), waiting);
    world->idempotency.bytes -= record_size(waiting->key.size);
    tl_heap_free(&world->heap, waiting);
}

void tl_idempotency_change_tick_rate(tl_world *world, double old_rate)
{
    if (old_rate == world->settings.tick_rate)
        return;
    TL_EACH_LINKED (chunk, in, world->idempotency.chunks, link) {
        for (size_t at = in->start; at < in->end; at += size_of(record_at(in, at))) {
            key_record *record = record_at(in, at);
            if (record->last_tick < world->tick)
                continue;
            double seconds = (double)(record->last_tick + 1 - world->tick) / old_rate;
            record->last_tick =
                world->tick + tl_seconds_to_ticks(world, tl_min(seconds, TL_MAX_SECONDS));
        }
    }
}

/* A saved row is {last_tick, keys, reply}. The plain `ok` replies of one tick share a row, which
 * has `tick` instead of `reply`. */
static void add_row(tl_arena *arena, tl_value *rows, const key_record *first, tl_value keys)
{
    tl_value row =
        TL_MAP_OF(arena, {"last_tick", tl_int((int64_t)first->last_tick)}, {"keys", keys});
    if (first->reply_size > 0)
        tl_map_add(arena, &row, "reply", tl_value_unpack(arena, first->bytes + first->key_size));
    else
        tl_map_add(arena, &row, "tick", tl_int((int64_t)first->tick));
    tl_list_add(arena, rows, row);
}

static bool share_a_row(const key_record *a, const key_record *b)
{
    return a->reply_size + b->reply_size == 0 && a->tick == b->tick && a->last_tick == b->last_tick;
}

tl_value tl_idempotency_save(const tl_world *world, tl_arena *arena)
{
    tl_value rows = tl_list(), keys = tl_list();
    const key_record *first = NULL; /* the first record of the current row */
    TL_EACH_LINKED (chunk, in, world->idempotency.chunks, link) {
        for (size_t at = in->start; at < in->end; at += size_of(record_at(in, at))) {
            const key_record *record = record_at(in, at);
            if (first && !share_a_row(first, record)) {
                add_row(arena, &rows, first, keys);
                keys = tl_list();
                first = NULL;
            }
            first = first ? first : record;
            tl_list_add(arena, &keys, tl_value_unpack(arena, record->bytes));
        }
    }
    if (first)
        add_row(arena, &rows, first, keys);
    return rows;
}

static bool read_tick(const tl_value *value, uint64_t *out)
{
    *out = value && value->kind == TL_INT ? (uint64_t)value->integer : UINT64_MAX;
    return *out <= INT64_MAX;
}

static bool read_reply(tl_world *world, const tl_value *value, tl_event *out)
{
    return tl_event_from_value(world->scratch, value, out, NULL) == TL_OK &&
           tl_is_reply(out->kind) && !out->seq;
}

static bool load_key(tl_world *world, const tl_value *key, const tl_event *reply,
                     uint64_t last_tick)
{
    tl_packed_key bytes = pack_key(world, key);
    if (tl_is_container(key) || find_record(world, bytes))
        return false;
    store_record(world, bytes, reply, last_tick);
    return true;
}

bool tl_idempotency_load_row(tl_world *world, const tl_value *row)
{
    tl_event reply = {.kind = TL_EVENT_OK};
    /* A version 1 row is [key, reply]. Its tick rate is unknown, so its lifetime starts now. */
    if (row->kind == TL_LIST)
        return row->size == 2 && read_reply(world, &row->items[1], &reply) &&
               load_key(world, &row->items[0], &reply, new_last_tick(world));

    const tl_value *keys = tl_get(row, "keys"), *full_reply = tl_get(row, "reply");
    uint64_t last_tick;
    bool valid = keys && keys->kind == TL_LIST && read_tick(tl_get(row, "last_tick"), &last_tick) &&
                 (full_reply ? keys->size == 1 && read_reply(world, full_reply, &reply)
                             : read_tick(tl_get(row, "tick"), &reply.tick));
    for (uint32_t i = 0; valid && i < keys->size; i++)
        valid = load_key(world, &keys->items[i], &reply, last_tick);
    return valid;
}
