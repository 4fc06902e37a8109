/* What a client sends after its hello. Its rights are the world's to enforce; its rate is ours. */
#include "room/core/room.h"

#include "room/audience/subscription.h"
#include "room/limits/flood.h"
#include "schema/commands.h"

static void refuse(tl_room_member *member, const tl_value *ref, tl_status status, const char *why)
{
    tl_room_refuse(member->room, member->session, ref, status, why);
}

bool tl_member_may_command(tl_room_member *member, const tl_value *ref)
{
    if (member->role == TL_ROLE_BACKEND)
        return true;
    uint32_t rate = member->room->venue->config->commands_per_second;
    uint64_t now = tl_now();
    if (tl_rate_limiter_take(&member->commands, rate, now))
        return true;

    /* Whoever awaits a reply gets one. The rest of a flood is answered once a second. */
    if (ref || tl_rate_limiter_take(&member->limit_errors, 1, now)) {
        tl_error why;
        tl_fail(&why, TL_ERR_LIMIT, "a player may send %u commands a second (--max-commands)",
                rate);
        refuse(member, ref, TL_ERR_LIMIT, why.message);
    }
    return false;
}

void tl_member_tell_of_overdraft(tl_room_member *member, const tl_value *ref)
{
    bool is_time_to_tell = tl_rate_limiter_take(&member->limit_errors, 1, tl_now());
    if (!ref && !is_time_to_tell)
        return;
    tl_worker_context *venue = member->room->venue;
    tl_error why;
    tl_fail(&why, TL_ERR_LIMIT,
            "a player may cause %u events a second (--max-events): moves wait and other actions "
            "are refused until it is within that",
            venue->config->events_per_second);
    refuse(member, ref, TL_ERR_LIMIT, why.message);
    if (is_time_to_tell)
        tl_log_rate_limited(&venue->warnings,
                            "limiting %s in room %s: it causes too many events (--max-events)",
                            tl_quote(member->name).text, tl_quote(member->room->name).text);
}

void tl_member_refuse(tl_room_member *member, tl_status status, const char *message)
{
    if (tl_member_may_command(member, NULL))
        refuse(member, NULL, status, message);
}

void tl_member_refuse_oversized(tl_room_member *member)
{
    if (!tl_flood_count_packet(member, member->room->venue->config->player.packet))
        return;
    const char *who = member->role == TL_ROLE_BACKEND ? "backend" : "player";
    tl_error why;
    tl_fail(&why, TL_ERR_LIMIT, "a %s's packet may have %u bytes (--max-%s-packet)", who,
            tl_tcp_connection_limits_of(member->room->venue->config, member->role)->packet, who);
    tl_member_refuse(member, TL_ERR_LIMIT, why.message);
}

static void ping(tl_room_member *member, tl_checker *checker, const tl_value *value)
{
    tl_command command;
    if (tl_command_read(checker, value, member->role != TL_ROLE_BACKEND, &command))
        tl_room_answer(member, TL_EVENT_PONG, command.ref);
}

static void subscribe(tl_room_member *member, tl_checker *checker, const tl_value *value)
{
    tl_subscribe request;
    if (!tl_subscribe_read(checker, value, &request))
        return;
    tl_subscription_change(member, &request);
    if (request.ref)
        tl_room_answer(member, TL_EVENT_OK, request.ref);
}

/* A `release` is always taken, or the hold that it ends would be completed. */
static void act(tl_room_member *member, tl_op op, const tl_value *command)
{
    if (op != TL_OP_RELEASE && !tl_budget_may_act(member)) {
        tl_member_tell_of_overdraft(member, tl_command_ref(command));
        return;
    }
    tl_member_release_move(member); /* a command comes after the moves that led to it */
    if (member->payer)
        tl_world_meter(member->room->world, member->entity, member->payer, TL_INPUT_COMMAND);
    tl_sender sender = tl_member_sender(member);
    if (op == TL_OP_INTERACT)
        tl_member_press(member, command);
    else
        tl_room_submit(member->room, command, &sender, NULL);
}

static void run_command(tl_room_member *member, const tl_value *command)
{
    tl_op op = tl_op_of(command);
    if (op == TL_OP_MOVE && member->role == TL_ROLE_PLAYER && tl_member_take_move(member, command))
        return;
    const tl_value *ref = tl_command_ref(command);
    if (!tl_member_may_command(member, ref))
        return;

    tl_checker checker = {.arena = member->room->venue->arena};
    switch (op) {
    case TL_OP_PING:
        ping(member, &checker, command);
        break;
    case TL_OP_SUBSCRIBE:
        subscribe(member, &checker, command);
        break;
    case TL_OP_HELLO:
        refuse(member, ref, TL_ERR_FORBIDDEN, "this connection has already said hello");
        break;
    case TL_OP_STEP:
        refuse(member, ref, TL_ERR_FORBIDDEN, "step is for `tripline run`; a server has a clock");
        break;
    default:
        act(member, op, command);
    }
    if (checker.status != TL_OK)
        refuse(member, ref, checker.status, checker.error.message);
}

void tl_member_run(tl_room_member *member, tl_packet_commands commands)
{
    if (commands.count > 1 && !tl_flood_count_commands(member, commands.count - 1))
        return;
    for (uint32_t i = 0; i < commands.count; i++)
        run_command(member, &commands.items[i]);
}

void tl_member_receive(tl_room_member *member, const uint8_t *bytes, size_t size)
{
    if (!tl_flood_count_packet(member, size))
        return;
    if (tl_is_position(bytes, size)) {
        tl_member_take_position(member, bytes, size);
        return;
    }
    tl_arena *arena = member->room->venue->arena;
    tl_arena_reset(arena);
    tl_packet_commands commands;
    tl_error why;
    uint32_t nesting = member->room->venue->config->limits.nesting;
    tl_status status = tl_packet_read(arena, bytes, size, nesting, &commands, &why);
    if (status == TL_OK)
        tl_member_run(member, commands);
    else
        tl_member_refuse(member, status, why.message);
}
