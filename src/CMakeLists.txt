# The simulation's folders, from the bottom up.
tl_add_folder(src/support USES proto/formats/msgpack)
tl_add_folder(src/geometry USES proto/schema LINKS m)
tl_add_folder(src/grid USES src/geometry src/support)
target_include_directories(tl_src_grid SYSTEM PUBLIC ${CGLM_INCLUDE_DIRS}) # its inline functions
tl_add_folder(src/host USES proto/schema LINKS m)
tl_add_folder(src/world USES src/grid src/host)
tl_add_folder(src/space USES src/world)
tl_add_folder(src/motion USES src/space)
tl_add_folder(src/script USES src/space LINKS PkgConfig::LUA)
tl_add_folder(src/rules USES src/motion src/script)
tl_add_folder(src/definition USES level src/rules)
tl_add_folder(src/commands USES src/definition)
tl_add_folder(src/state/codec USES src/definition)
tl_add_folder(src/absent USES src/commands src/state/codec)
tl_add_folder(src/tick USES src/absent)
tl_add_folder(src/state USES src/absent)
tl_add_folder(src/state/restart USES src/state)
tl_add_folder(src/interest USES src/definition)
tl_add_folder(src/api USES src/state)
tl_add_folder(src/reload USES src/api)

# The whole simulation.
tl_add_folder(src USES src/interest src/reload src/state/restart src/tick)
