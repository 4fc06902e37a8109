/* Saves and loads how far each entity's `motion` has got. Never rename a column: it is on disk. */
#include "state/state.h"

typedef struct motion_row {
    tl_entity *entity;
    tl_mover mover;
} motion_row;

#define COLUMN(name, cell, field) TL_COLUMN(name, cell, motion_row, mover.field)

static const tl_column columns[] = {
    {TL_COLUMN("entity", ENTITY, motion_row, entity), .required = true},
    {COLUMN("planned", NUMBER, planned_at)},
    {COLUMN("tick_rate", NUMBER, tick_rate), .required = true},
    {COLUMN("paused", FLAG, is_paused)},
    {COLUMN("interrupted", FLAG, is_interrupted)},
    {COLUMN("commanded", COUNTER, commanded_tick)},
    {COLUMN("from", VECTOR, from)},
    {COLUMN("departs", NUMBER, departs)},
    {COLUMN("next", EPOCH, next)},
    {COLUMN("backward", FLAG, backward)},
    {COLUMN("ended", FLAG, has_ended)},
    {COLUMN("outdated", FLAG, is_outdated)},
    {COLUMN("yaw", NUMBER, yaw)},
    {COLUMN("rot", ROTATION, rot), .required = true},
    {COLUMN("scaling", FLAG, is_scaling)},
    {COLUMN("scale_from", VECTOR, scale_from)},
    {COLUMN("scale_ends", NUMBER, scale_ends)},
    {0}};

void tl_save_motions(tl_state_codec *codec, tl_value *section)
{
    TL_EACH (entity, codec->row_entities) {
        const tl_mover *mover = tl_mover_of(codec->world, *entity);
        if (mover)
            tl_section_add_row(codec, section, columns, &(motion_row){*entity, *mover});
    }
}

static bool is_possible(const tl_world *world, const tl_mover *mover)
{
    double now = (double)tl_world_tick(world), latest = now + TL_MAX_SECONDS * mover->tick_rate + 1;
    bool has_place = mover->has_ended ? mover->next < tl_max(mover->def.path.count, 1)
                                      : mover->next < mover->def.path.count;
    return has_place && (!mover->backward || mover->def.repeat == TL_REPEAT_BOUNCE) &&
           (mover->tick_rate == world->settings.tick_rate ||
            (mover->is_interrupted && mover->tick_rate >= 1)) &&
           mover->planned_at >= 0 && mover->planned_at <= now && mover->departs >= 0 &&
           mover->departs <= latest && mover->scale_ends <= latest && fabs(mover->yaw) <= 360 &&
           tl_length(mover->from) <= TL_MAX_COORDINATE * TL_MAX_COORDINATE &&
           (!mover->is_scaling || mover->def.has_scale_to);
}

static bool load_motion(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    motion_row row = {0};
    if (!tl_row_read(codec, columns, map, &row))
        return false;
    tl_mover *mover = tl_mover_of(world, row.entity);
    if (!mover)
        return tl_codec_fail(codec, "%s has no motion", tl_quote(row.entity->name).text);
    row.mover.slot = mover->slot;
    row.mover.def = mover->def;
    row.mover.on_arrive = mover->on_arrive;
    row.mover.scale = mover->scale;
    if (!is_possible(world, &row.mover))
        return tl_codec_fail(codec, "it does not fit the entity's `motion`");
    *mover = row.mover;
    tl_mover_begin_leg(mover, world->settings.up);
    if (mover->is_travelling && !mover->is_paused && !mover->is_interrupted &&
        mover->arrives < (double)tl_world_tick(world))
        return tl_codec_fail(codec, "it should have arrived before now");
    tl_update_motion_flags(world, row.entity);
    return true;
}

bool tl_load_motions(tl_state_codec *codec, const tl_value *rows)
{
    tl_world *world = codec->world;
    world->movers.may_be_active = world->movers.may_be_scaling = world->movers.list.count > 0;
    TL_EACH (mover, world->movers.list)
        tl_mover_interrupt(world, tl_entity_at(world, mover->slot)); /* unless it has a row */
    return tl_section_load(codec, "motions", rows, load_motion);
}
