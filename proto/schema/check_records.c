/* Checks a map against the fields of a record. */
#include "base/each.h"
#include "schema/check.h"

typedef struct record_check {
    const tl_key_path *path;
    const tl_record *record;
    uint8_t used_in;
    const tl_value *given;
    tl_member *members;
    tl_value map; /* the result so far, whose members are `members` */
    const tl_field **seen;
    size_t seen_count;
} record_check;

static const char *const usage_names[] = {
    [TL_IN_FILE] = "on an entity in a file", [TL_IN_CHILD] = "on a nested child",
    [TL_IN_PREFAB] = "on a prefab",          [TL_IN_SPAWN] = "in spawn",
    [TL_IN_CONFIGURE] = "in configure",      [TL_IN_SWEEP] = "in sweep"};

/* Finds a nested record, such as `trigger`, that has this key: YAML is often under-indented. */
static const char *find_section_with(const tl_field_match *fields, size_t count,
                                     const tl_value *key, const tl_value *given)
{
    const char *section = NULL;
    for (size_t i = 0; i < count; i++) {
        const tl_field *field = fields[i].field;
        if (field->type->form == TL_FORM_RECORD && tl_field_find(field->type->record, key).field &&
            (!section || tl_get(given, field->name)))
            section = field->name;
    }
    return section;
}

/* Finds a key that abbreviates the word, as `pos` abbreviates `position`. */
static const char *find_prefix_key(const tl_field_match *fields, size_t count, const tl_value *word)
{
    for (size_t i = 0; i < count; i++) {
        const tl_field *field = fields[i].field;
        if (field->name_size > 2 && strncmp(word->text, field->name, field->name_size) == 0)
            return field->name;
    }
    return NULL;
}

/* The invalid marker goes under the suggested key, which is then not also reported as missing. */
static tl_member report_unknown_key(const record_check *check, const tl_key_path *path,
                                    const tl_value *key)
{
    tl_field_match fields[TL_MAX_FIELDS];
    size_t count = tl_checker_wants_messages(path->checker)
                       ? tl_fields_list(check->record, check->used_in, fields)
                       : 0;
    tl_suggestion suggestion = {.word = key->text};
    for (size_t i = 0; i < count; i++)
        tl_suggestion_consider(&suggestion, fields[i].field->name);
    if (!suggestion.best)
        suggestion.best = find_prefix_key(fields, count, key);
    bool small = check->given->size <= TL_MAX_FIELDS; /* or the lookups would take quadratic time */
    const char *section = small ? find_section_with(fields, count, key, check->given) : NULL;
    if (section)
        tl_report_fault(path, key, TL_ERR_BAD_VALUE,
                        "is an unknown key here; it belongs under `%s`", section);
    else if (key->text[0] == '-' && key->line > 0)
        tl_report_fault(path, key, TL_ERR_BAD_VALUE,
                        "is an unknown key; an item of a list has a space after its -");
    else
        tl_report_fault(path, key, TL_ERR_BAD_VALUE, "is an unknown key%s",
                        tl_did_you_mean(suggestion.best).text);
    bool use_suggestion = small && suggestion.best && !tl_get(check->given, suggestion.best);
    return (tl_member){tl_text(use_suggestion ? suggestion.best : ""), tl_invalid_marker(key)};
}

static bool test_and_mark_seen(record_check *check, const tl_field *field)
{
    for (size_t i = 0; i < check->seen_count; i++)
        if (check->seen[i] == field)
            return true;
    check->seen[check->seen_count++] = field;
    return false;
}

/* Returns whether the value means null. There are two exceptions: `controller:` with nothing after
 * it is an empty record, and in YAML `name: null` is a name. */
static bool means_null(const tl_field *field, const tl_value *value)
{
    if (!tl_is_null(value) || (tl_is_blank(value) && field->type->form == TL_FORM_RECORD))
        return false;
    bool needs_name = field->type->form == TL_FORM_NAME && tl_is_required(field);
    return !(needs_name && value->size == sizeof "null" - 1);
}

/* YAML reads `when: #objects("hall") > 1` as a comment. Without a warning, that would silently
 * remove the condition. */
static void warn_if_blank(const tl_key_path *path, const tl_field *field, const tl_member *member)
{
    bool is_section = path->depth == 1, blank_means_none = strcmp(field->name, "parent") == 0;
    if (tl_is_blank(&member->value) && !is_section && !blank_means_none &&
        !(field->flags & TL_NULLABLE) && !tl_is_required(field))
        tl_checker_warn(path->checker, &member->key,
                        "%s has nothing after it, so it counts as null; text that starts with # or "
                        "& must be in quotes",
                        field->name);
}

static tl_value check_field(record_check *check, tl_key_path *path, tl_field_match match,
                            const tl_member *member)
{
    const tl_field *field = match.field;
    const tl_value *key = &member->key;
    if (test_and_mark_seen(check, field))
        return tl_report_fault(path, key, TL_ERR_BAD_VALUE, "is given twice");
    if (field->not_in & match.used_in)
        return tl_report_fault(path, key, TL_ERR_BAD_VALUE, "cannot be given %s",
                               usage_names[match.used_in]);
    tl_value value = tl_evaluate_if_lua(path, &member->value);
    if (means_null(field, &value)) {
        warn_if_blank(path, field, member);
        return tl_null();
    }
    const tl_value *excluded = tl_get(&check->map, field->excludes);
    if (excluded && excluded->kind != TL_NULL && !tl_is_invalid(excluded))
        return tl_report_fault(path, key, TL_ERR_BAD_VALUE, "cannot be given together with `%s`",
                               field->excludes);
    return tl_check_value(path, field->type, &value);
}

static void check_member(record_check *check, const tl_member *member)
{
    tl_field_match match =
        tl_as_text(&member->key) ? tl_field_find(check->record, &member->key) : (tl_field_match){0};
    tl_key_path path = tl_key_path_member(check->path, member->key.text);
    tl_member checked = {tl_text(""), tl_invalid_marker(&member->key)};
    if (match.field) {
        match.used_in |= check->used_in;
        path.is_patch |= match.used_in != 0;
        checked = (tl_member){member->key, check_field(check, &path, match, member)};
        if (checked.value.kind == TL_NULL && !path.is_patch && !(match.field->flags & TL_NULLABLE))
            return;
    } else if (tl_check_key(check->path, &member->key)) {
        checked = report_unknown_key(check, &path, &member->key);
    }
    check->members[check->map.size++] = checked;
}

static void check_required_and_rule(const tl_key_path *path, const tl_record *record,
                                    uint8_t used_in, const tl_value *map)
{
    bool complete = !path->is_patch && !used_in;
    for (uint32_t i = 0; i < record->field_count; i++) {
        const tl_field *field = &record->fields[i];
        if (!field->name) {
            check_required_and_rule(path, field->type->record, used_in | field->type->used_in, map);
        } else if (field->flags & TL_REQUIRED
                       ? complete
                       : field->flags & TL_REQUIRED_IN_PATCH && used_in & ~field->not_in) {
            const tl_value *value = tl_get(map, field->name);
            if (!value || (value->kind == TL_NULL && !(field->flags & TL_NULLABLE)))
                tl_report_missing(path, map, field->name);
        }
    }
    if (complete && record->rule)
        record->rule(path, map);
}

tl_value tl_check_record(const tl_key_path *outer, const tl_record *record, uint8_t used_in,
                         const tl_value *value)
{
    tl_checker *checker = outer->checker;
    tl_key_path path = *outer;
    path.is_entity |= used_in != 0;
    if (value->kind != TL_MAP && !tl_is_blank(value) &&
        !(value->kind == TL_LIST && value->size == 0))
        return tl_report_mismatch(&path, value, "a map");
    /* The extra member is for an invalid marker, in case the map as a whole has a fault. */
    tl_member *members = tl_arena_alloc(checker->arena, (value->size + 1U) * sizeof *members);
    if (!members)
        return tl_report_out_of_memory(checker);
    const tl_field *seen[TL_MAX_FIELDS];
    tl_value map = tl_located_at((tl_value){.kind = TL_MAP, .members = members}, value);
    record_check check = {&path, record, used_in, value, members, map, seen, 0};
    EACH_MEMBER (member, value)
        check_member(&check, member);
    uint32_t faults_before = checker->fault_count;
    check_required_and_rule(&path, record, used_in, &check.map);
    if (checker->fault_count != faults_before)
        members[check.map.size++] = (tl_member){tl_text(""), tl_invalid_marker(value)};
    return check.map;
}

void tl_check_merged(const tl_key_path *path, const tl_record *record, const tl_value *value)
{
    EACH_MEMBER (member, value) {
        const tl_field *field =
            member->value.kind == TL_MAP ? tl_field_find(record, &member->key).field : NULL;
        if (field && field->type->form == TL_FORM_RECORD) {
            tl_key_path inner = tl_key_path_member(path, field->name);
            tl_check_merged(&inner, field->type->record, &member->value);
        }
    }
    check_required_and_rule(path, record, 0, value);
}

bool tl_check(tl_checker *checker, const tl_record *record, tl_check_mode mode,
              const tl_value *value, tl_value *out)
{
    uint32_t faults_before = checker->fault_count;
    tl_key_path top = {.checker = checker, .is_patch = mode == TL_CHECK_PATCH};
    *out = tl_check_record(&top, record, 0, value);
    return tl_check_memory(checker) && checker->fault_count == faults_before;
}
