/* The table of used tokens, with simulated time, and how a room's admission uses a token up. */
#include "support/suite.h"

#include "auth/access.h"
#include <string.h>

static tl_access server;
static tl_used_tokens *const used_tokens = &server.used_tokens;

static void release(void)
{
    tl_used_tokens_release(used_tokens);
}

static tl_token_id id_of(uint32_t number)
{
    tl_token_id id = {{0}};
    uint32_t scattered = number * 2654435761U;
    memcpy(id.bytes, &scattered, sizeof scattered);
    return id;
}

static tl_status use_token(uint32_t number, double expires, double now)
{
    return tl_used_tokens_add(used_tokens, id_of(number), expires, now, NULL);
}

START_TEST(each_token_is_remembered_until_it_expires_and_no_longer)
{
    tl_used_tokens_init(used_tokens, 1000000);
    for (uint32_t now = 1; now <= 100000; now++) {
        if (use_token(now, now + 600, now) != TL_OK)
            ck_abort_msg("token %u was refused", now);
        if (now >= 600 && use_token(now - 599, now + 1, now) != TL_ERR_UNAUTHORIZED)
            ck_abort_msg("token %u was forgotten", now - 599);
    }
    ck_assert_uint_le(used_tokens->entries.mask + 1, 2048);
}
END_TEST

START_TEST(a_full_table_refuses_new_tokens)
{
    tl_used_tokens_init(used_tokens, 2);
    ck_assert_int_eq(use_token(1, 10, 1), TL_OK);
    ck_assert_int_eq(use_token(2, 20, 1), TL_OK);
    ck_assert_int_eq(use_token(3, 30, 5), TL_ERR_FULL);
    ck_assert_int_eq(use_token(3, 30, 10), TL_OK);
    ck_assert_int_eq(use_token(2, 20, 10), TL_ERR_UNAUTHORIZED);
}
END_TEST

START_TEST(a_clock_that_is_set_back_revives_no_token)
{
    tl_used_tokens_init(used_tokens, 1);
    ck_assert_int_eq(use_token(1, 10, 1), TL_OK);
    ck_assert_int_eq(use_token(2, 30, 20), TL_OK);
    ck_assert_int_eq(use_token(1, 10, 5), TL_ERR_UNAUTHORIZED);
}
END_TEST

START_TEST(a_clock_that_is_set_back_revives_no_token_whose_id_was_reused)
{
    tl_used_tokens_init(used_tokens, 1);
    ck_assert_int_eq(use_token(1, 10, 1), TL_OK);
    ck_assert_int_eq(use_token(1, 30, 20), TL_OK);
    ck_assert_int_eq(use_token(2, 50, 40), TL_OK);
    ck_assert_int_eq(use_token(1, 10, 5), TL_ERR_UNAUTHORIZED);
}
END_TEST

START_TEST(a_clock_that_was_far_ahead_locks_nobody_out)
{
    enum { AHEAD = 1000000, EACH = 500 };
    tl_used_tokens_init(used_tokens, 1000);
    for (uint32_t now = 1; now <= EACH; now++)
        ck_assert_int_eq(use_token(now, now + 60, now), TL_OK);
    for (uint32_t now = AHEAD + 1; now <= AHEAD + EACH; now++)
        ck_assert_int_eq(use_token(now, now + 60, now), TL_OK);
    for (uint32_t now = 1; now <= EACH; now++) {
        ck_assert_int_eq(use_token(now, now + 60, now), TL_ERR_UNAUTHORIZED);
        ck_assert_int_eq(use_token(AHEAD + now, AHEAD + now + 60, now), TL_ERR_UNAUTHORIZED);
    }
    ck_assert_int_eq(use_token(0, 2 * EACH + 60, 2 * EACH), TL_OK);
}
END_TEST

START_TEST(a_refunded_token_can_be_used_once_more)
{
    tl_used_tokens_init(used_tokens, 1);
    ck_assert_int_eq(use_token(1, 10, 1), TL_OK);
    tl_used_tokens_remove(used_tokens, id_of(1));
    ck_assert_int_eq(use_token(1, 10, 1), TL_OK);
    ck_assert_int_eq(use_token(1, 10, 1), TL_ERR_UNAUTHORIZED);
}
END_TEST

START_TEST(a_checked_token_is_refused_if_it_expires_or_is_used_before_the_room_admits_it)
{
    tl_used_tokens_init(used_tokens, 10);
    const tl_token_use valid = {true, id_of(1), .expires = tl_unix_now() + 60};
    const struct {
        tl_token_use use;
        const char *resume;
        tl_status status;
        bool has_valid_token;
    } cases[] = {{{true, id_of(2), .expires = tl_unix_now() - 1}, NULL, TL_ERR_UNAUTHORIZED, false},
                 {valid, NULL, TL_OK, true},
                 {valid, NULL, TL_ERR_UNAUTHORIZED, false},
                 {valid, "key", TL_OK, false}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_hello hello = {.resume = cases[i].resume, .has_valid_token = true};
        tl_token_use use = cases[i].use;
        ck_assert_int_eq(tl_access_consume_token(&server, &hello, &use, NULL), cases[i].status);
        ck_assert(hello.has_valid_token == cases[i].has_valid_token);
        ck_assert(hello.must_resume == (cases[i].resume != NULL));
        /* Otherwise a refund would cancel someone else's use. */
        ck_assert(use.single_use == cases[i].has_valid_token);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, each_token_is_remembered_until_it_expires_and_no_longer);
    tcase_add_test(tests, a_full_table_refuses_new_tokens);
    tcase_add_test(tests, a_clock_that_is_set_back_revives_no_token);
    tcase_add_test(tests, a_clock_that_is_set_back_revives_no_token_whose_id_was_reused);
    tcase_add_test(tests, a_clock_that_was_far_ahead_locks_nobody_out);
    tcase_add_test(tests, a_refunded_token_can_be_used_once_more);
    tcase_add_test(tests,
                   a_checked_token_is_refused_if_it_expires_or_is_used_before_the_room_admits_it);
}
