# The two libraries that others link, each both shared and static. They are put together from the
# objects that our programs use, so nothing is compiled twice, and a game links one file of ours.
include(GNUInstallDirs)
include(cmake/Exports.cmake)

# Makes libNAME.so and libNAME.a, known to other projects as tripline::ALIAS and
# tripline::ALIAS_static. PARTS are folders' targets, with all that they use.
# NEEDS are pkg_check_modules' prefixes.
function(tl_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 lib "" "SHARED;STATIC;ALIAS;ABOUT" "PARTS;HEADERS;NEEDS")
  set(objects "")
  foreach(part ${lib_PARTS})
    get_target_property(part_objects ${part} INTERFACE_TL_OBJECTS)
    list(APPEND objects ${part_objects})
  endforeach()
  list(REMOVE_DUPLICATES objects)
  list(TRANSFORM lib_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/)
  set(flags "")
  foreach(need ${lib_NEEDS})
    list(APPEND flags ${${need}_LDFLAGS})
  endforeach()
  list(APPEND flags ${CMAKE_THREAD_LIBS_INIT} -lm)

  foreach(kind SHARED STATIC)
    set(target ${lib_${kind}})
    add_library(${target} ${kind} ${objects})
    add_library(tripline::${lib_ALIAS} ALIAS ${target})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PRIVATE ${flags})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${lib_ALIAS})
    string(APPEND lib_ALIAS _static)
  endforeach()

  set_target_properties(${lib_SHARED} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    TL_STATIC ${lib_STATIC} TL_HEADERS "${lib_HEADERS}" TL_FLAGS "${flags}" TL_ABOUT ${lib_ABOUT})
  tl_export_only(${lib_SHARED} ${lib_HEADERS})
endfunction()

set(core_headers
  include/tripline/core.h include/tripline/event.h include/tripline/value.h)

tl_add_library(tripline-client SHARED tripline_client STATIC tripline_client_static ALIAS client
  ABOUT "Connects a game or a backend to a Tripline server"
  PARTS tl_client_sdk tl_net_for_library
  HEADERS ${core_headers} include/tripline/client.h
  NEEDS ENET MSGPACK OPENSSL)

if(TRIPLINE_ELF_LINKER)
  target_link_options(tripline_client PRIVATE -Wl,-z,nodelete) # see tl_platform_init
endif()
if(TRIPLINE_BUNDLE)
  include(cmake/bundle/Library.cmake)
endif()

if(TRIPLINE_SDK_ONLY)
  return()
endif()

if(NOT Iconv_IS_BUILT_IN)
  set(ICONV_LDFLAGS ${Iconv_LIBRARY})
endif()

tl_add_library(tripline SHARED tripline_shared STATIC tripline_static ALIAS tripline
  ABOUT "Tripline's simulation of triggers and interactions, for embedding in a game server"
  PARTS tl_src tl_proto_formats_json
  HEADERS ${core_headers} include/tripline/faults.h include/tripline/formats.h
          include/tripline/state.h include/tripline/tripline.h
  NEEDS ICONV JANSSON LUA MSGPACK YAML)
