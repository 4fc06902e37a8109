#include "fake_room.h"

#include <stdlib.h>
#include <string.h>

enum { POOL = 1, IDA };

tl_world room;

static const tl_event entry = {
    .kind = TL_EVENT_ENTER, .tick = 7, .trigger = "pool", .object = "ida", .pos = {1, 2, 3}};
const tl_script_scope pool_scope = {.self = {POOL, 1}, .object = {IDA, 1}, .event = &entry};

const char *tl_room_view_name(const tl_world *world, tl_entity_id entity)
{
    (void)world;
    return entity.slot == POOL ? "pool" : entity.slot == IDA ? "ida" : NULL;
}

const char *tl_room_view_team(const tl_world *world, tl_entity_id entity)
{
    (void)world, (void)entity;
    return NULL;
}

bool tl_room_view_enabled(const tl_world *world, tl_entity_id entity)
{
    (void)world, (void)entity;
    return true;
}

bool tl_room_view_position(const tl_world *world, tl_entity_id entity, tl_vec3 *out)
{
    (void)world;
    *out = entity.slot == IDA ? (tl_vec3){3, 4, 0} : (tl_vec3){0};
    return true;
}

tl_vec3 tl_room_view_forward(const tl_world *world, tl_entity_id entity, double *yaw)
{
    (void)world, (void)entity;
    *yaw = 90;
    return (tl_vec3){1, 0, 0};
}

tl_entity_id tl_room_view_driver(const tl_world *world, tl_entity_id entity)
{
    (void)world, (void)entity;
    return (tl_entity_id){0};
}

tl_entity_id tl_room_view_parent(const tl_world *world, tl_entity_id entity)
{
    return tl_room_view_driver(world, entity);
}

tl_entity_id tl_room_view_carrier(const tl_world *world, tl_entity_id entity)
{
    return tl_room_view_driver(world, entity);
}

tl_texts tl_room_view_tags(const tl_world *world, tl_entity_id entity)
{
    static const char *const tags[] = {"brave", "wet"};
    (void)world;
    return (tl_texts){tags, entity.slot == IDA ? TL_COUNT(tags) : 0};
}

bool tl_room_view_has_tag(const tl_world *world, tl_entity_id entity, const char *tag)
{
    return tl_texts_have(tl_room_view_tags(world, entity), tag);
}

tl_value tl_room_view_vars(const tl_world *world, tl_entity_id entity)
{
    static const tl_member vars[] = {
        {{.kind = TL_TEXT, .size = 3, .text = "air"}, {.kind = TL_INT, .integer = 9}},
        {{.kind = TL_TEXT, .size = 4, .text = "cold"}, {.kind = TL_BOOL, .boolean = true}}};
    (void)world;
    return (tl_value){
        .kind = TL_MAP, .size = entity.slot == POOL ? 0 : TL_COUNT(vars), .members = vars};
}

const tl_value *tl_room_view_var(const tl_world *world, tl_entity_id entity, const char *name)
{
    tl_value vars = tl_room_view_vars(world, entity);
    return tl_get(&vars, name);
}

uint64_t tl_room_view_tick(const tl_world *world)
{
    (void)world;
    return entry.tick;
}

double tl_room_view_unix_time(const tl_world *world)
{
    (void)world;
    return 1767225600.5;
}

double tl_world_tick_rate(const tl_world *world)
{
    (void)world;
    return 10;
}

bool tl_room_view_is_trigger(const tl_world *world, tl_entity_id entity)
{
    (void)world;
    return entity.slot == POOL;
}

uint64_t *tl_room_view_random(tl_world *world)
{
    return &world->random;
}

tl_entity_id tl_room_view_find(const tl_world *world, const char *name)
{
    (void)world;
    if (!strcmp(name, "pool"))
        return pool_scope.self;
    return strcmp(name, "ida") != 0 ? (tl_entity_id){0} : pool_scope.object;
}

bool tl_room_view_count(tl_world *world, tl_entity_id trigger, const char *tag, tl_occupancy *out)
{
    (void)trigger;
    *out = (tl_occupancy){1, !tag || tl_room_view_has_tag(world, pool_scope.object, tag)};
    return true;
}

void tl_room_view_each_inside(const tl_world *world, tl_entity_id trigger, const char *tag,
                              tl_entity_visitor *visit, void *context)
{
    (void)trigger;
    if (!tag || tl_room_view_has_tag(world, pool_scope.object, tag))
        visit(context, pool_scope.object);
}

bool tl_room_view_is_inside(const tl_world *world, tl_entity_id trigger, tl_entity_id object)
{
    return tl_room_view_is_trigger(world, trigger) && object.slot == IDA;
}

/* Runs a command's `lua` as a reaction would, so a failure of that does not fail the command. */
tl_status tl_room_view_command(tl_world *world, const tl_value *command, tl_error *err)
{
    const char *lua = tl_as_text(tl_get(command, "lua"));
    world->commands++;
    tl_status status = lua ? tl_script_run(world->script, lua, &pool_scope, err) : TL_OK;
    world->inner_failures += status != TL_OK;
    return status == TL_ERR_MEMORY ? status : TL_OK;
}

static void *resize(void *context, void *block, size_t size)
{
    tl_world *world = context;
    if (!size) {
        world->blocks -= block != NULL;
        free(block);
        return NULL;
    }
    if (++world->allocations == world->fail_at)
        return NULL;
    world->blocks += !block;
    return realloc(block, size);
}

bool open_room(unsigned long fail_at)
{
    room = (tl_world){.fail_at = fail_at};
    room.script = tl_script_create(&room, &(tl_allocator){resize, &room});
    return room.script;
}

void close_room(void)
{
    tl_script_destroy(room.script);
    room.script = NULL;
    ck_assert_int_eq(room.blocks, 0);
}

const char *run(const char *source)
{
    static tl_error err;
    tl_status status = tl_script_run(room.script, source, &pool_scope, &err);
    ck_assert(status == TL_OK || status == TL_ERR_SCRIPT);
    return status == TL_OK ? "" : err.message;
}

void expect_failure(const char *source, const char *cause)
{
    const char *message = run(source);
    const char *found = strstr(message, cause);
    /* The message ends by quoting the source, and a match in there proves nothing. */
    ck_assert_msg(found && found < strstr(message, ", in \""), "%s\ngave '%s', not '%s'", source,
                  message, cause);
    ck_assert(tl_utf8_valid(message, strlen(message)));
    EXPECT_RUNS("assert(1 + 1 == 2)");
}

static void set_up(void)
{
    ck_assert(open_room(0));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, close_room);
    add_language_tests(tests);
    add_budget_tests(tests);
}
