/* Sends `moved` events, which give the current positions of objects, to the clients that have
 * subscribed to positions. A player gets them only for the objects that it sees. */
#include "room/audience/delivery.h"

#include "room/audience/selection.h"
#include "room/audience/subscription.h"
#include "room/limits/budget.h"
#include <math.h>

typedef struct position_reporter {
    tl_room *room;
    uint64_t tick;
    tl_room_member *recipient;
    size_t bytes_sent; /* to the recipient */
} position_reporter;

static bool is_report_due(const position_reporter *reporter, const tl_subscription *subscription)
{
    double per_tick = subscription->position_rate / tl_world_tick_rate(reporter->room->world);
    double phase = subscription->phase;
    return floor(((double)reporter->tick + phase) * per_tick) >
           floor(((double)subscription->reported_tick + phase) * per_tick);
}

static uint32_t encode_moved(const position_reporter *reporter, tl_entity_id object,
                             const tl_entity_location *location, bool with_local)
{
    tl_worker_context *context = reporter->room->context;
    tl_value details =
        tl_world_move_details(reporter->room->world, object, with_local, context->arena);
    tl_event moved = {.kind = TL_EVENT_MOVED,
                      .tick = reporter->tick,
                      .entity = location->name,
                      .pos = location->pos,
                      .yaw = location->yaw,
                      .epoch = location->epoch,
                      .details = details.size > 0 ? &details : NULL};
    return tl_event_encoder_add(&context->encoder, &moved);
}

static const tl_position_report *report_of(const position_reporter *reporter, tl_entity_id object)
{
    tl_worker_context *context = reporter->room->context;
    TL_RESERVE_ZEROED(context->position_reports, (size_t)object.slot + 1);
    tl_position_report *report = &context->position_reports.items[object.slot];
    if (report->batch == context->position_batch)
        return report;
    tl_entity_location location = {0};
    tl_world_locate(reporter->room->world, object, &location);
    *report = (tl_position_report){context->position_batch, location.name,
                                   encode_moved(reporter, object, &location, false),
                                   .base = location.base};
    if (location.base.generation)
        report->local_event_index = encode_moved(reporter, object, &location, true);
    return report;
}

static void send_position(void *data, tl_entity_id object)
{
    position_reporter *reporter = data;
    tl_room_member *recipient = reporter->recipient;
    const tl_position_report *report = report_of(reporter, object);
    if (!tl_subscription_covers_entity(&recipient->subscription, report->name))
        return;
    bool sees_base = report->base.generation &&
                     (!recipient->viewer ||
                      tl_viewer_sees(reporter->room->world, recipient->viewer, report->base));
    uint32_t index = sees_base ? report->local_event_index : report->event_index;
    size_t size =
        tl_event_batch_event_size(tl_event_encoder_batch(&reporter->room->context->encoder), index);
    if (TL_MAX_ARRAY_HEADER + recipient->selection_size + size > TL_MAX_LOSSY_PACKET)
        tl_selection_send_packet(recipient, TL_DELIVER_LOSSILY);
    tl_selection_add(recipient, index);
    reporter->bytes_sent += size;
}

static void report_to(position_reporter *reporter, tl_room_member *member, uint64_t since)
{
    reporter->recipient = member;
    reporter->bytes_sent = 0;
    tl_world_each_moved(reporter->room->world, member->viewer, since, send_position, reporter);
    tl_selection_send_packet(member, TL_DELIVER_LOSSILY);
    member->subscription.reported_tick = reporter->tick;
}

/* The first report after a `subscribe` includes the objects at rest. It waits until the player's
 * budget allows it, and meanwhile the player gets periodic reports. */
static void report_if_due(position_reporter *reporter, tl_room_member *member)
{
    tl_room *room = reporter->room;
    tl_subscription *subscription = &member->subscription;
    if (subscription->needs_full_report && tl_budget_allows_full_report(member)) {
        subscription->needs_full_report = false;
        report_to(reporter, member, 0);
        tl_budget_charge_full_report(member, reporter->bytes_sent);
    } else if (subscription->reported_tick == 0) {
        subscription->reported_tick = reporter->tick;
    } else if (is_report_due(reporter, subscription)) {
        report_to(reporter, member, subscription->reported_tick);
    }
    room->positions_pending |=
        subscription->needs_full_report || subscription->reported_tick < room->last_busy_tick;
}

void tl_deliver_positions(tl_room *room)
{
    room->positions_pending = false;
    if (room->position_subscribers.count == 0)
        return;
    tl_event_encoder_reset(&room->context->encoder);
    room->context->position_batch++;
    position_reporter reporter = {.room = room, .tick = tl_world_tick(room->world)};
    TL_EACH (member, room->position_subscribers)
        report_if_due(&reporter, *member);
}
