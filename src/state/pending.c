/* Saves and loads work that waits for a later tick: holds, timers and deferred `sweep` commands. */
#include "state/state.h"

typedef struct hold_row {
    tl_entity *holder;
    tl_hold hold;
} hold_row;

static const tl_column hold_columns[] = {
    {TL_COLUMN("interactor", ENTITY, hold_row, holder), .required = true},
    {TL_COLUMN("target", ENTITY, hold_row, hold.target), .required = true},
    {TL_COLUMN("due", COUNTER, hold_row, hold.end_tick), .required = true},
    {TL_COLUMN("sender", BITS, hold_row, hold.sender)},
    {TL_COLUMN("forced", FLAG, hold_row, hold.press.is_forced)},
    {TL_COLUMN("lag", NUMBER, hold_row, hold.press.lag)},
    {0}};

void tl_save_holds(tl_state_codec *codec, tl_value *section)
{
    TL_EACH_LINKED (tl_hold, hold, codec->world->rules.holds, in_world) {
        hold_row row = {hold->holder->sensor.base.entity, *hold};
        tl_section_add_row(codec, section, hold_columns, &row);
    }
}

bool tl_load_hold(tl_state_codec *codec, const tl_value *map)
{
    hold_row row = {0};
    if (!tl_row_read(codec, hold_columns, map, &row) ||
        !tl_check_press(codec, row.holder, row.hold.target))
        return false;
    const tl_entity *target = row.hold.target;
    if (row.holder->despawned || target->despawned || tl_interactable_state(target)->hold)
        return tl_codec_fail(codec, "%s cannot be held", tl_quote(target->name).text);
    row.hold.holder = tl_interactor_state(row.holder);
    tl_hold_add(codec->world, row.hold);
    return true;
}

void tl_save_timers(tl_state_codec *codec, tl_value *section)
{
    tl_save_timer_list(codec, tl_timers_in_order(codec->world), 0, section);
    tl_absent_records records = tl_absent_all(codec->world);
    TL_EACH (record, records)
        tl_save_timer_list(codec, (*record)->deferred, (*record)->identity, section);
}

typedef struct sweep_row {
    tl_value command;
    uint64_t sender;
} sweep_row;

static const tl_column sweep_columns[] = {
    {TL_COLUMN("do", MAP, sweep_row, command), .required = true},
    {TL_COLUMN("sender", BITS, sweep_row, sender)},
    {0}};

void tl_save_sweeps(tl_state_codec *codec, tl_value *section)
{
    tl_arena *arena = codec->arena;
    TL_EACH (waiting, codec->world->deferred->shots) {
        const tl_resolved_command *sweep = *waiting;
        sweep_row row = {tl_map_copy(arena, &sweep->command.keys), sweep->reply.sender};
        tl_map_add(arena, &row.command, "op", tl_text("sweep"));
        tl_map_add(arena, &row.command, "from", tl_vector(arena, sweep->command.from));
        tl_map_add(arena, &row.command, "to", tl_vector(arena, sweep->command.to));
        if (sweep->reply.ref)
            tl_map_add(arena, &row.command, "ref", *sweep->reply.ref);
        tl_section_add_row(codec, section, sweep_columns, &row);
    }
}

bool tl_load_sweep(tl_state_codec *codec, const tl_value *map)
{
    sweep_row row = {0};
    if (!tl_row_read(codec, sweep_columns, map, &row))
        return false;
    tl_checker checker = tl_checker_for(codec->world, NULL);
    tl_resolved_command sweep = {0};
    if (!tl_command_read(&checker, &row.command, false, &sweep.command))
        return tl_codec_fail(codec, "%s", checker.error.message);
    if (sweep.command.op != TL_OP_SWEEP)
        return tl_codec_fail(codec, "`do` is no sweep");
    sweep.reply = (tl_reply_target){row.sender, sweep.command.ref};
    tl_defer_to_next_tick(codec->world, &sweep);
    return true;
}
