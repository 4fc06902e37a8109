add_library(tl_keeping STATIC keeping.c)
target_link_libraries(tl_keeping PUBLIC tl_any_command tl_msgpack)

tl_add_suite(state_stories SOURCES stories.c LIBRARIES tl_keeping)
tl_add_suite(state_changes SOURCES changes.c LIBRARIES tl_keeping)
