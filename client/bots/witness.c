#include "bots/witness.h"

#include <inttypes.h>

static bool is_public(const atlas *world, const tl_event *event)
{
    if ((event->kind != TL_EVENT_ENTER && event->kind != TL_EVENT_EXIT) || world->reconfigured)
        return false;
    const site *trigger = atlas_find(world, event->trigger);
    return trigger && trigger->audience == TL_AUDIENCE_ALL && !trigger->spawned;
}

static void compare_notes(witness *self, const judge *bot, uint64_t seq)
{
    uint64_t last = self->public_seq;
    self->public_seq = seq;
    if (last == 0)
        return;
    size_t slot = last % TL_COUNT(self->room->links);
    uint64_t next = self->room->links[slot].seq == last ? self->room->links[slot].next : seq;
    if (next != seq) {
        bot->counts->missing++;
        tally_complain(bot->counts, bot->name, "%s missed event %" PRIu64 ", which is for everyone",
                       next < seq ? "it" : "another bot", next < seq ? next : seq);
    }
    self->room->links[slot].seq = last;
    self->room->links[slot].next = next < seq ? next : seq;
}

void witness_hear(witness *self, const judge *bot, const tl_event *event)
{
    if (event->seq <= self->seq || event->tick < self->tick) {
        bot->counts->unexpected++;
        tally_complain(bot->counts, bot->name,
                       "event %" PRIu64 " of tick %" PRIu64 " came after event %" PRIu64
                       " of tick %" PRIu64,
                       event->seq, event->tick, self->seq, self->tick);
    }
    self->seq = event->seq;
    self->tick = event->tick;
    if (is_public(bot->world, event))
        compare_notes(self, bot, event->seq);
}
