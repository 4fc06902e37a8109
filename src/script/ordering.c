/* Deterministic pairs, next and table.sort. Lua's own depend on addresses and on the clock. */
#include "script/sandbox.h"

enum { EMPTY_BYTES_PER_STEP = 1024 };

typedef bool precedes(lua_State *lua, int a, int b);

static int key_rank(lua_State *lua, int key)
{
    switch (lua_type(lua, key)) {
    case LUA_TNUMBER:
        return 0;
    case LUA_TSTRING:
        return 1;
    case LUA_TBOOLEAN:
        return 2 + lua_toboolean(lua, key);
    default:
        if (tl_proxy_at(lua, key).kind != TL_PROXY_ENTITY)
            luaL_error(lua, "only numbers, texts, booleans and entities have an order as keys");
        return 4;
    }
}

static bool key_precedes(lua_State *lua, int a, int b)
{
    int rank = key_rank(lua, a);
    if (rank != key_rank(lua, b))
        return rank < key_rank(lua, b);
    if (lua_islightuserdata(lua, a)) {
        tl_entity_id first = tl_proxy_at(lua, a).id;
        tl_entity_id second = tl_proxy_at(lua, b).id;
        int order = strcmp(tl_check_name(lua, first), tl_check_name(lua, second));
        /* An entity that has just despawned can share its name with a new one. */
        return order ? order < 0 : first.slot < second.slot;
    }
    return !lua_isboolean(lua, a) && lua_compare(lua, a, b, LUA_OPLT);
}

typedef struct sorter {
    lua_State *lua;
    int list, temporary;
    precedes *before;
} sorter;

/* A merge sort: stable, and safe with a comparison that contradicts itself. */
static void sort_range(const sorter *sort, lua_Integer first, lua_Integer end)
{
    lua_State *lua = sort->lua;
    if (end - first < 2)
        return;
    lua_Integer middle = first + (end - first) / 2;
    sort_range(sort, first, middle);
    sort_range(sort, middle, end);
    for (lua_Integer i = first; i < middle; i++) {
        lua_rawgeti(lua, sort->list, i);
        lua_rawseti(lua, sort->temporary, i - first + 1);
    }
    int top = lua_gettop(lua);
    for (lua_Integer left = first, right = middle, to = first; left < middle; to++) {
        lua_rawgeti(lua, sort->temporary, left - first + 1);
        lua_rawgeti(lua, sort->list, right);
        if (right < end && sort->before(lua, top + 2, top + 1)) {
            right++;
        } else {
            left++;
            lua_pop(lua, 1);
        }
        lua_rawseti(lua, sort->list, to);
        lua_settop(lua, top);
    }
}

static void sort_by(lua_State *lua, int list, precedes *before)
{
    lua_Unsigned size = lua_rawlen(lua, list);
    /* Charges by size alone, because Lua's initial order of keys differs between runs. */
    for (lua_Unsigned rest = size; rest > 1; rest /= 2)
        tl_lua_charge_scaled(lua, (double)size);
    sorter sort = {lua, lua_absindex(lua, list), lua_gettop(lua) + 1, before};
    lua_createtable(lua, (int)(size / 2), 0);
    sort_range(&sort, 1, (lua_Integer)size + 1);
    lua_pop(lua, 1);
}

void tl_sort_in_key_order(lua_State *lua, int list)
{
    sort_by(lua, list, key_precedes);
}

static bool user_precedes(lua_State *lua, int a, int b)
{
    if (lua_isnil(lua, 2))
        return lua_compare(lua, a, b, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, a);
    lua_pushvalue(lua, b);
    lua_call(lua, 2, 1);
    bool answer = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return answer;
}

int tl_lua_sort(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_isfunction(lua, 2), 2, "function");
    sort_by(lua, 1, user_precedes);
    return 0;
}

/* Lua also scans a table's empty slots and does not expose their number, so assume the worst. */
static void charge_traversal(lua_State *lua)
{
    tl_lua_charge(lua, (double)tl_lua_budget_of(lua)->usage.largest_block / EMPTY_BYTES_PER_STEP);
}

/* The keys of a list are known without sorting them. */
static bool is_list(lua_State *lua, int table, lua_Integer count)
{
    lua_Integer filled = 0;
    for (bool more = true; more && filled < count; filled += more) {
        more = lua_rawgeti(lua, table, filled + 1) != LUA_TNIL;
        lua_pop(lua, 1);
    }
    return filled == count;
}

void tl_sorted_keys_push(lua_State *lua, int table)
{
    charge_traversal(lua);
    lua_newtable(lua);
    int keys = lua_gettop(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, table);) {
        tl_lua_charge_scaled(lua, 1);
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, keys, ++count);
    }
    if (!is_list(lua, table, count)) {
        tl_sort_in_key_order(lua, keys);
        return;
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_pushinteger(lua, i);
        lua_rawseti(lua, keys, i);
    }
}

/* If the first argument is a vars or tags proxy, replaces it with a copy as a real table. */
static void ensure_table(lua_State *lua)
{
    tl_proxy proxy = tl_proxy_at(lua, 1);
    if (proxy.kind == TL_PROXY_VARS) {
        tl_value vars = tl_check_vars(lua, proxy.id);
        tl_value_push(lua, &vars);
        lua_replace(lua, 1);
    } else if (proxy.kind == TL_PROXY_TAGS) {
        tl_texts names = tl_check_tags(lua, proxy.id);
        lua_createtable(lua, 0, (int)names.count);
        for (uint32_t i = 0; i < names.count; i++) {
            lua_pushboolean(lua, true);
            lua_setfield(lua, -2, names.items[i]);
        }
        lua_replace(lua, 1);
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
}

static int next_pair(lua_State *lua)
{
    enum { TABLE = 1, KEYS, DONE };
    lua_Integer done = lua_tointeger(lua, lua_upvalueindex(DONE));
    while (lua_rawgeti(lua, lua_upvalueindex(KEYS), done + 1) != LUA_TNIL) {
        tl_lua_charge_scaled(lua, 1);
        lua_pushinteger(lua, ++done);
        lua_replace(lua, lua_upvalueindex(DONE));
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(TABLE)) != LUA_TNIL)
            return 2;
        lua_pop(lua, 2);
    }
    return 1;
}

int tl_lua_pairs(lua_State *lua)
{
    ensure_table(lua);
    lua_settop(lua, 1);
    tl_sorted_keys_push(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_pair, 3);
    return 1;
}

int tl_lua_next(lua_State *lua)
{
    enum { TABLE = 1, AFTER, BEST, KEY };
    ensure_table(lua);
    charge_traversal(lua);
    lua_settop(lua, AFTER);
    lua_settop(lua, KEY);
    /* Charge for all keys first, so that the cost is the same if an unorderable key raises. */
    for (; lua_next(lua, TABLE); lua_pop(lua, 1))
        tl_lua_charge_scaled(lua, 1);
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_pop(lua, 1)) {
        bool later = lua_isnil(lua, AFTER) || key_precedes(lua, AFTER, KEY);
        if (later && (lua_isnil(lua, BEST) || key_precedes(lua, KEY, BEST)))
            lua_copy(lua, KEY, BEST);
    }
    if (lua_isnil(lua, BEST))
        return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}
