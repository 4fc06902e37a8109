add_library(tl_saving STATIC saving.c changes.c)
target_link_libraries(tl_saving PUBLIC tl_any_command tl_proto_formats_msgpack)

tl_add_suite(state_save_and_load SOURCES save_and_load.c LIBRARIES tl_saving)
tl_add_suite(state_reload_and_restart SOURCES reload_and_restart.c LIBRARIES tl_saving)
tl_add_suite(state_sharing SOURCES sharing.c LIBRARIES tl_saving)
tl_add_suite(template_memory SOURCES template_memory.c street.c LIBRARIES tl_saving)
tl_add_suite(template_threads SOURCES template_threads.c street.c
             LIBRARIES tl_saving Threads::Threads)
add_dependencies(thread_tests test_template_threads)
set_tests_properties(template_threads PROPERTIES LABELS threads)

add_executable(rooms_example ${PROJECT_SOURCE_DIR}/examples/rooms.c)
target_link_libraries(rooms_example PRIVATE tripline::tripline)
set_target_properties(rooms_example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME rooms_example COMMAND rooms_example)
set_tests_properties(rooms_example PROPERTIES PASS_REGULAR_EXPRESSION "^room 1: ann entered porch\n$")
