/* The `move`, `teleport`, `attach` and `detach` commands. */
#include "commands/commands.h"

#define SAME_START_METRES 0.001

void tl_move_as_backend(tl_world *world, tl_entity *entity, tl_move move)
{
    if (tl_must_wait_to_move(entity)) {
        tl_resolved_command later = {
            {move.teleport ? TL_OP_TELEPORT : TL_OP_MOVE, .has_pos = move.pos,
             .pos = move.pos ? *move.pos : (tl_vec3){0},
             .orientation = {.has_rot = move.rot, .rot = move.rot ? *move.rot : TL_QUAT_IDENTITY}},
            .entity = entity};
        if (tl_defer_in_path(world, &later))
            return;
    }
    if (tl_is_ordinary_teleport(move))
        tl_detach(world, entity);
    tl_move_entity(world, entity, move);
}

static bool has_players_rules(const tl_resolved_command *resolved)
{
    return resolved->player || resolved->command.as_player;
}

/* An epoch tells only of teleports and rides. `from` notices whatever has moved the entity. */
static tl_status check_start(const tl_world *world, const tl_entity *entity, tl_vec3 from,
                             tl_error *err)
{
    const tl_entity *moved = tl_moved_by(entity);
    if (moved->placed && !tl_must_wait_to_move(entity) &&
        tl_length(tl_sub(tl_local_pose_after_moves(world, moved).pos, from)) <= SAME_START_METRES)
        return TL_OK;
    return tl_fail(err, TL_ERR_STALE_EPOCH, "%s is not at the move's `from`",
                   tl_quote(moved->name).text);
}

static tl_status move_by_command(tl_world *world, const tl_resolved_command *resolved,
                                 tl_error *err)
{
    const tl_command *command = &resolved->command;
    tl_entity *entity = resolved->player ? resolved->player : resolved->entity;
    if ((resolved->player || command->has_epoch) && command->epoch < entity->epoch)
        return tl_fail(err, TL_ERR_STALE_EPOCH, "the move has epoch %u, but %s is at %u",
                       command->epoch, tl_quote(entity->name).text, entity->epoch);

    tl_quat rot = tl_quat_from_orientation(&command->orientation, world->settings.up);
    bool too_fast = command->teleport_reason == TL_TELEPORT_TOO_FAST;
    tl_move move = {.pos = command->has_pos ? &command->pos : NULL,
                    .rot =
                        command->orientation.has_yaw || command->orientation.has_rot ? &rot : NULL,
                    .teleport = command->op == TL_OP_TELEPORT,
                    .cause.reason = too_fast ? TL_REASON_TOO_FAST : TL_REASON_NONE};
    /* A host checks only the speed of what players send. */
    if (has_players_rules(resolved))
        return tl_move_as_player(world, entity, move, resolved->player && world->host_checks_speed,
                                 err);
    tl_status status = tl_move_check(world, entity, move, err);
    if (status == TL_OK)
        tl_move_as_backend(world, entity, move);
    return status;
}

/* Whether a move was stale or its player was put back. A `teleported` event tells the player of
 * that, so only a command with a ref gets an error too. */
static bool is_routine_refusal(const tl_resolved_command *resolved, tl_status status)
{
    const tl_entity *player = resolved->command.as_player ? resolved->entity : resolved->player;
    return status == TL_ERR_STALE_EPOCH ||
           (player && player->placed && (status == TL_ERR_BLOCKED || status == TL_ERR_LIMIT));
}

tl_status tl_move_before_press(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_command *command = &resolved->command;
    if (!command->has_pos && !command->orientation.has_yaw)
        return TL_OK;
    tl_status status = move_by_command(world, resolved, err);
    command->has_pos = command->orientation.has_yaw = false;
    return is_routine_refusal(resolved, status) ? TL_OK : status;
}

/* Clients go on sending the positions of a passenger, so those are not errors unless they ask for a
 * reply. */
static tl_status check_has_effect(const tl_world *world, const tl_resolved_command *resolved,
                                  tl_error *err)
{
    const tl_command *command = &resolved->command;
    const tl_entity *entity = resolved->entity;
    if (command->op != TL_OP_MOVE || !resolved->reply.ref)
        return TL_OK;
    if (has_players_rules(resolved) && tl_must_wait_to_move(entity))
        return tl_fail(err, TL_ERR_STALE_EPOCH, "a backend is setting the pose of %s in this tick",
                       tl_quote(entity->name).text);
    bool turns = command->orientation.has_yaw || command->orientation.has_rot;
    tl_move move = {command->has_pos ? &command->pos : NULL,
                    .rot = turns ? &TL_QUAT_IDENTITY : NULL};
    tl_move rest = tl_free_part_of_move(world, entity, move);
    if (rest.pos || rest.rot)
        return TL_OK;
    if (!tl_is_seated(entity))
        return tl_move_check(world, entity, move, err);
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "%s has a seat, where it can only turn; detach or teleport it",
                   tl_quote(entity->name).text);
}

tl_status tl_do_move(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    if (resolved->context && (command->as_player || command->has_from))
        return tl_fail(
            err, TL_ERR_BAD_VALUE,
            "a move's `as_player` and `from` are for backends, not reactions or scripts");
    if (resolved->entity->despawning && world->phase == TL_PHASE_CROSSINGS && !resolved->context)
        return TL_OK; /* it has waited in the path of an entity that has since gone */
    tl_status status =
        command->has_from ? check_start(world, resolved->entity, command->from, err) : TL_OK;
    if (status == TL_OK)
        status = check_has_effect(world, resolved, err);
    if (status == TL_OK)
        status = move_by_command(world, resolved, err);
    if (is_routine_refusal(resolved, status) && !resolved->reply.ref)
        return TL_OK;
    if (status == TL_OK && resolved->reply.ref)
        tl_defer_to_tick_end(world, resolved);
    return status;
}

static tl_status check_ride(tl_world *world, tl_entity *rider, tl_entity *carrier,
                            tl_ride_mode mode, tl_error *err)
{
    if (rider->despawning || carrier->despawning)
        return tl_unknown_entity(rider->despawning ? rider->name : carrier->name, err);
    if (carrier == rider)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "%s cannot ride on itself; name the rider in `entity`, such as $object",
                       tl_quote(rider->name).text);
    if (tl_depends_on(world, carrier, rider))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s cannot ride on %s, which moves with it",
                       tl_quote(rider->name).text, tl_quote(carrier->name).text);
    const tl_entity *driver = mode == TL_RIDE_DRIVE ? tl_driver_of(carrier) : NULL;
    if (driver && driver != rider)
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s has a driver already, %s",
                       tl_quote(carrier->name).text, tl_quote(driver->name).text);
    const tl_move any = {.teleport = true};
    tl_status status = tl_move_check(world, rider, any, err);
    if (status == TL_OK && mode == TL_RIDE_DRIVE)
        status = tl_move_check(world, carrier, any, err);
    return status == TL_OK ? tl_check_depth(world, rider, carrier, err) : status;
}

tl_status tl_do_attach(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    tl_entity *rider = resolved->entity, *carrier = resolved->other;
    tl_status status = check_ride(world, rider, carrier, command->mode, err);
    if (status != TL_OK)
        return status;

    if (tl_defer_pose_change(world, resolved))
        return TL_OK;
    if (!rider->appearance_announced) /* only a description can tell a latecomer of the ride */
        tl_announce_appearance(world, TL_EVENT_CONFIGURED, rider);
    tl_attach(world, rider, carrier, command->mode, command->has_pos ? &command->pos : NULL);
    tl_end_contacts_if_nowhere(world, rider);
    return TL_OK;
}

tl_status tl_do_detach(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    (void)err;
    tl_entity *rider = resolved->entity;
    if ((rider->pose_pending && tl_defer_in_path(world, resolved)) ||
        (resolved->other && resolved->other != tl_carrier_of(rider)))
        return TL_OK;
    tl_detach(world, rider);
    tl_end_contacts_if_nowhere(world, rider);
    return TL_OK;
}
