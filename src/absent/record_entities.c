/* Packs and unpacks an absent record's entities. Never rename a column: it is on disk. */
#include "absent/capture.h"

#define COLUMN(name, cell, field) TL_COLUMN(name, cell, tl_absent_entity, field)

static const tl_column columns[] = {{COLUMN("name", NAME, name), .required = true},
                                    {COLUMN("parent", NAME, parent)},
                                    {COLUMN("spawned", FLAG, spawned)},
                                    {COLUMN("despawned", FLAG, despawned)},
                                    {COLUMN("reparented", FLAG, reparented)},
                                    {COLUMN("identity", COUNTER, identity)},
                                    {COLUMN("overrides", MAP, overrides)},
                                    {COLUMN("gates", LIST, gates)},
                                    {COLUMN("carrier", NAME, ride.carrier)},
                                    {COLUMN("walks", FLAG, ride.walks)},
                                    {COLUMN("local_pos", VECTOR, ride.local_pos)},
                                    {COLUMN("point", EPOCH, motion.point)},
                                    {COLUMN("backward", FLAG, motion.backward)},
                                    {COLUMN("ended", FLAG, motion.has_ended)},
                                    {COLUMN("wait", NUMBER, motion.wait)},
                                    {COLUMN("scaling", FLAG, motion.is_scaling)},
                                    {COLUMN("scale_seconds", NUMBER, motion.scaling)},
                                    {COLUMN("used", FLAG, used)},
                                    {COLUMN("ready", COUNTER, ready_tick)},
                                    {COLUMN("used_by", LIST, used_by)},
                                    {0}};

static bool is_duration(double seconds)
{
    return seconds >= 0 && seconds <= TL_MAX_SECONDS + 1; /* it was rounded through ticks */
}

bool tl_absent_entity_read(tl_state_codec *codec, const tl_value *row, tl_absent_entity *out)
{
    *out = (tl_absent_entity){0};
    return tl_row_read(codec, columns, row, out) &&
           ((is_duration(out->motion.wait) && is_duration(out->motion.scaling)) ||
            tl_codec_fail(codec, "its motion has an impossible time left"));
}

tl_absent_entities tl_absent_unpack(tl_world *world, const tl_absent_record *record)
{
    tl_absent_entities entities = {0};
    if (!record || !record->entities)
        return entities;
    tl_state_codec codec = {world, .arena = world->scratch};
    tl_value rows = tl_value_unpack(world->scratch, record->entities);
    EACH_ITEM (row, &rows)
        tl_absent_entity_read(&codec, row, &TL_APPEND_IN(world->scratch, entities));
    return entities;
}

void tl_absent_pack(tl_world *world, tl_absent_record *record, tl_absent_entities entities)
{
    tl_state_codec codec = {world, .arena = world->scratch};
    tl_value rows = tl_list();
    record->identity = 0;
    TL_EACH (saved, entities) {
        if (saved->overrides.size == 0)
            saved->overrides = tl_null();
        if (saved->gates.size == 0)
            saved->gates = tl_null();
        tl_list_add(world->scratch, &rows, tl_row_write(&codec, columns, saved));
        tl_identity_set(world, saved->identity, NULL, record);
        if (!record->identity)
            record->identity = saved->identity;
    }
    tl_heap_store_packed(&world->heap, &record->entities, &rows);
}

const tl_absent_entity *tl_find_captured(tl_absent_entities entities, const char *name)
{
    TL_EACH (saved, entities)
        if (!saved->spawned && strcmp(saved->name, name) == 0)
            return saved;
    return NULL;
}

bool tl_was_despawned(tl_absent_entities entities, const char *name)
{
    const tl_absent_entity *saved = tl_find_captured(entities, name);
    return saved && saved->despawned;
}

void tl_absent_edit_all(tl_world *world, tl_absent_editor *edit, const void *context)
{
    tl_absent_records records = tl_absent_all(world);
    TL_EACH (record, records) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_absent_entities entities = tl_absent_unpack(world, *record);
        bool changed = false;
        TL_EACH (saved, entities)
            changed |= edit(world, saved, context);
        if (changed)
            tl_absent_pack(world, *record, entities);
        tl_arena_rewind(world->scratch, mark);
    }
}
