#include "room/audience/history_search.h"

#include "base/limits.h"
#include "formats/wire.h"

/* Work is counted in bytes that are scanned for one text. Decoding a byte, and encoding it again
 * for the reply, costs about as much as scanning DECODING_COST of them. */
enum { MAX_WORK = 2 << 20, DECODING_COST = 12 };

typedef struct search {
    const tl_history_query *query;
    tl_arena *arena;
    tl_texts entities, contains; /* the query's, in lower case */
    tl_buffer scratch;
    size_t work;
} search;

/* NULs become spaces, so that the copy of an encoded event is one C string. */
static const char *lower_case(search *self, tl_bytes text)
{
    tl_buffer_clear(&self->scratch);
    tl_buffer_reserve(&self->scratch, text.size + 1);
    uint8_t *out = self->scratch.bytes;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.at[i];
        out[i] = byte == 0 || (byte >= 'A' && byte <= 'Z') ? byte | ' ' : byte;
    }
    out[text.size] = 0;
    return (const char *)out;
}

static const char *lower_case_text(search *self, const char *text)
{
    return lower_case(self, (tl_bytes){(const uint8_t *)text, strlen(text)});
}

static tl_texts lower_case_texts(search *self, tl_texts texts)
{
    const char **items = tl_arena_alloc(self->arena, (texts.count + 1) * sizeof *items);
    for (uint32_t i = 0; i < texts.count; i++)
        items[i] = tl_arena_strdup(self->arena, lower_case_text(self, texts.items[i]));
    return (tl_texts){items, texts.count};
}

static uint32_t count_found(const char *text, tl_texts wanted)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < wanted.count; i++)
        found += strstr(text, wanted.items[i]) != NULL;
    return found;
}

/* Rules out most events without decoding them, because MessagePack holds each text as it is. */
static bool may_match(search *self, tl_stored_event event)
{
    const tl_history_query *query = self->query;
    if (query->has_events && !(query->events & TL_EVENT_BIT(event.kind)))
        return false;
    uint32_t text_count = self->entities.count + self->contains.count;
    if (text_count == 0)
        return true;
    self->work += event.bytes.size * (text_count - 1);
    const char *bytes = lower_case(self, event.bytes);
    return (self->entities.count == 0 || count_found(bytes, self->entities) > 0) &&
           count_found(bytes, self->contains) == self->contains.count;
}

/* The names of an event's own fields do not count, but the keys within them do. */
static bool contains(search *self, const tl_value *value, const char *wanted, bool is_event)
{
    if (value->kind == TL_TEXT)
        return strstr(lower_case_text(self, value->text), wanted);
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        if (contains(self, &value->items[i], wanted, false))
            return true;
    for (uint32_t i = 0; value->kind == TL_MAP && i < value->size; i++)
        if (contains(self, &value->members[i].value, wanted, false) ||
            (!is_event && contains(self, &value->members[i].key, wanted, false)))
            return true;
    return false;
}

static bool is_about_any(search *self, const tl_value *value, tl_texts entities)
{
    tl_event event;
    tl_event_from_value(self->arena, value, &event, NULL);
    const char *names[] = TL_EVENT_ENTITY_NAMES(&event);
    for (size_t i = 0; i < TL_COUNT(names); i++)
        for (uint32_t j = 0; names[i] && j < entities.count; j++)
            if (strcmp(names[i], entities.items[j]) == 0)
                return true;
    return false;
}

static bool matches(search *self, const tl_value *event)
{
    for (uint32_t i = 0; i < self->contains.count; i++)
        if (!contains(self, event, self->contains.items[i], true))
            return false;
    return self->entities.count == 0 || is_about_any(self, event, self->query->entities);
}

/* A result nests each event two levels deeper, and must stay readable. */
static tl_value decode(search *self, tl_stored_event event)
{
    self->work += event.bytes.size * DECODING_COST;
    tl_value value;
    if (tl_msgpack_read_within(self->arena, event.bytes.at, event.bytes.size, TL_MAX_NESTING - 2,
                               &value, NULL) == TL_OK)
        return value;
    return TL_MAP_OF(self->arena, {"ev", tl_text(tl_event_kind_name(event.kind))},
                     {"seq", tl_int((int64_t)event.seq)}, {"truncated", tl_bool(true)});
}

static void add_if_matching(search *self, tl_stored_event event, tl_value *found)
{
    self->work += event.bytes.size;
    if (!may_match(self, event))
        return;
    tl_value value = decode(self, event);
    if (matches(self, &value))
        tl_list_add(self->arena, found, value);
}

static tl_value reversed(tl_arena *arena, tl_value list)
{
    tl_value result = tl_list();
    for (uint32_t i = list.size; i-- > 0;)
        tl_list_add(arena, &result, list.items[i]);
    return result;
}

tl_value tl_history_search(const tl_room *room, const tl_history_query *query, tl_arena *arena)
{
    search self = {query, arena, .scratch.allocator = tl_aborting_allocator};
    self.entities = lower_case_texts(&self, query->entities);
    self.contains = lower_case_texts(&self, query->contains);
    uint64_t published = tl_world_published_seq(room->world), before = published + 1;
    uint64_t after = query->after ? (uint64_t)query->after->integer : 0;
    if (query->before && (uint64_t)query->before->integer < before)
        before = (uint64_t)query->before->integer;

    /* A room that was recovered without any events has a history that knows of none. */
    bool has_history = room->history.newest == published, has_more = false;
    tl_history_reverse_cursor cursor = tl_history_seek_back(&room->history, before, tl_now());
    tl_value found = tl_list();
    tl_stored_event event, oldest = {0};
    while (has_history && tl_history_previous(&cursor, &event) && event.seq > after) {
        has_more = found.size == query->limit || self.work >= MAX_WORK;
        if (has_more)
            break;
        add_if_matching(&self, event, &found);
        oldest = event;
    }

    uint64_t from_seq = has_more ? oldest.seq : cursor.reached > after ? cursor.reached : after + 1;
    tl_value page = TL_MAP_OF(arena, {"events", reversed(arena, found)},
                              {"from_seq", tl_int((int64_t)from_seq)});
    tl_value oldest_value = oldest.seq ? decode(&self, oldest) : tl_null();
    if (tl_get(&oldest_value, "unix_time"))
        tl_map_add(arena, &page, "from_time", *tl_get(&oldest_value, "unix_time"));
    if (has_more)
        tl_map_add(arena, &page, "cursor", tl_int((int64_t)from_seq));
    tl_buffer_release(&self.scratch);
    return page;
}
