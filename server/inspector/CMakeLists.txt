set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${page}
     ${page}/*.html ${page}/*.css ${page}/*.js ${page}/*.svg)
list(TRANSFORM files PREPEND ${page}/ OUTPUT_VARIABLE paths)

add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${page} "-DFILES=${files}" -DOUTPUT=embedded.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${paths}
  VERBATIM)

add_library(tl_inspector STATIC assets.c embedded.c)
target_include_directories(tl_inspector PUBLIC ..)
