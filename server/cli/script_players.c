#include "cli/script_players.h"

#include "common/joining.h"
#include "common/memory.h"
#include "common/packets.h"

const tl_script_player *tl_script_player_named(const tl_script_players *self, const char *name)
{
    return tl_name_map_get(&self->by_name, name);
}

static uint64_t new_sender_id(tl_script_players *self)
{
    return TL_SCRIPT_BACKEND + ++self->connections;
}

/* The connection replaces any earlier one of that name. */
static const tl_script_player *add_connection(tl_script_players *self, const char *name,
                                              tl_script_player connection)
{
    tl_script_player *player = tl_name_map_get(&self->by_name, name);
    if (!player) {
        player = TL_NEW(tl_script_player, 1);
        player->name = tl_strdup(name);
        tl_name_map_put(&self->by_name, player->name, player);
        TL_PUSH(self->all, player);
    }
    tl_viewer_destroy(self->world, player->viewer);
    connection.sender.player = connection.name = player->name;
    *player = connection;
    return player;
}

static tl_status read_hello(const tl_value *given, tl_arena *arena, tl_hello *out, tl_error *err)
{
    tl_checker checker = {.arena = arena};
    if (!tl_hello_read(&checker, given, out))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    if (!out->name || out->role == TL_ROLE_BACKEND)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: a script joins players and observers, by their `name`");
    if (out->token)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: a script has no tokens; give `pos`, `tags`, `team` and `vars` here");
    return TL_OK;
}

static tl_status check_may_join(const tl_script_players *self, const tl_hello *hello,
                                tl_arena *arena, tl_error *err)
{
    tl_status status = tl_hello_check_fields_for_role(hello, err);
    if (status == TL_OK)
        status = tl_hello_check_prefab(hello, self->world, err);
    if (status != TL_OK || hello->role == TL_ROLE_OBSERVER)
        return status;
    const char *name = tl_world_player_name(self->world, hello->name, hello->prefab, arena);
    if (strcmp(name, hello->name) != 0)
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                       tl_quote(hello->name).text);
    return TL_OK;
}

static tl_status choose_start(tl_world *world, tl_hello *hello, tl_error *err)
{
    const tl_start_def def = tl_hello_start_def(hello, true);
    tl_start start;
    tl_status status = tl_world_choose_start(world, &def, &start, err);
    if (status == TL_OK)
        tl_hello_set_start(hello, &start);
    return status;
}

/* The snapshot is taken before the join, so that the player hears its own arrival as events. */
static tl_status admit(tl_script_players *self, const tl_hello *hello, tl_arena *arena,
                       tl_value *snapshot, tl_error *err)
{
    tl_world *world = self->world;
    bool spawns = hello->role == TL_ROLE_PLAYER;
    tl_viewer_def def = tl_hello_viewer_def(hello, hello->name, spawns, world, arena);
    tl_script_player connection = {.sender = {new_sender_id(self), .observer = !spawns},
                                   .viewer = tl_viewer_create(world, &def),
                                   .event_kinds = hello->events};
    if (!connection.viewer)
        return tl_fail(err, TL_ERR_MEMORY, "the world ran out of memory");
    tl_viewer_set_filtered(connection.viewer, tl_kinds_omit_view_changes(hello->events));
    if (snapshot) {
        tl_value borrowed = tl_world_snapshot(world, arena, connection.viewer);
        *snapshot = tl_value_copy(arena, &borrowed);
    }
    tl_value fields = tl_hello_join_fields(hello, hello->name, false, arena);
    tl_status status = tl_world_join(world, &fields, connection.sender.id, err);
    if (status == TL_OK)
        add_connection(self, hello->name, connection);
    else
        tl_viewer_destroy(world, connection.viewer);
    return status;
}

tl_status tl_script_players_join(tl_script_players *self, const tl_value *given, tl_arena *arena,
                                 tl_value *snapshot, tl_error *err)
{
    tl_hello hello;
    tl_status status = read_hello(given, arena, &hello, err);
    if (status == TL_OK)
        status = check_may_join(self, &hello, arena, err);
    if (status == TL_OK && hello.role == TL_ROLE_PLAYER)
        status = choose_start(self->world, &hello, err);
    return status == TL_OK ? admit(self, &hello, arena, snapshot, err) : status;
}

static tl_status find_player(tl_script_players *self, const char *name,
                             const tl_script_player **out, tl_error *err)
{
    if (!name)
        return tl_fail(err, TL_ERR_BAD_VALUE, "`as` must be a player's name");
    if ((*out = tl_script_player_named(self, name)))
        return (*out)->viewer
                   ? TL_OK
                   : tl_fail(err, TL_ERR_FORBIDDEN, "`as`: %s was kicked, and needs a new `hello`",
                             tl_quote(name).text);
    if (!tl_world_find(self->world, name).generation)
        return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "`as`: %s has not joined with a `hello`",
                       tl_quote(name).text);
    tl_viewer *viewer = tl_viewer_create(self->world, &(tl_viewer_def){.name = name});
    if (!viewer)
        return tl_fail(err, TL_ERR_MEMORY, "the world ran out of memory");
    *out = add_connection(self, name,
                          (tl_script_player){.sender.id = new_sender_id(self),
                                             .viewer = viewer,
                                             .event_kinds = TL_DEFAULT_EVENTS});
    return TL_OK;
}

/* A script cannot listen for `teleported`, so a player's move has the current epoch by default. */
static tl_value with_epoch(const tl_world *world, tl_value command, const char *player,
                           tl_arena *arena)
{
    tl_op op = tl_op_of(&command);
    if ((op == TL_OP_MOVE || tl_is_press(op)) && !tl_get(&command, "epoch"))
        tl_map_add(arena, &command, "epoch",
                   tl_int(tl_world_epoch(world, tl_world_find(world, player))));
    return command;
}

static tl_status check_command(tl_world *world, const tl_script_player *player,
                               const tl_value *command, tl_arena *arena, tl_error *err)
{
    tl_command fields;
    tl_status status = tl_world_check_command(world, command, &player->sender, arena, &fields, err);
    if (status == TL_OK && fields.target)
        status = tl_viewer_check_name(world, player->viewer, fields.target, err);
    return status;
}

tl_status tl_script_players_submit(tl_script_players *self, const tl_value *given, tl_arena *arena,
                                   tl_error *err)
{
    const tl_script_player *player = NULL;
    tl_value command = tl_map_without(arena, given, "as");
    tl_status status = find_player(self, tl_get_text(given, "as"), &player, err);
    if (player && status == TL_OK) {
        command = with_epoch(self->world, command, player->name, arena);
        status = check_command(self->world, player, &command, arena, err);
    }
    if (player && status == TL_OK)
        return tl_world_submit(self->world, &command, &player->sender, err);
    tl_world_refuse(self->world, player && player->viewer ? player->sender.id : TL_SCRIPT_BACKEND,
                    tl_command_ref(given), status, err->message);
    return status;
}

void tl_script_players_disconnect(tl_script_players *self, const char *name)
{
    tl_script_player *player = tl_name_map_get(&self->by_name, name);
    tl_viewer_destroy(self->world, player->viewer);
    player->viewer = NULL;
}

void tl_script_players_release(tl_script_players *self)
{
    tl_name_map_release(&self->by_name);
    for (size_t i = 0; i < self->all.count; i++) {
        tl_viewer_destroy(self->world, self->all.items[i]->viewer);
        free(self->all.items[i]->name);
        free(self->all.items[i]);
    }
    free(self->all.items);
}
