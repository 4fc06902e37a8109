# A target for each format, so that a program links only the libraries of those that it speaks.
add_library(tl_buffer STATIC buffer.c)
target_link_libraries(tl_buffer PUBLIC tl_base)

add_library(tl_msgpack STATIC msgpack/position.c msgpack/read.c msgpack/write.c)
target_link_libraries(tl_msgpack PUBLIC tl_buffer PRIVATE PkgConfig::MSGPACK)

if(TRIPLINE_SDK_ONLY)
  return()
endif()

add_library(tl_json STATIC json/read.c json/write.c)
target_link_libraries(tl_json PUBLIC tl_buffer PRIVATE PkgConfig::JANSSON)

# World files, JSON ones included.
add_library(tl_yaml STATIC
  file.c yaml/adapt.c yaml/compose.c yaml/members.c yaml/source.c yaml/syntax.c)
target_link_libraries(tl_yaml PUBLIC tl_decoder PRIVATE PkgConfig::YAML)

find_package(Iconv REQUIRED)
add_library(tl_decoder STATIC decoder.c)
target_link_libraries(tl_decoder PUBLIC tl_buffer Iconv::Iconv)
