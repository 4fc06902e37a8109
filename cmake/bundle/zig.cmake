# The toolchain of `./dev cross`: zig's C compiler, for the platform in TRIPLINE_PLATFORM. Each
# target names the oldest system that the library runs on.
set(windows-x64 Windows x86_64 windows-gnu)
set(linux-x64 Linux x86_64 linux-gnu.2.17)
set(linux-arm64 Linux aarch64 linux-gnu.2.17)
set(macos-x64 Darwin x86_64 macos.10.13)
set(macos-arm64 Darwin aarch64 macos.11.0)
if(NOT DEFINED ${TRIPLINE_PLATFORM})
  message(FATAL_ERROR "no platform is named '${TRIPLINE_PLATFORM}'")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TRIPLINE_PLATFORM)

list(GET ${TRIPLINE_PLATFORM} 0 CMAKE_SYSTEM_NAME)
list(GET ${TRIPLINE_PLATFORM} 1 CMAKE_SYSTEM_PROCESSOR)
list(GET ${TRIPLINE_PLATFORM} 2 system)
set(triple ${CMAKE_SYSTEM_PROCESSOR}-${system})

find_program(TRIPLINE_ZIG zig REQUIRED)
set(CMAKE_C_COMPILER ${TRIPLINE_ZIG} cc -target ${triple})
set(CMAKE_C_ARCHIVE_CREATE "\"${TRIPLINE_ZIG}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "${CMAKE_C_ARCHIVE_CREATE}")
set(CMAKE_C_ARCHIVE_FINISH "")

# Zig links in parts of MinGW's runtime, and mathematical functions that it has from musl.
execute_process(COMMAND ${TRIPLINE_ZIG} env OUTPUT_VARIABLE zig_env
                WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
string(REGEX MATCH "lib_dir = \"([^\"]+)" zig_env "${zig_env}")
get_filename_component(libc ${CMAKE_MATCH_1}/libc ABSOLUTE BASE_DIR ${CMAKE_CURRENT_BINARY_DIR})
set(TRIPLINE_RUNTIME_LICENCES ${libc}/mingw/COPYING ${libc}/musl/COPYRIGHT)

set(CMAKE_INSTALL_NAME_TOOL false) # CMake wants one for macOS, but has no name to change.

# Zig builds its runtime anew for each mode, so CMake's probes are optimised and stripped too.
set(CMAKE_C_FLAGS_INIT "-O2 -g0 -s -fstack-protector-strong -Wno-unused-command-line-argument")

# For each file, `zig cc` starts a second process, `zig clang`. Learning that command once and running
# it directly saves much of the time. Zig prints it only for a file that is new to it, and without
# quotes, so with a space in a path the slower way remains.
string(RANDOM unique)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.c "/* ${unique} */")
separate_arguments(flags UNIX_COMMAND ${CMAKE_C_FLAGS_INIT})
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env ZIG_VERBOSE_CC=1 ${TRIPLINE_ZIG} cc -target ${triple} ${flags}
          -fPIC -c probe.c -o probe.o
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} ERROR_VARIABLE command)
if(command MATCHES "^([^ ]+ clang) [^ ]*probe\\.c (.*) -MD -MV -MF [^ ]+ (-.*) -c -o [^ ]+$")
  set(CMAKE_C_COMPILE_OBJECT "${CMAKE_MATCH_1} ${CMAKE_MATCH_2} ${CMAKE_MATCH_3} \
<DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>")
endif()
