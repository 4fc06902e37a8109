/* Tiled's XML as the values that its JSON would have held. */
#include "import/tiled/tiled.h"

static bool is(const tl_element *element, const char *tag)
{
    return strcmp(element->tag, tag) == 0;
}

static tl_value placed(tl_value value, const tl_value *at)
{
    value.line = at->line;
    value.column = at->column;
    return value;
}

static tl_value convert_properties(tl_job *job, const tl_element *holder);

/* JSON has the members of a class as a map, with no types. */
static tl_value convert_class(tl_job *job, const tl_element *property)
{
    tl_value members = tl_map();
    for (const tl_element *child = property->first; child; child = child->next) {
        tl_value list = convert_properties(job, child);
        EACH_ITEM (member, &list)
            tl_map_add(job->arena, &members, tl_text_field(job, member, "name"),
                       *tl_get(member, "value"));
    }
    return members;
}

static tl_value convert_value(tl_job *job, const tl_element *property, const char *type)
{
    if (strcmp(type, "class") == 0)
        return convert_class(job, property);
    if (strcmp(type, "list") == 0)
        return convert_properties(job, property);
    const tl_value *attribute = tl_get(&property->attributes, "value");
    const char *text = tl_as_text(attribute ? attribute : &property->content);
    if (strcmp(type, "bool") == 0)
        return tl_guess_type(tl_text(text ? text : "false"));
    if (strcmp(type, "int") == 0 || strcmp(type, "float") == 0 || strcmp(type, "object") == 0)
        return tl_guess_type(tl_text(text ? text : "0"));
    return tl_text(text ? text : "");
}

static tl_value convert_properties(tl_job *job, const tl_element *holder)
{
    tl_value list = tl_list();
    for (const tl_element *child = holder->first; child; child = child->next) {
        if (!is(child, "property") && !is(child, "item"))
            continue;
        const tl_value *attributes = &child->attributes;
        const char *type = tl_text_field(job, attributes, "type");
        tl_value property = placed(tl_map(), attributes);
        tl_map_add(job->arena, &property, "name", tl_text(tl_text_field(job, attributes, "name")));
        tl_map_add(job->arena, &property, "type", tl_text(type));
        tl_map_add(job->arena, &property, "value",
                   placed(convert_value(job, child, type), attributes));
        tl_list_add(job->arena, &list, property);
    }
    return list;
}

/* "0,0 32,0 32,16" */
static tl_value convert_points(tl_job *job, const tl_element *polygon)
{
    const tl_value *at = &polygon->attributes;
    tl_value points = placed(tl_list(), at);
    for (const char *pair = tl_text_field(job, at, "points"); *(pair += strspn(pair, " "));) {
        size_t size = strcspn(pair, " ");
        char *x = tl_arena_text(job->arena, pair, size), *comma = strchr(x, ',');
        if (!comma)
            tl_job_refuse(job, at, "points has %s, must have pairs of x,y", tl_quote(x).text);
        *comma = '\0';
        tl_job_spend(job, at, 1);
        tl_value point = placed(tl_map(), at), coordinates[] = {tl_text(x), tl_text(comma + 1)};
        for (size_t i = 0; i < 2; i++) {
            coordinates[i].kind = TL_PLAIN;
            tl_map_add(job->arena, &point, i ? "y" : "x", placed(coordinates[i], at));
        }
        tl_list_add(job->arena, &points, point);
        pair += size;
    }
    return points;
}

/* The key under which JSON lists such elements, or NULL. */
static const char *list_for(const tl_element *element)
{
    if (is(element, "layer") || is(element, "objectgroup") || is(element, "imagelayer") ||
        is(element, "group"))
        return "layers";
    if (is(element->parent, "template"))
        return NULL;
    return is(element, "object")    ? "objects"
           : is(element, "tileset") ? "tilesets"
           : is(element, "tile")    ? "tiles"
                                    : NULL;
}

static void add_to_list(tl_job *job, tl_value *map, const char *key, tl_value item)
{
    if (!tl_get(map, key))
        tl_map_add(job->arena, map, key, tl_list());
    tl_value *list = (tl_value *)tl_get(map, key);
    if (list->kind != TL_LIST)
        tl_job_refuse(job, map, "%s cannot be an attribute here", key);
    tl_list_add(job->arena, list, item);
}

static tl_value convert(tl_job *job, const tl_element *element)
{
    tl_value map = element->attributes;
    if (!is(element, "object") && !is(element, "tile") && !tl_get(&map, "type"))
        tl_map_add(job->arena, &map, "type",
                   placed(tl_text(is(element, "layer") ? "tilelayer" : element->tag), &map));
    for (const tl_element *child = element->first; child; child = child->next) {
        if (list_for(child))
            add_to_list(job, &map, list_for(child), convert(job, child));
        else if (is(child, "properties"))
            tl_map_add(job->arena, &map, child->tag, convert_properties(job, child));
        else if (is(child, "polygon"))
            tl_map_add(job->arena, &map, child->tag, convert_points(job, child));
        else if (is(child, "object") || is(child, "tileset"))
            tl_map_add(job->arena, &map, child->tag, convert(job, child));
        else if (is(element, "object"))
            tl_map_add(job->arena, &map, child->tag, tl_bool(true));
    }
    return map;
}

tl_value tl_parse_tiled(tl_job *job, const tl_job_file *text)
{
    const char *start = (const char *)text->bytes;
    bool is_xml = start[strspn(start, " \t\n")] == '<';
    return is_xml ? convert(job, tl_parse_xml(job, text)) : tl_parse_json(job, text);
}
