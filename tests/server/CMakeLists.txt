tl_add_suite(server_parts SOURCES parts.c LIBRARIES tl_server_parts)
tl_add_suite(server_datagram SOURCES datagram.c LIBRARIES tl_server_parts)

if(TARGET tl_serve)
  foreach(subject audiences joining lifecycle limits rooms subscribe)
    tl_add_python_test(serve_${subject} test_${subject}.py)
  endforeach()
  # `./dev test` runs these under ThreadSanitizer too.
  set_tests_properties(server_parts serve_lifecycle serve_rooms PROPERTIES LABELS threads)
endif()
