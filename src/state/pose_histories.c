/* Saves and loads the recent poses of moving entities, so that a replay judges a press as the
 * room did. Never rename a column: it is on disk. */
#include "state/state.h"

typedef struct history_row {
    tl_entity *entity;
    uint64_t teleported_tick;
    tl_value positions, rotations; /* oldest first; one rotation stands for all */
} history_row;

static const tl_column columns[] = {
    {TL_COLUMN("entity", ENTITY, history_row, entity), .required = true},
    {TL_COLUMN("jumped", COUNTER, history_row, teleported_tick)},
    {TL_COLUMN("pos", LIST, history_row, positions), .required = true},
    {TL_COLUMN("rot", LIST, history_row, rotations), .required = true},
    {0}};

/* The coming tick will overwrite the oldest pose. */
static tl_pose *nth_oldest(const tl_world *world, const tl_pose_history *history, uint32_t n)
{
    return &history->poses[(world->tick + n) % tl_pose_history_length(world)];
}

void tl_save_pose_histories(tl_state_codec *codec, tl_value *section)
{
    tl_world *world = codec->world;
    uint32_t length = tl_pose_history_length(world);
    TL_EACH (entity, codec->all_entities) {
        const tl_pose_history *history = tl_pose_history_of(world, *entity);
        if (!history)
            continue;
        history_row row = {*entity, history->teleported_tick, tl_list(), tl_list()};
        bool turns = false;
        for (uint32_t i = 1; i < length; i++)
            turns |= !tl_quat_equal(history->poses[i].rot, history->poses[0].rot);
        for (uint32_t i = 0; i < length; i++) {
            const tl_pose *pose = nth_oldest(world, history, i);
            tl_list_add(codec->arena, &row.positions, tl_vector(codec->arena, pose->pos));
            if (turns || i == 0)
                tl_list_add(codec->arena, &row.rotations,
                            tl_quat_to_value(codec->arena, pose->rot));
        }
        tl_section_add_row(codec, section, columns, &row);
    }
}

bool tl_load_pose_history(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    uint32_t length = tl_pose_history_length(world);
    history_row row = {0};
    if (!tl_row_read(codec, columns, map, &row))
        return false;
    if (row.entity->despawned || tl_pose_history_of(world, row.entity) ||
        row.teleported_tick >= world->tick || row.positions.size != length ||
        (row.rotations.size != length && row.rotations.size != 1))
        return tl_codec_fail(codec, "it does not fit the entity, or `max_rewind`");
    tl_pose_history *history = tl_pose_history_begin(world, row.entity);
    history->teleported_tick = row.teleported_tick;
    for (uint32_t i = 0; i < length; i++) {
        tl_pose *pose = nth_oldest(world, history, i);
        if (!tl_cell_read(codec, TL_CELL_VECTOR, &row.positions.items[i], &pose->pos) ||
            !tl_cell_read(codec, TL_CELL_ROTATION, &row.rotations.items[i % row.rotations.size],
                          &pose->rot))
            return tl_codec_fail(codec, "it has something that is no position or rotation");
    }
    tl_pose_history_index(world, history);
    tl_update_motion_flags(world, row.entity);
    return true;
}
