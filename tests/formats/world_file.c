/* Tests that world files are read in all the ways that people and tools write them. */
#include "formats/samples.h"
#include "formats/text/decoder.h"
#include <iconv.h>

static tl_status read_file(tl_arena *into, const void *bytes, size_t size, tl_value *out,
                           tl_error *error)
{
    return tl_world_file_read(into, bytes, size, NULL, out, error);
}

static tl_value must_read(const void *bytes, size_t size)
{
    tl_value value;
    ck_assert_msg(read_file(arena, bytes, size, &value, &err) == TL_OK, "%s", err.message);
    return value;
}

static void assert_at(const tl_value *value, uint32_t line, uint32_t column)
{
    ck_assert_msg(value->line == line && value->column == column, "at %u:%u, not %u:%u",
                  value->line, value->column, line, column);
}

static const char *const spellings[][2] = {
    {"", "null"},
    {"# nothing yet\n", "null"},
    {"a:\nb: ''", "{\"a\":null,\"b\":\"\"}"},
    {"%YAML 1.2\n---\na: x\n...\n", "{\"a\":\"x\"}"},
    {"%YAML 1.1\n--- {a: x}", "{\"a\":\"x\"}"},
    {"---\n# header\n---\na: x\n---\n", "{\"a\":\"x\"}"},
    {"a:\tx\t# note\n\t\n \t \n\t# note\nb: y\t\n\t", "{\"a\":\"x\",\"b\":\"y\"}"},
    {"a: |\n  if x then\n  \t#y\n  end\n\t# note\n", "{\"a\":\"if x then\\n\\t#y\\nend\\n\"}"},
    {"дверь: [門, שער, 😀]", "{\"дверь\":[\"門\",\"שער\",\"😀\"]}"},
    {"{a: , b: }", "{\"a\":null,\"b\":null}"},
    {"[&v [x], *v, &v y, *v]", "[[\"x\"],[\"x\"],\"y\",\"y\"]"},
    {"[&m {a: x, b: x}, {b: y, <<: *m, c: y}]",
     "[{\"a\":\"x\",\"b\":\"x\"},{\"b\":\"y\",\"a\":\"x\",\"c\":\"y\"}]"},
    {"{<<: [{a: x}, {<<: {c: z}, a: y, b: y}], b: own}", "{\"a\":\"x\",\"c\":\"z\",\"b\":\"own\"}"},
    {"'<<': x", "{\"<<\":\"x\"}"},
    {"\t{\n\t\"a\":\t[\n\t\t\"x\"\n\t]\n}\t\n", "{\"a\":[\"x\"]}"},
    {"{\"a\"\n:\n\"x\"}", "{\"a\":\"x\"}"},
    {"{\"\\ud83d\\uDE00\":\"\\/\\u00e9\\\\ud83d\\b\"}", "{\"😀\":\"/é\\\\ud83d\\u0008\"}"},
    {"{\"a\": \"x # y // z\", \"b\": [\"y\",],}", "{\"a\":\"x # y // z\",\"b\":[\"y\"]}"},
    {"{\"a\": 'say \"\\ud83d\\ude00\"'} # YAML", "{\"a\":\"say \\\"\\\\ud83d\\\\ude00\\\"\"}"},
};

START_TEST(each_spelling_gives_its_value)
{
    tl_value value = must_read(spellings[_i][0], strlen(spellings[_i][0]));
    ck_assert_str_eq(as_json(&value), spellings[_i][1]);
}
END_TEST

START_TEST(only_unquoted_scalars_leave_their_type_open)
{
    tl_value list =
        must_read(BYTES("- no\n- 007\n- !!int '5'\n- 'no'\n- \"1\"\n- !!str 1\n- >\n  1\n"));
    ck_assert_uint_eq(list.size, 7);
    for (uint32_t i = 0; i < list.size; i++)
        ck_assert_int_eq(list.items[i].kind, i < 3 ? TL_PLAIN : TL_TEXT);
    ck_assert_str_eq(list.items[1].text, "007");
}
END_TEST

START_TEST(json_positions_survive_rewritten_escapes)
{
    tl_value map = must_read(BYTES("{\n\t\"a\": [\"\\ud83d\\ude00\", 7],\n\t\"b\"\n\t: 8}"));
    assert_at(&map.members[0].key, 2, 2);
    assert_at(&tl_get(&map, "a")->items[1], 2, 24);
    assert_at(tl_get(&map, "b"), 4, 4);
}
END_TEST

static const char level[] = "# Café\n"
                            "base: &base {shape: box, size: [1, 2, 3]}\n"
                            "entities:\n"
                            "  - <<: *base\n"
                            "    name: 門😀\n"
                            "    script: |\n"
                            "      one\n"
                            "      two\n"
                            "  - {名: \"x\", pos: here}";

static void save_level(const char *encoding, const char *mark, const char *line_end)
{
    append_repeated(mark, 1);
    for (const char *c = level; *c; c++)
        append_repeated(*c == '\n' ? line_end : (char[]){*c, '\0'}, 1);

    char saved[4 * sizeof level + 100], *from = (char *)buffer.bytes, *to = saved;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    ck_assert_uint_eq(iconv(converter, &from, &buffer.size, &to, &(size_t){sizeof saved}), 0);
    iconv_close(converter);
    tl_buffer_append(&buffer, saved, (size_t)(to - saved));
}

static void assert_streams_as_level(void)
{
    tl_decoder decoder = {0};
    tl_buffer text = {0};
    for (size_t taken = 0, arrived = 1; arrived <= buffer.size; arrived++)
        taken += tl_decode(&decoder, buffer.bytes + taken, arrived - taken, arrived == buffer.size,
                           &text);
    ck_assert_str_eq(tl_arena_text(arena, (const char *)text.bytes, text.size), level);
    tl_buffer_release(&text);
}

static const char *const encodings[][2] = {
    {"UTF-8", ""}, {"UTF-8", "\ufeff"}, {"UTF-16LE", "\ufeff"}, {"UTF-16BE", "\ufeff"}};

static const char *const unsupported_encodings[][2] = {
    {"UTF-16LE", ""}, {"UTF-16BE", ""},       {"UTF-32LE", ""},
    {"UTF-32BE", ""}, {"UTF-32LE", "\ufeff"}, {"UTF-32BE", "\ufeff"}};

START_TEST(utf32_and_unmarked_utf16_are_refused_with_the_fix)
{
    tl_value value;
    save_level(unsupported_encodings[_i][0], unsupported_encodings[_i][1], "\n");
    ck_assert_int_eq(read_file(arena, buffer.bytes, buffer.size, &value, &err), TL_ERR_MALFORMED);
    ASSERT_MENTIONS(err.message, "UTF-32 and UTF-16 without a byte order mark");
    ASSERT_MENTIONS(err.message, "save it as UTF-8");
}
END_TEST

START_TEST(a_file_reads_the_same_however_it_was_saved)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    tl_value expected = must_read(BYTES(level));
    for (size_t i = 0; i < TL_COUNT(line_ends); i++) {
        tl_buffer_clear(&buffer);
        save_level(encodings[_i][0], encodings[_i][1], line_ends[i]);
        tl_value got = must_read(buffer.bytes, buffer.size);
        ck_assert_str_eq(as_json(&got), as_json(&expected));

        const tl_value *entities = tl_get(&got, "entities")->items;
        ck_assert_str_eq(tl_get(&entities[0], "script")->text, "one\ntwo\n");
        assert_at(&got.members[0].key, 2, 1);
        assert_at(tl_get(&entities[0], "shape"), 2, 21);
        assert_at(tl_get(&entities[1], "pos"), 9, 19);
        assert_streams_as_level();
    }
}
END_TEST

static bool has_the_texts_of(const tl_value *got, const tl_value *sent)
{
    if (sent->kind != TL_LIST && sent->kind != TL_MAP)
        return sent->kind == TL_TEXT   ? tl_value_equal(got, sent)
               : sent->kind == TL_NULL ? got->kind == TL_NULL
                                       : got->kind == TL_PLAIN && !strcmp(got->text, as_json(sent));
    bool same = got->kind == sent->kind && got->size == sent->size;
    for (uint32_t i = 0; same && i < sent->size; i++)
        same = sent->kind == TL_LIST
                   ? has_the_texts_of(&got->items[i], &sent->items[i])
                   : has_the_texts_of(&got->members[i].key, &sent->members[i].key) &&
                         has_the_texts_of(&got->members[i].value, &sent->members[i].value);
    return same;
}

START_TEST(random_minified_json_comes_back)
{
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        tl_value sent = random_map(&seed, false);
        const char *json = as_json(&sent);
        tl_value got = must_read(json, strlen(json));
        ck_assert_msg(has_the_texts_of(&got, &sent), "%.1000s", json);
    }
}
END_TEST

START_TEST(json_may_hold_characters_that_yaml_reserves)
{
    tl_value map = must_read(BYTES("{\"a\": \"\x7f \xc2\x85 \xe2\x80\xa8 \xef\xbf\xbf\"}"));
    ck_assert_str_eq(tl_get(&map, "a")->text, "\x7f \xc2\x85 \xe2\x80\xa8 \xef\xbf\xbf");
}
END_TEST

START_TEST(a_large_level_may_merge_an_anchor_into_every_entity)
{
    append_repeated("- &crate {points: [", 1);
    append_repeated("[1, 2, 3], ", 25);
    append_repeated("]}\n", 1);
    append_repeated("- {<<: *crate, name: crate_00000}\n", 12000);
    tl_value list = must_read(buffer.bytes, buffer.size);
    ck_assert_uint_gt(list.size * 100, TL_MAX_ALIASED);
    ck_assert_uint_eq(tl_get(&list.items[12000], "points")->size, 25);
}
END_TEST

START_TEST(damage_and_lack_of_memory_are_survived)
{
    static const char json[] = "{\"a\":\t[1, \"\\ud83d\\ude00 é\\\\\"],\n\"b\"\n: {\"c\": null}}";
    assert_every_truncation_is_refused(read_file, BYTES(json));
    assert_survives_mutation(read_file, BYTES(json), 1);
    assert_survives_mutation(read_file, BYTES(level), 2);
    assert_reports_every_failed_allocation(read_file, BYTES(level));
    save_level("UTF-16LE", "\ufeff", "\r\n");
    assert_survives_mutation(read_file, buffer.bytes, buffer.size, 3);
}
END_TEST

void add_tests(TCase *tests)
{
    add_fixture(tests);
    ADD_TABLE(tests, each_spelling_gives_its_value, spellings);
    tcase_add_test(tests, only_unquoted_scalars_leave_their_type_open);
    tcase_add_test(tests, json_positions_survive_rewritten_escapes);
    ADD_TABLE(tests, a_file_reads_the_same_however_it_was_saved, encodings);
    ADD_TABLE(tests, utf32_and_unmarked_utf16_are_refused_with_the_fix, unsupported_encodings);
    tcase_add_test(tests, random_minified_json_comes_back);
    tcase_add_test(tests, json_may_hold_characters_that_yaml_reserves);
    tcase_add_test(tests, a_large_level_may_merge_an_anchor_into_every_entity);
    tcase_add_test(tests, damage_and_lack_of_memory_are_survived);
}
