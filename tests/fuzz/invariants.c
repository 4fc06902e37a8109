/* What must hold of any value or message, however odd the input was. */
#include "fuzz.h"

#include "schema/commands.h"
#include "schema/session.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

void fuzz_check_message(const char *message)
{
    REQUIRE(message[0] != '\0');
    REQUIRE(tl_utf8_valid(message, strlen(message)));
    REQUIRE(!strpbrk(message, "\n\r\x1b"));
}

void fuzz_check_writing(tl_arena *arena, const tl_value *value)
{
    tl_arena_mark mark = tl_arena_save(arena);
    tl_buffer first = {0}, second = {0};
    tl_value again;
    tl_msgpack_write(&first, value);
    REQUIRE(tl_msgpack_read(arena, first.bytes, first.size, &again, NULL) == TL_OK);
    tl_msgpack_write(&second, &again);
    REQUIRE(first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0);

    tl_buffer_clear(&first);
    tl_json_write(&first, value);
    REQUIRE(tl_utf8_valid((const char *)first.bytes, first.size));
    REQUIRE(!memchr(first.bytes, '\n', first.size));

    tl_buffer_release(&first);
    tl_buffer_release(&second);
    tl_arena_rewind(arena, mark);
}

static bool check_result(const tl_checker *checker, bool good)
{
    REQUIRE(good == (checker->status == TL_OK));
    if (!good)
        fuzz_check_message(checker->error.message);
    return good;
}

static bool check_command(tl_arena *arena, const tl_value *value)
{
    tl_checker backend = {.arena = arena}, player = {.arena = arena}, session = {.arena = arena};
    tl_command command;
    bool good = check_result(&backend, tl_command_read(&backend, value, false, &command));
    if (check_result(&player, tl_command_read(&player, value, true, &command)))
        REQUIRE(good && !command.force);

    tl_hello hello;
    tl_subscribe subscribe;
    if (tl_op_of(value) == TL_OP_HELLO)
        check_result(&session, tl_hello_read(&session, value, &hello));
    else if (tl_op_of(value) == TL_OP_SUBSCRIBE)
        check_result(&session, tl_subscribe_read(&session, value, &subscribe));
    return good;
}

bool fuzz_check_commands(tl_arena *arena, const tl_value *packet)
{
    if (packet->kind != TL_LIST)
        return check_command(arena, packet);
    bool any_good = false;
    for (uint32_t i = 0; i < packet->size; i++)
        any_good |= check_command(arena, &packet->items[i]);
    return any_good;
}
