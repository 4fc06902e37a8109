pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(tl_test_main STATIC support/main.c)
target_include_directories(tl_test_main PUBLIC .)
target_compile_definitions(tl_test_main PUBLIC TL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tl_test_main PUBLIC PkgConfig::CHECK)

# A Check program, whose sources define add_tests() of support/suite.h.
function(tl_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${suite_SOURCES})
  target_link_libraries(test_${name} PRIVATE tl_test_main ${suite_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# Debian's python3-enet is only for the system's Python, which need not be the first on the PATH.
find_program(TRIPLINE_PYTHON python3 HINTS /usr/bin REQUIRED)

# A unittest file, or the classes of it that follow. It finds the programs in $TRIPLINE_BIN.
# A folder whose tests need large downloads sets tl_test_group, and only `ctest -C GROUP` runs them.
function(tl_add_python_test name file)
  add_test(NAME ${name} CONFIGURATIONS ${tl_test_group}
           COMMAND ${TRIPLINE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
  if(tl_test_group)
    set_tests_properties(${name} PROPERTIES LABELS ${tl_test_group})
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "TRIPLINE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

# Each subject has a folder.
file(GLOB subjects CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER subjects EXCLUDE REGEX "/bench/CMakeLists.txt$")
foreach(subject ${subjects})
  get_filename_component(folder ${subject} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
