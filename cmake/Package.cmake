# The .deb that `./dev package` makes: what `cmake --install` copies, and a service.
set(debian ${PROJECT_SOURCE_DIR}/cmake/debian)

install(FILES ${debian}/tripline.service DESTINATION lib/systemd/system)
install(FILES ${debian}/tripline.env DESTINATION /etc/tripline)
install(FILES examples/demo.yaml DESTINATION /etc/tripline RENAME world.yaml)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Tripline maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server for a multiplayer game's triggers and interactions")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Tripline decides who is in which volume and who may use what. This package
has the server, its tools, the client SDK and the simulation as a library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
# No program links these: webhooks need the roots, and the installation makes a user.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, passwd")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${debian}/conffiles ${debian}/postinst ${debian}/prerm ${debian}/postrm ${debian}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
