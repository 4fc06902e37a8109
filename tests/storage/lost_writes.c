/* The commit queue and the journal writer over a store that loses one room's entries. */
#include "support/suite.h"

#include "common/loop.h"
#include "room/journal/commit_queue.h"

enum { KEPT_SESSION = 1, LOST_SESSION = 2 };

static _Atomic bool is_store_failing;
static uv_loop_t loop;
static tl_mailbox outbox;
static tl_worker_context context;
static tl_storage *storage;
static tl_commit_queue *queue;

static tl_status write_entries(tl_store *store, tl_store_entry *entries, size_t count,
                               tl_error *err)
{
    (void)store;
    if (is_store_failing)
        return tl_fail(err, TL_ERR_STORAGE, "the test makes it fail");
    for (size_t i = 0; i < count; i++)
        if (strcmp(entries[i].name, "lost") != 0)
            entries[i].is_committed = true;
    return TL_OK;
}

static bool trim_nothing(tl_store *store, int64_t before, int64_t now)
{
    (void)store, (void)before, (void)now;
    return false;
}

static void close_nothing(tl_store *store)
{
    (void)store;
}

static void set_up(void)
{
    static const tl_store_methods methods = {
        .write = write_entries, .trim = trim_nothing, .close = close_nothing};
    static tl_store store = {&methods, .medium = "the test's store"};
    is_store_failing = false;
    outbox = (tl_mailbox){.unsent.allocator = tl_aborting_allocator};
    context.outbox = &outbox;
    uv_loop_init(&loop);
    storage = tl_storage_create(&store, &(tl_config){0});
    queue = tl_commit_queue_start(storage, &context, &loop);
}

static void tear_down(void)
{
    tl_commit_queue_stop(queue);
    tl_loop_close(&loop);
    tl_commit_queue_destroy(queue);
    ck_assert(tl_storage_close(storage));
    tl_buffer_release(&outbox.unsent);
}

/* Submits one journal batch of the room, with one message of output. */
static void submit(const char *room, tl_thread_message_kind kind, tl_session_id session)
{
    tl_mailbox output = {.unsent.allocator = tl_aborting_allocator};
    tl_mailbox_write(&output, (tl_thread_message){kind, 0, session, sizeof "event"}, "event");
    tl_commit_queue_submit(queue, &(tl_store_entry){TL_ENTRY_BATCH, .name = room}, 1, &output);
    tl_buffer_release(&output.unsent);
}

/* Returns false if the store failed. */
static bool wait_for_store(void)
{
    tl_write_serial submitted = tl_journal_writer_progress(storage->writer).submitted;
    return tl_journal_writer_wait(storage->writer, submitted);
}

/* Checks that the queue has released exactly these messages, whose bodies it does not compare. */
static void expect_released(const tl_thread_message *expected, size_t count)
{
    tl_commit_queue_poll(queue);
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        tl_thread_message message;
        ck_assert_uint_le(at + sizeof message, outbox.unsent.size);
        memcpy(&message, outbox.unsent.bytes + at, sizeof message);
        ck_assert_int_eq(message.kind, expected[i].kind);
        ck_assert_uint_eq(message.session, expected[i].session);
        ck_assert_uint_eq(message.size, expected[i].size);
        at += sizeof message + message.size;
    }
    ck_assert_uint_eq(at, outbox.unsent.size);
    tl_buffer_clear(&outbox.unsent);
}

static const tl_thread_message kept_event = {TL_MESSAGE_SEND, 0, KEPT_SESSION, sizeof "event"};

START_TEST(a_lost_rooms_output_is_discarded_and_other_rooms_go_on)
{
    const tl_thread_message_kind kinds[] = {TL_MESSAGE_SEND, TL_MESSAGE_EVENT_BATCH,
                                            TL_MESSAGE_EVENT_SELECTION, TL_MESSAGE_WEBHOOK_EVENTS};
    for (size_t i = 0; i < TL_COUNT(kinds); i++) {
        submit("kept", TL_MESSAGE_SEND, KEPT_SESSION);
        submit("lost", kinds[i], LOST_SESSION);
        submit("kept", TL_MESSAGE_SEND, KEPT_SESSION);
        ck_assert(wait_for_store());
        expect_released((tl_thread_message[]){kept_event, kept_event}, 2);
        ck_assert(!queue->stalled);
    }
}
END_TEST

START_TEST(a_lost_room_displaces_its_clients_and_cannot_be_deleted)
{
    submit("lost", TL_MESSAGE_DISCONNECT, LOST_SESSION);
    tl_commit_queue_erase_room(queue, "lost",
                               (tl_thread_message){TL_MESSAGE_ROOM_DELETED, 0, 7, 0});
    tl_commit_queue_send_when_durable(queue, (tl_thread_message){.kind = TL_MESSAGE_ROOM_CLOSED});
    tl_commit_queue_erase_room(queue, "kept",
                               (tl_thread_message){TL_MESSAGE_ROOM_DELETED, 0, 8, 0});
    ck_assert(wait_for_store());
    expect_released((tl_thread_message[]){{TL_MESSAGE_DISPLACE, .session = LOST_SESSION},
                                          {TL_MESSAGE_DELETION_LOST, .session = 7},
                                          {.kind = TL_MESSAGE_ROOM_CLOSED},
                                          {TL_MESSAGE_ROOM_DELETED, .session = 8}},
                    4);
}
END_TEST

START_TEST(output_waits_while_the_store_fails)
{
    is_store_failing = true;
    submit("lost", TL_MESSAGE_SEND, LOST_SESSION);
    submit("kept", TL_MESSAGE_SEND, KEPT_SESSION);
    ck_assert(!wait_for_store());
    expect_released(NULL, 0);

    is_store_failing = false;
    while (!wait_for_store()) /* an attempt that had already begun may still fail */
        continue;
    expect_released(&kept_event, 1);
}
END_TEST

START_TEST(output_waits_for_an_expired_lease_and_is_discarded_with_a_lost_one)
{
    bool is_lease_lost = _i;
    tl_journal_writer_set_lease_deadline(storage->writer, 1);
    submit("kept", TL_MESSAGE_SEND, KEPT_SESSION);
    ck_assert(wait_for_store());
    expect_released(NULL, 0);

    if (is_lease_lost)
        tl_journal_writer_set_lease_deadline(storage->writer, 0);
    tl_journal_writer_set_lease_deadline(storage->writer, UINT64_MAX);
    expect_released(&kept_event, is_lease_lost ? 0 : 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_lost_rooms_output_is_discarded_and_other_rooms_go_on);
    tcase_add_test(tests, a_lost_room_displaces_its_clients_and_cannot_be_deleted);
    tcase_add_test(tests, output_waits_while_the_store_fails);
    tcase_add_loop_test(tests, output_waits_for_an_expired_lease_and_is_discarded_with_a_lost_one,
                        0, 2);
}
