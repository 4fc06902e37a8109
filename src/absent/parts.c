/* A record's parts, to and from their rows. A saved state has the same rows. */
#include "absent/parts.h"

#define COLUMN(name, cell, member) TL_COLUMN(name, cell, tl_part, member)

static const tl_column columns[] = {{COLUMN("name", NAME, name), .required = true},
                                    {COLUMN("parent", NAME, parent)},
                                    {COLUMN("spawned", FLAG, spawned)},
                                    {COLUMN("despawned", FLAG, despawned)},
                                    {COLUMN("reparented", FLAG, reparented)},
                                    {COLUMN("identity", COUNT, identity)},
                                    {COLUMN("overrides", MAP, overrides)},
                                    {COLUMN("gates", LIST, gates)},
                                    {COLUMN("used", FLAG, used)},
                                    {COLUMN("ready", COUNT, ready_tick)},
                                    {COLUMN("used_by", LIST, used_by)},
                                    {0}};

bool tl_part_read(tl_archive *archive, const tl_value *row, tl_part *out)
{
    *out = (tl_part){0};
    return tl_columns_read(archive, columns, row, out);
}

tl_parts tl_parts_of(tl_world *world, const tl_absent *record)
{
    tl_parts parts = {0};
    if (!record || !record->parts)
        return parts;
    tl_archive archive = {world, .arena = world->scratch};
    tl_value rows = tl_value_unpack(world->scratch, record->parts);
    for (uint32_t i = 0; i < rows.size; i++)
        tl_part_read(&archive, &rows.items[i], &TL_APPEND_IN(world->scratch, parts));
    return parts;
}

void tl_parts_store(tl_world *world, tl_absent *record, tl_parts parts)
{
    tl_archive archive = {world, .arena = world->scratch};
    tl_value rows = tl_list();
    record->identity = 0;
    TL_EACH (part, parts) {
        if (part->overrides.size == 0)
            part->overrides = tl_null();
        if (part->gates.size == 0)
            part->gates = tl_null();
        tl_list_add(world->scratch, &rows, tl_columns_write(&archive, columns, part));
        tl_identity_set(world, part->identity, NULL, record);
        if (!record->identity)
            record->identity = part->identity;
    }
    tl_heap_store_packed(&world->heap, &record->parts, &rows);
}

static const tl_part *defined_part(tl_parts parts, const char *name)
{
    TL_EACH (part, parts)
        if (!part->spawned && strcmp(part->name, name) == 0)
            return part;
    return NULL;
}

bool tl_lists_part(tl_parts parts, const char *name)
{
    return defined_part(parts, name);
}

bool tl_lists_as_despawned(tl_parts parts, const char *name)
{
    const tl_part *part = defined_part(parts, name);
    return part && part->despawned;
}

void tl_parts_edit_all(tl_world *world, tl_part_editor *edit, const void *context)
{
    tl_records records = tl_all_records(world);
    TL_EACH (record, records) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_parts parts = tl_parts_of(world, *record);
        bool changed = false;
        TL_EACH (part, parts)
            changed |= edit(world, part, context);
        if (changed)
            tl_parts_store(world, *record, parts);
        tl_arena_rewind(world->scratch, mark);
    }
}
