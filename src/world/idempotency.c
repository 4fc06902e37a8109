#include "world/idempotency.h"

#include "schema/events.h"
#include "world/world.h"
#include <math.h>
#include <string.h>

enum { SMALLEST_PAGE = 1 << 10, LARGEST_PAGE = 256 << 10 };

typedef struct packed {
    const uint8_t *bytes;
    size_t size;
} packed;

/* Most replies are a plain `ok`, for which the tick is all that has to be kept. */
typedef struct receipt {
    uint64_t tick;                 /* of the reply */
    uint64_t last_tick;            /* in which it may not be forgotten */
    uint32_t key_size, reply_size; /* the reply is empty for a plain `ok` */
    uint8_t bytes[];               /* both, packed */
} receipt;

/* Receipts lie back to back, since a room may have millions, and the oldest always goes first. */
typedef struct page {
    tl_list_link link;
    size_t start, end, capacity;
    _Alignas(receipt) uint8_t bytes[];
} page;

/* A repeat that came before the first reply was made. Both are of one tick. */
typedef struct waiter {
    tl_list_link link;
    tl_reply_target reply;
} waiter;

typedef struct pending {
    packed key;
    tl_list_head waiters;
} pending;

static size_t receipt_size(size_t contents)
{
    return (sizeof(receipt) + contents + _Alignof(receipt) - 1) & ~(_Alignof(receipt) - 1);
}

static size_t size_of(const receipt *kept)
{
    return receipt_size((size_t)kept->key_size + kept->reply_size);
}

static receipt *receipt_at(page *on, size_t offset)
{
    return (receipt *)(on->bytes + offset);
}

static packed pack_key(tl_world *world, const tl_value *key)
{
    /* An encoder may write a whole number either way. */
    bool is_whole = key->kind == TL_FLOAT && fabs(key->number) < 0x1p63 &&
                    key->number == (double)(int64_t)key->number;
    tl_value plain = is_whole ? tl_int((int64_t)key->number) : *key;
    size_t size = tl_value_pack(&plain, NULL);
    uint8_t *bytes = tl_arena_alloc(world->scratch, size);
    tl_value_pack(&plain, bytes);
    return (packed){bytes, size};
}

static uint64_t hash_of(packed key)
{
    return tl_hash(key.bytes, key.size);
}

static bool receipt_has_key(const void *item, const void *wanted)
{
    const receipt *kept = item;
    const packed *key = wanted;
    return kept->key_size == key->size && memcmp(kept->bytes, key->bytes, key->size) == 0;
}

static bool pending_has_key(const void *item, const void *wanted)
{
    const packed *a = &((const pending *)item)->key, *b = wanted;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static const receipt *find_receipt(const tl_world *world, packed key)
{
    return tl_table_find(&world->idempotency.by_key, hash_of(key), receipt_has_key, &key);
}

static pending *find_pending(const tl_world *world, packed key)
{
    return tl_table_find(&world->idempotency.pending, hash_of(key), pending_has_key, &key);
}

static uint64_t new_last_tick(const tl_world *world)
{
    return world->tick + tl_seconds_to_ticks(world, TL_KEY_SECONDS);
}

/* Every checkpoint holds all receipts, so old ones do not get the whole of the space. */
static void forget_old_receipts(tl_world *world)
{
    tl_idempotency_store *all = &world->idempotency;
    while (all->bytes > TL_OLD_KEY_BYTES && all->chunks.first) {
        page *first = TL_CONTAINER_OF(all->chunks.first, page, link);
        const receipt *oldest = receipt_at(first, first->start);
        if (oldest->last_tick >= world->tick)
            return;
        tl_table_remove(&all->by_key, hash_of((packed){oldest->bytes, oldest->key_size}), oldest);
        all->bytes -= size_of(oldest);
        first->start += size_of(oldest);
        if (first->start == first->end) {
            tl_list_remove(&all->chunks, &first->link);
            tl_heap_free(&world->heap, first);
        }
    }
}

static receipt *allocate(tl_world *world, size_t size)
{
    tl_idempotency_store *all = &world->idempotency;
    page *last = TL_CONTAINER_OF(all->chunks.last, page, link);
    if (!last || size > last->capacity - last->end) {
        size_t usual = all->bytes < LARGEST_PAGE ? all->bytes + SMALLEST_PAGE : LARGEST_PAGE;
        size_t capacity = size > usual / 4 ? size : usual;
        last = tl_heap_alloc(&world->heap, sizeof *last + capacity);
        last->capacity = capacity;
        tl_list_append(&all->chunks, &last->link);
    }
    all->bytes += size;
    last->end += size;
    return receipt_at(last, last->end - size);
}

static void keep(tl_world *world, packed key, const tl_event *reply, uint64_t last_tick)
{
    bool is_plain = reply->kind == TL_EVENT_OK && !reply->details;
    tl_value value = is_plain ? tl_null() : tl_event_to_value(world->scratch, reply);
    size_t reply_size = is_plain ? 0 : tl_value_pack(&value, NULL);
    receipt *added = allocate(world, receipt_size(key.size + reply_size));
    *added = (receipt){reply->tick, last_tick, (uint32_t)key.size, (uint32_t)reply_size};
    memcpy(added->bytes, key.bytes, key.size);
    if (!is_plain)
        tl_value_pack(&value, added->bytes + key.size);
    tl_table_add(world->heap_allocator, &world->idempotency.by_key, hash_of(key), added);
}

/* Unless it has a `ref`, a good command gets no reply. The `tick` stays that of the first. */
static void tell(tl_world *world, tl_event reply, const tl_value *ref, tl_event_scope about)
{
    if (!ref && reply.kind == TL_EVENT_OK)
        return;
    reply.ref = tl_event_copy_value(world, ref);
    TL_APPEND(&world->heap, world->events->entries) =
        (tl_routed_event){reply, tl_route_for(world, about)};
}

static void answer_again(tl_world *world, const receipt *kept, tl_reply_target to)
{
    tl_arena *arena = world->events->arena;
    tl_event reply = {.kind = TL_EVENT_OK, .tick = kept->tick};
    if (kept->reply_size > 0) {
        tl_value value = tl_value_unpack(arena, kept->bytes + kept->key_size);
        tl_event_from_value(arena, &value, &reply, NULL);
    }
    tell(world, reply, to.ref, (tl_event_scope){.sender = to.sender});
}

bool tl_idempotency_answer_repeat(tl_world *world, const tl_value *key, tl_reply_target reply)
{
    packed bytes = pack_key(world, key);
    const receipt *kept = find_receipt(world, bytes);
    pending *first = kept ? NULL : find_pending(world, bytes);
    if (kept)
        answer_again(world, kept, reply);
    if (first) {
        waiter *added = tl_arena_alloc(world->events->arena, sizeof *added);
        added->reply = (tl_reply_target){reply.sender, tl_event_copy_value(world, reply.ref)};
        tl_list_append(&first->waiters, &added->link);
    }
    return kept || first;
}

static const tl_value *receipt_ref(tl_arena *arena, const tl_value *key, const tl_value *own)
{
    tl_value *ref = tl_arena_alloc(arena, sizeof *ref);
    *ref = tl_list();
    tl_list_add(arena, ref, *key);
    if (own)
        tl_list_add(arena, ref, *own);
    return ref;
}

tl_status tl_idempotency_register(tl_world *world, const tl_value *key, tl_reply_target *reply,
                                  tl_error *err)
{
    tl_idempotency_store *all = &world->idempotency;
    forget_old_receipts(world);
    if (all->bytes >= TL_MAX_KEY_BYTES)
        return tl_fail(err, TL_ERR_LIMIT,
                       "the room's %d MiB for keys are full of ones that are under an hour old; "
                       "nothing was done, and this `key` may be sent again later",
                       TL_MAX_KEY_BYTES >> 20);
    packed bytes = pack_key(world, key);
    pending *added = tl_heap_alloc(&world->heap, sizeof *added + bytes.size);
    added->key = (packed){memcpy(added + 1, bytes.bytes, bytes.size), bytes.size};
    tl_table_add(world->heap_allocator, &all->pending, hash_of(bytes), added);
    all->bytes += receipt_size(bytes.size);
    reply->ref = receipt_ref(world->scratch, key, reply->ref);
    return TL_OK;
}

void tl_idempotency_store_reply(tl_world *world, const tl_event *reply, tl_event_scope about)
{
    const tl_value *ref = reply->ref;
    tl_event bare = *reply;
    bare.ref = NULL;

    tl_arena_mark mark = tl_arena_save(world->scratch);
    pending *open = find_pending(world, pack_key(world, &ref->items[0]));
    if (open) /* only a damaged saved state can make it not so */
        keep(world, open->key, &bare, new_last_tick(world));
    tl_arena_rewind(world->scratch, mark);

    tell(world, bare, ref->size > 1 ? &ref->items[1] : NULL, about);
    if (!open)
        return;
    TL_EACH_LINKED (waiter, waiting, open->waiters, link)
        tell(world, bare, waiting->reply.ref, (tl_event_scope){.sender = waiting->reply.sender});
    tl_table_remove(&world->idempotency.pending, hash_of(open->key), open);
    world->idempotency.bytes -= receipt_size(open->key.size);
    tl_heap_free(&world->heap, open);
}

void tl_idempotency_change_tick_rate(tl_world *world, double old_rate)
{
    if (old_rate == world->settings.tick_rate)
        return;
    TL_EACH_LINKED (page, on, world->idempotency.chunks, link) {
        for (size_t at = on->start; at < on->end; at += size_of(receipt_at(on, at))) {
            receipt *kept = receipt_at(on, at);
            if (kept->last_tick < world->tick)
                continue;
            double seconds = (double)(kept->last_tick + 1 - world->tick) / old_rate;
            kept->last_tick =
                world->tick + tl_seconds_to_ticks(world, tl_min(seconds, TL_MAX_SECONDS));
        }
    }
}

/* A row is {last_tick, keys, reply}. Plain `ok`s of one tick share a row, with `tick` for `reply`.
 */
static void add_row(tl_arena *arena, tl_value *rows, const receipt *first, tl_value keys)
{
    tl_value row = tl_map();
    tl_map_add(arena, &row, "last_tick", tl_int((int64_t)first->last_tick));
    tl_map_add(arena, &row, "keys", keys);
    if (first->reply_size > 0)
        tl_map_add(arena, &row, "reply", tl_value_unpack(arena, first->bytes + first->key_size));
    else
        tl_map_add(arena, &row, "tick", tl_int((int64_t)first->tick));
    tl_list_add(arena, rows, row);
}

static bool share_a_row(const receipt *a, const receipt *b)
{
    return a->reply_size + b->reply_size == 0 && a->tick == b->tick && a->last_tick == b->last_tick;
}

tl_value tl_idempotency_save(const tl_world *world, tl_arena *arena)
{
    tl_value rows = tl_list(), keys = tl_list();
    const receipt *first = NULL; /* of the row that is being filled */
    TL_EACH_LINKED (page, on, world->idempotency.chunks, link) {
        for (size_t at = on->start; at < on->end; at += size_of(receipt_at(on, at))) {
            const receipt *kept = receipt_at(on, at);
            if (first && !share_a_row(first, kept)) {
                add_row(arena, &rows, first, keys);
                keys = tl_list();
                first = NULL;
            }
            first = first ? first : kept;
            tl_list_add(arena, &keys, tl_value_unpack(arena, kept->bytes));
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
    packed bytes = pack_key(world, key);
    if (tl_is_container(key) || find_receipt(world, bytes))
        return false;
    keep(world, bytes, reply, last_tick);
    return true;
}

bool tl_idempotency_load_row(tl_world *world, const tl_value *row)
{
    tl_event reply = {.kind = TL_EVENT_OK};
    /* Version 1 has [key, reply]. The rate of its ticks is not known, so its hour starts now. */
    if (row->kind == TL_LIST)
        return row->size == 2 && read_reply(world, &row->items[1], &reply) &&
               load_key(world, &row->items[0], &reply, new_last_tick(world));

    const tl_value *keys = tl_get(row, "keys"), *whole = tl_get(row, "reply");
    uint64_t last_tick;
    bool sound = keys && keys->kind == TL_LIST && read_tick(tl_get(row, "last_tick"), &last_tick) &&
                 (whole ? keys->size == 1 && read_reply(world, whole, &reply)
                        : read_tick(tl_get(row, "tick"), &reply.tick));
    for (uint32_t i = 0; sound && i < keys->size; i++)
        sound = load_key(world, &keys->items[i], &reply, last_tick);
    return sound;
}
