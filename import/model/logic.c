#include "import/model/logic.h"

#include "import/model/flags.h"
#include "schema/check.h"

#include <inttypes.h>

tl_value tl_view_as_list(const tl_value *value)
{
    if (!value || tl_is_null(value))
        return tl_list();
    return value->kind == TL_LIST ? *value : (tl_value){TL_LIST, 1, .items = value};
}

const char *tl_section_name(tl_import_ctx *ctx, const char *prefab)
{
    return tl_arena_printf(ctx->arena, "$%s", prefab); /* no entity's name starts like this */
}

bool tl_is_geometry_key(const char *key)
{
    return tl_is_one_of(key, "parent", "pos", "area") || tl_is_one_of(key, "yaw", "rot", "scale") ||
           tl_is_shape_key(key);
}

static bool is_default(const char *key, const tl_value *value)
{
    bool is_scale = strcmp(key, "scale") == 0;
    if (!is_scale && !tl_is_one_of(key, "pos", "offset", "yaw"))
        return false;
    tl_value numbers = tl_view_as_list(value);
    EACH_ITEM (number, &numbers)
        if (tl_as_number((tl_value[]){tl_parse_plain_scalar(number)}, NAN) != (is_scale ? 1 : 0))
            return false;
    return true;
}

tl_value tl_geometry_of(tl_import_ctx *ctx, const tl_value *entity, tl_geometry_part part)
{
    tl_value keys = tl_map();
    EACH_MEMBER (member, entity) {
        const char *key = member->key.text;
        if (tl_is_geometry_key(key) && tl_is_shape_key(key) == (part == TL_SHAPE_KEYS) &&
            !is_default(key, &member->value))
            tl_map_add(ctx->arena, &keys, key, member->value);
    }
    return keys;
}

tl_value tl_import_logic_of(tl_import_ctx *ctx, const tl_import_object *object)
{
    tl_value logic = tl_map();
    EACH_MEMBER (member, &object->entity) {
        const char *key = member->key.text;
        if (ctx->is_export) {
            if (strcmp(key, "name") != 0 && !tl_is_geometry_key(key))
                tl_map_add(ctx->arena, &logic, key, member->value);
            continue;
        }
        const tl_value *given = tl_get(&object->keys, key);
        if (strcmp(key, "vars") == 0 || tl_is_one_of(key, "solid", "spawn_point", "tags"))
            continue;
        tl_value members = tl_map();
        EACH_MEMBER (inner, &member->value)
            if (tl_get(given, inner->key.text) ||
                (object->target &&
                 tl_is_one_of(inner->key.text, "target", "activates", "on_interact")))
                tl_map_add(ctx->arena, &members, inner->key.text, inner->value);
        if ((given && strcmp(key, "root") != 0) || members.size > 0)
            tl_map_add(ctx->arena, &logic, key,
                       member->value.kind == TL_MAP ? members : member->value);
    }
    return logic;
}

/* This is FNV-1a. It includes the final NUL, which separates one text from the next. */
static uint32_t add_text(uint32_t sum, const char *text)
{
    do
        sum = (sum ^ (uint8_t)*text) * 16777619U;
    while (*text++);
    return sum;
}

/* The sum depends neither on how a file spells a number, nor on the order of a map's keys. */
static uint32_t add_value(uint32_t sum, const tl_value *value)
{
    tl_value typed = tl_parse_plain_scalar(value);
    if (!tl_is_container(value))
        return add_text(sum, tl_as_text(&typed) ? typed.text : tl_format_value(&typed).text);
    EACH_ITEM (item, value)
        sum = add_value(sum, item);
    uint32_t members = 0;
    EACH_MEMBER (member, value)
        members += add_value(add_text(sum, member->key.text), &member->value);
    return add_text(sum + members, "");
}

tl_logic_checksum tl_logic_checksum_of(const char *key, const char *member, const tl_value *value)
{
    uint32_t sum = add_text(add_text(2166136261U, key), member);
    tl_logic_checksum checksum;
    (void)snprintf(checksum.text, sizeof checksum.text, "%08" PRIx32,
                   value ? add_value(sum, value) : sum);
    return checksum;
}

tl_logic_checksum tl_geometry_checksum_of(const tl_value *keys)
{
    return tl_logic_checksum_of("", "", keys);
}

typedef TL_ARRAY(tl_logic_checksum) checksum_list;

static void add_checksums(tl_import_ctx *ctx, checksum_list *all, const char *key,
                          const char *member, const tl_value *value)
{
    bool has_items = tl_has_itemized_value(key, member);
    tl_value items = has_items ? tl_view_as_list(value) : (tl_value){TL_LIST, 1, .items = value};
    EACH_ITEM (item, &items)
        TL_APPEND_IN(ctx->arena, *all) = tl_logic_checksum_of(key, member, item);
}

const char *tl_import_checksums(tl_import_ctx *ctx, const tl_import_object *object)
{
    checksum_list all = {0};
    tl_value logic = tl_import_logic_of(ctx, object);
    EACH_MEMBER (member, &logic) {
        const char *key = member->key.text;
        if (member->value.kind == TL_MAP)
            TL_APPEND_IN(ctx->arena, all) = tl_logic_checksum_of(key, "", NULL);
        else
            add_checksums(ctx, &all, key, "", &member->value);
        EACH_MEMBER (inner, &member->value)
            add_checksums(ctx, &all, key, inner->key.text, &inner->value);
    }
    for (tl_geometry_part part = TL_POSE_KEYS; ctx->is_export && part <= TL_SHAPE_KEYS; part++) {
        tl_value keys = tl_geometry_of(ctx, &object->entity, part);
        if (keys.size > 0)
            TL_APPEND_IN(ctx->arena, all) = tl_geometry_checksum_of(&keys);
    }
    char *text = TL_IMPORT_NEW(ctx, char, all.count * sizeof *all.items + 1), *end = text;
    TL_EACH (checksum, all)
        end = stpcpy(stpcpy(end, end > text ? " " : ""), checksum->text);
    return text;
}

tl_value tl_import_record(tl_import_ctx *ctx)
{
    tl_value record = tl_map(), logic = tl_map(), flags = tl_import_flags_record(ctx);
    TL_EACH (each, ctx->sections.values) {
        const tl_import_object *section = *each;
        tl_map_add(ctx->arena, &logic, section->name, tl_text(tl_import_checksums(ctx, section)));
    }
    EACH_OBJECT (object, ctx) {
        const char *checksums = tl_import_checksums(ctx, object);
        /* Without its entry, a renamed group would pass for the user's, and keep its walls. */
        if (checksums[0] || object->holds_imported || ctx->is_export)
            tl_map_add(ctx->arena, &logic, object->name, tl_text(checksums));
    }
    if (flags.size > 0)
        tl_map_add(ctx->arena, &record, "flags", flags);
    if (ctx->bounds.kind == TL_MAP)
        tl_map_add(ctx->arena, &record, "bounds", ctx->bounds);
    if (logic.size > 0)
        tl_map_add(ctx->arena, &record, "logic", logic);
    return record.size > 0 ? record : tl_null();
}
