/* Checking a map against the rows of a record. */
#include "schema/check.h"

#include <string.h>

typedef struct draft {
    const tl_key_path *site;
    const tl_record *record;
    uint8_t used_in;
    const tl_value *given;
    tl_member *members;
    tl_value map; /* of `members`, so far */
    const tl_field **seen;
    size_t seen_count;
} draft;

static const char *place_name(uint8_t used_in)
{
    switch (used_in) {
    case TL_IN_FILE:
        return "on an entity in a file";
    case TL_IN_CHILD:
        return "on a nested child";
    case TL_IN_PREFAB:
        return "on a prefab";
    case TL_IN_SPAWN:
        return "in spawn";
    case TL_IN_CONFIGURE:
        return "in configure";
    default:
        return "in sweep";
    }
}

/* A key that is right, but one level too high: indentation is an easy slip in YAML. */
static const char *section_with(const tl_field_match *rows, size_t count, const tl_value *key,
                                const tl_value *given)
{
    const char *section = NULL;
    for (size_t i = 0; i < count; i++) {
        const tl_field *field = rows[i].field;
        if (field->type->form == TL_FORM_RECORD && tl_field_find(field->type->record, key).field &&
            (!section || tl_get(given, field->name)))
            section = field->name;
    }
    return section;
}

/* Many keys are short for a longer word, as `pos` is for `position`. */
static const char *key_that_begins(const tl_field_match *rows, size_t count, const tl_value *word)
{
    for (size_t i = 0; i < count; i++) {
        const tl_field *field = rows[i].field;
        if (field->name_size > 2 && strncmp(word->text, field->name, field->name_size) == 0)
            return field->name;
    }
    return NULL;
}

/* The marker goes under the key that was likely meant, which is then not also called missing. */
static tl_member refuse_unknown(const draft *d, const tl_key_path *site, const tl_value *key)
{
    tl_field_match rows[TL_MAX_FIELDS];
    size_t count =
        tl_checker_wants_messages(site->checker) ? tl_fields_list(d->record, d->used_in, rows) : 0;
    tl_suggestion speller = {.word = key->text};
    for (size_t i = 0; i < count; i++)
        tl_suggestion_consider(&speller, rows[i].field->name);
    if (!speller.best)
        speller.best = key_that_begins(rows, count, key);
    bool small = d->given->size <= TL_MAX_FIELDS; /* or the look-ups would be quadratic */
    const char *section = small ? section_with(rows, count, key, d->given) : NULL;
    if (section)
        tl_report_fault(site, key, TL_ERR_BAD_VALUE,
                        "is an unknown key here; it belongs under `%s`", section);
    else if (key->text[0] == '-' && key->line > 0)
        tl_report_fault(site, key, TL_ERR_BAD_VALUE,
                        "is an unknown key; an item of a list has a space after its -");
    else
        tl_report_fault(site, key, TL_ERR_BAD_VALUE, "is an unknown key%s",
                        tl_did_you_mean(speller.best).text);
    bool stands_in = small && speller.best && !tl_get(d->given, speller.best);
    return (tl_member){tl_text(stands_in ? speller.best : ""), tl_invalid_marker(key)};
}

static bool is_repeat(draft *d, const tl_field *field)
{
    for (size_t i = 0; i < d->seen_count; i++)
        if (d->seen[i] == field)
            return true;
    d->seen[d->seen_count++] = field;
    return false;
}

/* A key with nothing after it. A `null` that is written out is TL_PLAIN, or marked in JSON. */
static bool is_blank(const tl_value *value)
{
    return value->kind == TL_NULL && value->line > 0 && !value->boolean;
}

/* `controller:` with nothing after it is a controller, and `name: null` is a name. */
static bool means_null(const tl_field *field, const tl_value *value)
{
    if (!tl_is_null(value) || (is_blank(value) && field->type->form == TL_FORM_RECORD))
        return false;
    bool needs_name =
        field->type->form == TL_FORM_NAME && field->flags & (TL_REQUIRED | TL_REQUIRED_IN_PATCH);
    return !(needs_name && value->size == sizeof "null" - 1);
}

/* `when: #objects("hall") > 1` is a comment to YAML, and must not unlock a door in silence. */
static void warn_if_blank(const tl_key_path *site, const tl_field *field, const tl_member *member)
{
    bool is_section = site->depth == 1, blank_means_none = strcmp(field->name, "parent") == 0;
    if (is_blank(&member->value) && !is_section && !blank_means_none &&
        !(field->flags & (TL_NULLABLE | TL_REQUIRED | TL_REQUIRED_IN_PATCH)))
        tl_checker_warn(site->checker, &member->key,
                        "%s has nothing after it, so it counts as null; text that starts with # or "
                        "& must be in quotes",
                        field->name);
}

static tl_value check_field(draft *d, tl_key_path *site, tl_field_match row,
                            const tl_member *member)
{
    const tl_field *field = row.field;
    const tl_value *key = &member->key;
    if (is_repeat(d, field))
        return tl_report_fault(site, key, TL_ERR_BAD_VALUE, "is given twice");
    if (field->not_in & row.used_in)
        return tl_report_fault(site, key, TL_ERR_BAD_VALUE, "cannot be given %s",
                               place_name(row.used_in));
    tl_value value = tl_evaluate_if_lua(site, &member->value);
    if (means_null(field, &value)) {
        warn_if_blank(site, field, member);
        return tl_null();
    }
    if (field->flags & TL_NOT_BUILT)
        return tl_report_fault(site, key, TL_ERR_UNSUPPORTED, "is not built yet");
    const tl_value *rival = tl_get(&d->map, field->excludes);
    if (rival && rival->kind != TL_NULL && !tl_is_invalid(rival))
        return tl_report_fault(site, key, TL_ERR_BAD_VALUE, "cannot be given together with `%s`",
                               field->excludes);
    return tl_check_value(site, field->type, &value);
}

static void check_member(draft *d, uint32_t index)
{
    const tl_member *member = &d->given->members[index];
    tl_field_match row =
        tl_as_text(&member->key) ? tl_field_find(d->record, &member->key) : (tl_field_match){0};
    tl_key_path site = tl_key_path_member(d->site, member->key.text);
    tl_member checked = {tl_text(""), tl_invalid_marker(&member->key)};
    if (row.field) {
        row.used_in |= d->used_in;
        site.is_patch |= row.used_in != 0;
        checked = (tl_member){member->key, check_field(d, &site, row, member)};
        if (checked.value.kind == TL_NULL && !site.is_patch && !(row.field->flags & TL_NULLABLE))
            return;
    } else if (tl_check_key(d->site, &member->key)) {
        checked = refuse_unknown(d, &site, &member->key);
    }
    d->members[d->map.size++] = checked;
}

static void check_whole(const tl_key_path *site, const tl_record *record, uint8_t used_in,
                        const tl_value *map)
{
    bool whole = !site->is_patch && !used_in;
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        if (!field->name) {
            check_whole(site, field->type->record, used_in | field->type->used_in, map);
        } else if (field->flags & TL_REQUIRED
                       ? whole
                       : field->flags & TL_REQUIRED_IN_PATCH && used_in & ~field->not_in) {
            const tl_value *value = tl_get(map, field->name);
            if (!value || (value->kind == TL_NULL && !(field->flags & TL_NULLABLE)))
                tl_report_missing(site, map, field->name);
        }
    }
    if (whole && record->rule)
        record->rule(site, map);
}

tl_value tl_check_record(const tl_key_path *outer, const tl_record *record, uint8_t used_in,
                         const tl_value *value)
{
    tl_checker *checker = outer->checker;
    tl_key_path site = *outer;
    site.is_entity |= used_in != 0;
    if (value->kind != TL_MAP && !is_blank(value) && !(value->kind == TL_LIST && value->size == 0))
        return tl_report_mismatch(&site, value, "a map");
    /* With room for a marker that stands for what is wrong with the map as a whole. */
    tl_member *members = tl_arena_alloc(checker->arena, (value->size + 1U) * sizeof *members);
    if (!members)
        return tl_report_out_of_memory(checker);
    const tl_field *seen[TL_MAX_FIELDS];
    tl_value map = {
        .kind = TL_MAP, .members = members, .line = value->line, .column = value->column};
    draft d = {&site, record, used_in, value, members, map, seen, 0};
    for (uint32_t i = 0; i < value->size; i++)
        check_member(&d, i);
    uint32_t faults_before = checker->fault_count;
    check_whole(&site, record, used_in, &d.map);
    if (checker->fault_count != faults_before)
        members[d.map.size++] = (tl_member){tl_text(""), tl_invalid_marker(value)};
    return d.map;
}

void tl_check_merged(const tl_key_path *site, const tl_record *record, const tl_value *value)
{
    for (uint32_t i = 0; i < value->size; i++) {
        const tl_member *member = &value->members[i];
        const tl_field *field =
            member->value.kind == TL_MAP ? tl_field_find(record, &member->key).field : NULL;
        if (field && field->type->form == TL_FORM_RECORD) {
            tl_key_path inner = tl_key_path_member(site, field->name);
            tl_check_merged(&inner, field->type->record, &member->value);
        }
    }
    check_whole(site, record, 0, value);
}

bool tl_check(tl_checker *checker, const tl_record *record, tl_check_mode mode,
              const tl_value *value, tl_value *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_key_path top = {.checker = checker, .is_patch = mode == TL_CHECK_PATCH};
    tl_value checked = tl_check_record(&top, record, 0, value);
    if (tl_arena_failed(checker->arena))
        tl_report_out_of_memory(checker);
    *out = checked;
    return checker->fault_count == faults_before;
}
