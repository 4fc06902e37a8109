# Each folder of the product is one target, named after its path: src/world is tl_src_world.
#
#   tl_add_folder(PATH [USES folder...] [LINKS library...] [PROGRAM target] [EXCEPT file...])
#
# The target is a static library of the folder's .c files. It may use only folders that were added
# before it, so the targets cannot form a cycle. With PROGRAM, the folder's main.c is left out of
# the library and becomes an executable that links it. EXCEPT names the files for other platforms.
function(tl_add_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 folder "" "PROGRAM" "USES;LINKS;EXCEPT")
  string(MAKE_C_IDENTIFIER tl_${path} target)
  set(root ${PROJECT_SOURCE_DIR})
  file(GLOB sources CONFIGURE_DEPENDS ${root}/${path}/*.c)
  foreach(file main.c ${folder_EXCEPT})
    list(REMOVE_ITEM sources ${root}/${path}/${file})
  endforeach()

  set(objects "")
  if(sources)
    add_library(${target} STATIC ${sources})
    set(objects $<TARGET_OBJECTS:${target}>)
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  # Headers are included from the root, or from the top folder whose CMakeLists.txt adds them.
  target_include_directories(${target} ${scope} ${root} ${root}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} ${scope} ${folder_LINKS})

  foreach(used ${folder_USES})
    string(MAKE_C_IDENTIFIER tl_${used} used_target)
    if(NOT TARGET ${used_target})
      message(FATAL_ERROR "${path} uses ${used}, which must be added before it")
    endif()
    target_link_libraries(${target} ${scope} ${used_target})
    get_target_property(used_objects ${used_target} INTERFACE_TL_OBJECTS)
    list(APPEND objects ${used_objects})
  endforeach()
  # The public libraries are put together from these.
  list(REMOVE_DUPLICATES objects)
  set_target_properties(${target} PROPERTIES INTERFACE_TL_OBJECTS "${objects}")

  if(folder_PROGRAM)
    add_executable(${folder_PROGRAM} ${root}/${path}/main.c)
    target_link_libraries(${folder_PROGRAM} PRIVATE ${target})
  endif()
endfunction()
