/* One packet, read in each way that a server or a client may read it. */
#include "fuzz.h"

#include "base/limits.h"
#include "formats/wire.h"
#include "sdk/amends.h"
#include "sdk/inbox.h"
#include "sdk/view.h"
#include <math.h>
#include <string.h>

static void read_as_position(const uint8_t *bytes, size_t size)
{
    tl_position first, second;
    tl_error err;
    if (tl_position_read(bytes, size, &first, &err) != TL_OK) {
        fuzz_check_message(err.message);
        return;
    }
    REQUIRE(tl_is_position(bytes, size));
    REQUIRE(fabs(first.pos.x) <= TL_MAX_COORDINATE && fabs(first.pos.y) <= TL_MAX_COORDINATE &&
            fabs(first.pos.z) <= TL_MAX_COORDINATE && isfinite(first.yaw));

    uint8_t written[TL_MAX_POSITION];
    REQUIRE(tl_position_read(written, tl_position_write(&first, written), &second, NULL) == TL_OK);
    REQUIRE(first.pos.x == second.pos.x && first.pos.y == second.pos.y &&
            first.pos.z == second.pos.z && first.yaw == second.yaw &&
            first.has_yaw == second.has_yaw && first.epoch == second.epoch);
}

static void read_as_commands(tl_arena *arena, const uint8_t *bytes, size_t size)
{
    tl_value packet;
    tl_error err;
    if (tl_msgpack_read(arena, bytes, size, &packet, &err) != TL_OK) {
        REQUIRE(packet.kind == TL_NULL);
        fuzz_check_message(err.message);
        return;
    }
    fuzz_check_writing(arena, &packet);
    fuzz_check_commands(arena, &packet);
}

static void look_at(const tl_view *view)
{
    const char *trigger;
    for (size_t i = 0; (trigger = tl_view_inside(view, i)); i++)
        REQUIRE(tl_view_is_inside(view, trigger));
    const tl_client_focus *focus;
    for (size_t i = 0; (focus = tl_view_focused(view, i)); i++)
        REQUIRE(tl_utf8_valid(focus->target, strlen(focus->target)));
}

/* After the synthetic events for a snapshot have been applied, the same snapshot needs no more. */
static void check_synthetic_events(tl_facts *facts, const tl_event *snapshot)
{
    tl_amends amends = {.arena = tl_arena_create(NULL)};
    tl_event synthetic;
    tl_amends_reconcile(&amends, facts, "ann", snapshot, TL_REASON_DISCONNECTED);
    while (tl_amends_next(&amends, &synthetic))
        REQUIRE(tl_facts_apply(facts, "ann", &synthetic));
    tl_amends_reconcile(&amends, facts, "ann", snapshot, TL_REASON_DISCONNECTED);
    REQUIRE(!tl_amends_next(&amends, &synthetic));
    tl_amends_destroy(&amends);
}

static void read_as_events(tl_arena *arena, const uint8_t *bytes, size_t size)
{
    tl_inbox inbox = {.arena = tl_arena_create(NULL)};
    tl_view view = {0};
    tl_facts facts = {.limit = SIZE_MAX};
    tl_error err;
    if (tl_inbox_open(&inbox, enet_packet_create(bytes, size, 0), &err) != TL_OK)
        fuzz_check_message(err.message);
    for (uint32_t i = 0; i < inbox.count; i++) {
        REQUIRE(tl_view_apply(&view, "ann", &inbox.events[i]));
        if (inbox.events[i].kind == TL_EVENT_SNAPSHOT)
            check_synthetic_events(&facts, &inbox.events[i]);
        REQUIRE(tl_facts_apply(&facts, "ann", &inbox.events[i]));
        tl_value event = tl_event_to_value(arena, &inbox.events[i]);
        fuzz_check_writing(arena, &event);
    }
    tl_inbox_destroy(&inbox);
    look_at(&view); /* it must not borrow from the packet */
    tl_view_clear(&view);
    tl_facts_clear(&facts);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tl_arena *arena = tl_arena_create(NULL);
    read_as_position(bytes, size);
    read_as_commands(arena, bytes, size);
    read_as_events(arena, bytes, size);
    tl_arena_destroy(arena);
    return 0;
}
