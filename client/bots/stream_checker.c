#include "bots/stream_checker.h"

#include <inttypes.h>

static bool is_public(const bot_world *world, const tl_event *event)
{
    if ((event->kind != TL_EVENT_ENTER && event->kind != TL_EVENT_EXIT) || world->reconfigured)
        return false;
    const bot_entity *trigger = bot_world_find(world, event->trigger);
    return trigger && trigger->tells_everyone && !trigger->spawned && event->object &&
           bot_is_player_name(event->object);
}

static void compare_with_other_bots(bot_stream_checker *self, const bot_oracle *oracle,
                                    uint64_t seq)
{
    uint64_t last = self->public_seq;
    self->public_seq = seq;
    if (last == 0)
        return;
    size_t slot = last % TL_COUNT(self->room->pairs);
    uint64_t next = self->room->pairs[slot].seq == last ? self->room->pairs[slot].next : seq;
    if (next != seq && !bot_world_is_outdated(oracle->world)) {
        oracle->counters->missing++;
        bot_report_problem(oracle->counters, oracle->name,
                           "%s missed event %" PRIu64 ", which is for everyone",
                           next < seq ? "it" : "another bot", next < seq ? next : seq);
    }
    self->room->pairs[slot].seq = last;
    self->room->pairs[slot].next = next < seq ? next : seq;
}

void bot_stream_check(bot_stream_checker *self, const bot_oracle *oracle, const tl_event *event)
{
    if (event->seq <= self->seq || event->tick < self->tick) {
        oracle->counters->unexpected++;
        bot_report_problem(oracle->counters, oracle->name,
                           "event %" PRIu64 " of tick %" PRIu64 " came after event %" PRIu64
                           " of tick %" PRIu64,
                           event->seq, event->tick, self->seq, self->tick);
    }
    self->seq = event->seq;
    self->tick = event->tick;
    if (is_public(oracle->world, event))
        compare_with_other_bots(self, oracle, event->seq);
}
