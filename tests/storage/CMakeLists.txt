foreach(subject deleting lost_writes)
  tl_add_suite(storage_${subject} SOURCES ${subject}.c LIBRARIES tl_server_cli)
endforeach()

# These are loaded before a sanitizer is ready.
foreach(module faulty_disk stepped_clock)
  add_library(${module} MODULE ${module}.c)
  target_compile_options(${module} PRIVATE -fno-sanitize=all)
  target_link_options(${module} PRIVATE -fno-sanitize=all)
  set_target_properties(${module} PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                             ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
target_compile_definitions(stepped_clock PRIVATE _GNU_SOURCE)

foreach(subject clock denials disk folder real_time soak recovery)
  tl_add_python_test(storage_${subject} test_${subject}.py)
endforeach()

add_dependencies(thread_tests test_storage_deleting test_storage_lost_writes
                 faulty_disk stepped_clock)
set_tests_properties(storage_deleting storage_lost_writes storage_disk storage_recovery
                     PROPERTIES LABELS threads)
