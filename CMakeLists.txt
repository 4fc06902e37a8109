cmake_minimum_required(VERSION 3.18)

file(STRINGS proto/include/tripline/core.h version_line REGEX "define TL_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(tripline VERSION ${version} LANGUAGES C)

option(TRIPLINE_TESTS "Build the tests" ON)
option(TRIPLINE_BENCH "Build the benchmarks" OFF)
option(TRIPLINE_WERROR "Treat compiler warnings as errors" OFF)
set(TRIPLINE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(src)
add_subdirectory(server)
add_subdirectory(client)

if(TRIPLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TRIPLINE_BENCH)
  add_subdirectory(tests/bench)
endif()
