add_library(tl_saving STATIC saving.c changes.c)
target_link_libraries(tl_saving PUBLIC tl_any_command tl_proto_formats_msgpack)

tl_add_suite(state_save_and_load SOURCES save_and_load.c LIBRARIES tl_saving)
tl_add_suite(state_reload_and_restart SOURCES reload_and_restart.c LIBRARIES tl_saving)
tl_add_suite(state_sharing SOURCES sharing.c LIBRARIES tl_saving Threads::Threads)
