#include "common/mailbox.h"

#include "common/loop.h"

static void swap(tl_buffer *a, tl_buffer *b)
{
    tl_buffer held = *a;
    *a = *b;
    *b = held;
}

static void on_bell(uv_async_t *bell)
{
    tl_mailbox_read(bell->data);
}

void tl_mailbox_open(tl_mailbox *box, uv_loop_t *loop, tl_mailbox_handler *reader, void *context)
{
    const tl_buffer empty = {.allocator = tl_aborting_allocator};
    *box = (tl_mailbox){
        .unsent = empty, .sent = empty, .taken = empty, .reader = reader, .context = context};
    tl_uv_require(uv_mutex_init(&box->lock), "make a lock");
    tl_uv_require(uv_async_init(loop, &box->bell, on_bell), "make a wake-up signal");
    box->bell.data = box;
}

void tl_mailbox_release(tl_mailbox *box)
{
    tl_buffer_release(&box->unsent);
    tl_buffer_release(&box->sent);
    tl_buffer_release(&box->taken);
    uv_mutex_destroy(&box->lock);
}

uint8_t *tl_mailbox_reserve(tl_mailbox *box, tl_thread_message letter)
{
    size_t size = sizeof letter + letter.size;
    tl_buffer_reserve(&box->unsent, size);
    uint8_t *place = box->unsent.bytes + box->unsent.size;
    memcpy(place, &letter, sizeof letter);
    box->unsent.size += size;
    box->written += size;
    return place + sizeof letter;
}

void tl_mailbox_write(tl_mailbox *box, tl_thread_message letter, const void *body)
{
    uint8_t *place = tl_mailbox_reserve(box, letter);
    if (body)
        memcpy(place, body, letter.size);
}

void tl_mailbox_write_all(tl_mailbox *box, const uint8_t *letters, size_t size)
{
    tl_buffer_append(&box->unsent, letters, size);
    box->written += size;
}

void tl_thread_messages_keep_only(tl_buffer *drafts, tl_thread_message_kind kind)
{
    size_t kept = 0;
    tl_thread_message letter;
    for (size_t at = 0; at < drafts->size; at += sizeof letter + letter.size) {
        memcpy(&letter, drafts->bytes + at, sizeof letter);
        if (letter.kind == kind) {
            memmove(drafts->bytes + kept, drafts->bytes + at, sizeof letter + letter.size);
            kept += sizeof letter + letter.size;
        }
    }
    drafts->size = kept;
}

void tl_mailbox_send(tl_mailbox *box)
{
    if (box->unsent.size == 0)
        return;
    uv_mutex_lock(&box->lock);
    if (box->sent.size == 0)
        swap(&box->sent, &box->unsent);
    else
        tl_buffer_append(&box->sent, box->unsent.bytes, box->unsent.size);
    uv_mutex_unlock(&box->lock);
    tl_buffer_clear(&box->unsent);
    uv_async_send(&box->bell);
}

enum { SCOUTED_LETTERS = 32 };

/* Returns where those that it has shown end. */
static size_t scout_ahead(const tl_mailbox *box, bool near)
{
    size_t at = box->taken_at;
    tl_thread_message letter;
    for (int i = 0; i < SCOUTED_LETTERS && at < box->taken.size; i++) {
        memcpy(&letter, box->taken.bytes + at, sizeof letter);
        box->prefetch(box->context, &letter, near);
        at += sizeof letter + letter.size;
    }
    return at;
}

/* False if the reader has asked for a pause. */
static bool read_taken(tl_mailbox *box)
{
    size_t start = box->taken_at, scouted = start;
    bool willing = true;
    while (willing && box->taken_at < box->taken.size) {
        if (box->prefetch && box->taken_at == scouted) {
            scout_ahead(box, false);
            scouted = scout_ahead(box, true);
        }
        const uint8_t *place = box->taken.bytes + box->taken_at;
        tl_thread_message letter;
        memcpy(&letter, place, sizeof letter);
        box->taken_at += sizeof letter + letter.size;
        willing = box->reader(box->context, &letter, place + sizeof letter);
    }
    atomic_fetch_add_explicit(&box->read, box->taken_at - start, memory_order_relaxed);
    return willing;
}

static void take(tl_mailbox *box)
{
    tl_buffer_recycle(&box->taken);
    box->taken_at = 0;
    uv_mutex_lock(&box->lock);
    swap(&box->sent, &box->taken);
    uv_mutex_unlock(&box->lock);
}

void tl_mailbox_read(tl_mailbox *box)
{
    bool willing = read_taken(box);
    if (willing) {
        take(box);
        willing = read_taken(box);
    }
    if (!willing)
        uv_async_send(&box->bell);
}
