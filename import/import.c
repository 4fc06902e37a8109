/* An import, step by step: tell the format, read it, make a world, try that, and write it. */
#include "common/memory.h"
#include "import/gltf/gltf.h"
#include "import/tiled/tiled.h"
#include "import/world/world.h"

#include <strings.h>
#include <tripline/tripline.h>

#define WHITE " \t\n"

/* Both may start as {"word". Only JSON has a colon next. */
static bool looks_like_quake(const char *path, const char *text)
{
    if (strncmp(text, "//", 2) == 0 || text[0] == '{') {
        const char *extension = strrchr(path, '.');
        const char *key = text + 1 + strspn(text + 1, WHITE);
        const char *key_end = key[0] == '"' ? strchr(key + 1, '"') : NULL;
        int next = key_end ? key_end[1 + strspn(key_end + 1, WHITE)] : 0;
        bool named_so = extension && strcasecmp(extension, ".map") == 0;
        return text[0] == '/' || next == '"' || (next != ':' && named_so);
    }
    return false;
}

static void read_level(tl_job *job)
{
    const tl_job_file *file = tl_job_open(job, job->def->level);
    if (tl_is_glb(file)) {
        tl_read_glb(job, file);
        return;
    }
    tl_job_file text = tl_job_decode(job, file);
    const char *start = (const char *)text.bytes + strspn((const char *)text.bytes, WHITE);
    if (looks_like_quake(file->path, start)) {
        tl_read_quake(job, &text);
        return;
    }
    if (start[0] != '<' && start[0] != '{')
        tl_job_refuse(job, NULL, "%s; it must be Tiled's .tmx or .tmj, .gltf, .glb or a Quake .map",
                      start == (const char *)text.bytes + text.size ? "the file is empty"
                                                                    : "this is no known format");
    tl_value document = tl_parse_tiled(job, &text);
    if (tl_get(&document, "asset"))
        tl_read_gltf(job, &document, NULL);
    else
        tl_read_tiled(job, &document);
}

static void stamp(tl_value *value, const tl_value *at)
{
    value->line = at->line;
    value->column = at->column;
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        stamp((tl_value *)&value->items[i], at);
    for (uint32_t i = 0; value->kind == TL_MAP && i < value->size; i++) {
        stamp((tl_value *)&value->members[i].key, at);
        stamp((tl_value *)&value->members[i].value, at);
    }
}

bool tl_world_loads(tl_job *job, const tl_value *world, tl_value *at, tl_error *err)
{
    tl_faults *faults = tl_must_alloc(tl_faults_create(&tl_aborting_allocator));
    tl_world *made = NULL;
    tl_world_def def = {.level = world, .faults = faults, .limits = job->def->limits};
    bool loads = tl_world_create(&def, &made, err) == TL_OK;
    tl_world_destroy(made);

    const tl_fault *fault = tl_faults_at(faults, 0);
    for (size_t i = 1; fault && fault->warning; i++)
        fault = tl_faults_at(faults, i);
    *at = fault ? (tl_value){.line = fault->line, .column = fault->column} : tl_null();
    if (fault)
        tl_fail(err, TL_ERR_BAD_VALUE, "%s", fault->message);
    tl_faults_destroy(faults);
    return loads;
}

/* Each entity is given its thing's position, so that a fault points into the level. */
static void try_world(tl_job *job, const tl_value *world)
{
    tl_value *entity = (tl_value *)tl_get(world, "entities")->items, at;
    EACH_THING (thing, job)
        stamp(entity++, &thing->at);
    tl_error err;
    if (!tl_world_loads(job, world, &at, &err))
        tl_job_refuse(job, &at, "this cannot be part of a world: %s", err.message);
}

static void run(tl_job *job, tl_buffer *out)
{
    read_level(job);
    tl_value world = tl_make_world(job);
    try_world(job, &world);

    tl_buffer *text = tl_job_buffer(job);
    const char *changes = NULL;
    if (job->def->merge)
        changes = tl_merge(job, &world, text);
    else
        tl_write_world(text, &world, job->def->json);
    if (text->size > job->def->limits->file_bytes)
        tl_job_refuse(job, NULL,
                      "the world is larger than the limit of %u bytes (--max-world-file)",
                      job->def->limits->file_bytes);

    tl_print_summary(job);
    if (changes)
        (void)fprintf(job->def->report, "%s: %s\n", job->def->merge, changes);
    tl_buffer_append(out, text->bytes, text->size);
}

static bool attempt(tl_job *job, tl_buffer *out)
{
    if (setjmp(job->failed))
        return false;
    run(job, out);
    return true;
}

bool tl_import(const tl_import_def *def, tl_buffer *world)
{
    tl_job job = {
        .def = def, .arena = tl_arena_create(&tl_aborting_allocator), .properties = tl_map()};
    bool done = attempt(&job, world);
    tl_job_release(&job);
    return done;
}
