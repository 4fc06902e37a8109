/* One packet, read in each way that a server or a client may read it. */
#include "fuzz.h"

#include "base/each.h"
#include "base/limits.h"
#include "formats/wire.h"
#include "sdk/inbox.h"
#include "sdk/synthetic_events.h"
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

static void look_at_object(tl_arena *arena, const tl_client_view *view,
                           const tl_client_object *object)
{
    REQUIRE(tl_view_find(view, object->entity) == object);
    REQUIRE(object->prefab == tl_get_text(&object->description, "prefab"));
    const tl_value *lists[] = {&object->tags, &object->inside, &object->focused};
    for (size_t i = 0; i < TL_COUNT(lists); i++) {
        REQUIRE(lists[i]->kind == TL_LIST);
        EACH_ITEM (item, lists[i])
            REQUIRE(item->kind == TL_TEXT && tl_utf8_valid(item->text, item->size));
    }
    REQUIRE(object->vars.kind == TL_MAP && object->description.kind == TL_MAP);
    fuzz_check_writing(arena, &object->vars);
    fuzz_check_writing(arena, &object->description);
}

static void look_at(tl_arena *arena, const tl_known_state *known)
{
    for (size_t i = 0; i < tl_view_count(&known->view); i++)
        look_at_object(arena, &known->view, tl_view_at(&known->view, i));
    const char *trigger;
    for (size_t i = 0; (trigger = tl_known_state_inside(known, i)); i++)
        REQUIRE(tl_known_state_is_inside(known, trigger));
    const tl_client_focus *focus;
    for (size_t i = 0; (focus = tl_known_state_focused(known, i)); i++)
        REQUIRE(tl_utf8_valid(focus->target, strlen(focus->target)));
}

/* After the synthetic events for a snapshot have been applied, the same snapshot needs no more,
 * unless the limits have left something out. */
static void check_synthetic_events(tl_known_state *known, const tl_event *snapshot, bool is_cramped)
{
    tl_synthetic_events synthetic_events = {.arena = tl_arena_create(NULL)};
    tl_event synthetic;
    tl_synthetic_events_reconcile(&synthetic_events, known, "ann", snapshot,
                                  TL_REASON_DISCONNECTED);
    while (tl_synthetic_events_next(&synthetic_events, &synthetic))
        REQUIRE(tl_known_state_apply(known, "ann", &synthetic));
    tl_synthetic_events_reconcile(&synthetic_events, known, "ann", snapshot,
                                  TL_REASON_DISCONNECTED);
    REQUIRE(is_cramped || !tl_synthetic_events_next(&synthetic_events, &synthetic));
    tl_synthetic_events_destroy(&synthetic_events);
}

static void read_as_events(tl_arena *arena, const uint8_t *bytes, size_t size, bool is_cramped)
{
    tl_inbox inbox = {.arena = tl_arena_create(NULL)};
    tl_known_state known = {.limit = is_cramped ? 2 : SIZE_MAX,
                            .view.max_bytes = is_cramped ? 1500 : SIZE_MAX};
    tl_error err;
    if (tl_inbox_decode(&inbox, enet_packet_create(bytes, size, 0), &err) != TL_OK)
        fuzz_check_message(err.message);
    for (uint32_t i = 0; i < inbox.count; i++) {
        if (inbox.events[i].kind == TL_EVENT_SNAPSHOT)
            check_synthetic_events(&known, &inbox.events[i], is_cramped);
        REQUIRE(tl_known_state_apply(&known, "ann", &inbox.events[i]));
        tl_value event = tl_event_to_value(arena, &inbox.events[i]);
        fuzz_check_writing(arena, &event);
    }
    tl_inbox_destroy(&inbox);
    look_at(arena, &known); /* it must not borrow from the packet */
    tl_known_state_clear(&known);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tl_arena *arena = tl_arena_create(NULL);
    read_as_position(bytes, size);
    read_as_commands(arena, bytes, size);
    read_as_events(arena, bytes, size, false);
    read_as_events(arena, bytes, size, true);
    tl_arena_destroy(arena);
    return 0;
}
