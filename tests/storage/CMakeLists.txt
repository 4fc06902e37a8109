tl_add_suite(storage_deleting SOURCES deleting.c
             LIBRARIES tl_serve tl_store tl_json tl_token PkgConfig::SODIUM)

# It is loaded before a sanitizer is ready.
add_library(faulty_disk MODULE faulty_disk.c)
target_compile_options(faulty_disk PRIVATE -fno-sanitize=all)
target_link_options(faulty_disk PRIVATE -fno-sanitize=all)
set_target_properties(faulty_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                             ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

foreach(subject disk folder ledger recovery)
  tl_add_python_test(storage_${subject} test_${subject}.py)
endforeach()

add_dependencies(thread_tests test_storage_deleting faulty_disk)
set_tests_properties(storage_deleting storage_disk storage_recovery PROPERTIES LABELS threads)
