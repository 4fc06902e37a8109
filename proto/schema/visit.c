#include "schema/visit.h"

static void visit_fields(const tl_key_path *path, const tl_record *record, const tl_value *map,
                         tl_visitor *visitor, void *context)
{
    for (uint32_t i = 0; i < map->size; i++) {
        const tl_field *field = tl_field_find(record, &map->members[i].key).field;
        tl_key_path here = tl_key_path_member(path, map->members[i].key.text);
        if (field)
            tl_visit(&here, field->type, &map->members[i].value, visitor, context);
    }
}

void tl_visit(const tl_key_path *path, const tl_type *type, const tl_value *value,
              tl_visitor *visitor, void *context)
{
    if (value->kind == TL_NULL || tl_is_invalid(value))
        return;
    visitor(context, path, type, value);
    if (path->lua_mode == TL_LUA_DEFERRED && tl_inline_lua_source(value))
        return;
    tl_key_path here = *path;
    if (type->form == TL_FORM_RECORD) {
        here.is_entity = type->used_in != 0;
        visit_fields(&here, type->record, value, visitor, context);
    } else if (type->form == TL_FORM_ACTION) {
        tl_command_record_storage parts;
        tl_record record = tl_command_record(tl_op_of(value), true, &parts);
        here.lua_mode = TL_LUA_DEFERRED;
        visit_fields(&here, &record, value, visitor, context);
    }
    for (uint32_t i = 0; type->item && i < value->size; i++) {
        bool is_map = value->kind == TL_MAP;
        here = is_map ? tl_key_path_member(path, value->members[i].key.text)
                      : tl_key_path_item(path, i);
        tl_visit(&here, type->item, is_map ? &value->members[i].value : &value->items[i], visitor,
                 context);
    }
}
