/* Converts events to values and back, following the tables in table_events.c. */
#include "schema/events.h"

static const char *const reason_names[TL_REASON_COUNT] = {
    [TL_REASON_NONE] = "none",
    [TL_REASON_LEFT] = "left",
    [TL_REASON_TELEPORTED] = "teleported",
    [TL_REASON_DISABLED] = "disabled",
    [TL_REASON_DESPAWNED] = "despawned",
    [TL_REASON_DISCONNECTED] = "disconnected",
    [TL_REASON_FILTERED] = "filtered",
    [TL_REASON_TRIGGER_DISABLED] = "trigger_disabled",
    [TL_REASON_TRIGGER_DESPAWNED] = "trigger_despawned",
    [TL_REASON_RESTART] = "restart",
    [TL_REASON_REPLACED] = "replaced",
    [TL_REASON_USED] = "used",
    [TL_REASON_MANUAL] = "manual",
    [TL_REASON_NO_FOCUS] = "no_focus",
    [TL_REASON_OUT_OF_RANGE] = "out_of_range",
    [TL_REASON_BLOCKED] = "blocked",
    [TL_REASON_WRONG_INTERACTOR] = "wrong_interactor",
    [TL_REASON_BUSY] = "busy",
    [TL_REASON_COOLDOWN] = "cooldown",
    [TL_REASON_CONDITION] = "condition",
    [TL_REASON_CANCELLED] = "cancelled",
    [TL_REASON_TELEPORT] = "teleport",
    [TL_REASON_TOO_FAST] = "too_fast",
    [TL_REASON_UNSEEN] = "unseen",
};

static const tl_event_spec *spec_of(tl_event_kind kind)
{
    return &tl_event_specs[(unsigned)kind < TL_EVENT_KIND_COUNT ? kind : TL_EVENT_UNKNOWN];
}

const char *tl_event_kind_name(tl_event_kind kind)
{
    return spec_of(kind)->name;
}

const char *tl_reason_name(tl_reason reason)
{
    return reason_names[(unsigned)reason < TL_REASON_COUNT ? reason : TL_REASON_NONE];
}

tl_event_kind tl_event_kind_of(const char *name)
{
    for (int kind = 0; name && kind < TL_EVENT_KIND_COUNT; kind++)
        if (strcmp(tl_event_specs[kind].name, name) == 0)
            return (tl_event_kind)kind;
    return TL_EVENT_UNKNOWN;
}

tl_reason tl_reason_of(const char *name)
{
    for (int reason = 0; name && reason < TL_REASON_COUNT; reason++)
        if (strcmp(reason_names[reason], name) == 0)
            return (tl_reason)reason;
    return TL_REASON_NONE;
}

tl_status tl_status_of(const char *name)
{
    for (int status = 0; name && status < TL_STATUS_COUNT; status++)
        if (strcmp(tl_status_name((tl_status)status), name) == 0)
            return (tl_status)status;
    return TL_ERR_UNKNOWN;
}

/* This is a hot path. Values are written in place, because copying a value that was just assembled
 * causes a store-forwarding stall, which would dominate the cost. */
static void set_text(tl_value *out, const char *text)
{
    *out = (tl_value){.kind = text ? TL_TEXT : TL_NULL, .text = text};
    if (text)
        out->size = (uint32_t)strlen(text);
}

static void set_int(tl_value *out, int64_t integer)
{
    *out = (tl_value){.kind = TL_INT, .integer = integer};
}

/* Adding 0 turns -0 into 0, which is what a reader expects to see. */
static void set_number(tl_value *out, double number)
{
    *out = (tl_value){.kind = TL_FLOAT, .number = number + 0.0};
}

static void set_vector(tl_value *out, const tl_vec3 *vector, tl_value **numbers)
{
    tl_value *items = *numbers;
    *numbers += 3;
    set_number(&items[0], vector->x);
    set_number(&items[1], vector->y);
    set_number(&items[2], vector->z);
    *out = (tl_value){.kind = TL_LIST, .size = 3, .items = items};
}

/* Returns whether the field is set. An optional field is sent only if it is set. */
static bool set_field(tl_value *out, const tl_event *event, const tl_event_field *field,
                      tl_value **numbers)
{
    const void *at = (const char *)event + field->offset;
    switch (field->type) {
    case TL_AS_TEXT:
        set_text(out, *(const char *const *)at);
        return out->kind != TL_NULL;
    case TL_AS_BOOL:
        *out = tl_bool(*(const bool *)at);
        return out->boolean;
    case TL_AS_INT32:
    case TL_AS_UINT32:
        set_int(out, field->type == TL_AS_INT32 ? (int64_t) * (const int32_t *)at
                                                : (int64_t) * (const uint32_t *)at);
        return out->integer != 0;
    case TL_AS_NUMBER:
        set_number(out, *(const double *)at);
        return out->number != 0;
    case TL_AS_VECTOR:
        set_vector(out, at, numbers);
        return true;
    case TL_AS_REASON:
        set_text(out, tl_reason_name(event->reason));
        return event->reason != TL_REASON_NONE;
    case TL_AS_STATUS:
        set_text(out, tl_status_name(event->code));
        return true;
    case TL_AS_VALUE:
        *out = *(const tl_value *const *)at ? **(const tl_value *const *)at : tl_null();
        return out->kind != TL_NULL;
    default:
        return false;
    }
}

static tl_value *set_key(tl_member *member, const char *key, size_t size)
{
    member->key = (tl_value){.kind = TL_TEXT, .size = (uint32_t)size, .text = key};
    return &member->value;
}

enum { MAX_FIXED_FIELDS = 13 }; /* in any kind of event, not counting its details */

static uint32_t detail_count(const tl_event *event)
{
    return event->details && event->details->kind == TL_MAP ? event->details->size : 0;
}

static tl_value fill_event_map(const tl_event *event, tl_member *members, tl_value *numbers)
{
    const tl_event_spec *spec = spec_of(event->kind);
    uint32_t count = 0;
    set_text(set_key(&members[count++], "ev", 2), spec->name);
    set_int(set_key(&members[count++], "tick", 4), (int64_t)event->tick);
    if (event->seq || event->kind == TL_EVENT_WELCOME || event->kind == TL_EVENT_SNAPSHOT)
        set_int(set_key(&members[count++], "seq", 3), (int64_t)event->seq);
    for (const tl_event_field *const *field = spec->fields; *field; field++) {
        tl_value *value = set_key(&members[count], (*field)->name, (*field)->name_size);
        bool always = !(*field)->optional && (*field)->type != TL_AS_DETAIL;
        count += set_field(value, event, *field, &numbers) || always;
    }
    for (uint32_t i = 0, fixed = count; i < detail_count(event); i++) {
        const tl_member *detail = &event->details->members[i];
        uint32_t at = 0;
        while (at < fixed && !tl_value_equal(&members[at].key, &detail->key))
            at++;
        members[at < fixed ? at : count++] = *detail;
    }
    /* It comes last, so that a server can append it to the bytes that players got. */
    if (event->seq && event->unix_time > 0)
        set_number(set_key(&members[count++], "unix_time", 9), event->unix_time);
    return (tl_value){.kind = TL_MAP, .size = count, .members = members};
}

tl_value tl_event_to_value(tl_arena *arena, const tl_event *event)
{
    tl_member *members =
        tl_arena_alloc(arena, (MAX_FIXED_FIELDS + detail_count(event)) * sizeof *members);
    tl_value *numbers = tl_arena_alloc(arena, sizeof(((tl_event_storage *)NULL)->numbers));
    return members && numbers ? fill_event_map(event, members, numbers) : tl_null();
}

tl_value tl_event_view(const tl_event *event, tl_event_storage *storage, tl_arena *arena)
{
    if (MAX_FIXED_FIELDS + detail_count(event) > TL_COUNT(storage->members))
        return tl_event_to_value(arena, event);
    return fill_event_map(event, storage->members, storage->numbers);
}

static bool is_number(const tl_value *value)
{
    return value->kind == TL_INT || value->kind == TL_FLOAT;
}

static bool is_integer_within(const tl_value *value, double min, double max)
{
    double number = tl_as_number(value, 0.5);
    return number >= min && number <= max && number == (double)(int64_t)number;
}

static bool read_vector(const tl_value *value, tl_vec3 *out)
{
    const tl_value *items = value->items;
    if (value->kind != TL_LIST || value->size != 3 || !is_number(&items[0]) ||
        !is_number(&items[1]) || !is_number(&items[2]))
        return false;
    *out = (tl_vec3){tl_as_number(&items[0], 0), tl_as_number(&items[1], 0),
                     tl_as_number(&items[2], 0)};
    return true;
}

static bool read_integer(const tl_value *value, tl_event_field_type type, void *at)
{
    if (type == TL_AS_INT32 && is_integer_within(value, INT32_MIN, INT32_MAX))
        *(int32_t *)at = (int32_t)tl_as_number(value, 0);
    else if (type == TL_AS_UINT32 && is_integer_within(value, 0, UINT32_MAX))
        *(uint32_t *)at = (uint32_t)tl_as_number(value, 0);
    else if (type == TL_AS_UINT64 && is_integer_within(value, 0, 0x1p62))
        *(uint64_t *)at =
            value->kind == TL_INT ? (uint64_t)value->integer : (uint64_t)value->number;
    else
        return false;
    return true;
}

/* Returns false if the struct cannot hold the value, which then goes into `details`. */
static bool read_field(tl_event *event, const tl_event_field *field, const tl_value *value)
{
    void *at = (char *)event + field->offset;
    switch (field->type) {
    case TL_AS_TEXT:
        *(const char **)at = tl_as_text(value);
        return value->kind == TL_TEXT || value->kind == TL_NULL;
    case TL_AS_BOOL:
        *(bool *)at = value->kind == TL_BOOL && value->boolean;
        return value->kind == TL_BOOL;
    case TL_AS_NUMBER:
        *(double *)at = tl_as_number(value, 0);
        return is_number(value);
    case TL_AS_VECTOR:
        return read_vector(value, at);
    case TL_AS_REASON:
        event->reason = tl_reason_of(tl_as_text(value));
        return event->reason != TL_REASON_NONE;
    case TL_AS_STATUS:
        event->code = tl_status_of(tl_as_text(value));
        return event->code != TL_ERR_UNKNOWN;
    case TL_AS_VALUE:
        *(const tl_value **)at = value;
        return true;
    default:
        return read_integer(value, field->type, at);
    }
}

static bool read_member(tl_event *event, const tl_member *given)
{
    const tl_value *key = &given->key;
    for (const tl_event_field *const *field = spec_of(event->kind)->fields; *field; field++)
        if ((*field)->name_size == key->size && memcmp((*field)->name, key->text, key->size) == 0)
            return read_field(event, *field, &given->value);
    if (strcmp(key->text, "tick") == 0)
        return read_integer(&given->value, TL_AS_UINT64, &event->tick);
    if (strcmp(key->text, "seq") == 0)
        return read_integer(&given->value, TL_AS_UINT64, &event->seq);
    if (strcmp(key->text, "unix_time") == 0)
        return (event->unix_time = tl_as_number(&given->value, 0)) > 0;
    return strcmp(key->text, "ev") == 0 && event->kind != TL_EVENT_UNKNOWN;
}

tl_status tl_event_from_value(tl_arena *arena, const tl_value *value, tl_event *out, tl_error *err)
{
    const char *name = tl_get_text(value, "ev");
    *out = (tl_event){.kind = tl_event_kind_of(name)};
    if (!name)
        return tl_fail(err, TL_ERR_MALFORMED, "an event must be a map with a text `ev`");
    tl_value details = tl_map();
    for (uint32_t i = 0; i < value->size; i++)
        if (!read_member(out, &value->members[i]))
            tl_map_add(arena, &details, value->members[i].key.text, value->members[i].value);
    tl_value *kept = details.size > 0 ? tl_arena_alloc(arena, sizeof *kept) : NULL;
    if (kept)
        *kept = details;
    out->details = kept;
    return tl_arena_failed(arena) ? tl_fail(err, TL_ERR_MEMORY, "memory ran out") : TL_OK;
}
