#include "formats/samples.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

tl_arena *arena;
tl_buffer buffer;
tl_error err;

static void set_up(void)
{
    arena = tl_arena_create(NULL);
}

static void tear_down(void)
{
    tl_arena_destroy(arena);
    tl_buffer_release(&buffer);
}

void add_fixture(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
}

static tl_value random_text(uint64_t *seed, uint32_t suffix)
{
    static const char *const pieces[] = {
        "a", "door", " ",   "\"", "\\",       "\n",           "\t", "/",  "\x01", "\x7f",
        "é", "門",   "שער", "😀",  "\xc2\x85", "\xe2\x80\xa8", "#",  ": ", "'",    "//"};
    char text[400];
    int size = 0;
    for (uint64_t left = random_bits(seed) % (suffix ? 5 : 50); left > 0; left--)
        size += sprintf(text + size, "%s", pieces[random_bits(seed) % TL_COUNT(pieces)]);
    if (suffix)
        size += sprintf(text + size, "%u", suffix);
    return tl_text(tl_arena_text(arena, text, (size_t)size));
}

static tl_value random_float(uint64_t *seed)
{
    double number;
    memcpy(&number, &(uint64_t){random_bits(seed)}, sizeof number);
    if (isfinite(number) && fabs(number) > 1e19 && random_bits(seed) % 2)
        return tl_float(number);
    return tl_float(random_between(seed, -1000, 1000));
}

static tl_value random_value(uint64_t *seed, tl_kind kind, int depth, bool with_bytes)
{
    uint64_t bits = random_bits(seed);
    tl_value value = {.kind = kind};
    if (kind == TL_BOOL)
        return tl_bool(bits & 1);
    if (kind == TL_INT)
        return tl_int((int64_t)random_bits(seed) >> bits % 64);
    if (kind == TL_FLOAT)
        return random_float(seed);
    if (kind == TL_TEXT || kind == TL_BYTES) {
        value = random_text(seed, 0);
        value.kind = with_bytes ? kind : TL_TEXT;
        return value;
    }
    for (uint32_t i = 0; kind != TL_NULL && i < bits % (depth == 0 ? 20 : 4); i++) {
        tl_kind inner = (tl_kind)(random_bits(seed) % (depth < 4 ? TL_MAP + 1 : TL_LIST));
        tl_value item = random_value(seed, inner, depth + 1, with_bytes);
        if (kind == TL_LIST)
            tl_list_add(arena, &value, item);
        else
            tl_map_add(arena, &value, random_text(seed, i + 1).text, item);
    }
    return value;
}

tl_value random_map(uint64_t *seed, bool with_bytes)
{
    return random_value(seed, TL_MAP, 0, with_bytes);
}

const char *as_json(const tl_value *value)
{
    tl_buffer json = {0};
    tl_json_write(&json, value);
    const char *text = tl_arena_text(arena, (const char *)json.bytes, json.size);
    tl_buffer_release(&json);
    return text;
}

void append_repeated(const char *text, size_t times)
{
    while (times-- > 0)
        tl_buffer_append(&buffer, text, strlen(text));
}

static void *counting_resize(void *context, void *block, size_t size)
{
    allocation_counter *counts = context;
    if (size > 0 && counts->requests++ >= counts->allowed)
        return NULL;
    counts->bytes += size;
    return tl_resize(NULL, block, size);
}

tl_allocator counting_allocator(allocation_counter *counts)
{
    return (tl_allocator){counting_resize, counts};
}

static bool is_well_formed(const tl_value *value)
{
    if (value->kind == TL_TEXT || value->kind == TL_PLAIN)
        return strlen(value->text) == value->size && tl_utf8_valid(value->text, value->size);
    bool valid = true;
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        valid &= is_well_formed(&value->items[i]);
    for (uint32_t i = 0; value->kind == TL_MAP && i < value->size; i++) {
        const tl_member *member = &value->members[i];
        valid &= member->key.kind == TL_TEXT && is_well_formed(&member->key) &&
                 is_well_formed(&member->value);
    }
    return valid;
}

/* Reads from a block of exactly the input's size, so that AddressSanitizer detects a read past the
 * end. */
static tl_status read_and_verify(reader *read, tl_arena *into, const void *bytes, size_t size)
{
    void *exact = size ? memcpy(malloc(size), bytes, size) : NULL;
    tl_value value = tl_int(1);
    err.message[0] = '\0';
    tl_status status = read(into, exact, size, &value, &err);
    if (status == TL_OK ? !is_well_formed(&value) : value.kind != TL_NULL || !err.message[0])
        ck_abort_msg("an unsound result, with status %s", tl_status_name(status));
    free(exact);
    return status;
}

void assert_every_truncation_is_refused(reader *read, const void *bytes, size_t size)
{
    for (size_t kept = 1; kept < size; kept++)
        if (read_and_verify(read, arena, bytes, kept) != TL_ERR_MALFORMED)
            ck_abort_msg("%zu of %zu bytes were not called malformed: %s", kept, size, err.message);
    ck_assert_int_eq(read_and_verify(read, arena, bytes, size), TL_OK);
}

void assert_survives_mutation(reader *read, const void *bytes, size_t size, uint64_t seed)
{
    uint8_t *damaged = malloc(size);
    tl_arena *scratch = tl_arena_create(NULL);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
        memcpy(damaged, bytes, size);
        for (int hits = 0; hits <= round % 3; hits++) {
            uint64_t bits = random_bits(&seed);
            damaged[random_bits(&seed) % size] = round % 2 ? (uint8_t)bits : damaged[bits % size];
        }
        tl_arena_reset(scratch);
        refused +=
            read_and_verify(read, scratch, damaged, round % 8 ? size : round % size) != TL_OK;
    }
    ck_assert_msg(refused > 0 && refused < 2000, "the mutations reached only one outcome");
    tl_arena_destroy(scratch);
    free(damaged);
}

void assert_reports_every_failed_allocation(reader *read, const void *bytes, size_t size)
{
    tl_status status = TL_ERR_MEMORY;
    size_t allowed = 0;
    while (status == TL_ERR_MEMORY) {
        allocation_counter counts = {.allowed = ++allowed};
        tl_allocator allocator = counting_allocator(&counts);
        tl_arena *limited = tl_arena_create(&allocator);
        status = read_and_verify(read, limited, bytes, size);
        ck_assert_int_eq(status, counts.requests > allowed ? TL_ERR_MEMORY : TL_OK);
        tl_arena_destroy(limited);
    }
    ck_assert_uint_gt(allowed, 2);
}
