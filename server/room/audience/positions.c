/* `moved` events: where things are now, for clients that asked, as far as the audience allows. */
#include "room/audience/delivery.h"

#include "room/audience/subscription.h"
#include <math.h>

/* One tick's reports. The room's objects are gathered and encoded once for all of them. */
typedef struct survey {
    tl_room *room;
    uint64_t tick;
    uint64_t since; /* the oldest of the last reports of those who are due one */
    bool gathered, indexed;

    tl_room_member *member; /* whose report is being made */
    size_t bytes;           /* of that report */
} survey;

static bool is_due(const survey *self, const tl_subscription *wants)
{
    if (wants->position_rate == 0)
        return false;
    /* Counted from tick 0, so that all who ask for one rate share their ticks. */
    double per_tick = wants->position_rate / tl_world_tick_rate(self->room->world);
    return floor((double)self->tick * per_tick) > floor((double)wants->reported_tick * per_tick);
}

static void tell(survey *self, tl_sighting *sighting)
{
    const tl_entity_location *seen = &sighting->whereabouts;
    if (!tl_subscription_covers_entity(&self->member->wants, seen->name))
        return;
    if (sighting->moved == TL_NOT_ENCODED) {
        tl_event moved = {.kind = TL_EVENT_MOVED,
                          .tick = self->tick,
                          .entity = seen->name,
                          .pos = seen->pos,
                          .yaw = seen->yaw,
                          .epoch = seen->epoch};
        sighting->moved = tl_worker_context_encode(self->room->venue, &moved);
    }
    size_t size = tl_batch_event_size(tl_worker_context_batch(self->room->venue), sighting->moved);
    if (TL_MAX_ARRAY_HEADER + self->member->share_size + size > TL_MAX_LOSSY_PACKET)
        tl_share_send(self->member, TL_DELIVER_LOSSILY);
    tl_share_add(self->member, sighting->moved);
    self->bytes += size;
}

static bool sight(const survey *self, tl_entity_id object, tl_sighting *out)
{
    *out = (tl_sighting){.moved = TL_NOT_ENCODED};
    return tl_world_locate(self->room->world, object, &out->whereabouts) && out->whereabouts.placed;
}

static bool has_moved(const survey *self, const tl_sighting *sighting)
{
    return sighting->whereabouts.moved_tick > self->member->wants.reported_tick;
}

static void gather_one(void *context, tl_entity_id object)
{
    survey *self = context;
    tl_sighting sighting;
    if (sight(self, object, &sighting))
        TL_PUSH(self->room->venue->sightings, sighting);
}

static void gather(survey *self)
{
    if (self->gathered)
        return;
    self->gathered = true;
    self->room->venue->sightings.count = 0;
    tl_world_each_moved(self->room->world, self->since, gather_one, self);
}

static void report_all(survey *self)
{
    tl_worker_context *venue = self->room->venue;
    gather(self);
    for (size_t i = 0; i < venue->sightings.count; i++)
        if (has_moved(self, &venue->sightings.items[i]))
            tell(self, &venue->sightings.items[i]);
}

static void index_sightings(survey *self)
{
    if (self->indexed)
        return;
    self->indexed = true;
    tl_worker_context *venue = self->room->venue;
    gather(self);
    tl_proximity_grid_reset(&venue->vicinity, tl_world_settings(self->room->world)->near_radius,
                            venue->sightings.count);
    for (size_t i = 0; i < venue->sightings.count; i++)
        tl_proximity_grid_add(&venue->vicinity, venue->sightings.items[i].whereabouts.pos,
                              &venue->sightings.items[i]);
}

/* Something at rest is news too, if the player has just come within range of it. */
static void tell_if_news(void *context, void *item)
{
    survey *self = context;
    tl_sighting *sighting = item;
    const tl_subscription *wants = &self->member->wants;
    if (has_moved(self, sighting) || !wants->reported_placed ||
        !tl_within(sighting->whereabouts.pos, wants->reported_from,
                   self->room->venue->vicinity.radius))
        tell(self, sighting);
}

static void report_near(survey *self)
{
    tl_subscription *wants = &self->member->wants;
    tl_sighting own;
    bool placed = sight(self, self->member->entity, &own);
    if (placed) {
        index_sightings(self);
        tl_proximity_grid_each(&self->room->venue->vicinity, own.whereabouts.pos, tell_if_news,
                               self);
    }
    wants->reported_placed = placed;
    wants->reported_from = own.whereabouts.pos;
}

static void list_object(void *context, tl_entity_id object)
{
    tl_worker_context *venue = context;
    TL_PUSH(venue->objects, object);
}

static int by_slot(const void *a, const void *b)
{
    const tl_entity_id *left = a, *right = b;
    return (left->slot > right->slot) - (left->slot < right->slot);
}

/* The player's own object, and those that share a trigger of `audience: inside` with it. */
static void report_company(survey *self, bool with_company)
{
    const tl_room_member *member = self->member;
    tl_worker_context *venue = self->room->venue;
    venue->objects.count = 0;
    list_object(venue, member->entity);
    for (size_t i = 0; with_company && i < member->visits.count; i++)
        if (member->visits.items[i].audience == TL_AUDIENCE_INSIDE)
            tl_world_each_inside(self->room->world, member->visits.items[i].trigger, list_object,
                                 venue);

    tl_entity_id *objects = venue->objects.items;
    qsort(objects, venue->objects.count, sizeof *objects, by_slot);
    for (size_t i = 0; i < venue->objects.count; i++) {
        tl_sighting sighting;
        bool repeated = i > 0 && tl_same_entity(objects[i], objects[i - 1]);
        if (!repeated && sight(self, objects[i], &sighting) && has_moved(self, &sighting))
            tell(self, &sighting);
    }
}

static void report(survey *self, tl_room_member *member)
{
    self->member = member;
    tl_audience audience = tl_world_settings(self->room->world)->audience;
    if (member->role == TL_ROLE_BACKEND || audience == TL_AUDIENCE_ALL)
        report_all(self);
    else if (audience == TL_AUDIENCE_NEAR)
        report_near(self);
    else if (audience != TL_AUDIENCE_BACKEND)
        report_company(self, audience == TL_AUDIENCE_INSIDE);
    tl_share_send(member, TL_DELIVER_LOSSILY);
    member->wants.reported_tick = self->tick;
}

static tl_room_member *member_at(const tl_room *room, size_t index)
{
    if (index < room->players.count)
        return room->players.items[index];
    index -= room->players.count;
    return index < room->backends.count ? room->backends.items[index] : NULL;
}

static void report_changes(survey *self)
{
    tl_room *room = self->room;
    tl_room_member *member = NULL;
    self->since = tl_world_settings(room->world)->audience == TL_AUDIENCE_NEAR ? 0 : self->tick;
    for (size_t i = 0; (member = member_at(room, i)); i++)
        if (is_due(self, &member->wants) && member->wants.reported_tick < self->since)
            self->since = member->wants.reported_tick;

    for (size_t i = 0; (member = member_at(room, i)); i++) {
        if (is_due(self, &member->wants))
            report(self, member);
        else if (member->wants.position_rate > 0)
            room->positions_owed |= member->wants.reported_tick < room->last_busy_tick;
    }
}

/* The first report after a `subscribe` has what is at rest too. It waits for the player's budget.
 */
static void report_in_full(survey *self)
{
    tl_room_member *member = NULL;
    for (size_t i = 0; (member = member_at(self->room, i)); i++) {
        tl_subscription *wants = &member->wants;
        if (!wants->wants_all || wants->position_rate == 0)
            continue;
        if (!tl_budget_may_see_all(member)) {
            wants->reported_tick = wants->reported_tick ? wants->reported_tick : self->tick;
            self->room->positions_owed = true;
            continue;
        }
        wants->wants_all = wants->reported_placed = false;
        wants->reported_tick = self->bytes = 0;
        report(self, member);
        tl_budget_charge_report(member, self->bytes);
    }
}

void tl_deliver_positions(tl_room *room)
{
    room->positions_owed = false;
    if (room->position_subscribers == 0)
        return;
    tl_worker_context_begin_batch(room->venue);
    survey self = {.room = room, .tick = tl_world_tick(room->world)};
    report_in_full(&self);
    /* Or else everyone's report would pass over all that was gathered for those. */
    if (tl_world_settings(room->world)->audience != TL_AUDIENCE_NEAR)
        self.gathered = false;
    report_changes(&self);
}
