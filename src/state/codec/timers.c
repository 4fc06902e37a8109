/* Saves, loads and copies timers, which are delayed commands, delayed presses and cooldowns. */
#include "schema/events.h"
#include "state/codec/codec.h"

bool tl_check_press(tl_state_codec *codec, const tl_entity *actor, const tl_entity *target)
{
    return (actor && target && actor->components[TL_INTERACTOR] &&
            target->components[TL_INTERACTABLE]) ||
           tl_codec_fail(codec, "a press needs an interactor and an interactable");
}

typedef struct timer_row {
    tl_timer timer;
    tl_value action, event;
    const char *audience; /* if it is one word */
    tl_value audiences;
    uint64_t waits_for; /* if deferred: the identity of the absent entity */
} timer_row;

static const tl_column timer_columns[] = {
    {TL_COLUMN("due", COUNTER, timer_row, timer.due_tick), .required = true},
    {TL_COLUMN("due_time", NUMBER, timer_row, timer.due_time)},
    {TL_COLUMN("do", MAP, timer_row, action)},
    {TL_COLUMN("cooldown", FLAG, timer_row, timer.is_cooldown)},
    {TL_COLUMN("cooldown_kind", EPOCH, timer_row, timer.cooldown_kind)},
    {TL_COLUMN("audience", NAME, timer_row, audience)},
    {TL_COLUMN("audiences", LIST, timer_row, audiences)},
    {TL_COLUMN("event", MAP, timer_row, event)},
    {TL_COLUMN("name", NAME, timer_row, timer.name)},
    {TL_COLUMN("entity", ENTITY, timer_row, timer.entity)},
    {TL_COLUMN("self", ENTITY, timer_row, timer.context.self)},
    {TL_COLUMN("object", ENTITY, timer_row, timer.context.object)},
    {TL_COLUMN("collider", ENTITY, timer_row, timer.context.collider)},
    {TL_COLUMN("target", ENTITY, timer_row, timer.context.target)},
    {TL_COLUMN("subject", ENTITY, timer_row, timer.context.subject)},
    {TL_COLUMN("waits_for", COUNTER, timer_row, waits_for)},
    {0}};

static timer_row make_row(tl_arena *arena, const tl_timer *timer)
{
    timer_row row = {.timer = *timer};
    if (!timer->action)
        return row;
    tl_value when = tl_texts_to_list(arena, timer->action->when);
    row.action = tl_map_copy(arena, &timer->action->command);
    if (when.size > 0)
        tl_map_add(arena, &row.action, "when", when);
    const tl_value *audiences =
        timer->context.spec ? tl_get(&timer->context.spec->keys, "audience") : NULL;
    if (audiences && audiences->size == 1)
        row.audience = audiences->items[0].text;
    else if (audiences)
        row.audiences = *audiences;
    if (timer->event)
        row.event = tl_event_to_value(arena, timer->event);
    return row;
}

void tl_save_timer_list(tl_state_codec *codec, tl_timer_list timers, uint64_t waits_for,
                        tl_value *section)
{
    TL_EACH (timer, timers) {
        timer_row row = make_row(codec->arena, *timer);
        row.waits_for = waits_for;
        tl_section_add_row(codec, section, timer_columns, &row);
    }
}

/* A timer's command belongs to a component, which may be gone when the timer fires. So the command
 * is wrapped in the keys of a controller that has only this reaction. */
static tl_value wrapper_controller_keys(tl_arena *arena, const timer_row *row)
{
    tl_value reaction = {TL_LIST, 1, .items = &row->action};
    tl_value audiences = row->audience ? tl_list() : row->audiences;
    if (row->audience)
        tl_list_add(arena, &audiences, tl_text(row->audience));
    return tl_reaction_spec_keys(arena, &reaction, audiences.kind ? &audiences : NULL);
}

/* Releasing at once is safe: a spec lives until the tick ends, and the timer retains it by then. */
static void point_at_wrapper(tl_world *world, tl_timer *timer, const tl_value *keys)
{
    timer->context.spec = tl_spec_acquire(world, TL_CONTROLLER, keys);
    timer->action = timer->context.spec->controller.on_activate.items;
    tl_spec_release(world, timer->context.spec);
}

tl_timer tl_timer_owned_copy(tl_world *world, const tl_timer *timer)
{
    timer_row row = make_row(world->scratch, timer);
    if (timer->action) {
        tl_value keys = wrapper_controller_keys(world->scratch, &row);
        point_at_wrapper(world, &row.timer, &keys);
    }
    return row.timer;
}

bool tl_load_timer(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    timer_row row = {0};
    if (!tl_row_read(codec, timer_columns, map, &row))
        return false;
    if (row.timer.due_time != 0 && (row.timer.due_time < 0 || row.timer.due_tick || row.waits_for))
        return tl_codec_fail(codec, "`due_time` must be above 0, and the only deadline");
    if (row.timer.cooldown_kind > (row.timer.is_cooldown ? TL_COOLDOWN_OF_ACCOUNT : 0))
        return tl_codec_fail(codec, "`cooldown_kind` is no kind of cooldown");
    if (row.timer.is_cooldown) {
        if (row.action.kind || row.waits_for || !row.timer.entity || !row.timer.name)
            return tl_codec_fail(codec, "a cooldown has only an `entity` and a `name`");
    } else if (row.action.kind) {
        tl_value given = wrapper_controller_keys(world->scratch, &row), keys;
        if (!tl_codec_check_keys(codec, tl_component_keys[TL_CONTROLLER], &given, &keys))
            return false;
        point_at_wrapper(world, &row.timer, &keys);
    } else if (!tl_check_press(codec, row.timer.context.self, row.timer.context.target)) {
        return false;
    }

    tl_event event;
    if (row.event.kind) {
        if (tl_event_from_value(world->scratch, &row.event, &event, NULL) != TL_OK || !event.kind ||
            event.details || event.value || event.ref || event.message)
            return tl_codec_fail(codec, "`event` is none that has reactions");
        row.timer.context.event = &event;
    }
    tl_absent_record *record = tl_absent_record_with_identity(world, row.waits_for);
    if (row.waits_for && !record)
        return tl_codec_fail(codec, "`waits_for` is nothing that is absent");
    if (record) {
        tl_timer *timer = tl_timer_create(world, row.timer);
        TL_APPEND(&world->heap, record->deferred) = timer;
    } else {
        tl_timer_add(world, row.timer);
    }
    return true;
}
