/* Finds the line that each object follows. A line is a polyline or a polygon. */
#include "import/tiled/properties.h"
#include "import/tiled/reader.h"

#include <inttypes.h>

typedef TL_ARRAY(tl_tiled_entity *) namesakes;

typedef struct path_finder {
    tl_import_ctx *ctx;
    tl_ordered_map by_id;         /* every object */
    tl_ordered_map lines_by_name; /* of namesakes */
} path_finder;

static bool is_line(const tl_tiled_entity *entity)
{
    return !entity->source.gid &&
           (entity->kind == TL_TILED_POLYLINE || entity->kind == TL_TILED_POLYGON);
}

static bool is_bare_polyline(const tl_tiled_entity *entity)
{
    return is_line(entity) && entity->kind == TL_TILED_POLYLINE && entity->solidity < TL_TILED_WALL;
}

static bool has_speed(const tl_tiled_entity *entity)
{
    return tl_get(&entity->properties, "speed") != NULL;
}

static bool is_meant_to_move(const tl_tiled_entity *entity)
{
    EACH_MEMBER (member, &entity->properties)
        if (strcmp(member->key.text, "path") != 0 && tl_tiled_is_motion_property(member->key.text))
            return true;
    return false;
}

static void warn_of_path(const path_finder *self, const tl_tiled_entity *entity,
                         const tl_value *path, const char *cause)
{
    tl_import_warn(self->ctx, &entity->draft.at, "path %s of %s is not followed: %s",
                   tl_format_value(path).text, tl_quote(tl_tiled_label_of(self->ctx, entity)).text,
                   cause);
}

static tl_tiled_entity *find_by_id(const path_finder *self, const tl_value *id)
{
    return tl_ordered_map_get(&self->by_id, tl_format_value(id).text);
}

static tl_tiled_entity *find_referenced_line(const path_finder *self, const tl_tiled_entity *entity,
                                             const tl_value *id)
{
    tl_tiled_entity *line = find_by_id(self, id);
    if (line && is_line(line))
        return line;
    if (line)
        warn_of_path(self, entity, id, "that object is neither a polyline nor a polygon");
    else if (tl_as_number(id, 1) != 0) /* 0 refers to nothing */
        warn_of_path(self, entity, id, "no object has that id");
    return NULL;
}

/* On an object that is not meant to move, the text may well be the path of a file. */
static tl_tiled_entity *find_named_line(const path_finder *self, const tl_tiled_entity *entity,
                                        const tl_value *path)
{
    tl_quoted number = tl_format_value(path);
    const char *name = tl_as_text(path) ? path->text : number.text;
    const namesakes *lines = tl_ordered_map_get(&self->lines_by_name, name);
    if (lines && lines->count == 1)
        return lines->items[0];
    if (lines)
        warn_of_path(self, entity, path, "several lines have that name");
    else if (name[0] && is_meant_to_move(entity))
        warn_of_path(self, entity, path, "no polyline or polygon has that name");
    return NULL;
}

/* A reference with another name, such as `patrol`, must leave no doubt that it is a path. */
static tl_tiled_entity *find_implied_line(const path_finder *self, const tl_tiled_entity *entity,
                                          const tl_value *references)
{
    tl_tiled_entity *found = NULL;
    EACH_MEMBER (member, references) {
        tl_tiled_entity *line = find_by_id(self, &member->value);
        if (!line || !is_bare_polyline(line) || (!has_speed(entity) && !has_speed(line)))
            continue;
        if (found && found != line) {
            tl_import_warn(self->ctx, &entity->draft.at,
                           "%s refers to several polylines: call the one to follow `path`",
                           tl_quote(tl_tiled_label_of(self->ctx, entity)).text);
            return NULL;
        }
        found = line;
    }
    return found;
}

static tl_tiled_entity *find_line(const path_finder *self, const tl_tiled_entity *entity)
{
    tl_value references = tl_tiled_references(self->ctx, &entity->source);
    const tl_value *path = tl_get(&entity->properties, "path");
    if (!path)
        return find_implied_line(self, entity, &references);
    return tl_get(&references, "path") ? find_referenced_line(self, entity, path)
                                       : find_named_line(self, entity, path);
}

/* Returns whether the line is marked as a wall, a spawn point, a trigger or an interactable. */
static bool has_other_use(tl_import_ctx *ctx, const tl_tiled_entity *line)
{
    if (line->kind == TL_TILED_POLYLINE)
        return !is_bare_polyline(line);
    return line->solidity >= TL_TILED_WALL || line->spawn_mark != TL_SPAWN_UNMARKED ||
           tl_asks_for_trigger(ctx, &line->properties) ||
           tl_is_interactable(ctx, &line->properties);
}

static void add_to_index(path_finder *self, tl_tiled_entity *entity)
{
    tl_import_ctx *ctx = self->ctx;
    tl_ordered_map_set(ctx, &self->by_id,
                       tl_arena_printf(ctx->arena, "%" PRId64, entity->draft.number), entity);
    if (!is_line(entity) || !entity->draft.label[0])
        return;
    namesakes *lines =
        tl_ordered_map_get_or_add(ctx, &self->lines_by_name, entity->draft.label, sizeof *lines);
    TL_APPEND_IN(ctx->arena, *lines) = entity;
}

void tl_tiled_find_paths(tl_tiled_reader *reader)
{
    path_finder self = {.ctx = reader->ctx};
    TL_EACH (entity, reader->objects)
        add_to_index(&self, *entity);
    TL_EACH (each, reader->objects) {
        tl_tiled_entity *entity = *each;
        tl_tiled_entity *line = entity->kind == TL_TILED_TEXT ? NULL : find_line(&self, entity);
        entity->line = line;
        if (line && line != entity)
            line->is_only_path = !has_other_use(self.ctx, line);
    }
    TL_EACH (entity, reader->objects)
        if (!(*entity)->line && is_bare_polyline(*entity) && has_speed(*entity))
            (*entity)->line = *entity;
}
