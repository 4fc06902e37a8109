/* Builds values from libyaml's events. libyaml takes quadratic time on deep nesting. But events are
 * pulled one at a time, and its scanner looks at most 1,024 characters ahead, so the nesting limit
 * stops it early. */
#include "base/name_table.h"
#include "level/yaml/source.h"
#include "schema/check.h"

/* An alias shares its anchor's memory, but code that walks the tree pays for every copy. So each
 * alias counts in full toward the limits. */
typedef struct anchor {
    tl_value value;
    size_t weight;   /* number of values, as if its own aliases were written out */
    unsigned height; /* levels of lists and maps in it */
} anchor;

enum { TEXT_PER_VALUE = 32 }; /* bytes of text that weigh as much as a value */

typedef struct composer {
    tl_yaml_source *source;
    tl_arena *arena, *scratch;
    yaml_parser_t parser;
    yaml_event_t event;
    tl_buffer pending; /* the items and pairs of the lists and maps that are open */
    tl_buffer anchors;
    tl_name_table anchor_names; /* maps each name to its index in `anchors` */
    size_t weight, max_weight, alias_budget;
    unsigned depth, deepest;
} composer;

#define FAULT_HERE(self, ...)                                                                      \
    tl_yaml_fault((self)->source, tl_yaml_mark_position((self)->event.start_mark), __VA_ARGS__)

static bool compose(composer *self, tl_value *out);

static bool next_event(composer *self)
{
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) ||
           tl_yaml_syntax_fault(self->source, &self->parser);
}

static bool report_too_many_values(tl_yaml_source *source)
{
    return tl_yaml_fault(source, (tl_yaml_position){0}, TL_ERR_LIMIT,
                         "the file has more than the limit of %u values",
                         (unsigned)tl_max_file_values(&source->limits));
}

/* Counts commas and colons as values, to refuse a huge file before it takes gigabytes. */
static bool has_too_many_separators(const tl_buffer *text, size_t max)
{
    if (text->size <= max)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < text->size; i++)
        count += text->bytes[i] == ',' || text->bytes[i] == ':';
    return count > max;
}

static bool count_toward_limits(composer *self, size_t weight, unsigned height)
{
    self->weight += weight;
    if (self->weight > self->max_weight)
        return report_too_many_values(self->source);
    if (self->depth + height > self->deepest)
        self->deepest = self->depth + height;
    return self->deepest <= TL_MAX_FILE_NESTING ||
           FAULT_HERE(self, TL_ERR_LIMIT, "nesting is deeper than the limit of %d",
                      TL_MAX_FILE_NESTING);
}

static bool has_tag(const yaml_char_t *tag, const char *standard)
{
    return tag && strcmp((const char *)tag, standard) == 0;
}

static void report_tag(composer *self, const yaml_char_t *tag)
{
    FAULT_HERE(self, TL_ERR_MALFORMED,
               "the YAML tag %s cannot be used here; text that starts with ! must be in quotes",
               tl_quote((const char *)tag).text);
}

static tl_kind check_scalar_tag(composer *self)
{
    static const char *const typed[] = {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG,
                                        "tag:yaml.org,2002:merge"};
    const yaml_char_t *tag = self->event.data.scalar.tag;
    if (has_tag(tag, YAML_STR_TAG) ||
        (!tag && self->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE))
        return TL_TEXT;
    bool known = !tag;
    for (size_t i = 0; i < TL_COUNT(typed); i++)
        known |= has_tag(tag, typed[i]);
    if (!known)
        report_tag(self, tag);
    return self->event.data.scalar.length > 0 ? TL_PLAIN : TL_NULL;
}

static bool compose_scalar(composer *self, tl_value *out)
{
    const char *text = (const char *)self->event.data.scalar.value;
    size_t size = strlen(text);
    if (size < self->event.data.scalar.length)
        FAULT_HERE(self, TL_ERR_MALFORMED, "text cannot hold a NUL character");
    out->kind = check_scalar_tag(self);
    /* JSON quotes all text, so an unquoted null is never the name "null". */
    if (self->source->is_json && out->kind == TL_PLAIN && strcmp(text, "null") == 0)
        *out = (tl_value){TL_NULL, .boolean = true};
    if (out->kind != TL_NULL) {
        out->size = (uint32_t)size;
        out->text = tl_arena_text(self->arena, text, size);
        if (!out->text)
            return tl_yaml_out_of_memory(self->source);
    }
    return count_toward_limits(self, 1 + size / TEXT_PER_VALUE, 0);
}

static bool compose_alias(composer *self, tl_value *out)
{
    const char *name = (const char *)self->event.data.alias.anchor;
    uint32_t index = tl_name_table_find(&self->anchor_names, name, strlen(name));
    if (index == TL_NAME_NOT_FOUND) {
        const char *suggestion = tl_name_table_suggest(&self->anchor_names, name);
        return FAULT_HERE(self, TL_ERR_MALFORMED, "no anchor named %s ends before this alias%s",
                          tl_quote(name).text, tl_did_you_mean(suggestion).text);
    }
    const anchor *found = (const anchor *)self->anchors.bytes + index;
    if (found->weight > self->alias_budget)
        return FAULT_HERE(
            self, TL_ERR_LIMIT,
            "aliases repeat more than the limit of %d values, plus %d for each byte of "
            "the file; prefabs have no such limit",
            TL_MAX_ALIASED, TL_MAX_ALIASED_PER_BYTE);
    self->alias_budget -= found->weight;
    *out = found->value;
    return count_toward_limits(self, found->weight, found->height);
}

static bool push(composer *self, const void *entry, size_t size)
{
    tl_buffer_append(&self->pending, entry, size);
    return !self->pending.failed || tl_yaml_out_of_memory(self->source);
}

static bool compose_items(composer *self, size_t first, tl_value *list)
{
    while (next_event(self)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT) {
            size_t size = self->pending.size - first;
            void *items = tl_arena_alloc(self->arena, size);
            if (!items)
                return tl_yaml_out_of_memory(self->source);
            list->items = memcpy(items, self->pending.bytes + first, size);
            list->size = (uint32_t)(size / sizeof(tl_value));
            return true;
        }
        tl_value item;
        if (!compose(self, &item) || !push(self, &item, sizeof item))
            return false;
    }
    return false;
}

static bool ends_in_digit(const tl_value *value)
{
    return value->kind == TL_PLAIN && value->size > 0 && value->text[value->size - 1] >= '0' &&
           value->text[value->size - 1] <= '9';
}

/* Within braces a comma ends a value, and YAML reads what follows as a key without a value. This
 * returns true if it has reported such a key. */
static bool report_stray_key(composer *self, const tl_value *previous, const tl_member *pair,
                             tl_yaml_position key_end)
{
    const tl_value *key = &pair->key, *value = &pair->value;
    if (key->kind != TL_PLAIN || value->kind != TL_NULL)
        return false;
    if (ends_in_digit(previous) && strspn(key->text, "0123456789") > 0 &&
        previous->line == key->line && previous->column + previous->size + 1 == key->column) {
        tl_yaml_fault(self->source, tl_yaml_value_position(previous), TL_ERR_MALFORMED,
                      "a decimal comma splits this number, leaving %s as a key: write a point, "
                      "or [x, y, z] for a list",
                      tl_quote(key->text).text);
        return true;
    }
    if (value->line != key_end.line || value->column != key_end.column)
        return false; /* There may be a colon after the key. */
    tl_yaml_fault(self->source, tl_yaml_value_position(key), TL_ERR_MALFORMED,
                  "%s is a key without a value: %s", tl_quote(key->text).text,
                  strchr(key->text, ':')
                      ? "put a space after the colon"
                      : "within { }, put text that holds a comma in quotes, and a list in [ ]");
    return true;
}

static bool accept_key(composer *self, tl_value *key)
{
    tl_yaml_position position = tl_yaml_value_position(key);
    if (key->kind != TL_TEXT && key->kind != TL_PLAIN)
        return tl_yaml_fault(self->source, position, TL_ERR_MALFORMED, "a key must be text, not %s",
                             key->kind == TL_NULL   ? "empty"
                             : key->kind == TL_LIST ? "a list"
                                                    : "a map");
    if (key->kind == TL_PLAIN && strncmp(key->text, TL_NO_BREAK_SPACE, 2) == 0)
        return tl_yaml_fault(self->source, position, TL_ERR_MALFORMED, TL_NO_BREAK_SPACE_CAUSE);
    if (strcmp(key->text, "<<") != 0)
        key->kind = TL_TEXT;
    return true;
}

static bool compose_members(composer *self, size_t first, tl_value *map)
{
    tl_value previous = {0};
    while (next_event(self)) {
        if (self->event.type == YAML_MAPPING_END_EVENT) {
            tl_member *pairs = (tl_member *)(self->pending.bytes + first);
            size_t count = (self->pending.size - first) / sizeof *pairs;
            return tl_yaml_build_map(self->source, self->arena, self->scratch, pairs, count, map) ||
                   tl_yaml_out_of_memory(self->source);
        }
        tl_member pair;
        if (!compose(self, &pair.key))
            return false;
        tl_yaml_position key_end = tl_yaml_mark_position(self->event.end_mark);
        if (!next_event(self) || !compose(self, &pair.value))
            return false;
        bool usable =
            !report_stray_key(self, &previous, &pair, key_end) && accept_key(self, &pair.key);
        if (usable && !push(self, &pair, sizeof pair))
            return false;
        previous = pair.value;
    }
    return false;
}

static bool compose_container(composer *self, tl_value *out)
{
    bool is_map = self->event.type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *tag =
        is_map ? self->event.data.mapping_start.tag : self->event.data.sequence_start.tag;
    if (tag && !has_tag(tag, is_map ? YAML_MAP_TAG : YAML_SEQ_TAG))
        report_tag(self, tag);
    if (!count_toward_limits(self, 1, 1))
        return false;

    size_t first = self->pending.size;
    out->kind = is_map ? TL_MAP : TL_LIST;
    self->depth++;
    bool complete = is_map ? compose_members(self, first, out) : compose_items(self, first, out);
    self->depth--;
    self->pending.size = first;
    return complete;
}

static bool compose_content(composer *self, tl_value *out)
{
    tl_yaml_position position = tl_yaml_mark_position(self->event.start_mark);
    *out = tl_null();
    bool complete = self->event.type == YAML_SCALAR_EVENT  ? compose_scalar(self, out)
                    : self->event.type == YAML_ALIAS_EVENT ? compose_alias(self, out)
                                                           : compose_container(self, out);
    out->line = position.line;
    out->column = position.column;
    return complete;
}

/* An anchor is registered only after its value is complete, so that no value can contain itself. */
static bool compose_anchored(composer *self, const char *written_name, tl_value *out)
{
    const char *name = tl_arena_strdup(self->arena, written_name);
    if (!name)
        return tl_yaml_out_of_memory(self->source);

    size_t weight_before = self->weight;
    self->deepest = self->depth;
    if (!compose_content(self, out))
        return false;
    anchor added = {*out, self->weight - weight_before, self->deepest - self->depth};

    uint32_t count = self->anchor_names.entries.count;
    uint32_t earlier = tl_name_table_add(&self->anchor_names, name, strlen(name), count);
    if (earlier == TL_NAME_NOT_FOUND)
        tl_buffer_append(&self->anchors, &added, sizeof added);
    else
        ((anchor *)self->anchors.bytes)[earlier] = added;
    return !(self->anchors.failed || tl_arena_failed(self->arena)) ||
           tl_yaml_out_of_memory(self->source);
}

static const char *anchor_name(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

/* Reads the value that the current event starts, and stops at its last event. */
static bool compose(composer *self, tl_value *out)
{
    const char *name = anchor_name(&self->event);
    unsigned deepest = self->deepest;
    bool complete = name ? compose_anchored(self, name, out) : compose_content(self, out);
    if (self->deepest < deepest)
        self->deepest = deepest;
    return complete;
}

/* Empty documents, such as the one after a trailing "---", are skipped. */
static bool compose_stream(composer *self, tl_value *out)
{
    while (next_event(self)) {
        if (self->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (self->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        tl_yaml_position start = tl_yaml_mark_position(self->event.start_mark);
        if (!next_event(self))
            return false;
        if (self->event.type == YAML_SCALAR_EVENT && self->event.data.scalar.length == 0)
            continue;
        if (out->kind != TL_NULL)
            return tl_yaml_fault(self->source, start, TL_ERR_MALFORMED,
                                 "a second YAML document starts here, and a world file is one: "
                                 "join them, without this \"---\"");
        if (!compose(self, out))
            return false;
    }
    return false;
}

bool tl_yaml_compose(tl_yaml_source *source, tl_arena *arena, tl_value *out)
{
    size_t max_weight = tl_max_file_values(&source->limits);
    if (has_too_many_separators(&source->text, max_weight))
        return report_too_many_values(source);
    composer self = {.source = source,
                     .arena = arena,
                     .anchor_names = {.arena = arena},
                     .max_weight = max_weight,
                     .alias_budget = TL_MAX_ALIASED + TL_MAX_ALIASED_PER_BYTE * source->text.size};
    if (!yaml_parser_initialize(&self.parser))
        return tl_yaml_out_of_memory(source);
    yaml_parser_set_input_string(&self.parser, source->text.bytes, source->text.size);
    yaml_parser_set_encoding(&self.parser, YAML_UTF8_ENCODING);

    *out = (tl_value){.kind = TL_NULL, .line = 1, .column = 1};
    self.scratch = tl_arena_create(NULL);
    bool complete = self.scratch && tl_buffer_reserve(&self.pending, 1)
                        ? compose_stream(&self, out)
                        : tl_yaml_out_of_memory(source);

    if (complete && out->kind == TL_NULL)
        tl_faults_add(
            source->faults,
            (tl_fault){.message = "the file is empty, and so is the world", .warning = true});

    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    tl_buffer_release(&self.pending);
    tl_buffer_release(&self.anchors);
    tl_arena_destroy(self.scratch);
    return complete;
}
