#include "common/joining.h"

tl_status tl_hello_check_fields_for_role(const tl_hello *hello, tl_error *err)
{
    bool spawns = hello->has_pos || hello->has_yaw || strcmp(hello->prefab, TL_PLAYER_PREFAB) != 0;
    if (hello->role != TL_ROLE_PLAYER && spawns)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: `prefab`, `pos` and `yaw` are for role player");
    if (hello->role == TL_ROLE_BACKEND && hello->resume)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: a backend resumes with `after`, not `resume`");
    if (hello->role != TL_ROLE_BACKEND && hello->after)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: `after` is for role backend");
    if (hello->viewpoint && hello->role != TL_ROLE_BACKEND)
        return tl_fail(err, TL_ERR_FORBIDDEN, "hello: `as` is for role backend");
    if (hello->viewpoint && hello->after)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: `as` cannot have `after`, because past views are not kept");
    if (hello->role == TL_ROLE_BACKEND && hello->incarnation && !hello->after)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: `incarnation` needs `after`");
    return TL_OK;
}

tl_status tl_hello_check_prefab(const tl_hello *hello, const tl_world *world, tl_error *err)
{
    const char *name = hello->prefab;
    const tl_value *prefab = tl_world_prefab(world, name);
    if (strcmp(name, TL_PLAYER_PREFAB) == 0 || tl_get_flag(prefab, "joinable"))
        return TL_OK;
    if (!prefab)
        return tl_fail(err, TL_ERR_BAD_VALUE, "no prefab is named %s", tl_quote(name).text);
    return tl_fail(err, TL_ERR_FORBIDDEN, "prefab %s does not have `joinable: true`",
                   tl_quote(name).text);
}

bool tl_hello_has_new_token(const tl_hello *hello)
{
    return hello->has_valid_token && (hello->vars || !hello->resume);
}

tl_start_def tl_hello_start_def(const tl_hello *hello, bool is_trusted)
{
    return (tl_start_def){hello->name,
                          hello->prefab,
                          .tags = hello->tags.items,
                          .tag_count = hello->tags.count,
                          .granted_pos = hello->pos_from_token ? &hello->pos : NULL,
                          .requested_pos = hello->has_pos ? &hello->pos : NULL,
                          .requested_yaw = hello->has_yaw ? &hello->yaw : NULL,
                          .is_trusted = is_trusted};
}

void tl_hello_set_start(tl_hello *hello, const tl_start *start)
{
    hello->has_pos = start->source != TL_START_NOWHERE;
    hello->pos = start->pos;
    /* Without a yaw, the world restores the whole rotation that it remembers. */
    hello->has_yaw =
        start->source == TL_START_SPAWN_POINT || (hello->has_yaw && start->yaw == hello->yaw);
    hello->yaw = start->yaw;
}

tl_viewer_def tl_hello_viewer_def(const tl_hello *hello, const char *entity_name, bool spawns,
                                  tl_world *world, tl_arena *arena)
{
    tl_viewer_def def = {.name = entity_name,
                         .is_joining = spawns,
                         .has_new_token =
                             tl_hello_has_new_token(hello) && hello->role == TL_ROLE_PLAYER,
                         .pos = hello->has_pos ? &hello->pos : NULL,
                         .team = hello->team};
    if (spawns && !def.team)
        def.team = tl_world_starting_team(world, hello->name, hello->prefab, arena);
    return def;
}

tl_value tl_hello_join_fields(const tl_hello *hello, const char *entity_name, bool resumed,
                              tl_arena *arena)
{
    tl_value fields =
        TL_MAP_OF(arena, {"name", tl_text(entity_name)}, {"prefab", tl_text(hello->prefab)});
    if (hello->name)
        tl_map_add(arena, &fields, "account", tl_text(hello->name));
    if (hello->has_pos)
        tl_map_add(arena, &fields, "pos", tl_vector(arena, hello->pos));
    if (hello->has_yaw)
        tl_map_add(arena, &fields, "yaw", tl_float(hello->yaw));
    if (hello->tags.count > 0)
        tl_map_add(arena, &fields, "tags", tl_texts_to_list(arena, hello->tags));
    if (hello->vars)
        tl_map_add(arena, &fields, "vars", *hello->vars);
    if (hello->team)
        tl_map_add(arena, &fields, "team", tl_text(hello->team));
    if (hello->role == TL_ROLE_OBSERVER)
        tl_map_add(arena, &fields, "observer", tl_bool(true));
    if (resumed)
        tl_map_add(arena, &fields, "resumed", tl_bool(true));
    return fields;
}
