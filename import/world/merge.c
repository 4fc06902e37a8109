/* --merge: the level says where things are and what shape they have, and the world says the rest.
 */
#include "base/limits.h"
#include "import/world/edit.h"
#include "level/loading.h"
#include "schema/check/check.h"

static const char *const pose_keys[] = {"parent", "pos", "yaw", "rot", "scale"};
static const char *const shape_keys[] = {"shape", "offset", "radius", "height",
                                         "size",  "points", "parts"};

typedef struct merger {
    tl_job *job;
    tl_editor editor;
    const tl_value *prefabs;
    tl_register things; /* by name */
    tl_register matched;
    uint32_t added, changed, unchanged, foreign;
} merger;

/* Whether what the world file spells is what the level wants. Either may be NULL. */
static bool says(const tl_value *written, const tl_value *wanted)
{
    if (!written || !wanted)
        return written == wanted;
    if (wanted->kind == TL_TEXT)
        return tl_as_text(written) && strcmp(written->text, wanted->text) == 0;
    if (wanted->kind == TL_LIST && written->kind != TL_LIST)
        return wanted->size == 1 && says(written, wanted->items);
    if (wanted->kind != TL_LIST && wanted->kind != TL_MAP)
        return tl_value_equal((tl_value[]){tl_plain_typed(written)}, wanted);
    bool same = written->kind == wanted->kind && written->size == wanted->size;
    for (uint32_t i = 0; same && i < wanted->size; i++)
        same = wanted->kind == TL_LIST
                   ? says(&written->items[i], &wanted->items[i])
                   : says(tl_get(written, wanted->members[i].key.text), &wanted->members[i].value);
    return same;
}

static bool is_geometry(const char *key)
{
    for (size_t i = 0; i < TL_COUNT(pose_keys); i++)
        if (strcmp(key, pose_keys[i]) == 0)
            return true;
    return tl_is_shape_key(key) || strcmp(key, "area") == 0;
}

/* The entity's own, or else that of its prefabs. NULL if it has none, or has removed it. */
static const tl_value *inherited(const merger *m, const tl_value *entity, const char *key)
{
    for (int depth = 0; entity && !tl_get(entity, key) && depth <= TL_MAX_HIERARCHY; depth++)
        entity = tl_get(m->prefabs, tl_as_text(tl_get(entity, "prefab")));
    const tl_value *value = tl_get(entity, key);
    return value && (!tl_is_null(value) || !is_geometry(key)) ? value : NULL;
}

/* What a level means by leaving the key out. Null if it has no such value. */
static tl_value default_of(tl_job *job, const tl_thing *thing, const char *key)
{
    if (strcmp(key, "pos") == 0 || strcmp(key, "offset") == 0)
        return tl_vector(job->arena, (tl_vec3){0});
    if (strcmp(key, "yaw") == 0 && !tl_get(&thing->entity, "rot"))
        return tl_int(0);
    return strcmp(key, "scale") == 0 ? tl_int(1) : tl_null();
}

/* Where an entity builds on another, removing a key would only uncover the other's. */
static void add_difference(merger *m, const tl_thing *thing, const tl_value *entity, bool builds_on,
                           const char *key, tl_value *patch)
{
    const tl_value *wanted = tl_get(&thing->entity, key), *has = inherited(m, entity, key);
    tl_value usual = default_of(m->job, thing, key);
    bool hides_rot = strcmp(key, "yaw") == 0 && builds_on && inherited(m, entity, "rot");
    if (!wanted && usual.kind != TL_NULL &&
        (hides_rot || (has && (builds_on || says(has, &usual)))))
        wanted = &usual;
    if (wanted ? !says(has, wanted) : has && has == tl_get(entity, key))
        tl_map_add(m->job->arena, patch, key, wanted ? *wanted : tl_null());
}

static bool has_own_parent(const merger *m, const tl_value *entity)
{
    const char *parent = tl_as_text(inherited(m, entity, "parent"));
    return parent && !tl_register_find(&m->things, parent);
}

/* The patch that gives the entity the thing's geometry. */
static tl_value differences(merger *m, const tl_thing *thing, const tl_value *entity,
                            bool builds_on)
{
    tl_value patch = tl_map();
    for (size_t i = 0; !has_own_parent(m, entity) && i < TL_COUNT(pose_keys); i++)
        add_difference(m, thing, entity, builds_on, pose_keys[i], &patch);
    /* A shape that was given to a marker by hand is not the level's to take away. */
    for (size_t i = 0; tl_get(&thing->entity, "shape") && i < TL_COUNT(shape_keys); i++)
        add_difference(m, thing, entity, builds_on, shape_keys[i], &patch);
    return patch;
}

/* A designer who changed a property in the editor should hear that it did not arrive. */
static void warn_of_properties(merger *m, const tl_thing *thing, const tl_value *written,
                               const tl_value *wanted, const char *path)
{
    for (uint32_t i = 0; i < wanted->size; i++) {
        const char *key = wanted->members[i].key.text;
        const tl_value *value = &wanted->members[i].value,
                       *has = path[0] ? tl_get(written, key) : inherited(m, written, key);
        if (strcmp(path, "vars.") != 0 && is_geometry(key))
            continue;
        if (has && value->kind == TL_MAP)
            warn_of_properties(m, thing, has, value, tl_job_format(m->job, "%s%s.", path, key));
        else if (!says(has, value))
            tl_job_warn(m->job, &thing->at, "%s of %s differs in the world, which keeps its own",
                        tl_quote(tl_job_format(m->job, "%s%s", path, key)).text,
                        tl_quote(thing->name).text);
    }
}

static bool merge_area(merger *m, const tl_thing *thing, const tl_value *entity,
                       const tl_span *span)
{
    const tl_value *wanted = tl_get(tl_get(&thing->entity, "trigger"), "area");
    const tl_span *trigger = tl_span_member(span, "trigger");
    if (!wanted || !tl_span_member(trigger, "area") ||
        says(tl_get(tl_get(entity, "trigger"), "area"), wanted))
        return false;
    tl_value patch = tl_map();
    tl_map_add(m->job->arena, &patch, "area", *wanted);
    tl_edit_map(&m->editor, trigger, &patch);
    return true;
}

static void merge_entity(merger *m, const tl_thing *thing, const tl_value *entity,
                         const tl_span *span)
{
    if (has_own_parent(m, entity))
        tl_job_warn(m->job, &thing->at, "%s stays where it is: its parent is not in the level",
                    tl_quote(thing->name).text);
    tl_value patch =
        differences(m, thing, entity, tl_get(entity, "prefab") || tl_span_member(span, "<<"));
    if (patch.size > 0)
        tl_edit_map(&m->editor, span, &patch);

    bool changed = merge_area(m, thing, entity, span) || patch.size > 0;
    ++*(changed ? &m->changed : &m->unchanged);
    if (changed && thing->numbered && !thing->number_lasts)
        tl_job_warn(m->job, &thing->at,
                    "%s has changed, or another has taken its number: name it in the editor",
                    tl_quote(thing->name).text);
    warn_of_properties(m, thing, entity, &thing->entity, "");
}

static void merge_entities(merger *m, const tl_value *entities, const tl_span *list)
{
    const tl_span *span = list->first;
    for (uint32_t i = 0; span && i < entities->size; i++, span = span->next) {
        const char *name = tl_as_text(tl_get(&entities->items[i], "name"));
        tl_thing *thing = name ? tl_register_find(&m->things, name) : NULL;
        if (thing && span->kind == TL_MAP) {
            tl_register_set(m->job, &m->matched, name, thing);
            merge_entity(m, thing, &entities->items[i], span);
        } else {
            m->foreign++;
            tl_skip(m->job, "what only the world has, which stays", name ? name : "", i + 1);
        }
    }
}

/* Whether `after` has all that `before` had, but for what `may_change`. */
static bool keeps(const tl_value *before, const tl_value *after, bool (*may_change)(const char *))
{
    if (before->kind != TL_MAP)
        return tl_value_equal(before, after);
    for (uint32_t i = 0; i < before->size; i++) {
        const char *key = before->members[i].key.text;
        const tl_value *old = &before->members[i].value, *now = tl_get(after, key);
        if (strcmp(key, "trigger") == 0 ? !keeps(old, now, may_change)
                                        : !may_change(key) && !tl_value_equal(old, now))
            return false;
    }
    return true;
}

static bool is_entities(const char *key)
{
    return strcmp(key, "entities") == 0;
}

/* The first part of the world that the edits have not left as was meant, or NULL. */
static const tl_value *find_damage(merger *m, const tl_value *before, const tl_value *after)
{
    const tl_value *old = tl_get(before, "entities"), *now = tl_get(after, "entities");
    uint32_t kept = m->changed + m->unchanged + m->foreign;
    if (before->kind == TL_MAP && !keeps(before, after, is_entities))
        return before;
    if (tl_size_of(now) != kept + m->added)
        return before;
    for (uint32_t i = 0; i < kept; i++) {
        const char *name = tl_as_text(tl_get(&old->items[i], "name"));
        const tl_thing *thing = name ? tl_register_find(&m->matched, name) : NULL;
        if (thing ? !keeps(&old->items[i], &now->items[i], is_geometry) ||
                        differences(m, thing, &now->items[i], true).size > 0
                  : !tl_value_equal(&old->items[i], &now->items[i]))
            return &old->items[i];
    }
    return NULL;
}

static _Noreturn void refuse_at(merger *m, const tl_value *at, const char *cause)
{
    tl_job_refuse(m->job, (tl_value[]){tl_job_place(m->editor.file, at->line, at->column)}, "%s",
                  cause);
}

/* Anchors can tie together what the edits take to be apart, so the result is read back. Only the
 * result need load: the world may already name what the level is about to bring. */
static void verify(merger *m, const tl_value *before, const tl_buffer *text)
{
    tl_job *job = m->job;
    tl_value after, at;
    tl_error err, earlier;
    if (tl_world_file_read_within(job->arena, text->bytes, text->size, job->def->limits, NULL,
                                  &after, &err) != TL_OK ||
        !tl_world_loads(job, &after, &at, &err)) {
        if (!tl_world_loads(job, before, &at, &earlier) && !strcmp(earlier.message, err.message))
            refuse_at(m, &at, err.message);
        refuse_at(m, &(tl_value){0},
                  tl_job_format(job, "with the level merged, it would not load: %s", err.message));
    }
    const tl_value *damage = find_damage(m, before, &after);
    if (damage)
        refuse_at(m, damage, "merging would change this too, by way of an alias: use a prefab");
}

static tl_job_file read_world(tl_job *job, const tl_job_file *file, tl_value *world)
{
    tl_job_file text = tl_job_decode(job, file);
    if (text.size == 0 || text.bytes[text.size - 1] != '\n') {
        char *ended = memcpy(tl_job_alloc(job, text.size + 2), text.bytes, text.size);
        ended[text.size++] = '\n';
        text.bytes = (const uint8_t *)ended;
    }
    *world = tl_parse_world(job, &text);
    const char *up = tl_as_text(tl_get(tl_get(world, "settings"), "up"));
    bool z_up = up && strcmp(up, "z") == 0;
    if (z_up != job->z_up && world->kind == TL_MAP)
        tl_job_refuse(job, (tl_value[]){tl_job_place(file, 0, 0)},
                      "its settings.up is %s, but the level's is %s", z_up ? "z" : "y",
                      z_up ? "y" : "z");
    if (world->kind != TL_MAP && world->kind != TL_NULL)
        tl_job_refuse(job, (tl_value[]){tl_job_place(file, world->line, world->column)},
                      "this is not a world file");
    return text;
}

/* So that a diff shows only what has changed. */
static void save_like(const tl_job_file *original, const tl_buffer *text, tl_buffer *out)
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

static uint32_t edit_world(merger *m, const tl_value *world, const tl_span *root)
{
    const tl_value *entities = tl_get(world, "entities");
    const tl_span *list = tl_span_member(root, "entities");
    bool has_some = list && list->kind == TL_LIST && list->first;
    if (has_some)
        merge_entities(m, entities, list);
    else if (entities && !tl_is_null(entities) && (entities->kind != TL_LIST || entities->size > 0))
        refuse_at(m, entities, "entities must be a list that is written out here");

    tl_value added = tl_list(), patch = tl_map();
    EACH_THING (thing, m->job)
        if (!tl_register_find(&m->matched, thing->name))
            tl_list_add(m->job->arena, &added, thing->entity);
    tl_map_add(m->job->arena, &patch, "entities", added);
    if (has_some)
        tl_edit_append(&m->editor, list, &added);
    else if (added.size > 0)
        tl_edit_map(&m->editor, root, &patch);
    return added.size;
}

const char *tl_merge(tl_job *job, const tl_value *level, tl_buffer *out)
{
    const tl_job_file *file = tl_job_open(job, job->def->merge);
    tl_value world;
    tl_job_file text = read_world(job, file, &world);
    merger m = {.job = job, .editor = {job, &text, false, tl_job_buffer(job), tl_job_buffer(job)}};
    EACH_THING (thing, job)
        tl_register_set(job, &m.things, thing->name, thing);

    const tl_span *root = tl_outline(job, &text, &m.editor.json);
    m.editor.json |= root && root->bracketed && !root->first; /* {} is either, and JSON is both */
    m.prefabs = tl_get(&world, "prefabs");
    m.added = root ? edit_world(&m, &world, root) : job->thing_count;
    tl_buffer *merged = tl_job_buffer(job);
    tl_edit_finish(&m.editor, merged);
    if (!root)
        tl_write_world(merged, level, job->def->json && text.size == 1);
    verify(&m, &world, merged);
    save_like(file, merged, out);
    return tl_job_format(job, "%u added, %u moved or reshaped, %u unchanged, %u not in the level",
                         m.added, m.changed, m.unchanged, m.foreign);
}
