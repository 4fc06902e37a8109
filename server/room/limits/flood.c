#include "room/limits/flood.h"

#define BURST (5 * TL_SECOND)

enum {
    LARGEST_PACKET_WEIGHT = 16, /* in messages */
    BATCH = 32                  /* messages between looks at the clock */
};

static void cut_off(tl_room_member *member)
{
    tl_worker_context *venue = member->room->venue;
    tl_error why;
    tl_fail(&why, TL_ERR_LIMIT, "a flood of more than %u messages a second (--max-messages)",
            venue->config->messages_per_second);
    tl_log_rate_limited(&venue->warnings, "disconnected %s in room %s: %s",
                        tl_quote(member->name).text, tl_quote(member->room->name).text,
                        why.message);
    tl_worker_context_dismiss(venue, member->session, TL_ERR_LIMIT, why.message, NULL);
    member->cut_off = true;
}

static void pay(tl_room_member *member)
{
    const tl_config *config = member->room->venue->config;
    uint64_t rate = (uint64_t)config->messages_per_second + config->commands_per_second;
    uint64_t now = tl_now(), *paid_until = tl_budget_messages(member);
    uint64_t until = (*paid_until > now ? *paid_until : now) + member->messages * TL_SECOND / rate;
    member->messages = 0;
    if (until > now + BURST)
        cut_off(member);
    else
        *paid_until = until;
}

bool tl_flood_count_commands(tl_room_member *member, uint32_t count)
{
    if (member->role != TL_ROLE_BACKEND && !member->cut_off && (member->messages += count) >= BATCH)
        pay(member);
    return !member->cut_off;
}

bool tl_flood_count_packet(tl_room_member *member, size_t size)
{
    uint32_t weight = 1;
    if (size > TL_MAX_POSITION && member->role != TL_ROLE_BACKEND)
        weight += size * LARGEST_PACKET_WEIGHT / member->room->venue->config->player.packet;
    return tl_flood_count_commands(member, weight);
}
