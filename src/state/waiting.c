/* What waits for a later tick, in a saved state: holds, timers and reactions' shots. */
#include "commands/order.h"
#include "schema/events.h"
#include "state/state.h"

typedef struct hold_row {
    tl_entity *holder;
    tl_hold hold;
} hold_row;

static const tl_column hold_columns[] = {
    {TL_COLUMN("interactor", ENTITY, hold_row, holder), .required = true},
    {TL_COLUMN("target", ENTITY, hold_row, hold.target), .required = true},
    {TL_COLUMN("due", COUNT, hold_row, hold.end_tick), .required = true},
    {TL_COLUMN("sender", BITS, hold_row, hold.sender)},
    {TL_COLUMN("forced", FLAG, hold_row, hold.forced)},
    {0}};

tl_value tl_save_holds(tl_archive *archive)
{
    tl_value section = tl_null();
    TL_EACH_LINKED (tl_hold, hold, archive->world->rules.holds, in_world) {
        hold_row row = {hold->holder->sensor.base.entity, *hold};
        tl_section_add(archive, &section, tl_columns_write(archive, hold_columns, &row));
    }
    return section;
}

static bool could_press(tl_archive *archive, const tl_entity *actor, const tl_entity *target)
{
    return (actor && target && actor->components[TL_INTERACTOR] &&
            target->components[TL_INTERACTABLE]) ||
           tl_damaged(archive, "a press needs an interactor and an interactable");
}

bool tl_load_hold(tl_archive *archive, const tl_value *map)
{
    hold_row row = {0};
    if (!tl_columns_read(archive, hold_columns, map, &row) ||
        !could_press(archive, row.holder, row.hold.target))
        return false;
    const tl_entity *target = row.hold.target;
    if (row.holder->gone || target->gone ||
        ((tl_interactable *)target->components[TL_INTERACTABLE])->hold)
        return tl_damaged(archive, "%s cannot be held", tl_quote(target->name).text);
    row.hold.holder = (tl_interactor *)row.holder->components[TL_INTERACTOR];
    tl_hold_add(archive->world, row.hold);
    return true;
}

typedef struct timer_row {
    tl_timer timer;
    tl_value action, event;
    const char *audience;
    uint64_t waits_for; /* an identity in the record that it is deferred in */
} timer_row;

static const tl_column timer_columns[] = {
    {TL_COLUMN("due", COUNT, timer_row, timer.due_tick), .required = true},
    {TL_COLUMN("do", MAP, timer_row, action)},
    {TL_COLUMN("audience", NAME, timer_row, audience)},
    {TL_COLUMN("event", MAP, timer_row, event)},
    {TL_COLUMN("name", NAME, timer_row, timer.name)},
    {TL_COLUMN("entity", ENTITY, timer_row, timer.entity)},
    {TL_COLUMN("self", ENTITY, timer_row, timer.cue.self)},
    {TL_COLUMN("object", ENTITY, timer_row, timer.cue.object)},
    {TL_COLUMN("collider", ENTITY, timer_row, timer.cue.collider)},
    {TL_COLUMN("target", ENTITY, timer_row, timer.cue.target)},
    {TL_COLUMN("subject", ENTITY, timer_row, timer.cue.subject)},
    {TL_COLUMN("waits_for", COUNT, timer_row, waits_for)},
    {0}};

static timer_row row_for(tl_arena *arena, const tl_timer *timer)
{
    timer_row row = {.timer = *timer};
    if (!timer->action)
        return row;
    tl_value when = tl_list();
    TL_EACH (condition, timer->action->when)
        tl_list_add(arena, &when, tl_text(*condition));
    row.action = tl_map_copy(arena, &timer->action->command);
    if (when.size > 0)
        tl_map_add(arena, &row.action, "when", when);
    if (timer->cue.spec)
        row.audience = tl_as_text(tl_get(&timer->cue.spec->keys, "audience"));
    if (timer->event)
        row.event = tl_event_to_value(arena, timer->event);
    return row;
}

static void save_timers(tl_archive *archive, tl_timer_list timers, uint64_t waits_for,
                        tl_value *section)
{
    TL_EACH (timer, timers) {
        timer_row row = row_for(archive->arena, *timer);
        row.waits_for = waits_for;
        tl_section_add(archive, section, tl_columns_write(archive, timer_columns, &row));
    }
}

tl_value tl_save_timers(tl_archive *archive)
{
    tl_value section = tl_null();
    save_timers(archive, tl_timers_in_order(archive->world), 0, &section);
    tl_records records = tl_all_records(archive->world);
    TL_EACH (record, records)
        save_timers(archive, (*record)->deferred, (*record)->identity, &section);
    return section;
}

/* A timer's command lives in the component that it came from, and that may be long gone. The keys
 * of a controller with just this reaction stand in for it. */
static tl_value stand_in_for(tl_arena *arena, const timer_row *row)
{
    tl_value keys = tl_map(), reaction = tl_list();
    tl_list_add(arena, &reaction, row->action);
    tl_map_add(arena, &keys, "on_activate", reaction);
    if (row->audience)
        tl_map_add(arena, &keys, "audience", tl_text(row->audience));
    return keys;
}

/* The spec outlasts this tick, by when the timer holds it. */
static void house(tl_world *world, tl_timer *timer, const tl_value *keys)
{
    timer->cue.spec = tl_spec_hold(world, TL_CONTROLLER, keys);
    timer->action = timer->cue.spec->controller.on_activate.items;
    tl_spec_release(world, timer->cue.spec);
}

tl_timer tl_timer_apart(tl_world *world, const tl_timer *timer)
{
    timer_row row = row_for(world->scratch, timer);
    if (timer->action) {
        tl_value keys = stand_in_for(world->scratch, &row);
        house(world, &row.timer, &keys);
    }
    return row.timer;
}

bool tl_load_timer(tl_archive *archive, const tl_value *map)
{
    tl_world *world = archive->world;
    timer_row row = {0};
    if (!tl_columns_read(archive, timer_columns, map, &row))
        return false;
    if (row.action.kind) {
        tl_value given = stand_in_for(world->scratch, &row), keys;
        if (!tl_keys_read(archive, tl_component_keys[TL_CONTROLLER], &given, &keys))
            return false;
        house(world, &row.timer, &keys);
    } else if (!could_press(archive, row.timer.cue.self, row.timer.cue.target)) {
        return false;
    }

    tl_event event;
    if (row.event.kind) {
        if (tl_event_from_value(world->scratch, &row.event, &event, NULL) != TL_OK || !event.kind ||
            event.details || event.value || event.ref || event.message)
            return tl_damaged(archive, "`event` is none that has reactions");
        row.timer.cue.event = &event;
    }
    tl_absent *record = tl_record_with_identity(world, row.waits_for);
    if (row.waits_for && !record)
        return tl_damaged(archive, "`waits_for` is nothing that is absent");
    if (record) {
        tl_timer *timer = tl_timer_create(world, row.timer);
        TL_APPEND(&world->heap, record->deferred) = timer;
    } else {
        tl_timer_add(world, row.timer);
    }
    return true;
}

typedef struct shot_row {
    tl_value command;
    uint64_t sender;
} shot_row;

static const tl_column shot_columns[] = {
    {TL_COLUMN("do", MAP, shot_row, command), .required = true},
    {TL_COLUMN("sender", BITS, shot_row, sender)},
    {0}};

tl_value tl_save_shots(tl_archive *archive)
{
    tl_arena *arena = archive->arena;
    tl_value section = tl_null();
    TL_EACH (waiting, archive->world->agenda->shots) {
        const tl_order *shot = *waiting;
        shot_row row = {tl_map_copy(arena, &shot->command.keys), shot->reply.sender};
        tl_map_add(arena, &row.command, "op", tl_text("sweep"));
        tl_map_add(arena, &row.command, "from", tl_vector(arena, shot->command.from));
        tl_map_add(arena, &row.command, "to", tl_vector(arena, shot->command.to));
        if (shot->reply.ref)
            tl_map_add(arena, &row.command, "ref", *shot->reply.ref);
        tl_section_add(archive, &section, tl_columns_write(archive, shot_columns, &row));
    }
    return section;
}

bool tl_load_shot(tl_archive *archive, const tl_value *map)
{
    shot_row row = {0};
    if (!tl_columns_read(archive, shot_columns, map, &row))
        return false;
    tl_checker checker = tl_checker_for(archive->world, NULL);
    tl_order shot = {0};
    if (!tl_command_read(&checker, &row.command, false, &shot.command))
        return tl_damaged(archive, "%s", checker.error.message);
    if (shot.command.op != TL_OP_SWEEP)
        return tl_damaged(archive, "`do` is no sweep");
    shot.reply = (tl_reply){row.sender, shot.command.ref};
    tl_wait_for_next_tick(archive->world, &shot);
    return true;
}
