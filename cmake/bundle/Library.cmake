# Turns the client's two libraries into self-contained ones, each a single file for a game to ship.
set(bundled tl_enet tl_openssl)
target_link_libraries(tripline_client PRIVATE ${bundled})
set_property(TARGET tripline_client PROPERTY VERSION)
set_property(TARGET tripline_client PROPERTY SOVERSION)
set_target_properties(tripline_client_static PROPERTIES EXCLUDE_FROM_ALL ON)

if(TRIPLINE_INSTALL)
  install(TARGETS tripline_client DESTINATION .)
  install(FILES ${PROJECT_BINARY_DIR}/NOTICES.txt DESTINATION .)
endif()

if(WIN32)
  target_link_libraries(tripline_client PRIVATE tl_openssl_dllmain ws2_32)
  set_target_properties(tripline_client PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  target_link_libraries(tripline_client_static PRIVATE ${bundled} ws2_32)
  return()
elseif(APPLE)
  target_link_options(tripline_client PRIVATE -Wl,-dead_strip)
  # CMake names a library by @rpath only if the build machine's own macOS is known to have that.
  set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
endif()

# An archive of all the objects would mix our ENet and OpenSSL with a game's own. So they are first
# linked into one object, in which the hidden symbols then become local. Apple's linker does both.
get_target_property(objects tripline_client_static SOURCES)
add_executable(tl_prelinked EXCLUDE_FROM_ALL ${objects})
target_link_libraries(tl_prelinked PRIVATE ${bundled})
target_link_options(tl_prelinked PRIVATE -r -nostdlib -fno-stack-protector)
set_target_properties(tl_prelinked PROPERTIES SUFFIX .o MACOSX_BUNDLE OFF
                      POSITION_INDEPENDENT_CODE OFF)

set(object ${PROJECT_BINARY_DIR}/tripline-client.o)
if(APPLE)
  set(localize ${CMAKE_COMMAND} -E copy)
else()
  set(localize ${CMAKE_OBJCOPY} --localize-hidden)
endif()
add_custom_command(OUTPUT ${object} COMMAND ${localize} $<TARGET_FILE:tl_prelinked> ${object}
                   DEPENDS tl_prelinked VERBATIM)
set_target_properties(tripline_client_static PROPERTIES SOURCES ${object} LINKER_LANGUAGE C)
