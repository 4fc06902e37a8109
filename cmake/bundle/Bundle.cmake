# Compiles the client's three libraries from the sources in TRIPLINE_BUNDLE, with our own compiler
# and flags, so that any CMake toolchain works. They stand in for the targets of pkg-config.
get_filename_component(bundle ${TRIPLINE_BUNDLE} ABSOLUTE BASE_DIR ${CMAKE_SOURCE_DIR})
foreach(file enet/protocol.c msgpack-c/cmake/sysdep.h.in openssl/Configure)
  if(NOT EXISTS ${bundle}/${file})
    message(FATAL_ERROR "TRIPLINE_BUNDLE is ${bundle}, which has no ${file}")
  endif()
endforeach()

add_compile_options(-ffunction-sections -fdata-sections)

# Small code matters more than fast code here, and their warnings are not ours to mend.
function(tl_add_bundled target)
  add_library(${target} STATIC ${ARGN})
  target_compile_options(${target} PRIVATE -w -Os)
endfunction()

# net/direct/enet_platform.c takes the place of unix.c and win32.c.
set(sources callbacks.c host.c list.c packet.c peer.c protocol.c)
list(TRANSFORM sources PREPEND ${bundle}/enet/)
tl_add_bundled(tl_enet ${sources})
target_include_directories(tl_enet SYSTEM PUBLIC ${bundle}/enet/include)
add_library(PkgConfig::ENET ALIAS tl_enet)

# We use only the headers of msgpack-c.
include(TestBigEndian)
test_big_endian(MSGPACK_ENDIAN_BIG_BYTE)
math(EXPR MSGPACK_ENDIAN_LITTLE_BYTE "1 - ${MSGPACK_ENDIAN_BIG_BYTE}")
set(generated ${PROJECT_BINARY_DIR}/msgpack-c)
foreach(header sysdep.h pack_template.h)
  configure_file(${bundle}/msgpack-c/cmake/${header}.in ${generated}/msgpack/${header} @ONLY)
endforeach()
add_library(tl_msgpack INTERFACE)
target_include_directories(tl_msgpack SYSTEM INTERFACE
  ${bundle}/msgpack-c/include ${generated} ${generated}/msgpack)
add_library(PkgConfig::MSGPACK ALIAS tl_msgpack)

include(${CMAKE_CURRENT_LIST_DIR}/OpenSSL.cmake)

add_compile_options("SHELL:-include \"${CMAKE_CURRENT_LIST_DIR}/client_api.h\"")

# Whoever ships the library must ship these.
set(licences
  enet/LICENSE msgpack-c/COPYING msgpack-c/NOTICE msgpack-c/LICENSE_1_0.txt openssl/LICENSE.txt)
list(TRANSFORM licences PREPEND ${bundle}/)
set(notices "Tripline's client library contains code of other projects, under these terms.\n")
foreach(file ${licences} ${TRIPLINE_RUNTIME_LICENCES})
  file(READ ${file} text)
  string(REGEX MATCH "[^/]+/[^/]+$" title ${file})
  string(APPEND notices "\n======== ${title} ========\n\n${text}")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/NOTICES.txt "${notices}")
