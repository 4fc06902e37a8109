/* The parts of the server that need neither a world nor a socket. */
#include "support/suite.h"

#include "common/clock.h"
#include "common/loop.h"
#include "common/mailbox.h"
#include "common/name_map.h"
#include "room/core/proximity_grid.h"
#include "room/thread_pool.h"
#include "transport/address.h"
#include <stdio.h>

START_TEST(late_ticks_do_not_add_up_to_drift)
{
    uint64_t seed = 1, ticks = 0, start = 1000 * TL_SECOND;
    tl_tick_schedule beat = tl_tick_schedule_start(30, 0.375, start);
    while (tl_tick_schedule_next_due(&beat) <= start + 3600 * TL_SECOND) {
        uint64_t lateness = random_bits(&seed) % (30 * TL_MILLISECOND);
        ticks += tl_tick_schedule_advance(&beat, tl_tick_schedule_next_due(&beat) + lateness) == 1;
    }
    ck_assert_uint_eq(ticks, 30 * 3600);
}

START_TEST(after_a_stall_the_next_beat_lies_ahead)
{
    tl_tick_schedule beat = tl_tick_schedule_start(10, 0, 0);
    ck_assert_uint_eq(tl_tick_schedule_advance(&beat, 2050 * TL_MILLISECOND), 20);
    ck_assert_uint_eq(tl_tick_schedule_next_due(&beat), 2100 * TL_MILLISECOND);
}

static int take_all(tl_rate_limiter *quota, uint64_t now)
{
    int taken = 0;
    while (tl_rate_limiter_take(quota, 60, now))
        taken++;
    return taken;
}

START_TEST(a_quota_refills_steadily_up_to_one_second)
{
    tl_rate_limiter quota = {0};
    ck_assert_int_eq(take_all(&quota, 5 * TL_SECOND), 60);
    ck_assert_int_eq(take_all(&quota, 5 * TL_SECOND + TL_SECOND / 4), 15);
    ck_assert_int_eq(take_all(&quota, 500 * TL_SECOND), 60);
}

START_TEST(names_survive_any_order_of_adding_and_removing)
{
    enum { NAMES = 200 };
    char names[NAMES][32];
    bool present[NAMES] = {0};
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "room-%d", i);

    tl_name_map table = {0};
    uint64_t seed = 2;
    for (int round = 0; round < 3000; round++) {
        size_t which = random_bits(&seed) % NAMES, count = 0, wrong = 0;
        present[which] = random_bits(&seed) % 2;
        if (present[which])
            tl_name_map_put(&table, names[which], &present[which]);
        else
            tl_name_map_remove(&table, names[which]);
        for (int i = 0; i < NAMES; i++) {
            wrong += tl_name_map_get(&table, names[i]) != (present[i] ? &present[i] : NULL);
            count += present[i];
        }
        ck_assert_uint_eq(wrong, 0);
        ck_assert_uint_eq(table.entries.count, count);
    }
    tl_name_map_release(&table);
}

static void count_visit(void *context, void *item)
{
    (void)context;
    ++*(int *)item;
}

START_TEST(a_vicinity_finds_what_a_full_search_finds)
{
    enum { POINTS = 300 };
    static const double radii[] = {0, 0.01, 3, 50, 2e7};
    double radius = radii[_i], spread = radius * 3;
    uint64_t seed = 3;
    tl_vec3 points[POINTS];
    int visits[POINTS];
    tl_proximity_grid vicinity = {0};
    tl_proximity_grid_reset(&vicinity, radius, POINTS);
    for (int i = 0; i < POINTS; i++) {
        points[i] = (tl_vec3){random_between(&seed, -spread, spread),
                              random_between(&seed, -spread, spread) - 1e6,
                              random_between(&seed, -spread, spread)};
        tl_proximity_grid_add(&vicinity, points[i], &visits[i]);
    }
    for (int centre = 0; centre < POINTS; centre++) {
        memset(visits, 0, sizeof visits);
        tl_proximity_grid_each(&vicinity, points[centre], count_visit, NULL);
        int wrong = 0;
        for (int i = 0; i < POINTS; i++)
            wrong += visits[i] != tl_within_radius(points[i], points[centre], radius);
        ck_assert_int_eq(wrong, 0);
    }
    tl_proximity_grid_release(&vicinity);
}

enum { LETTERS = 20000 };

typedef struct correspondence {
    uv_loop_t loop;
    tl_mailbox box;
    uint32_t read, wrong;
} correspondence;

static void write_letters(void *context)
{
    correspondence *post = context;
    for (uint32_t i = 0; i < LETTERS; i++) {
        tl_thread_message letter = {.kind = TL_MESSAGE_PACKET, .detail = i, .size = i % 61};
        memset(tl_mailbox_reserve(&post->box, letter), (uint8_t)i, letter.size);
        if (i % 7 == 0)
            tl_mailbox_send(&post->box);
    }
    tl_mailbox_send(&post->box);
}

static bool check_letter(void *context, const tl_thread_message *letter, const uint8_t *body)
{
    correspondence *post = context;
    post->wrong += letter->detail != post->read || letter->size != post->read % 61;
    for (size_t i = 0; i < letter->size; i++)
        post->wrong += body[i] != (uint8_t)post->read;
    if (++post->read == LETTERS)
        uv_stop(&post->loop);
    return post->read % 100 != 0;
}

START_TEST(letters_cross_threads_whole_and_in_order)
{
    correspondence post = {0};
    uv_thread_t writer;
    uv_loop_init(&post.loop);
    tl_mailbox_open(&post.box, &post.loop, check_letter, &post);
    uv_thread_create(&writer, write_letters, &post);
    uv_run(&post.loop, UV_RUN_DEFAULT);
    uv_thread_join(&writer);

    ck_assert_uint_eq(post.wrong, 0);
    ck_assert_uint_eq(tl_mailbox_bytes_read(&post.box), post.box.written);
    tl_loop_close(&post.loop);
    tl_mailbox_release(&post.box);
}

enum { LANES = 4, TASKS = 500 };

typedef struct borrower {
    tl_workers workers;
    int runs[LANES], unfinished;
} borrower;

static void count_run(void *data, uint32_t lane)
{
    ((borrower *)data)->runs[lane]++;
}

static void borrow(void *context)
{
    borrower *self = context;
    for (int task = 1; task <= TASKS; task++) {
        self->workers.run(self->workers.context, count_run, self, LANES);
        for (int lane = 0; lane < LANES; lane++)
            self->unfinished += self->runs[lane] != task;
    }
}

START_TEST(two_rooms_that_borrow_one_crew_each_get_every_lane_run_once)
{
    tl_thread_pool *crew = tl_thread_pool_start(LANES);
    borrower first = {.workers = tl_thread_pool_workers(crew)}, second = first;
    uv_thread_t thread;
    uv_thread_create(&thread, borrow, &second);
    borrow(&first);
    uv_thread_join(&thread);
    tl_thread_pool_stop(crew);

    ck_assert_uint_eq(first.workers.lanes, LANES);
    ck_assert_int_eq(first.unfinished + second.unfinished, 0);
}

START_TEST(addresses_are_host_and_port)
{
    ENetAddress address;
    ck_assert_int_eq(tl_address_parse("127.1.2.3:65535", &address, NULL), TL_OK);
    ck_assert(tl_address_is_loopback(address));
    tl_address_text text = tl_address_format(address);
    ck_assert_str_eq(text.text, "127.1.2.3:65535");
    ck_assert_int_eq(tl_address_parse("0.0.0.0:0", &address, NULL), TL_OK);
    ck_assert(!tl_address_is_loopback(address));

    static const char *const bad[] = {"",        "7777",         ":7777",           "127.0.0.1:",
                                      "[::1]:1", "127.0.0.1:-1", "127.0.0.1:65536", "127.0.0.1:1x"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_msg(tl_address_parse(bad[i], &address, NULL) == TL_ERR_BAD_VALUE, "%s", bad[i]);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, late_ticks_do_not_add_up_to_drift);
    tcase_add_test(tests, after_a_stall_the_next_beat_lies_ahead);
    tcase_add_test(tests, a_quota_refills_steadily_up_to_one_second);
    tcase_add_test(tests, names_survive_any_order_of_adding_and_removing);
    tcase_add_loop_test(tests, a_vicinity_finds_what_a_full_search_finds, 0, 5);
    tcase_add_test(tests, letters_cross_threads_whole_and_in_order);
    tcase_add_test(tests, two_rooms_that_borrow_one_crew_each_get_every_lane_run_once);
    tcase_add_test(tests, addresses_are_host_and_port);
}
