/* Tests what the code assumes about every row of the tables, so that a new row cannot break it. */
#include "fixture.h"
#include "schema/events.h"
#include "schema/fields.h"

static void check_record(const tl_record *record, size_t size, int depth)
{
    tl_field_match rows[4 * TL_MAX_FIELDS];
    size_t count = tl_fields_list(record, 0, rows);
    ck_assert_uint_le(count, TL_MAX_FIELDS);
    for (size_t i = 0; i < count; i++) {
        const tl_field *field = rows[i].field;
        tl_value key = tl_text(field->name);
        tl_field_match found = tl_field_find(record, &key);
        ck_assert_msg(found.field == field, "two rows are named %s", field->name);
        ck_assert_msg(field->doc && field->doc[strlen(field->doc) - 1] == '.',
                      "%s lacks a sentence", field->name);
        ck_assert_msg(found.used_in || found.base_offset + field->value_at <= size,
                      "%s lies outside its struct", field->name);
        const tl_type *type = field->type->item ? field->type->item : field->type;
        if (type->record && depth > 0)
            check_record(type->record, type->record->size, depth - 1);
    }
}

START_TEST(keys_are_unique_documented_and_within_their_structs)
{
    check_record(&tl_world_keys, 0, 4);
    for (int op = 0; op < TL_OP_COUNT; op++) {
        tl_command_record_storage parts;
        tl_record record = tl_command_record(op, op < TL_ACTION_OP_COUNT, &parts);
        check_record(&record, tl_ops[op].record.size ? tl_ops[op].record.size : sizeof(tl_command),
                     0);
    }
}
END_TEST

START_TEST(no_event_has_more_vectors_than_its_storage)
{
    for (int kind = 0; kind < TL_EVENT_KIND_COUNT; kind++) {
        size_t numbers = 0;
        for (const tl_event_field *const *field = tl_event_specs[kind].fields; *field; field++)
            numbers += (*field)->type == TL_AS_VECTOR ? 3 : 0;
        ck_assert_uint_le(numbers * sizeof(tl_value), sizeof((tl_event_storage *)NULL)->numbers);
        ck_assert_int_eq(tl_event_kind_of(tl_event_kind_name(kind)), kind);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_checker(tests);
    tcase_add_test(tests, keys_are_unique_documented_and_within_their_structs);
    tcase_add_test(tests, no_event_has_more_vectors_than_its_storage);
}
