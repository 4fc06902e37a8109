# The parts of the server that know nothing of worlds.
add_library(tl_server_parts STATIC)
target_include_directories(tl_server_parts PUBLIC . ../src/include)
target_link_libraries(tl_server_parts PUBLIC tl_json tl_msgpack tl_token PkgConfig::ENET PkgConfig::UV m)

# A data folder, apart from the rooms that use it.
add_library(tl_store STATIC)
target_link_libraries(tl_store PUBLIC tl_server_parts tl_schema tripline
                      PRIVATE tl_decoder PkgConfig::SODIUM PkgConfig::SQLITE)

add_library(tl_nats STATIC)
target_link_libraries(tl_nats PUBLIC tl_server_parts PkgConfig::NATS PRIVATE PkgConfig::SODIUM)

add_library(tl_jetstream STATIC)
target_link_libraries(tl_jetstream PUBLIC tl_nats tl_store PRIVATE PkgConfig::SODIUM)

# A node's dealings with the others, apart from its rooms and clients.
add_library(tl_cluster STATIC)
target_link_libraries(tl_cluster PUBLIC tl_jetstream PRIVATE PkgConfig::SODIUM)

add_library(tl_serve STATIC)
target_link_libraries(tl_serve PRIVATE tl_cli tl_decoder tl_load tl_schema tl_server_parts tl_store)
target_link_libraries(tl_serve PRIVATE tl_cluster tl_inspector tl_openapi)
target_link_libraries(tl_serve PRIVATE PkgConfig::CURL PkgConfig::SODIUM)

# Each folder lists its own sources.
add_subdirectory(access)
add_subdirectory(agones)
add_subdirectory(audience)
add_subdirectory(cli)
add_subdirectory(cluster)
add_subdirectory(common)
add_subdirectory(gate)
add_subdirectory(http)
add_subdirectory(import)
add_subdirectory(inspector)
add_subdirectory(request)
add_subdirectory(resume)
add_subdirectory(rooms)
add_subdirectory(storage)
add_subdirectory(storage/jetstream)
add_subdirectory(storage/rooms)
add_subdirectory(storage/sqlite)
add_subdirectory(transport)
add_subdirectory(webhook)
