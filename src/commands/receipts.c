#include "commands/receipts.h"

#include "schema/events.h"
#include "world/world.h"
#include <math.h>
#include <string.h>

/* A repeat that came before the first reply was made. Both are of one tick. */
typedef struct waiter {
    tl_link link;
    tl_reply reply;
} waiter;

typedef struct packed {
    uint8_t *bytes;
    size_t size;
} packed;

typedef struct receipt {
    tl_link link;
    packed key, reply; /* `reply` is empty until the command is answered */
    tl_list_head waiters;
} receipt;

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

static bool has_key(const void *item, const void *wanted)
{
    const packed *a = &((const receipt *)item)->key, *b = wanted;
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static receipt *find(const tl_world *world, packed key)
{
    return tl_table_find(&world->receipts.by_key, tl_hash(key.bytes, key.size), has_key, &key);
}

static void forget_oldest(tl_world *world)
{
    tl_receipts *all = &world->receipts;
    while (all->by_key.count >= TL_MAX_RECEIPTS || all->bytes > TL_MAX_RECEIPT_BYTES) {
        receipt *oldest = TL_ITEM(all->by_age.first, receipt, link);
        if (!oldest->reply.bytes)
            return; /* it is of this tick, and its command still needs it */
        tl_table_remove(&all->by_key, tl_hash(oldest->key.bytes, oldest->key.size), oldest);
        tl_unlink(&all->by_age, &oldest->link);
        all->bytes -= oldest->key.size + oldest->reply.size;
        tl_heap_free(&world->heap, oldest->reply.bytes);
        tl_heap_free(&world->heap, oldest);
    }
}

static receipt *add(tl_world *world, packed key)
{
    tl_receipts *all = &world->receipts;
    receipt *added = tl_heap_alloc(&world->heap, sizeof *added + key.size);
    added->key = (packed){memcpy(added + 1, key.bytes, key.size), key.size};
    tl_table_add(&world->heap, &all->by_key, tl_hash(key.bytes, key.size), added);
    tl_link_last(&all->by_age, &added->link);
    all->bytes += key.size;
    return added;
}

static void keep_reply(tl_world *world, receipt *kept, const tl_value *reply)
{
    size_t size = tl_value_pack(reply, NULL);
    kept->reply = (packed){tl_heap_alloc(&world->heap, size), size};
    tl_value_pack(reply, kept->reply.bytes);
    world->receipts.bytes += size;
}

/* Unless it has a `ref`, a good command gets no reply. The `tick` stays that of the first. */
static void tell(tl_world *world, tl_event reply, const tl_value *ref, tl_about about)
{
    if (!ref && reply.kind == TL_EVENT_OK)
        return;
    reply.ref = tl_keep_value(world, ref);
    TL_APPEND(&world->heap, world->ledger->entries) = (tl_entry){reply, tl_route_for(world, about)};
}

static void answer_again(tl_world *world, const receipt *kept, tl_reply to)
{
    tl_arena *arena = world->ledger->arena;
    tl_value value = tl_value_unpack(arena, kept->reply.bytes);
    tl_event reply;
    tl_event_from_value(arena, &value, &reply, NULL);
    tell(world, reply, to.ref, (tl_about){.sender = to.sender});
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

bool tl_receipt_open(tl_world *world, const tl_value *key, tl_reply *reply)
{
    packed bytes = pack_key(world, key);
    receipt *known = find(world, bytes);
    if (!known) {
        forget_oldest(world);
        add(world, bytes);
        reply->ref = receipt_ref(world->scratch, key, reply->ref);
    } else if (known->reply.bytes) {
        answer_again(world, known, *reply);
    } else {
        waiter *added = tl_arena_alloc(world->ledger->arena, sizeof *added);
        added->reply = (tl_reply){reply->sender, tl_keep_value(world, reply->ref)};
        tl_link_last(&known->waiters, &added->link);
    }
    return !known;
}

void tl_receipt_answer(tl_world *world, const tl_event *reply, tl_about about)
{
    const tl_value *ref = reply->ref;
    tl_event bare = *reply;
    bare.ref = NULL;

    tl_arena_mark mark = tl_arena_save(world->scratch);
    receipt *kept = find(world, pack_key(world, &ref->items[0]));
    bool is_open = kept && !kept->reply.bytes; /* only a damaged saved state can make it not so */
    tl_value value = tl_event_to_value(world->scratch, &bare);
    if (is_open)
        keep_reply(world, kept, &value);
    tl_arena_rewind(world->scratch, mark);

    tell(world, bare, ref->size > 1 ? &ref->items[1] : NULL, about);
    if (is_open)
        TL_EACH_LINKED (waiter, waiting, kept->waiters, link)
            tell(world, bare, waiting->reply.ref, (tl_about){.sender = waiting->reply.sender});
}

tl_value tl_receipts_save(const tl_world *world, tl_arena *arena)
{
    tl_value saved = tl_list();
    TL_EACH_LINKED (receipt, kept, world->receipts.by_age, link) {
        if (!kept->reply.bytes)
            continue;
        tl_value row = tl_list();
        tl_list_add(arena, &row, tl_value_unpack(arena, kept->key.bytes));
        tl_list_add(arena, &row, tl_value_unpack(arena, kept->reply.bytes));
        tl_list_add(arena, &saved, row);
    }
    return saved;
}

static bool load_row(tl_world *world, const tl_value *row)
{
    tl_event reply;
    if (row->kind != TL_LIST || row->size != 2 ||
        tl_event_from_value(world->scratch, &row->items[1], &reply, NULL) != TL_OK ||
        !tl_is_reply(reply.kind) || reply.seq)
        return false;
    packed key = pack_key(world, &row->items[0]);
    if (find(world, key))
        return false;
    keep_reply(world, add(world, key), &row->items[1]);
    return true;
}

bool tl_receipts_load(tl_world *world, const tl_value *saved)
{
    bool sound = saved && saved->kind == TL_LIST;
    for (uint32_t i = 0; sound && i < saved->size; i++) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        sound = load_row(world, &saved->items[i]);
        tl_arena_rewind(world->scratch, mark);
    }
    return sound;
}
