add_library(tl_test_world STATIC fixture.c)
target_link_libraries(tl_test_world PUBLIC tl_test_main tl_src tl_level tl_proto_formats_json)

tl_add_suite(triggers SOURCES triggers.c LIBRARIES tl_test_world)
tl_add_suite(focus SOURCES focus.c LIBRARIES tl_test_world)
tl_add_suite(focus_work SOURCES focus_work.c LIBRARIES tl_test_world)
tl_add_suite(recent_poses SOURCES recent_poses.c LIBRARIES tl_test_world)
tl_add_suite(groups SOURCES groups.c LIBRARIES tl_test_world)
tl_add_suite(idempotency SOURCES idempotency.c LIBRARIES tl_test_world)
tl_add_suite(moved_names SOURCES moved_names.c LIBRARIES tl_test_world)
tl_add_suite(restart SOURCES restart.c LIBRARIES tl_test_world)
tl_add_suite(space SOURCES space.c LIBRARIES tl_test_world tl_src_geometry)
tl_add_suite(solids SOURCES solids.c LIBRARIES tl_test_world)
tl_add_suite(move_all SOURCES move_all.c
             LIBRARIES tl_src tl_level tl_proto_formats_json Threads::Threads)
add_dependencies(thread_tests test_move_all)
set_tests_properties(move_all PROPERTIES LABELS threads)

add_executable(embed ${PROJECT_SOURCE_DIR}/examples/embed.c)
target_link_libraries(embed PRIVATE tripline::tripline)
set_target_properties(embed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME embed COMMAND embed)
set_tests_properties(embed PROPERTIES PASS_REGULAR_EXPRESSION
  "^ann enter porch at x = -2.0\nann exit porch at x = 2.0\n$")
