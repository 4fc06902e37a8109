/* The test vectors of docs/protocol.md against our codec. */
#include "formats/wire.h"
#include "schema/commands.h"
#include "schema/events.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct vector {
    char kind[16], json[1024];
    uint8_t bytes[1024];
    size_t size;
} vector;

/* A block is marked `vector KIND`, and has a line of JSON and then lines of hexadecimal bytes. */
static bool read_vector(FILE *page, vector *out)
{
    char line[1024];
    *out = (vector){0};
    while (!out->kind[0] && fgets(line, sizeof line, page))
        sscanf(line, "```vector %15s", out->kind);
    if (!fgets(out->json, sizeof out->json, page))
        return false;
    while (fgets(line, sizeof line, page) && line[0] != '`') {
        for (char *at = line; *at != '\n' && out->size < sizeof out->bytes;)
            out->bytes[out->size++] = (uint8_t)strtoul(at, &at, 16);
    }
    return true;
}

static void expect_bytes(const vector *wanted, const uint8_t *bytes, size_t size)
{
    ck_assert_msg(size == wanted->size && memcmp(bytes, wanted->bytes, size) == 0,
                  "we write other bytes for %s", wanted->json);
}

static void expect_written(const vector *wanted, const tl_value *value)
{
    tl_buffer written = {0};
    tl_msgpack_write(&written, value);
    expect_bytes(wanted, written.bytes, written.size);
    tl_buffer_release(&written);
}

static void check_position(const vector *given, const tl_value *value)
{
    tl_position position;
    uint8_t written[TL_MAX_POSITION];
    ck_assert(tl_is_position(given->bytes, given->size));
    ck_assert_int_eq(tl_position_read(given->bytes, given->size, &position, NULL), TL_OK);
    ck_assert_double_eq(position.pos.z, tl_as_number(&value->items[2], -1));
    expect_bytes(given, written, tl_position_write(&position, written));
}

static void check_command(tl_arena *arena, const vector *given, const tl_value *value)
{
    tl_checker checker = {.arena = arena};
    tl_command command;
    ck_assert_msg(tl_command_read(&checker, value, false, &command), "%s", checker.error.message);
    expect_written(given, value);
}

static void check_events(tl_arena *arena, const vector *given, const tl_value *value)
{
    tl_value packet = tl_list();
    for (uint32_t i = 0; i < value->size; i++) {
        tl_event event;
        ck_assert_int_eq(tl_event_from_value(arena, &value->items[i], &event, NULL), TL_OK);
        ck_assert_int_ne(event.kind, TL_EVENT_UNKNOWN);
        ck_assert_ptr_null(event.details);
        tl_list_add(arena, &packet, tl_event_to_value(arena, &event));
    }
    expect_written(given, &packet);
}

START_TEST(each_vector_is_read_as_its_json_and_written_as_its_bytes)
{
    FILE *page = fopen(TL_SOURCE_DIR "/docs/protocol.md", "r");
    ck_assert_ptr_nonnull(page);
    tl_arena *arena = tl_arena_create(NULL);
    int count = 0;
    for (vector given; read_vector(page, &given); count++) {
        tl_value meant, value;
        ck_assert_int_eq(tl_json_read(arena, given.json, strlen(given.json), &meant, NULL), TL_OK);
        ck_assert_int_eq(tl_msgpack_read(arena, given.bytes, given.size, &value, NULL), TL_OK);
        ck_assert_msg(tl_value_equal(&value, &meant), "we read something else for %s", given.json);
        if (strcmp(given.kind, "position") == 0)
            check_position(&given, &value);
        else if (strcmp(given.kind, "command") == 0)
            check_command(arena, &given, &value);
        else
            check_events(arena, &given, &value);
    }
    ck_assert_int_ge(count, 8);
    tl_arena_destroy(arena);
    fclose(page);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_vector_is_read_as_its_json_and_written_as_its_bytes);
}
