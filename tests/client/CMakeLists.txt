tl_add_suite(sdk_wire SOURCES sdk_wire.c fake_server.c
             LIBRARIES tl_client_sdk tl_proto_formats_json)
tl_add_suite(sdk_reconnect_limits SOURCES sdk_reconnect_limits.c fake_server.c
             LIBRARIES tl_client_sdk tl_proto_formats_json)
tl_add_suite(sdk_view SOURCES sdk_view.c fake_server.c
             LIBRARIES tl_client_sdk tl_proto_formats_json)
tl_add_suite(sdk_moving SOURCES sdk_moving.c fake_server.c
             LIBRARIES tl_client_sdk tl_proto_formats_json)
tl_add_suite(sdk_view_model SOURCES sdk_view_model.c LIBRARIES tl_client_sdk)
tl_add_suite(sdk_nodes SOURCES sdk_nodes.c LIBRARIES tl_client_sdk)
tl_add_suite(sdk_trust SOURCES sdk_trust.c LIBRARIES tl_client_sdk)
tl_add_suite(sdk_link SOURCES sdk_link.c LIBRARIES tl_client_connection)
tl_add_suite(sdk_trail SOURCES sdk_trail.c LIBRARIES tl_client_sdk)
tl_add_suite(sdk_clock SOURCES sdk_clock.c LIBRARIES tl_client_sdk)
tl_add_suite(bot_oracle SOURCES bot_oracle.c LIBRARIES tl_client_bots)
tl_add_suite(bot_views SOURCES bot_views.c LIBRARIES tl_client_bots)
tl_add_suite(bot_geometry SOURCES bot_geometry.c LIBRARIES tl_client_bots)
tl_add_suite(vectors SOURCES vectors.c
             LIBRARIES tl_proto_schema tl_proto_formats_msgpack tl_proto_formats_json)

# Only the shared library, so that this also shows what it exports.
tl_add_suite(sdk_live SOURCES sdk_live.c LIBRARIES tripline_client)
target_compile_definitions(test_sdk_live PRIVATE TL_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(client-example-static ${PROJECT_SOURCE_DIR}/client/example.c)
target_link_libraries(client-example-static PRIVATE tripline_client_static)

add_executable(view-example view_example.c)
target_link_libraries(view-example PRIVATE tripline_client)

add_executable(ride-example ride_example.c)
target_link_libraries(ride-example PRIVATE tripline_client)

tl_add_python_test(bots test_bots.py)
tl_add_python_test(bots_among_solids test_bots_among_solids.py)
tl_add_python_test(bots_moving test_bots_moving.py)
tl_add_python_test(bots_views test_bots_views.py)
tl_add_python_test(client_examples test_examples.py)

add_executable(sdk_driver sdk_driver.c)
target_link_libraries(sdk_driver PRIVATE tl_client_sdk tl_proto_formats_json)
tl_add_python_test(sdk_reconnecting test_reconnecting.py)
tl_add_python_test(client_encryption test_encryption.py)
tl_add_python_test(bad_network test_bad_network.py)
tl_add_python_test(tripline_cli test_cli.py)
tl_add_python_test(programs_in_cluster test_cluster.py)
