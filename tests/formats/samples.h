/* The fixture, random values and robustness checks that the format tests share. */
#pragma once

#include "base/base.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "support/suite.h"

/* A literal that may hold NULs, as two arguments or fields. */
#define BYTES(literal) literal, sizeof(literal) - 1

#define ADD_TABLE(tests, test, table) tcase_add_loop_test(tests, test, 0, TL_COUNT(table))

#define ASSERT_MENTIONS(message, words)                                                            \
    ck_assert_msg(strstr(message, words), "\"%s\" does not say \"%s\"", message, words)

typedef struct refusal {
    const char *bytes;
    size_t size;
    tl_status status;
    const char *cause; /* words of the message */
} refusal;

/* Fresh for each test, once add_fixture has been called. */
extern tl_arena *arena;
extern tl_buffer buffer;
extern tl_error err;

void add_fixture(TCase *tests);

typedef tl_status reader(tl_arena *arena, const void *bytes, size_t size, tl_value *out,
                         tl_error *err);

/* A map of random values of every kind that JSON has, and also TL_BYTES if asked for. */
tl_value random_map(uint64_t *seed, bool with_bytes);

const char *as_json(const tl_value *value);           /* in `arena` */
void append_repeated(const char *text, size_t times); /* to `buffer` */

/* An allocator that counts, and fails once `allowed` requests have been met. */
typedef struct allocation_counter {
    size_t allowed, requests, bytes;
} allocation_counter;

tl_allocator counting_allocator(allocation_counter *counts);

void assert_every_truncation_is_refused(reader *read, const void *bytes, size_t size);

/* Asserts that mutated input either gives a well-formed tree, or is refused with a message and a
 * null. */
void assert_survives_mutation(reader *read, const void *bytes, size_t size, uint64_t seed);

void assert_reports_every_failed_allocation(reader *read, const void *bytes, size_t size);
