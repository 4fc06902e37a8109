#include "storage/journal.h"

#include "schema/events.h"
#include <float.h>
#include <math.h>

void tl_journal_release(tl_journal *journal)
{
    tl_buffer_release(&journal->records);
    tl_buffer_release(&journal->events);
    free(journal->movers.items);
}

void tl_journal_record(tl_journal *journal, tl_record_kind record, uint64_t number)
{
    tl_buffer_append_byte(&journal->records, record);
    tl_record_write_varint(&journal->records, number);
}

void tl_journal_command(tl_journal *journal, const tl_value *command, const tl_sender *sender)
{
    tl_value player = tl_text(sender->player);
    tl_journal_record(journal, TL_RECORD_COMMAND, sender->id);
    tl_record_write_value(&journal->records, &player);
    tl_record_write_varint(&journal->records, sender->observer);
    tl_record_write_value(&journal->records, command);
}

void tl_journal_join(tl_journal *journal, const tl_value *fields, uint64_t sender)
{
    tl_journal_record(journal, TL_RECORD_JOIN, sender);
    tl_record_write_value(&journal->records, fields);
}

static void record_name(tl_journal *journal, tl_record_kind record, const tl_world *world,
                        tl_entity_id entity)
{
    tl_entity_location found;
    tl_journal_record(journal, record, 0);
    tl_record_write_text(&journal->records,
                         tl_world_locate(world, entity, &found) ? found.name : "");
}

void tl_journal_start(tl_journal *journal, const tl_world *world, tl_entity_id spawn_point)
{
    record_name(journal, TL_RECORD_START, world, spawn_point);
}

/* Entity ids do not survive a checkpoint, so a mover's first move in a segment records its name. */
static uint32_t intern_mover(tl_journal *journal, const tl_world *world, tl_entity_id entity)
{
    TL_RESERVE_ZEROED(journal->movers, (size_t)entity.slot + 1);
    tl_journal_mover *mover = &journal->movers.items[entity.slot];
    if (mover->generation != entity.generation + 1) {
        *mover = (tl_journal_mover){entity.generation + 1, (uint32_t)journal->movers.count++};
        record_name(journal, TL_RECORD_MOVER_NAME, world, entity);
    }
    return mover->number;
}

static bool fits_float(double number)
{
    return fabs(number) <= FLT_MAX && (float)number == number;
}

void tl_journal_move(tl_journal *journal, const tl_world *world, tl_entity_id entity, tl_vec3 pos,
                     const double *yaw)
{
    uint32_t mover = intern_mover(journal, world, entity);
    const double numbers[] = {pos.x, pos.y, pos.z, yaw ? *yaw : 0};
    size_t count = yaw ? 4 : 3;
    bool uses_floats = true;
    for (size_t i = 0; i < count; i++)
        uses_floats &= fits_float(numbers[i]);
    tl_journal_record(journal,
                      TL_RECORD_MOVE + (yaw ? TL_MOVE_HAS_YAW : 0) +
                          (uses_floats ? TL_MOVE_USES_FLOATS : 0),
                      mover);
    for (size_t i = 0; i < count; i++)
        if (uses_floats)
            tl_record_write_float(&journal->records, (float)numbers[i]);
        else
            tl_record_write_double(&journal->records, numbers[i]);
}

void tl_journal_time(tl_journal *journal, const tl_world *world, uint64_t clock_lead)
{
    tl_journal_record(journal, TL_RECORD_TIME, (uint64_t)llround(tl_world_unix_time(world) * 1000));
    tl_record_write_varint(&journal->records, clock_lead);
}

void tl_journal_end_tick(tl_journal *journal, const tl_world *world)
{
    size_t count = 0;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++)
        count += event->seq != 0;
    tl_journal_record(journal, TL_RECORD_TICK, count);
    journal->complete_size = journal->records.size;
}

void tl_stored_event_write(tl_buffer *out, tl_stored_event event)
{
    tl_record_write_varint(out, event.seq);
    tl_record_write_varint(out, event.kind);
    tl_record_write_bytes(out, event.bytes);
}

tl_stored_event tl_stored_event_read(tl_record_reader *in)
{
    tl_stored_event event = {.seq = tl_record_read_varint(in)};
    uint64_t kind = tl_record_read_varint(in);
    event.kind = kind < TL_EVENT_KIND_COUNT ? (tl_event_kind)kind : TL_EVENT_UNKNOWN;
    event.bytes = tl_record_read_bytes(in);
    return event;
}

void tl_journal_drop_batch(tl_journal *journal)
{
    tl_buffer *records = &journal->records;
    size_t rest = records->size - journal->complete_size;
    if (rest > 0) {
        memmove(records->bytes, records->bytes + journal->complete_size, rest);
        records->size = rest;
    } else {
        tl_buffer_recycle(records);
    }
    tl_buffer_recycle(&journal->events);
    journal->complete_size = 0;
}

void tl_journal_begin_segment(tl_journal *journal)
{
    free(journal->movers.items);
    memset(&journal->movers, 0, sizeof journal->movers);
}
