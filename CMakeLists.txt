cmake_minimum_required(VERSION 3.18)

file(STRINGS include/tripline/core.h version_line REGEX "define TL_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(tripline VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" tl_top_level)

option(TRIPLINE_SDK_ONLY "Build only the client SDK, which needs ENet and msgpack-c" OFF)
option(TRIPLINE_INSTALL "Give `cmake --install` our files" ${tl_top_level})
option(TRIPLINE_PACKAGE "Let CPack make a .deb, which also has files in /etc" OFF)
option(TRIPLINE_TESTS "Build the tests" ${tl_top_level})
option(TRIPLINE_BENCH "Build the benchmarks" OFF)
option(TRIPLINE_WERROR "Treat compiler warnings as errors" OFF)
set(TRIPLINE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(client)
if(NOT TRIPLINE_SDK_ONLY)
  add_subdirectory(src)
  add_subdirectory(server)
endif()

include(cmake/Libraries.cmake)
if(TRIPLINE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(TRIPLINE_PACKAGE)
  include(cmake/Package.cmake)
endif()

if(TRIPLINE_TESTS AND NOT TRIPLINE_SDK_ONLY)
  enable_testing()
  add_subdirectory(tests)
endif()

if(TRIPLINE_BENCH)
  add_subdirectory(tests/bench)
endif()
