add_subdirectory(inspector)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../import/*.c)
list(FILTER sources EXCLUDE REGEX "/main.c$|/inspector/")
add_library(tl_serve STATIC ${sources})
target_include_directories(tl_serve PUBLIC .)
target_link_libraries(tl_serve PUBLIC tripline tl_cli tl_token tl_inspector tl_openapi PkgConfig::ENET PkgConfig::UV
  PkgConfig::SQLITE PkgConfig::NATS PkgConfig::CURL PkgConfig::OPENSSL PkgConfig::EXPAT PkgConfig::YAML PkgConfig::MSGPACK
  ${HTTP_PARSER_LIBRARY} ${WSLAY_LIBRARY})
foreach(name tl_server_parts tl_store tl_import)
  add_library(${name} ALIAS tl_serve)
endforeach()
add_executable(tripline_program cli/main.c)
set_target_properties(tripline_program PROPERTIES OUTPUT_NAME tripline)
target_link_libraries(tripline_program PRIVATE tl_serve)

set(description ${PROJECT_SOURCE_DIR}/docs/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${description})
file(READ ${description} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(CONFIGURE OUTPUT openapi.c CONTENT "#include <stddef.h>
const unsigned char tl_openapi[] = {${bytes}};
const size_t tl_openapi_size = sizeof tl_openapi;
")

add_library(tl_openapi STATIC ${CMAKE_CURRENT_BINARY_DIR}/openapi.c)
