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
        ["tripline.facts"] = "tripline/facts.lua",
        ["tripline.hearing"] = "tripline/hearing.lua",
        ["tripline.link"] = "tripline/link.lua",
        ["tripline.motion"] = "tripline/motion.lua",
        ["tripline.nodes"] = "tripline/nodes.lua",
        ["tripline.outbox"] = "tripline/outbox.lua",
        ["tripline.session"] = "tripline/session.lua",
        ["tripline.tour"] = "tripline/tour.lua",
        ["tripline.types"] = "tripline/types.lua",
        ["tripline.wire"] = "tripline/wire.lua",
        ["tripline.wishes"] = "tripline/wishes.lua",
    },
}
