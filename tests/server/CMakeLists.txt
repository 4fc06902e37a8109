tl_add_suite(server_parts SOURCES parts.c LIBRARIES tl_server_transport)
tl_add_suite(server_datagram SOURCES datagram.c LIBRARIES tl_server_transport_udp)
tl_add_suite(server_budgets SOURCES budgets.c LIBRARIES tl_server_room tl_src tl_level)

foreach(subject audiences deleting joining kicking lifecycle limits moving reloading remembering
                resuming rooms subscribe wrong_file)
  tl_add_python_test(serve_${subject} test_${subject}.py)
endforeach()

# `./dev test` also builds this target with ThreadSanitizer, and runs the tests with this label.
add_custom_target(thread_tests DEPENDS test_server_parts tripline_program)
set_tests_properties(server_parts serve_joining serve_lifecycle serve_reloading serve_rooms
                     PROPERTIES LABELS threads)
