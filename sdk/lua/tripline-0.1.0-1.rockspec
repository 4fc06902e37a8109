rockspec_format = "3.0"
package = "tripline"
version = "0.1.0-1"
-- For `luarocks make` in a checkout, which fetches no source.
source = {url = "file://."}
description = {summary = "Connects a LÖVE game to a Tripline server", labels = {"love"}}
dependencies = {"lua == 5.1"}
build = {
    type = "builtin",
    copy_directories = {},
    modules = {
        ["tripline.init"] = "tripline/init.lua",
        ["tripline.calls"] = "tripline/calls.lua",
        ["tripline.create_client"] = "tripline/create_client.lua",
        ["tripline.declarations"] = "tripline/declarations.lua",
        ["tripline.extract"] = "tripline/extract.lua",
        ["tripline.library"] = "tripline/library.lua",
        ["tripline.move_throttle"] = "tripline/move_throttle.lua",
        ["tripline.poses"] = "tripline/poses.lua",
        ["tripline.status"] = "tripline/status.lua",
        ["tripline.system"] = "tripline/system.lua",
        ["tripline.types"] = "tripline/types.lua",
        ["tripline.values"] = "tripline/values.lua",
        ["tripline.view"] = "tripline/view.lua",
    },
}
