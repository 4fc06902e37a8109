find_package(Threads REQUIRED)

if(TRIPLINE_BUNDLE)
  include(${CMAKE_CURRENT_LIST_DIR}/bundle/Bundle.cmake)
  return()
elseif(WIN32 OR APPLE)
  # net/paired needs a kind of socket that these systems lack.
  message(FATAL_ERROR "Only the self-contained client builds for ${CMAKE_SYSTEM_NAME}. "
                      "Set TRIPLINE_BUNDLE, as docs/client-sdk.md describes.")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(ENET REQUIRED IMPORTED_TARGET libenet)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET openssl>=3.0)

if(TRIPLINE_SDK_ONLY)
  return()
endif()

find_package(Iconv REQUIRED)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.31)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl>=7.62)
pkg_check_modules(NATS REQUIRED IMPORTED_TARGET libnats>=3.4)
pkg_check_modules(CGLM REQUIRED IMPORTED_TARGET cglm)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)

# Debian has no pkg-config files for these.
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
find_library(WSLAY_LIBRARY wslay REQUIRED)
