# What `cmake --install` copies. No file names the prefix, so it can be chosen or moved afterwards.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tripline)

function(tl_install_pkg_config library)
  get_target_property(name ${library} OUTPUT_NAME)
  get_target_property(about ${library} TL_ABOUT)
  get_target_property(flags ${library} TL_FLAGS)
  list(JOIN flags " " flags)
  file(RELATIVE_PATH to_headers
       ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

function(tl_install_library library)
  get_target_property(static ${library} TL_STATIC)
  get_target_property(headers ${library} TL_HEADERS)
  install(TARGETS ${library} ${static} EXPORT tripline
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tripline)
  tl_install_pkg_config(${library})
endfunction()

tl_install_library(tripline_client)

if(NOT TRIPLINE_SDK_ONLY)
  tl_install_library(tripline_shared)
  install(TARGETS tripline_program tripline-bots tripline-cli)
  install(FILES docs/world.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tripline)
  install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/tripline PATTERN *.sh EXCLUDE)
endif()

install(EXPORT tripline NAMESPACE tripline:: FILE tripline-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(tripline-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tripline-config-version.cmake DESTINATION ${package_folder})
