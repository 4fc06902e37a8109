/* Sends `moved` events, which give the current positions of objects, to the clients that have
 * subscribed to positions. The room's `audience` decides which objects a player may see. */
#include "room/audience/delivery.h"

#include "room/audience/selection.h"
#include "room/audience/subscription.h"
#include "room/limits/budget.h"
#include <math.h>

/* The state of one tick's reports. Objects are gathered and encoded once for all recipients. */
typedef struct position_reporter {
    tl_room *room;
    uint64_t tick;
    uint64_t moved_since; /* the objects that have moved after this tick are gathered */
    bool gathered;        /* those objects are in the worker's `position_reports` */
    bool indexed;         /* those objects are also in the proximity grid */
    tl_room_member *recipient;
    size_t bytes_sent; /* to the recipient */
} position_reporter;

static bool is_report_due(const position_reporter *reporter, const tl_subscription *subscription)
{
    if (subscription->position_rate == 0)
        return false;
    /* Periods are counted from tick 0, so that all subscribers of one rate share their ticks. */
    double per_tick = subscription->position_rate / tl_world_tick_rate(reporter->room->world);
    return floor((double)reporter->tick * per_tick) >
           floor((double)subscription->reported_tick * per_tick);
}

static void send_position(position_reporter *reporter, tl_position_report *report)
{
    tl_room_member *recipient = reporter->recipient;
    tl_event_encoder *encoder = &reporter->room->context->encoder;
    const tl_entity_location *location = &report->location;
    if (!tl_subscription_covers_entity(&recipient->subscription, location->name))
        return;
    if (report->event_index == TL_NOT_ENCODED) {
        tl_event moved = {.kind = TL_EVENT_MOVED,
                          .tick = reporter->tick,
                          .entity = location->name,
                          .pos = location->pos,
                          .yaw = location->yaw,
                          .epoch = location->epoch};
        report->event_index = tl_event_encoder_add(encoder, &moved);
    }
    size_t size = tl_event_batch_event_size(tl_event_encoder_batch(encoder), report->event_index);
    if (TL_MAX_ARRAY_HEADER + recipient->selection_size + size > TL_MAX_LOSSY_PACKET)
        tl_selection_send_packet(recipient, TL_DELIVER_LOSSILY);
    tl_selection_add(recipient, report->event_index);
    reporter->bytes_sent += size;
}

/* Returns false if the object has gone or has no position. */
static bool locate(const position_reporter *reporter, tl_entity_id object, tl_position_report *out)
{
    *out = (tl_position_report){.event_index = TL_NOT_ENCODED};
    return tl_world_locate(reporter->room->world, object, &out->location) && out->location.placed;
}

static bool moved_since_last_report(const position_reporter *reporter,
                                    const tl_position_report *report)
{
    return report->location.moved_tick > reporter->recipient->subscription.reported_tick;
}

static void gather_object(void *data, tl_entity_id object)
{
    position_reporter *reporter = data;
    tl_position_report report;
    if (locate(reporter, object, &report))
        TL_PUSH(reporter->room->context->position_reports, report);
}

static void gather_objects(position_reporter *reporter)
{
    if (reporter->gathered)
        return;
    reporter->gathered = true;
    reporter->room->context->position_reports.count = 0;
    tl_world_each_moved(reporter->room->world, reporter->moved_since, gather_object, reporter);
}

static void report_all(position_reporter *reporter)
{
    tl_worker_context *context = reporter->room->context;
    gather_objects(reporter);
    for (size_t i = 0; i < context->position_reports.count; i++)
        if (moved_since_last_report(reporter, &context->position_reports.items[i]))
            send_position(reporter, &context->position_reports.items[i]);
}

static const tl_proximity_grid *index_objects(position_reporter *reporter)
{
    tl_worker_context *context = reporter->room->context;
    tl_proximity_grid *grid = &context->proximity_grid;
    if (reporter->indexed)
        return grid;
    reporter->indexed = true;
    gather_objects(reporter);
    tl_position_report *reports = context->position_reports.items;
    size_t count = context->position_reports.count;
    tl_proximity_grid_reset(grid, tl_world_settings(reporter->room->world)->near_radius, count);
    for (size_t i = 0; i < count; i++)
        tl_proximity_grid_add(grid, reports[i].location.pos, &reports[i]);
    return grid;
}

/* An object at rest is sent too, if it has come within the player's range since the last report. */
static void send_if_moved_or_newly_near(void *data, void *item)
{
    position_reporter *reporter = data;
    tl_position_report *report = item;
    const tl_subscription *subscription = &reporter->recipient->subscription;
    if (moved_since_last_report(reporter, report) || !subscription->has_reported_from ||
        !tl_within_radius(report->location.pos, subscription->reported_from,
                          reporter->room->context->proximity_grid.radius))
        send_position(reporter, report);
}

static void report_near(position_reporter *reporter)
{
    tl_subscription *subscription = &reporter->recipient->subscription;
    tl_position_report self;
    bool has_pos = locate(reporter, reporter->recipient->entity, &self);
    if (has_pos)
        tl_proximity_grid_each(index_objects(reporter), self.location.pos,
                               send_if_moved_or_newly_near, reporter);
    subscription->has_reported_from = has_pos;
    subscription->reported_from = self.location.pos;
}

static void list_object(void *data, tl_entity_id object)
{
    tl_worker_context *context = data;
    TL_PUSH(context->objects, object);
}

static int compare_slots(const void *a, const void *b)
{
    const tl_entity_id *left = a, *right = b;
    return (left->slot > right->slot) - (left->slot < right->slot);
}

/* Reports the player's own object. With `and_inside`, it also reports the objects that are in a
 * trigger of `audience: inside` together with the player. */
static void report_self(position_reporter *reporter, bool and_inside)
{
    const tl_room_member *player = reporter->recipient;
    tl_worker_context *context = reporter->room->context;
    context->objects.count = 0;
    list_object(context, player->entity);
    for (size_t i = 0; and_inside && i < player->entered.count; i++)
        if (player->entered.items[i].audience == TL_AUDIENCE_INSIDE)
            tl_world_each_inside(reporter->room->world, player->entered.items[i].trigger,
                                 list_object, context);

    tl_entity_id *objects = context->objects.items;
    qsort(objects, context->objects.count, sizeof *objects, compare_slots);
    for (size_t i = 0; i < context->objects.count; i++) {
        tl_position_report report;
        bool is_duplicate = i > 0 && tl_same_entity(objects[i], objects[i - 1]);
        if (!is_duplicate && locate(reporter, objects[i], &report) &&
            moved_since_last_report(reporter, &report))
            send_position(reporter, &report);
    }
}

static void report_to(position_reporter *reporter, tl_room_member *member)
{
    reporter->recipient = member;
    tl_audience audience = tl_world_settings(reporter->room->world)->audience;
    if (member->role == TL_ROLE_BACKEND || audience == TL_AUDIENCE_ALL)
        report_all(reporter);
    else if (audience == TL_AUDIENCE_NEAR)
        report_near(reporter);
    else if (audience != TL_AUDIENCE_BACKEND)
        report_self(reporter, audience == TL_AUDIENCE_INSIDE);
    tl_selection_send_packet(member, TL_DELIVER_LOSSILY);
    member->subscription.reported_tick = reporter->tick;
}

/* Indexes the players and then the backends as one list. Returns NULL past its end. */
static tl_room_member *member_at(const tl_room *room, size_t index)
{
    if (index < room->players.count)
        return room->players.items[index];
    index -= room->players.count;
    return index < room->backends.count ? room->backends.items[index] : NULL;
}

static void send_periodic_reports(position_reporter *reporter)
{
    tl_room *room = reporter->room;
    tl_room_member *member = NULL;
    /* `audience: near` needs the objects at rest too. Other audiences need only the objects that
     * have moved since the oldest previous report of any subscriber that is due. */
    bool is_near = tl_world_settings(room->world)->audience == TL_AUDIENCE_NEAR;
    reporter->moved_since = is_near ? 0 : reporter->tick;
    for (size_t i = 0; (member = member_at(room, i)); i++)
        if (is_report_due(reporter, &member->subscription) &&
            member->subscription.reported_tick < reporter->moved_since)
            reporter->moved_since = member->subscription.reported_tick;

    for (size_t i = 0; (member = member_at(room, i)); i++) {
        if (is_report_due(reporter, &member->subscription))
            report_to(reporter, member);
        else if (member->subscription.position_rate > 0)
            room->positions_pending |= member->subscription.reported_tick < room->last_busy_tick;
    }
}

/* The first report after a `subscribe` includes the objects at rest. It waits until the player's
 * budget allows it, and meanwhile the player gets periodic reports. */
static void send_full_reports(position_reporter *reporter)
{
    tl_room_member *member = NULL;
    for (size_t i = 0; (member = member_at(reporter->room, i)); i++) {
        tl_subscription *subscription = &member->subscription;
        if (!subscription->needs_full_report || subscription->position_rate == 0)
            continue;
        if (!tl_budget_allows_full_report(member)) {
            if (subscription->reported_tick == 0)
                subscription->reported_tick = reporter->tick;
            reporter->room->positions_pending = true;
            continue;
        }
        subscription->needs_full_report = subscription->has_reported_from = false;
        subscription->reported_tick = reporter->bytes_sent = 0;
        report_to(reporter, member);
        tl_budget_charge_full_report(member, reporter->bytes_sent);
    }
}

void tl_deliver_positions(tl_room *room)
{
    room->positions_pending = false;
    if (room->position_subscribers == 0)
        return;
    tl_event_encoder_reset(&room->context->encoder);
    position_reporter reporter = {.room = room, .tick = tl_world_tick(room->world)};
    send_full_reports(&reporter);
    /* Full reports gather every object. Gather again, so that each periodic report loops only over
     * those that have moved. */
    if (tl_world_settings(room->world)->audience != TL_AUDIENCE_NEAR)
        reporter.gathered = false;
    send_periodic_reports(&reporter);
}
