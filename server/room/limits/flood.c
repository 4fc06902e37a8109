#include "room/limits/flood.h"

#include "room/limits/budget.h"

#define MESSAGE_BURST (5 * TL_SECOND)

enum {
    LARGEST_PACKET_WEIGHT = 16, /* the extra messages that a packet of the largest size counts as */
    MESSAGES_PER_CHARGE = 32    /* so that the clock is not read for each message */
};

static void disconnect_for_flooding(tl_room_member *member)
{
    tl_worker_context *context = member->room->context;
    tl_error err;
    tl_fail(&err, TL_ERR_LIMIT, "a flood of more than %u messages a second (--max-messages)",
            context->config->messages_per_second);
    tl_log_rate_limited(&context->warnings, "disconnected %s in room %s: %s",
                        tl_quote(member->name).text, tl_quote(member->room->name).text,
                        err.message);
    tl_worker_context_disconnect(context, member->session, TL_ERR_LIMIT, err.message, NULL);
    member->flooded = true;
}

static void settle_uncharged_messages(tl_room_member *member)
{
    const tl_config *config = member->room->context->config;
    uint64_t rate = (uint64_t)config->messages_per_second + config->commands_per_second;
    uint64_t now = tl_now(), *paid_until = tl_budget_messages_paid_until(member);
    uint64_t until =
        (*paid_until > now ? *paid_until : now) + member->uncharged_messages * TL_SECOND / rate;
    member->uncharged_messages = 0;
    if (until > now + MESSAGE_BURST)
        disconnect_for_flooding(member);
    else
        *paid_until = until;
}

bool tl_flood_charge_messages(tl_room_member *member, uint32_t count)
{
    if (member->role != TL_ROLE_BACKEND && !member->flooded &&
        (member->uncharged_messages += count) >= MESSAGES_PER_CHARGE)
        settle_uncharged_messages(member);
    return !member->flooded;
}

bool tl_flood_charge_packet(tl_room_member *member, size_t size)
{
    uint32_t weight = 1;
    if (size > TL_MAX_POSITION && member->role != TL_ROLE_BACKEND)
        weight += size * LARGEST_PACKET_WEIGHT / member->room->context->config->player.packet;
    return tl_flood_charge_messages(member, weight);
}
