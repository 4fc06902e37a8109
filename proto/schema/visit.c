/* Walks a checked world file together with its types from the tables. */
#include "base/each.h"
#include "schema/check.h"

static void visit(tl_key_path path, const tl_type *type, const tl_value *value, tl_visitor *visitor,
                  void *context)
{
    if (value->kind == TL_NULL || tl_is_invalid(value))
        return;
    visitor(context, &path, type, value);
    if (path.lua_mode == TL_LUA_DEFERRED && tl_inline_lua_source(value))
        return;

    tl_command_record_storage storage;
    tl_record record = type->record ? *type->record : (tl_record){0};
    if (type->form == TL_FORM_RECORD) {
        path.is_entity = type->used_in != 0;
    } else if (type->form == TL_FORM_ACTION) {
        record = tl_command_record(tl_op_of(value), true, &storage);
        path.lua_mode = TL_LUA_DEFERRED;
    }
    EACH_MEMBER (member, value) {
        const tl_field *field = tl_field_find(&record, &member->key).field;
        if (field || type->item)
            visit(tl_key_path_member(&path, member->key.text), field ? field->type : type->item,
                  &member->value, visitor, context);
    }
    for (uint32_t i = 0; type->item && value->kind == TL_LIST && i < value->size; i++)
        visit(tl_key_path_item(&path, i), type->item, &value->items[i], visitor, context);
}

void tl_visit_world(tl_checker *checker, const tl_value *world, tl_visitor *visitor, void *context)
{
    visit((tl_key_path){.checker = checker}, TL_RECORD(tl_world_keys), world, visitor, context);
}
