/* The globals through which Lua reads its scope, queries the room and runs commands. */
#include "script/sandbox.h"

#include <math.h>

enum { STEPS_PER_COMMAND = 50 };

typedef enum variable {
    SELF,
    OBJECT,
    COLLIDER,
    TARGET,
    EVENT,
    TIME,
    UNIX_TIME,
    TICK,
    SINCE
} variable;

static const char *const variable_names[] = {"self", "object",    "collider", "target", "event",
                                             "time", "unix_time", "tick",     "since"};

static void convert_to_position(lua_State *lua, const tl_value *event, const char *key)
{
    const tl_value *list = tl_get(event, key);
    if (!list || list->kind != TL_LIST || list->size != 3)
        return;
    const tl_value *at = list->items;
    tl_position_push(
        lua, (tl_vec3){tl_as_number(at, 0), tl_as_number(at + 1, 0), tl_as_number(at + 2, 0)});
    lua_setfield(lua, -2, key);
}

/* Pushes the call's own copy of the event, so writing to it affects nothing else. */
static void push_event(lua_State *lua, tl_script_call *call)
{
    tl_script *script = tl_script_of(lua);
    if (call->has_event || !call->scope->event) {
        lua_rawgetp(lua, LUA_REGISTRYINDEX, call);
        return;
    }
    tl_value event = tl_event_to_value(script->arena, call->scope->event);
    tl_abort_if_arena_failed(lua);
    tl_value_push(lua, &event);
    convert_to_position(lua, &event, "pos");
    convert_to_position(lua, &event, "velocity");
    convert_to_position(lua, &event, "dir");
    lua_pushvalue(lua, -1);
    /* Whether the registry must grow depends on earlier calls, so this is not charged. */
    script->budget.running = false;
    lua_rawsetp(lua, LUA_REGISTRYINDEX, call);
    script->budget.running = true;
    call->has_event = true;
}

static void push_since(lua_State *lua, double since)
{
    if (isfinite(since))
        tl_room_view_tick(tl_script_of(lua)->world); /* from then on, it changes with the tick */
    lua_pushnumber(lua, since);
}

static void push_variable(lua_State *lua, variable which)
{
    tl_script *script = tl_script_of(lua);
    const tl_script_scope *scope = script->call->scope;
    const tl_entity_id entities[] = {scope->self, scope->object, scope->collider, scope->target};
    if (which <= TARGET)
        tl_entity_push(lua, entities[which]);
    else if (which == EVENT)
        push_event(lua, script->call);
    else if (which == TIME)
        lua_pushnumber(lua, (double)tl_room_view_tick(script->world) /
                                tl_world_tick_rate(script->world));
    else if (which == UNIX_TIME)
        lua_pushnumber(lua, tl_room_view_unix_time(script->world));
    else if (which == TICK)
        lua_pushinteger(lua, (lua_Integer)tl_room_view_tick(script->world));
    else if (scope->since)
        push_since(lua, *scope->since);
    else
        lua_pushnil(lua);
}

int tl_global_get(lua_State *lua)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, TL_SLOT_GLOBALS);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) == LUA_TNUMBER)
        push_variable(lua, (variable)lua_tointeger(lua, -1));
    return 1;
}

/* Reads an argument that is an entity or a name. An unknown name gives the zero id. */
static tl_entity_id entity_argument(lua_State *lua, int index)
{
    if (lua_type(lua, index) == LUA_TSTRING)
        return tl_room_view_find(tl_script_of(lua)->world, lua_tostring(lua, index));
    tl_proxy proxy = tl_proxy_at(lua, index);
    luaL_argexpected(lua, proxy.kind == TL_PROXY_ENTITY, index, "entity or name");
    return proxy.id;
}

static tl_entity_id existing_argument(lua_State *lua, int index)
{
    tl_entity_id id = entity_argument(lua, index);
    if (!id.slot && !id.generation)
        luaL_error(lua, "no entity is named %s", tl_quote(lua_tostring(lua, index)).text);
    return id;
}

static tl_entity_id trigger_argument(lua_State *lua)
{
    tl_entity_id id = existing_argument(lua, 1);
    if (!tl_room_view_is_trigger(tl_script_of(lua)->world, id))
        luaL_error(lua, "%s is not a trigger", tl_quote(tl_check_name(lua, id)).text);
    return id;
}

static int find_entity(lua_State *lua)
{
    tl_entity_push(lua, lua_isnil(lua, 1) ? (tl_entity_id){0} : entity_argument(lua, 1));
    return 1;
}

static int is_inside(lua_State *lua)
{
    tl_entity_id trigger = trigger_argument(lua);
    tl_entity_id object = entity_argument(lua, 2);
    lua_pushboolean(lua, (object.slot || object.generation) &&
                             tl_room_view_is_inside(tl_script_of(lua)->world, trigger, object));
    return 1;
}

/* Both count and objects cost a step for each object in the trigger. Scripts and their replays can
 * see the budget, so it does not follow how fast they are. */
static uint32_t count_inside(lua_State *lua, tl_entity_id trigger, const char *tag)
{
    tl_occupancy occupancy;
    if (!tl_room_view_count(tl_script_of(lua)->world, trigger, tag, &occupancy))
        tl_lua_abort(lua, TL_ERR_MEMORY, "out of memory");
    tl_lua_charge(lua, occupancy.all);
    return occupancy.matching;
}

static int count_objects(lua_State *lua)
{
    tl_entity_id trigger = trigger_argument(lua);
    lua_pushinteger(lua, count_inside(lua, trigger, luaL_optstring(lua, 2, NULL)));
    return 1;
}

typedef struct object_list {
    lua_State *lua; /* the list is on top of its stack */
    lua_Integer count;
} object_list;

static void append_object(void *context, tl_entity_id id)
{
    object_list *list = context;
    tl_entity_push(list->lua, id);
    lua_rawseti(list->lua, -2, ++list->count);
}

static int list_objects(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_newtable(lua);
    tl_entity_id trigger = trigger_argument(lua);
    const char *tag = luaL_optstring(lua, 2, NULL);
    tl_room_view_each_inside(tl_script_of(lua)->world, trigger, tag, append_object,
                             &(object_list){.lua = lua});
    count_inside(lua, trigger, tag);
    tl_sort_in_key_order(lua, 3);
    return 1;
}

/* Returns false for an entity that has no position. */
static bool position_argument(lua_State *lua, int index, tl_vec3 *out)
{
    const tl_vec3 *pos = tl_position_at(lua, index);
    if (pos) {
        *out = *pos;
        return true;
    }
    if (lua_istable(lua, index)) {
        double *axes[] = {&out->x, &out->y, &out->z};
        for (int axis = 0; axis < 3; axis++) {
            bool is_number = lua_rawgeti(lua, index, axis + 1) == LUA_TNUMBER;
            luaL_argcheck(lua, is_number, index, "a position is a list of three numbers");
            *axes[axis] = lua_tonumber(lua, -1);
            lua_pop(lua, 1);
        }
        return true;
    }
    tl_entity_id id = existing_argument(lua, index);
    tl_check_name(lua, id);
    return tl_room_view_position(tl_script_of(lua)->world, id, out);
}

static int measure_distance(lua_State *lua)
{
    tl_vec3 a, b;
    bool a_is_placed = position_argument(lua, 1, &a);
    bool b_is_placed = position_argument(lua, 2, &b);
    double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    lua_pushnumber(lua, a_is_placed && b_is_placed ? sqrt(x * x + y * y + z * z) : HUGE_VAL);
    return 1;
}

/* A table cannot hold nil, so a `set` without a value is how Lua unsets a var. */
static void add_null_value(tl_arena *arena, tl_value *command)
{
    const char *op = tl_get_text(command, "op");
    if (op && !strcmp(op, "set") && !tl_get(command, "value"))
        tl_map_add(arena, command, "value", tl_null());
}

static int run_command(lua_State *lua)
{
    tl_script *script = tl_script_of(lua);
    if (script->call->kind != TL_LUA_SCRIPT)
        return luaL_error(lua, "command{} is for scripts; an expression can change nothing");
    luaL_checktype(lua, 1, LUA_TTABLE);
    tl_lua_charge(lua, STEPS_PER_COMMAND);
    tl_arena_mark mark = tl_arena_save(script->arena);
    tl_value command = tl_value_at(lua, 1);
    add_null_value(script->arena, &command);
    tl_abort_if_arena_failed(lua);
    tl_error err = {{0}};
    tl_status status = tl_room_view_command(script->world, &command, &err);
    tl_abort_if_arena_failed(lua);
    tl_arena_rewind(script->arena, mark);

    if (status == TL_ERR_MEMORY || status == TL_ERR_REACTION_LOOP)
        return tl_lua_abort(lua, status, err.message);
    tl_lua_check_abort(lua);
    if (status != TL_OK)
        return luaL_error(lua, "%s: %s", tl_status_name(status), err.message);
    return 0;
}

void tl_globals_open(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"entity", find_entity},
                                         {"inside", is_inside},
                                         {"objects", list_objects},
                                         {"count", count_objects},
                                         {"distance", measure_distance},
                                         {"command", run_command},
                                         {0}};
    lua_rawgeti(lua, LUA_REGISTRYINDEX, TL_SLOT_GLOBALS);
    luaL_setfuncs(lua, functions, 0);
    tl_proxy_push(lua, TL_PROXY_VARS, (tl_entity_id){0});
    lua_setfield(lua, -2, "world");
    /* A number in the globals table selects a scope variable, which is computed when it is read. */
    for (size_t i = 0; i < TL_COUNT(variable_names); i++) {
        lua_pushinteger(lua, (lua_Integer)i);
        lua_setfield(lua, -2, variable_names[i]);
    }
    lua_pop(lua, 1);

    lua_newtable(lua);
    lua_pushcfunction(lua, tl_global_get);
    lua_setfield(lua, -2, "__index");
    lua_rawseti(lua, LUA_REGISTRYINDEX, TL_SLOT_SCRIPT_ENV);
}
