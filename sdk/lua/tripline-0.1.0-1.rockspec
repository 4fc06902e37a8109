rockspec_format = "3.0"
package = "tripline"
version = "0.1.0-1"
-- For `luarocks make` in a checkout, which fetches no source.
source = {url = "file://."}
description = {summary = "Connects a LÖVE game to a Tripline server", labels = {"love"}}
dependencies = {"lua == 5.1", "lua-messagepack >= 0.5"}
build = {
    type = "builtin",
    copy_directories = {},
    modules = {
        ["tripline.init"] = "tripline/init.lua",
        ["tripline.codes"] = "tripline/codes.lua",
        ["tripline.connection"] = "tripline/connection.lua",
        ["tripline.dispatch"] = "tripline/dispatch.lua",
        ["tripline.failover"] = "tripline/failover.lua",
        ["tripline.known_state"] = "tripline/known_state.lua",
        ["tripline.node_list"] = "tripline/node_list.lua",
        ["tripline.path"] = "tripline/path.lua",
        ["tripline.pending_commands"] = "tripline/pending_commands.lua",
        ["tripline.position_sync"] = "tripline/position_sync.lua",
        ["tripline.session"] = "tripline/session.lua",
        ["tripline.subscriptions"] = "tripline/subscriptions.lua",
        ["tripline.types"] = "tripline/types.lua",
        ["tripline.view"] = "tripline/view.lua",
        ["tripline.wire"] = "tripline/wire.lua",
    },
}
