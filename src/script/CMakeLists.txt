# It calls the functions of room_view.h and host.h, which whoever links it must define.
add_library(tl_script STATIC
  chunks.c convert.c library.c meter.c order.c position.c proxy.c room.c script.c strings.c)
target_include_directories(tl_script PUBLIC .. ../include)
target_link_libraries(tl_script PUBLIC tl_schema PRIVATE PkgConfig::LUA m)
