#include "room/clients/refusals.h"

bool tl_room_member_charge_command(tl_room_member *member, const tl_value *ref)
{
    if (member->role == TL_ROLE_BACKEND)
        return true;
    uint32_t rate = member->room->context->config->commands_per_second;
    uint64_t now = tl_now();
    if (tl_rate_limiter_take(&member->command_limiter, rate, now))
        return true;

    /* A command with a `ref` always gets its reply. The others get one error a second. */
    if (ref || tl_rate_limiter_take(&member->error_limiter, 1, now)) {
        tl_error err;
        tl_fail(&err, TL_ERR_LIMIT, "a player may send %u commands a second (--max-commands)",
                rate);
        tl_room_refuse(member->room, member->session, ref, TL_ERR_LIMIT, err.message);
    }
    return false;
}

void tl_room_member_refuse_packet(tl_room_member *member, tl_status status, const char *reason)
{
    if (tl_room_member_charge_command(member, NULL))
        tl_room_refuse(member->room, member->session, NULL, status, reason);
}

void tl_room_member_report_over_budget(tl_room_member *member, const tl_value *ref)
{
    bool is_report_due = tl_rate_limiter_take(&member->error_limiter, 1, tl_now());
    if (!ref && !is_report_due)
        return;
    tl_room *room = member->room;
    tl_error err;
    tl_fail(&err, TL_ERR_LIMIT,
            "a player may cause %u events a second (--max-events): moves wait and other actions "
            "are refused until it is within that",
            room->context->config->events_per_second);
    tl_room_refuse(room, member->session, ref, TL_ERR_LIMIT, err.message);
    if (is_report_due)
        tl_log_rate_limited(&room->context->warnings,
                            "limiting %s in room %s: it causes too many events (--max-events)",
                            tl_quote(member->name).text, tl_quote(room->name).text);
}
