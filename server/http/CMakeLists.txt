target_sources(tl_serve PRIVATE
  answer.c commands.c connection.c events.c exchange.c guard.c handshake.c listener.c metrics.c
  parser.c redirect.c request.c rooms.c routes.c socket.c talk.c tls.c websocket.c)
target_link_libraries(tl_serve PRIVATE PkgConfig::OPENSSL ${HTTP_PARSER_LIBRARY} ${WSLAY_LIBRARY})

set(description ${PROJECT_SOURCE_DIR}/docs/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${description})
file(READ ${description} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(CONFIGURE OUTPUT openapi.c CONTENT "#include <stddef.h>
const unsigned char tl_openapi[] = {${bytes}};
const size_t tl_openapi_size = sizeof tl_openapi;
")

add_library(tl_openapi STATIC ${CMAKE_CURRENT_BINARY_DIR}/openapi.c)
