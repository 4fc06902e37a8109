# A target for each format, so that a program links only the libraries of those that it speaks.
add_library(tl_buffer STATIC buffer.c)
target_link_libraries(tl_buffer PUBLIC tl_base)

add_library(tl_msgpack STATIC msgpack/position.c msgpack/read.c msgpack/write.c)
target_link_libraries(tl_msgpack PUBLIC tl_buffer PRIVATE PkgConfig::MSGPACK)

add_library(tl_json STATIC json/read.c json/write.c)
target_link_libraries(tl_json PUBLIC tl_buffer PRIVATE PkgConfig::JANSSON)
