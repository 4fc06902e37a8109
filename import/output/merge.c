/* Implements --merge, which edits an existing world file. Poses and shapes come from the source map
 * (the level editor's file, which messages call "the level"), and all else is kept. */
#include "import/output/edit.h"
#include "schema/check.h"

static const char *const pose_keys[] = {"parent", "pos", "yaw", "rot", "scale"};
static const char *const shape_keys[] = {"shape", "offset", "radius", "height",
                                         "size",  "points", "parts"};

typedef struct merger {
    tl_import_ctx *ctx;
    tl_text_editor editor;
    const tl_value *prefabs;
    tl_ordered_map objects; /* the imported objects, by name */
    tl_ordered_map matched; /* the objects that the world file has an entity for */
    /* Counts for the summary. A foreign entity is in the world file but not in the source map. */
    uint32_t added, changed, unchanged, foreign;
} merger;

/* Compares an untyped value of the world file with an imported value. Either may be NULL. */
static bool matches(const tl_value *written, const tl_value *wanted)
{
    if (!written || !wanted)
        return written == wanted;
    if (wanted->kind == TL_TEXT)
        return tl_as_text(written) && strcmp(written->text, wanted->text) == 0;
    if (wanted->kind == TL_LIST && written->kind != TL_LIST)
        return wanted->size == 1 && matches(written, wanted->items);
    if (wanted->kind != TL_LIST && wanted->kind != TL_MAP)
        return tl_value_equal((tl_value[]){tl_parse_plain_scalar(written)}, wanted);
    bool same = written->kind == wanted->kind && written->size == wanted->size;
    for (uint32_t i = 0; same && i < wanted->size; i++)
        same = wanted->kind == TL_LIST ? matches(&written->items[i], &wanted->items[i])
                                       : matches(tl_get(written, wanted->members[i].key.text),
                                                 &wanted->members[i].value);
    return same;
}

static bool is_geometry(const char *key)
{
    for (size_t i = 0; i < TL_COUNT(pose_keys); i++)
        if (strcmp(key, pose_keys[i]) == 0)
            return true;
    return tl_is_shape_key(key) || strcmp(key, "area") == 0;
}

/* Looks a key up in the entity and then in its prefabs. Returns NULL if it is absent or removed. */
static const tl_value *inherited(const merger *self, const tl_value *entity, const char *key)
{
    for (int depth = 0; entity && !tl_get(entity, key) && depth <= TL_MAX_HIERARCHY; depth++)
        entity = tl_get(self->prefabs, tl_get_text(entity, "prefab"));
    const tl_value *value = tl_get(entity, key);
    return value && (!tl_is_null(value) || !is_geometry(key)) ? value : NULL;
}

/* Returns the value that the imported entity implies by omitting the key, or null if none. */
static tl_value default_of(tl_import_ctx *ctx, const tl_import_object *object, const char *key)
{
    if (strcmp(key, "pos") == 0 || strcmp(key, "offset") == 0)
        return tl_vector(ctx->arena, (tl_vec3){0});
    if (strcmp(key, "yaw") == 0 && !tl_get(&object->entity, "rot"))
        return tl_int(0);
    return strcmp(key, "scale") == 0 ? tl_int(1) : tl_null();
}

/* Adds `key` to the patch if it differs from the imported value. Removing a key would expose a
 * value inherited from a prefab or alias, so in that case the default is written out instead. */
static void add_difference(merger *self, const tl_import_object *object, const tl_value *entity,
                           bool inherits, const char *key, tl_value *patch)
{
    const tl_value *wanted = tl_get(&object->entity, key), *current = inherited(self, entity, key);
    tl_value default_value = default_of(self->ctx, object, key);
    bool hides_rot = strcmp(key, "yaw") == 0 && inherits && inherited(self, entity, "rot");
    if (!wanted && default_value.kind != TL_NULL &&
        (hides_rot || (current && (inherits || matches(current, &default_value)))))
        wanted = &default_value;
    if (wanted ? !matches(current, wanted) : current && current == tl_get(entity, key))
        tl_map_add(self->ctx->arena, patch, key, wanted ? *wanted : tl_null());
}

static bool has_foreign_parent(const merger *self, const tl_value *entity)
{
    const char *parent = tl_as_text(inherited(self, entity, "parent"));
    return parent && !tl_ordered_map_get(&self->objects, parent);
}

/* Returns the patch that gives the entity the object's geometry. */
static tl_value geometry_patch(merger *self, const tl_import_object *object, const tl_value *entity,
                               bool inherits)
{
    tl_value patch = tl_map();
    for (size_t i = 0; !has_foreign_parent(self, entity) && i < TL_COUNT(pose_keys); i++)
        add_difference(self, object, entity, inherits, pose_keys[i], &patch);
    /* If the imported object has no shape, the entity keeps its shape from the world file. */
    for (size_t i = 0; tl_get(&object->entity, "shape") && i < TL_COUNT(shape_keys); i++)
        add_difference(self, object, entity, inherits, shape_keys[i], &patch);
    return patch;
}

/* Properties are not merged, so warn a designer who has changed one in the editor. */
static void warn_of_properties(merger *self, const tl_import_object *object,
                               const tl_value *written, const tl_value *wanted, const char *path)
{
    EACH_MEMBER (member, wanted) {
        const char *key = member->key.text;
        const tl_value *value = &member->value;
        const tl_value *current = path[0] ? tl_get(written, key) : inherited(self, written, key);
        if (strcmp(path, "vars.") != 0 && is_geometry(key))
            continue;
        if (current && value->kind == TL_MAP)
            warn_of_properties(self, object, current, value,
                               tl_arena_printf(self->ctx->arena, "%s%s.", path, key));
        else if (!matches(current, value))
            tl_import_warn(self->ctx, &object->at,
                           "%s of %s differs in the world, which keeps its own",
                           tl_quote(tl_arena_printf(self->ctx->arena, "%s%s", path, key)).text,
                           tl_quote(object->name).text);
    }
}

static bool merge_area(merger *self, const tl_import_object *object, const tl_value *entity,
                       const tl_text_span *span)
{
    const tl_value *wanted = tl_get(tl_get(&object->entity, "trigger"), "area");
    const tl_text_span *trigger = tl_span_member(span, "trigger");
    if (!wanted || !tl_span_member(trigger, "area") ||
        matches(tl_get(tl_get(entity, "trigger"), "area"), wanted))
        return false;
    tl_value patch = TL_MAP_OF(self->ctx->arena, {"area", *wanted});
    tl_edit_map(&self->editor, trigger, &patch);
    return true;
}

static void merge_entity(merger *self, const tl_import_object *object, const tl_value *entity,
                         const tl_text_span *span)
{
    if (has_foreign_parent(self, entity))
        tl_import_warn(self->ctx, &object->at,
                       "%s stays where it is: its parent is not in the level",
                       tl_quote(object->name).text);
    tl_value patch = geometry_patch(self, object, entity,
                                    tl_get(entity, "prefab") || tl_span_member(span, "<<"));
    if (patch.size > 0)
        tl_edit_map(&self->editor, span, &patch);

    bool changed = merge_area(self, object, entity, span) || patch.size > 0;
    ++*(changed ? &self->changed : &self->unchanged);
    if (changed && object->numbered && !object->number_is_stable)
        tl_import_warn(self->ctx, &object->at,
                       "%s has changed, or another has taken its number: name it in the editor",
                       tl_quote(object->name).text);
    warn_of_properties(self, object, entity, &object->entity, "");
}

static void merge_entities(merger *self, const tl_value *entities, const tl_text_span *list)
{
    const tl_text_span *span = list->first;
    for (uint32_t i = 0; span && i < entities->size; i++, span = span->next) {
        const char *name = tl_get_text(&entities->items[i], "name");
        tl_import_object *object = name ? tl_ordered_map_get(&self->objects, name) : NULL;
        if (object && span->kind == TL_MAP) {
            tl_ordered_map_set(self->ctx, &self->matched, name, object);
            merge_entity(self, object, &entities->items[i], span);
        } else {
            self->foreign++;
            tl_import_skip(self->ctx, "what only the world has, which stays", name ? name : "",
                           i + 1);
        }
    }
}

/* Returns whether `after` has every member of `before`, apart from the keys that may change. */
static bool is_preserved(const tl_value *before, const tl_value *after,
                         bool (*may_change)(const char *))
{
    if (before->kind != TL_MAP)
        return tl_value_equal(before, after);
    EACH_MEMBER (member, before) {
        const char *key = member->key.text;
        const tl_value *old = &member->value, *now = tl_get(after, key);
        if (strcmp(key, "trigger") == 0 ? !is_preserved(old, now, may_change)
                                        : !may_change(key) && !tl_value_equal(old, now))
            return false;
    }
    return true;
}

static bool is_entities(const char *key)
{
    return strcmp(key, "entities") == 0;
}

/* Returns the first value of the world file that the edits changed by accident, or NULL. */
static const tl_value *find_unintended_change(merger *self, const tl_value *before,
                                              const tl_value *after)
{
    const tl_value *old = tl_get(before, "entities"), *now = tl_get(after, "entities");
    uint32_t kept = self->changed + self->unchanged + self->foreign;
    if (before->kind == TL_MAP && !is_preserved(before, after, is_entities))
        return before;
    if (tl_container_size(now) != kept + self->added)
        return before;
    for (uint32_t i = 0; i < kept; i++) {
        const char *name = tl_get_text(&old->items[i], "name");
        const tl_import_object *object = name ? tl_ordered_map_get(&self->matched, name) : NULL;
        if (object ? !is_preserved(&old->items[i], &now->items[i], is_geometry) ||
                         geometry_patch(self, object, &now->items[i], true).size > 0
                   : !tl_value_equal(&old->items[i], &now->items[i]))
            return &old->items[i];
    }
    return NULL;
}

static _Noreturn void fail_at(merger *self, const tl_value *at, const char *cause)
{
    tl_import_fail(self->ctx,
                   (tl_value[]){tl_file_location(self->editor.file, at->line, at->column)}, "%s",
                   cause);
}

/* Parses the result again, because an edit to a YAML anchor also changes its aliases. Only the
 * result has to load: the original may already refer to entities that the source map adds. */
static void verify(merger *self, const tl_value *before, const tl_buffer *text)
{
    tl_import_ctx *ctx = self->ctx;
    tl_value after, at;
    tl_error err, earlier;
    if (tl_world_file_read_within(ctx->arena, text->bytes, text->size, ctx->def->limits, NULL,
                                  &after, &err) != TL_OK ||
        !tl_import_check_world(ctx, &after, &at, &err)) {
        if (!tl_import_check_world(ctx, before, &at, &earlier) &&
            !strcmp(earlier.message, err.message))
            fail_at(self, &at, err.message);
        fail_at(self, &(tl_value){0},
                tl_arena_printf(ctx->arena, "with the level merged, it would not load: %s",
                                err.message));
    }
    const tl_value *unintended = find_unintended_change(self, before, &after);
    if (unintended)
        fail_at(self, unintended,
                "merging would change this too, by way of an alias: use a prefab");
}

static tl_import_file read_world(tl_import_ctx *ctx, const tl_import_file *file, tl_value *world)
{
    tl_import_file text = *tl_import_decode_text(ctx, file);
    if (text.size == 0 || text.bytes[text.size - 1] != '\n') {
        char *ended = memcpy(tl_arena_zeroed(ctx->arena, text.size + 2), text.bytes, text.size);
        ended[text.size++] = '\n';
        text.bytes = (const uint8_t *)ended;
    }
    *world = tl_parse_yaml(ctx, &text, ctx->def->limits);
    const char *up = tl_get_text(tl_get(world, "settings"), "up");
    bool z_up = up && strcmp(up, "z") == 0;
    if (z_up != ctx->z_up && world->kind == TL_MAP)
        tl_import_fail(ctx, &file->at, "its settings.up is %s, but the level's is %s",
                       z_up ? "z" : "y", z_up ? "y" : "z");
    if (world->kind != TL_MAP && world->kind != TL_NULL)
        tl_import_fail(ctx, (tl_value[]){tl_file_location(file, world->line, world->column)},
                       "this is not a world file");
    return text;
}

/* Restores the original's byte order mark and line ends, so that a diff shows only real changes. */
static void copy_with_original_encoding(const tl_import_file *original, const tl_buffer *text,
                                        tl_buffer *out)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (strncmp((const char *)original->bytes, mark, strlen(mark)) == 0)
        tl_buffer_append(out, mark, strlen(mark));
    bool crlf = strstr((const char *)original->bytes, "\r\n") != NULL;
    for (size_t i = 0; i < text->size; i++) {
        if (crlf && text->bytes[i] == '\n')
            tl_buffer_append_byte(out, '\r');
        tl_buffer_append_byte(out, text->bytes[i]);
    }
}

static uint32_t edit_world(merger *self, const tl_value *world, const tl_text_span *root)
{
    const tl_value *entities = tl_get(world, "entities");
    const tl_text_span *list = tl_span_member(root, "entities");
    bool has_some = list && list->kind == TL_LIST && list->first;
    if (has_some)
        merge_entities(self, entities, list);
    else if (entities && !tl_is_null(entities) && (entities->kind != TL_LIST || entities->size > 0))
        fail_at(self, entities, "entities must be a list that is written out here");

    tl_value added = tl_list();
    EACH_OBJECT (object, self->ctx)
        if (!tl_ordered_map_get(&self->matched, object->name))
            tl_list_add(self->ctx->arena, &added, object->entity);
    tl_value patch = TL_MAP_OF(self->ctx->arena, {"entities", added});
    if (has_some)
        tl_edit_append(&self->editor, list, &added);
    else if (added.size > 0)
        tl_edit_map(&self->editor, root, &patch);
    return added.size;
}

const char *tl_merge_into_world(tl_import_ctx *ctx, const tl_value *imported, tl_buffer *out)
{
    const tl_import_file *file = tl_import_open(ctx, ctx->def->merge_path);
    tl_value world;
    tl_import_file text = read_world(ctx, file, &world);
    merger self = {.ctx = ctx, .editor = {ctx, &text, .insertions = tl_import_new_buffer(ctx)}};
    EACH_OBJECT (object, ctx)
        tl_ordered_map_set(ctx, &self.objects, object->name, object);

    const tl_text_span *root = tl_parse_spans(ctx, &text, &self.editor.json);
    self.editor.json |= root && root->is_flow && !root->first; /* JSON is valid in an empty {} */
    self.prefabs = tl_get(&world, "prefabs");
    self.added = root ? edit_world(&self, &world, root) : ctx->object_count;
    tl_buffer *merged = tl_import_new_buffer(ctx);
    tl_edit_finish(&self.editor, merged);
    if (!root)
        tl_write_world(merged, imported, ctx->def->json && text.size == 1);
    verify(&self, &world, merged);
    copy_with_original_encoding(file, merged, out);
    return tl_arena_printf(ctx->arena,
                           "%u added, %u moved or reshaped, %u unchanged, %u not in the level",
                           self.added, self.changed, self.unchanged, self.foreign);
}
