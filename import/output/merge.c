/* Implements --merge, which edits an existing world file. It works out the document that the file
 * should hold, edits the text where the two differ, and then checks the result against it. */
#include "import/output/merge.h"

#include "import/output/edit.h"
#include "schema/check.h"

enum { MAX_NAMED_LOSSES = 20 };

/* The entities that a merge deletes or takes a key from. */
typedef struct loss_list {
    const char *key, *noun;
    uint32_t count;
    const char *names; /* the first few, quoted */
} loss_list;

typedef struct merger {
    tl_merge merge;
    tl_import_ctx *ctx;
    tl_text_editor editor;
    tl_ordered_map matched;       /* the objects that the world file has an entity for */
    tl_value wanted;              /* the merged document */
    TL_ARRAY(tl_value) originals; /* of the merged entities that are in the world file */
    /* Counts for the summary. A foreign entity is in the world file but not in the source map. */
    uint32_t added, moved, updated, unchanged, foreign, removed;
    loss_list losses[2];
} merger;

static tl_value merge_entity(merger *self, const tl_import_object *object, const tl_value *before,
                             tl_value entity, const tl_text_span *span)
{
    if (!self->ctx->is_export && tl_merge_has_foreign_parent(&self->merge, before))
        tl_import_warn(self->ctx, &object->at,
                       "%s stays where it is: its parent is not in the level",
                       tl_quote(object->name).text);
    bool inherits = tl_get(before, "prefab") || tl_span_member(span, "<<");
    bool moved = tl_merge_geometry(&self->merge, object, inherits, &entity);
    if (!self->ctx->is_export)
        tl_merge_solid_keys(&self->merge, object, &entity);
    tl_merge_add_logic(&self->merge, object, &entity);
    ++*(moved ? &self->moved : tl_value_equal(before, &entity) ? &self->unchanged : &self->updated);

    bool is_bare_wall =
        tl_merge_is_imported(before) && !tl_merge_has_logic(before) &&
        tl_merge_matches(tl_get(before, "solid"), tl_get(&object->entity, "solid")) &&
        !tl_ordered_map_get(&self->merge.used, object->name);
    if (moved && object->numbered && !object->number_is_stable && !is_bare_wall)
        tl_import_warn(self->ctx, &object->at,
                       "%s has changed, or another has taken its number: name it in the editor",
                       tl_quote(object->name).text);
    tl_merge_warn_of_properties(&self->merge, object, &entity);
    return entity;
}

/* Returns what becomes of an entity that the source map lacks, or null if it is deleted. */
static tl_value merge_foreign_entity(merger *self, tl_value entity, uint32_t number)
{
    const char *name = tl_get_text(&entity, "name");
    const char *reason = "what only the world has, which stays";
    if (name && tl_ordered_map_get(&self->merge.erased, name)) {
        if (!tl_merge_has_logic(&entity) && !tl_ordered_map_get(&self->merge.used, name)) {
            self->removed++;
            tl_import_skip(self->ctx, "what the level has lost, which is deleted", name, 0);
            return tl_null();
        }
        tl_merge_release(&self->merge, &entity);
        reason = "what the level has lost, which stays for your logic but stops no player";
    }
    self->foreign++;
    tl_import_skip(self->ctx, reason, name ? name : "", number);
    return entity;
}

static void find_erased(merger *self, const tl_value *entities, const tl_text_span *span)
{
    for (uint32_t i = 0; span && i < entities->size; i++, span = span->next) {
        const tl_value *entity = &entities->items[i];
        const char *name = tl_get_text(entity, "name");
        if (name && span->kind == TL_MAP &&
            (tl_merge_is_imported(entity) || tl_ordered_map_get(&self->merge.recorded, name)) &&
            !tl_ordered_map_get(&self->merge.objects, name))
            tl_ordered_map_set(self->ctx, &self->merge.erased, name, (void *)entity);
    }
}

/* `after` is null for an entity that is deleted. */
static void note_losses(merger *self, const char *name, const tl_value *before,
                        const tl_value *after)
{
    for (size_t i = 0; i < TL_COUNT(self->losses); i++) {
        loss_list *lost = &self->losses[i];
        if (!tl_merge_is_on(&self->merge, before, lost->key) ||
            tl_merge_is_on(&self->merge, after, lost->key))
            continue;
        if (++lost->count <= MAX_NAMED_LOSSES)
            lost->names = tl_arena_printf(self->ctx->arena, "%s%s %s", lost->names,
                                          lost->count > 1 ? "," : "", tl_quote(name).text);
    }
}

/* Edits the entities that the world file has, and returns those that are left. */
static tl_value merge_entities(merger *self, const tl_value *world, const tl_text_span *list)
{
    const tl_value *entities = tl_get(world, "entities");
    tl_value current = tl_list();
    EACH_ITEM (entity, entities)
        tl_list_add(self->ctx->arena, &current,
                    tl_merge_remove_stale_logic(&self->merge, tl_get_text(entity, "name"), entity));
    find_erased(self, &current, list->first);
    tl_merge_find_references(&self->merge, world, &current);

    tl_value kept = tl_list();
    const tl_text_span *span = list->first, *previous = NULL;
    for (uint32_t i = 0; span && i < entities->size; i++, previous = span, span = span->next) {
        const tl_value *before = &entities->items[i];
        const char *name = tl_get_text(before, "name");
        tl_import_object *object =
            name && span->kind == TL_MAP ? tl_ordered_map_get(&self->merge.objects, name) : NULL;
        if (object)
            tl_ordered_map_set(self->ctx, &self->matched, name, object);
        tl_value after = object ? merge_entity(self, object, before, current.items[i], span)
                                : merge_foreign_entity(self, current.items[i], i + 1);
        if (name)
            note_losses(self, name, before, &after);
        if (after.kind == TL_NULL && span->kind == TL_MAP) {
            tl_edit_remove_item(&self->editor, list, previous, kept.size == 0);
            continue;
        }
        if (span->kind == TL_MAP)
            tl_edit_map(&self->editor, span, before, &after);
        tl_list_add(self->ctx->arena, &kept, after);
        TL_APPEND_IN(self->ctx->arena, self->originals) = *before;
    }
    return kept;
}

/* The bounds follow the source map for as long as they are the ones that an import wrote. */
static void merge_bounds(merger *self, tl_value *world)
{
    tl_import_ctx *ctx = self->ctx;
    tl_value settings = tl_map_copy(ctx->arena, tl_get(world, "settings"));
    const tl_value *current = tl_get(&settings, "bounds");
    const tl_value *earlier = tl_get(tl_get(world, "imported"), "bounds");
    const tl_value *wanted = ctx->bounds.kind == TL_MAP ? &ctx->bounds : NULL;
    if (tl_merge_matches(earlier, wanted))
        return;
    if (tl_merge_matches(current, earlier)) {
        tl_merge_set(&self->merge, &settings, "bounds", ctx->bounds);
        tl_merge_set(&self->merge, world, "settings", settings.size > 0 ? settings : tl_null());
    } else if (current && !tl_merge_matches(current, wanted)) {
        tl_import_warn(ctx, NULL, "\"settings.bounds\" differs in the world, which keeps its own");
    }
}

/* Returns the first value of the world file that the edits changed by accident, or NULL. */
static const tl_value *find_unintended_change(merger *self, const tl_value *before,
                                              const tl_value *after)
{
    const tl_value *now = tl_get(after, "entities"), *wanted = tl_get(&self->wanted, "entities");
    if (tl_container_size(now) != tl_container_size(wanted))
        return before;
    for (uint32_t i = 0; i < self->originals.count; i++) {
        tl_value entity = now->items[i];
        const char *name = tl_get_text(&entity, "name");
        const tl_import_object *object = name ? tl_ordered_map_get(&self->matched, name) : NULL;
        if (!tl_merge_matches(&entity, &wanted->items[i]) ||
            (object && tl_merge_geometry(&self->merge, object, true, &entity)))
            return &self->originals.items[i];
    }
    EACH_MEMBER (member, &self->wanted)
        if (strcmp(member->key.text, "entities") != 0 &&
            !tl_merge_matches(tl_get(after, member->key.text), &member->value))
            return before;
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
static void verify(merger *self, const tl_value *before, const tl_value *imported,
                   const tl_buffer *text)
{
    tl_import_ctx *ctx = self->ctx;
    tl_value after, at;
    tl_error err, earlier;
    if (tl_world_file_read_within(ctx->arena, text->bytes, text->size, ctx->def->limits,
                                  ctx->world_warnings, &after, &err) != TL_OK ||
        !tl_import_check_world(ctx, &after, ctx->world_warnings, &at, &err)) {
        if (!tl_import_check_world(ctx, before, NULL, &at, &earlier) &&
            !strcmp(earlier.message, err.message))
            fail_at(self, &at, err.message);
        if (ctx->is_export && !tl_import_check_world(ctx, imported, NULL, &at, &earlier) &&
            !strcmp(earlier.message, err.message))
            tl_import_fail(ctx, &at, "%s", err.message);
        fail_at(self, &(tl_value){0},
                tl_arena_printf(ctx->arena, "with the level merged, it would not load: %s",
                                err.message));
    }
    const tl_value *unintended = find_unintended_change(self, before, &after);
    if (unintended)
        fail_at(self, unintended,
                "merging would change this too, by way of an alias: use a prefab");
}

tl_merge_base tl_merge_read_base(tl_import_ctx *ctx)
{
    const tl_import_file *file = tl_import_open(ctx, ctx->def->merge_path);
    tl_import_file text = *tl_import_decode_text(ctx, file);
    if (text.size == 0 || text.bytes[text.size - 1] != '\n') {
        char *ended = memcpy(tl_arena_zeroed(ctx->arena, text.size + 2), text.bytes, text.size);
        ended[text.size++] = '\n';
        text.bytes = (const uint8_t *)ended;
    }
    tl_value world = tl_parse_yaml(ctx, &text, ctx->def->limits);
    if (world.kind != TL_MAP && world.kind != TL_NULL)
        tl_import_fail(ctx, (tl_value[]){tl_file_location(file, world.line, world.column)},
                       "this is not a world file");
    return (tl_merge_base){file, text, world};
}

static void check_up_axis(tl_import_ctx *ctx, const tl_merge_base *base)
{
    const char *up = tl_get_text(tl_get(&base->world, "settings"), "up");
    bool z_up = up && strcmp(up, "z") == 0;
    if (z_up != ctx->z_up && base->world.kind == TL_MAP)
        tl_import_fail(ctx, &base->file->at, "its settings.up is %s, but the level's is %s",
                       z_up ? "z" : "y", z_up ? "y" : "z");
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

static void edit_world(merger *self, const tl_value *world, const tl_text_span *root)
{
    const tl_value *entities = tl_get(world, "entities");
    const tl_text_span *list = tl_span_member(root, "entities");
    bool has_some = list && list->kind == TL_LIST && list->first;
    if (!has_some && entities && !tl_is_null(entities) &&
        (entities->kind != TL_LIST || entities->size > 0))
        fail_at(self, entities, "entities must be a list that is written out here");
    tl_value all = has_some ? merge_entities(self, world, list) : tl_list();

    uint32_t kept = all.size;
    EACH_OBJECT (object, self->ctx)
        if (!tl_ordered_map_get(&self->matched, object->name))
            tl_list_add(self->ctx->arena, &all, object->entity);
    self->added = all.size - kept;
    if (has_some)
        tl_edit_append(&self->editor, list,
                       &(tl_value){TL_LIST, self->added, .items = all.items + kept}, kept == 0);

    self->wanted = *world;
    merge_bounds(self, &self->wanted);
    tl_merge_sections(&self->merge, &self->wanted);
    tl_value record = tl_import_record(self->ctx);
    if (!tl_merge_matches(tl_get(world, "imported"), &record))
        tl_merge_set(&self->merge, &self->wanted, "imported", record);
    if (!has_some && self->added > 0)
        tl_merge_set(&self->merge, &self->wanted, "entities", all);
    tl_edit_map(&self->editor, root, world, &self->wanted);
    tl_merge_set(&self->merge, &self->wanted, "entities", all);
}

/* This is part of the summary, so that the limit on warnings never hides it. */
static const char *describe_loss(tl_import_ctx *ctx, const loss_list *lost)
{
    if (lost->count == 0)
        return "";
    const char *rest =
        lost->count > MAX_NAMED_LOSSES
            ? tl_arena_printf(ctx->arena, " and %u more", lost->count - MAX_NAMED_LOSSES)
            : "";
    return tl_arena_printf(
        ctx->arena, "%s: warning: %u %s no longer %s:%s%s\n", ctx->def->merge_path, lost->count,
        lost->count == 1 ? "entity is" : "entities are", lost->noun, lost->names, rest);
}

static const char *describe_changes(const merger *self)
{
    tl_arena *arena = self->ctx->arena;
    const char *text = tl_arena_printf(
        arena, "%s: %u added, %u moved or reshaped, %u unchanged, %u not in the level%s%s\n",
        self->ctx->def->merge_path, self->added, self->moved, self->unchanged, self->foreign,
        self->updated ? tl_arena_printf(arena, ", %u with changed keys", self->updated) : "",
        self->removed ? tl_arena_printf(arena, ", %u deleted", self->removed) : "");
    for (size_t i = 0; i < TL_COUNT(self->losses); i++)
        text = tl_arena_printf(arena, "%s%s", text, describe_loss(self->ctx, &self->losses[i]));
    return text;
}

const char *tl_merge_into_world(tl_import_ctx *ctx, const tl_merge_base *base,
                                const tl_value *imported, tl_buffer *out)
{
    check_up_axis(ctx, base);
    merger self = {.merge = {.ctx = ctx, .prefabs = tl_get(&base->world, "prefabs")},
                   .ctx = ctx,
                   .editor = {ctx, &base->text, .insertions = tl_import_new_buffer(ctx)},
                   .wanted = *imported,
                   .added = ctx->object_count,
                   .losses = {{"solid", "solid", .names = ""},
                              {"spawn_point", "where players start", .names = ""}}};
    EACH_OBJECT (object, ctx)
        tl_ordered_map_set(ctx, &self.merge.objects, object->name, object);
    TL_EACH (section, ctx->sections.values)
        tl_ordered_map_set(ctx, &self.merge.objects, ((tl_import_object *)*section)->name,
                           *section);
    EACH_MEMBER (member, tl_get(tl_get(&base->world, "imported"), "logic"))
        tl_ordered_map_set(ctx, &self.merge.recorded, member->key.text,
                           (void *)tl_as_text(&member->value));

    const tl_text_span *root = tl_parse_spans(ctx, &base->text, &self.editor.json);
    self.editor.json |= root && root->is_flow && !root->first; /* JSON is valid in an empty {} */
    if (root)
        edit_world(&self, &base->world, root);
    tl_buffer *merged = tl_import_new_buffer(ctx);
    tl_edit_finish(&self.editor, merged);
    if (!root)
        tl_write_world(merged, imported, ctx->def->json && base->text.size == 1);
    verify(&self, &base->world, imported, merged);
    copy_with_original_encoding(base->file, merged, out);
    return describe_changes(&self);
}
