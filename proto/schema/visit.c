#include "schema/visit.h"

static void visit_fields(const tl_site *site, const tl_record *record, const tl_value *map,
                         tl_visitor *visitor, void *context)
{
    for (uint32_t i = 0; i < map->size; i++) {
        const tl_field *field = tl_field_find(record, &map->members[i].key).field;
        tl_site here = tl_site_key(site, map->members[i].key.text);
        if (field)
            tl_visit(&here, field->type, &map->members[i].value, visitor, context);
    }
}

void tl_visit(const tl_site *site, const tl_type *type, const tl_value *value, tl_visitor *visitor,
              void *context)
{
    if (value->kind == TL_NULL || tl_is_faulty(value))
        return;
    visitor(context, site, type, value);
    if (site->lua == TL_LUA_KEPT && tl_lua_of(value))
        return;
    tl_site here = *site;
    if (type->form == TL_FORM_RECORD) {
        here.landmark = type->place != 0;
        visit_fields(&here, type->record, value, visitor, context);
    } else if (type->form == TL_FORM_ACTION) {
        tl_command_parts parts;
        tl_record record = tl_command_record(tl_op_of(value), true, &parts);
        here.lua = TL_LUA_KEPT;
        visit_fields(&here, &record, value, visitor, context);
    }
    for (uint32_t i = 0; type->item && i < value->size; i++) {
        bool is_map = value->kind == TL_MAP;
        here = is_map ? tl_site_key(site, value->members[i].key.text) : tl_site_item(site, i);
        tl_visit(&here, type->item, is_map ? &value->members[i].value : &value->items[i], visitor,
                 context);
    }
}
