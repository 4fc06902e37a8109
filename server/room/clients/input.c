#include "room/clients/input.h"

#include "room/audience/history_search.h"
#include "room/audience/subscription.h"
#include "room/clients/moves.h"
#include "room/clients/player_path.h"
#include "room/clients/refusals.h"
#include "room/limits/budget.h"
#include "room/limits/flood.h"

static void run_world_command(tl_room_member *member, tl_op op, const tl_value *value)
{
    /* A player's valid move is limited by --max-moves instead. Any other command is validated only
     * after it has passed the rate limits, so that a flood of commands is cheap to refuse. */
    tl_sender sender = tl_room_member_sender(member);
    tl_checked_command command;
    bool is_players_move = op == TL_OP_MOVE && member->role == TL_ROLE_PLAYER;
    if (is_players_move) {
        tl_room_check_command(member->room, value, sender, &command);
        if (command.status == TL_OK && tl_room_member_receive_move(member, &command))
            return;
    }
    const tl_value *ref = tl_command_ref(value);
    if (!tl_room_member_charge_command(member, ref))
        return;
    /* A `release` passes even over budget, or else the hold that it cancels would complete. */
    if (op != TL_OP_RELEASE && !tl_budget_may_act(member)) {
        tl_room_member_report_over_budget(member, ref);
        return;
    }

    tl_room_member_flush_held_move(member); /* keeps moves and commands in order */
    tl_budget_meter_input(member, TL_INPUT_COMMAND);
    if (!is_players_move)
        tl_room_check_command(member->room, value, sender, &command);
    if (command.status == TL_OK && command.fields.target && member->role != TL_ROLE_BACKEND)
        command.status = tl_viewer_check_name(member->room->world, member->viewer,
                                              command.fields.target, &command.err);
    if (tl_is_press(op) && command.status == TL_OK)
        tl_room_member_submit_moving_command(member, &command);
    else
        tl_room_submit(member->room, &command, sender);
}

static void run_ping(tl_room_member *member, tl_checker *checker, const tl_value *value)
{
    tl_command ping;
    if (tl_command_read(checker, value, member->role != TL_ROLE_BACKEND, &ping))
        tl_room_member_queue_reply(member, TL_EVENT_PONG, ping.ref);
}

static void run_subscribe(tl_room_member *member, tl_checker *checker, const tl_value *value)
{
    tl_subscribe request;
    if (!tl_subscribe_read(checker, value, &request))
        return;
    tl_subscription_change(member, &request);
    if (request.ref)
        tl_room_member_queue_reply(member, TL_EVENT_OK, request.ref);
}

static void run_history(tl_room_member *member, tl_checker *checker, const tl_value *value)
{
    if (member->viewer) {
        tl_room_refuse(
            member->room, member->session, tl_command_ref(value), TL_ERR_FORBIDDEN,
            member->role == TL_ROLE_BACKEND
                ? "history is for a backend without `as`, because past views are not kept"
                : "history is only for backends");
        return;
    }
    tl_history_query query;
    if (!tl_history_query_read(checker, value, &query))
        return;
    tl_value page = tl_history_search(member->room, &query, checker->arena);
    tl_room_member_queue_result(member, &page, query.ref);
}

/* For the commands that concern the connection, which the world never sees. */
static void run_connection_command(tl_room_member *member, tl_op op, const tl_value *value)
{
    const tl_value *ref = tl_command_ref(value);
    if (!tl_room_member_charge_command(member, ref))
        return;
    tl_checker checker = {.arena = member->room->context->arena};
    if (op == TL_OP_PING)
        run_ping(member, &checker, value);
    else if (op == TL_OP_SUBSCRIBE)
        run_subscribe(member, &checker, value);
    else if (op == TL_OP_HISTORY)
        run_history(member, &checker, value);
    else
        tl_room_refuse(member->room, member->session, ref, TL_ERR_FORBIDDEN,
                       op == TL_OP_HELLO ? "this connection has already said hello"
                                         : "step is for `tripline run`; a server has a clock");
    if (checker.status != TL_OK)
        tl_room_refuse(member->room, member->session, ref, checker.status, checker.error.message);
}

void tl_room_member_run_commands(tl_room_member *member, tl_packet_commands commands)
{
    if (commands.count > 1 && !tl_flood_charge_messages(member, commands.count - 1))
        return;
    tl_arena *arena = member->room->context->arena;
    tl_arena_mark mark = tl_arena_save(arena);
    for (uint32_t i = 0; i < commands.count; i++) {
        tl_op op = tl_op_of(&commands.items[i]);
        if ((int)op >= TL_WORLD_OP_COUNT && op < TL_OP_COUNT)
            run_connection_command(member, op, &commands.items[i]);
        else
            run_world_command(member, op, &commands.items[i]);
        tl_arena_rewind(arena, mark);
    }
}

void tl_room_member_receive_packet(tl_room_member *member, const uint8_t *bytes, size_t size)
{
    if (!tl_flood_charge_packet(member, size))
        return;
    if (tl_is_position(bytes, size)) {
        tl_room_member_receive_position(member, bytes, size);
        return;
    }
    tl_worker_context *context = member->room->context;
    tl_arena_reset(context->arena);
    tl_packet_commands commands;
    tl_error err;
    tl_status status = tl_packet_read(context->arena, bytes, size, context->config->limits.nesting,
                                      &commands, &err);
    if (status == TL_OK)
        tl_room_member_run_commands(member, commands);
    else
        tl_room_member_refuse_packet(member, status, err.message);
}

void tl_room_member_refuse_oversized(tl_room_member *member)
{
    const tl_config *config = member->room->context->config;
    if (!tl_flood_charge_packet(member, config->player.packet))
        return;
    const tl_connection_limits *limits = tl_connection_limits_of(config, member->role);
    tl_error err;
    tl_fail(&err, TL_ERR_LIMIT, "a %s's packet may have %u bytes (--max-%s-packet)", limits->role,
            limits->packet, limits->role);
    tl_room_member_refuse_packet(member, TL_ERR_LIMIT, err.message);
}
