/* Tests the MessagePack reader and writer. */
#include "formats/packed.h"
#include "formats/samples.h"
#include "formats/wire.h"

#include <msgpack.h>

static tl_status read_buffer(tl_value *value)
{
    return tl_msgpack_read(arena, buffer.bytes, buffer.size, value, &err);
}

static const struct {
    const char *bytes;
    size_t size;
    const char *json;
    bool as_written; /* the writer produces exactly these bytes */
} vectors[] = {
    {BYTES("\xc0"), "null", true},
    {BYTES("\x92\xc2\xc3"), "[false,true]", true},
    {BYTES("\x94\x7f\xe0\xcc\x80\xd1\xff\x7f"), "[127,-32,128,-129]", true},
    {BYTES("\xcf\x7f\xff\xff\xff\xff\xff\xff\xff"), "9223372036854775807", true},
    {BYTES("\xd3\x80\0\0\0\0\0\0\0"), "-9223372036854775808", true},
    {BYTES("\xcb\x40\0\0\0\0\0\0\0"), "2", true},
    {BYTES("\x93\xa0\xc4\0\x80"), "[\"\",[],{}]", true},
    {BYTES("\x82\xa2op\xa3\xe9\x96\x80\xa1z\xc4\x02\0\xff"), "{\"op\":\"門\",\"z\":[0,255]}", true},
    {BYTES("\xca\x3f\xc0\0\0"), "1.5", false},
    {BYTES("\xdd\0\0\0\x01\xdb\0\0\0\x02hi"), "[\"hi\"]", false},
    {BYTES("\xde\0\x01\xd9\x01k\xd2\0\0\0\x07"), "{\"k\":7}", false},
};

START_TEST(known_bytes_are_read_and_written)
{
    tl_value value;
    ck_assert_int_eq(tl_msgpack_read(arena, vectors[_i].bytes, vectors[_i].size, &value, &err),
                     TL_OK);
    ck_assert_str_eq(as_json(&value), vectors[_i].json);
    tl_msgpack_write(&buffer, &value);
    bool same =
        buffer.size == vectors[_i].size && !memcmp(buffer.bytes, vectors[_i].bytes, buffer.size);
    ck_assert_int_eq(same, vectors[_i].as_written);
}
END_TEST

static const refusal refusals[] = {
    {BYTES(""), TL_ERR_MALFORMED, "empty"},
    {BYTES("\x91\xc1"), TL_ERR_MALFORMED, "byte 1"},
    {BYTES("\xc0\xc0"), TL_ERR_MALFORMED, "after 1 of 2 bytes"},
    {BYTES("{\"op\":\"hello\"}"), TL_ERR_MALFORMED, "JSON"},
    {BYTES("\xa2\xe9z"), TL_ERR_MALFORMED, "UTF-8"},
    {BYTES("\xa3\xed\xa0\x80"), TL_ERR_MALFORMED, "UTF-8"},
    {BYTES("\x81\xa2x\0\x01"), TL_ERR_MALFORMED, "NUL"},
    {BYTES("\x81\x01\x02"), TL_ERR_MALFORMED, "key"},
    {BYTES("\x81\xc4\x01k\x02"), TL_ERR_MALFORMED, "key"},
    {BYTES("\x81\x91\x01\x91\x02"), TL_ERR_MALFORMED, "key"},
    {BYTES("\xd6\xff\0\0\0\0"), TL_ERR_MALFORMED, "extension"},
    {BYTES("\xc9\xff\xff\xff\xff"), TL_ERR_MALFORMED, "extension"},
    {BYTES("\xdd\xff\xff\xff\xff"), TL_ERR_MALFORMED, "announces more"},
    {BYTES("\xdf\x80\0\0\0"), TL_ERR_MALFORMED, "announces more"},
    {BYTES("\xdb\xff\xff\xff\xff"), TL_ERR_MALFORMED, "ends early"},
    {BYTES("\xcf\x80\0\0\0\0\0\0\0"), TL_ERR_BAD_VALUE, "2^63"},
};

START_TEST(bad_bytes_are_refused_with_their_cause)
{
    tl_value value;
    tl_buffer_append(&buffer, refusals[_i].bytes, refusals[_i].size);
    ck_assert_int_eq(read_buffer(&value), refusals[_i].status);
    ASSERT_MENTIONS(err.message, refusals[_i].cause);
}
END_TEST

START_TEST(a_bad_byte_is_found_anywhere_in_a_text_of_any_length)
{
    /* The amount of input after the text decides which of the three code paths reads it. */
    uint32_t others = (uint32_t[]){0, 10, 50}[_i];
    for (uint8_t size = 1; size < 32; size++) {
        for (int at = 1; at <= size; at++) {
            tl_value value;
            tl_buffer_clear(&buffer);
            tl_msgpack_write_array_header(&buffer, 1 + others);
            tl_buffer_append_byte(&buffer, 0xa0 | size);
            size_t offset = buffer.size + at - 1;
            append_repeated("x", size);
            append_repeated("\xc0", others);
            ck_assert(read_buffer(&value) == TL_OK && strlen(value.items[0].text) == size);
            buffer.bytes[offset] = 0;
            ck_assert_int_eq(read_buffer(&value), TL_ERR_MALFORMED);
            buffer.bytes[offset] = 0x80;
            ck_assert_int_eq(read_buffer(&value), TL_ERR_MALFORMED);
        }
    }
}
END_TEST

START_TEST(a_command_nests_as_deeply_in_a_batch_as_alone)
{
    for (int batched = 0; batched <= 1; batched++) {
        for (int depth = TL_MAX_NESTING; depth <= TL_MAX_NESTING + 1; depth++) {
            tl_value value;
            tl_buffer_clear(&buffer);
            append_repeated("\x91", batched);
            append_repeated("\x81\xa1k", depth - 1);
            append_repeated("\x90", 1);
            ck_assert_int_eq(read_buffer(&value), depth > TL_MAX_NESTING ? TL_ERR_LIMIT : TL_OK);
        }
    }
}
END_TEST

START_TEST(nested_headers_cannot_each_claim_the_rest_of_the_packet)
{
    append_repeated("\xdc\xff\xff", 30);
    append_repeated("\xc0", 0xffff);
    allocation_counter counts = {.allowed = SIZE_MAX};
    tl_allocator allocator = counting_allocator(&counts);
    tl_arena *measured = tl_arena_create(&allocator);
    tl_value value;
    ck_assert_int_eq(tl_msgpack_read(measured, buffer.bytes, buffer.size, &value, NULL),
                     TL_ERR_MALFORMED);
    ck_assert_uint_le(counts.bytes, 25 * buffer.size);
    tl_arena_destroy(measured);
}
END_TEST

START_TEST(random_values_come_back_and_msgpack_c_agrees)
{
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        tl_value sent = random_map(&seed, true), received;
        tl_buffer_clear(&buffer);
        tl_msgpack_write(&buffer, &sent);
        ck_assert_int_eq(read_buffer(&received), TL_OK);
        ck_assert(tl_value_equal(&sent, &received));

        msgpack_unpacked unpacked;
        msgpack_unpacked_init(&unpacked);
        size_t used = 0;
        msgpack_unpack_next(&unpacked, (const char *)buffer.bytes, buffer.size, &used);
        ck_assert(used == buffer.size && unpacked.data.via.map.size == sent.size);
        msgpack_unpacked_destroy(&unpacked);
    }
}
END_TEST

static void write_sample(uint64_t seed, int maps)
{
    tl_msgpack_write_array_header(&buffer, maps);
    while (maps-- > 0) {
        tl_value map = random_map(&seed, true);
        tl_msgpack_write(&buffer, &map);
    }
}

START_TEST(damage_and_lack_of_memory_are_survived)
{
    write_sample(_i, 3);
    assert_every_truncation_is_refused(tl_msgpack_read, buffer.bytes, buffer.size);
    assert_survives_mutation(tl_msgpack_read, buffer.bytes, buffer.size, _i);
    assert_reports_every_failed_allocation(tl_msgpack_read, buffer.bytes, buffer.size);
}
END_TEST

START_TEST(a_long_list_of_names_may_hold_anything_anywhere)
{
    const tl_value others[] = {tl_text(""),   tl_text("門"),
                               tl_int(7),     tl_list(),
                               tl_float(0.1), tl_text("a name of more than thirty-one bytes")};
    for (size_t round = 0; round < 20 * TL_COUNT(others); round++) {
        tl_value names = tl_list(), sent = tl_map(), received;
        for (size_t i = 0; i < 20; i++)
            tl_list_add(arena, &names,
                        i == round % 20 ? others[round / 20]
                                        : tl_text(&"player_number_00001234"[i]));
        tl_map_add(arena, &sent, "entities", names);
        tl_map_add(arena, &sent, "again", names);
        tl_map_add(arena, &sent, "and again", names);
        tl_buffer_clear(&buffer);
        tl_msgpack_write(&buffer, &sent);
        ck_assert(read_buffer(&received) == TL_OK && tl_value_equal(&sent, &received));
    }
    assert_every_truncation_is_refused(tl_msgpack_read, buffer.bytes, buffer.size);
    assert_survives_mutation(tl_msgpack_read, buffer.bytes, buffer.size, 1);
}
END_TEST

/* A packed value has floats of both widths. */
START_TEST(a_long_list_of_numbers_may_hold_anything_anywhere)
{
    const tl_value others[] = {tl_float(0.5), tl_float(1e300), tl_int(7), tl_null(), tl_text("a")};
    for (size_t round = 0; round < 40 * TL_COUNT(others); round++) {
        tl_value sent = tl_list();
        for (size_t i = 0; i < 20; i++)
            tl_list_add(arena, &sent,
                        i == round % 20 ? others[round / 40]
                                        : tl_float((double)i / (round / 20 % 2 ? -4 : 7)));
        uint8_t packed[256];
        tl_value_pack(&sent, packed);
        tl_value received = tl_value_unpack(arena, packed);
        ck_assert(tl_value_equal(&sent, &received));
        tl_buffer_clear(&buffer);
        tl_msgpack_write(&buffer, &sent);
    }
    assert_every_truncation_is_refused(tl_msgpack_read, buffer.bytes, buffer.size);
    assert_survives_mutation(tl_msgpack_read, buffer.bytes, buffer.size, 1);
}
END_TEST

START_TEST(steady_reading_and_writing_allocate_nothing)
{
    write_sample(1, 100);
    allocation_counter counts = {.allowed = SIZE_MAX};
    tl_buffer out = {.allocator = counting_allocator(&counts)};
    tl_arena *reused = tl_arena_create(&out.allocator);
    for (int round = 0; round < 4; round++) {
        tl_value value;
        tl_arena_reset(reused);
        tl_buffer_clear(&out);
        ck_assert_int_eq(tl_msgpack_read(reused, buffer.bytes, buffer.size, &value, &err), TL_OK);
        tl_msgpack_write(&out, &value);
        ck_assert(!out.failed && out.size == buffer.size);
        counts.allowed = 0;
    }
    tl_arena_destroy(reused);
    tl_buffer_release(&out);
}
END_TEST

START_TEST(a_writer_without_memory_says_so_until_cleared)
{
    allocation_counter counts = {.allowed = 1};
    tl_buffer out = {.allocator = counting_allocator(&counts)};
    append_repeated("x", 5000);
    tl_value small = tl_int(1), large = {TL_BYTES, 5000, .bytes = buffer.bytes};
    tl_msgpack_write(&out, &large);
    tl_msgpack_write(&out, &small);
    ck_assert(out.failed);
    tl_buffer_clear(&out);
    tl_msgpack_write(&out, &small);
    ck_assert(!out.failed && out.size == 1);
    tl_buffer_release(&out);
}
END_TEST

START_TEST(array_headers_take_the_shortest_form)
{
    uint8_t header[TL_MAX_ARRAY_HEADER];
    ck_assert(tl_msgpack_array_header(header, 15) == 1 && header[0] == 0x9f);
    ck_assert(tl_msgpack_array_header(header, 16) == 3 && !memcmp(header, "\xdc\0\x10", 3));
    ck_assert(tl_msgpack_array_header(header, 65536) == 5 && !memcmp(header, "\xdd\0\1\0\0", 5));
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    ADD_TABLE(tests, known_bytes_are_read_and_written, vectors);
    ADD_TABLE(tests, bad_bytes_are_refused_with_their_cause, refusals);
    tcase_add_loop_test(tests, a_bad_byte_is_found_anywhere_in_a_text_of_any_length, 0, 3);
    tcase_add_test(tests, a_command_nests_as_deeply_in_a_batch_as_alone);
    tcase_add_test(tests, nested_headers_cannot_each_claim_the_rest_of_the_packet);
    tcase_add_test(tests, random_values_come_back_and_msgpack_c_agrees);
    tcase_add_loop_test(tests, damage_and_lack_of_memory_are_survived, 1, 4);
    tcase_add_test(tests, a_long_list_of_names_may_hold_anything_anywhere);
    tcase_add_test(tests, a_long_list_of_numbers_may_hold_anything_anywhere);
    tcase_add_test(tests, steady_reading_and_writing_allocate_nothing);
    tcase_add_test(tests, a_writer_without_memory_says_so_until_cleared);
    tcase_add_test(tests, array_headers_take_the_shortest_form);
}
