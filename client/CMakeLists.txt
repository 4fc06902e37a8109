tl_part(tl_sdk sdk/*.c)
target_link_libraries(tl_sdk PUBLIC tl_schema tl_msgpack PkgConfig::ENET Threads::Threads)

if(TRIPLINE_SDK_ONLY)
  return()
endif()

add_executable(client-example example.c)
target_link_libraries(client-example PRIVATE tripline_client)

# The bots do not link the simulation, because they check it independently.
tl_part(tl_bots bots/*.c)
target_link_libraries(tl_bots PUBLIC tl_sdk tl_yaml tl_json tl_token tl_cli m)

add_executable(tripline-bots bots/main.c)
target_link_libraries(tripline-bots PRIVATE tl_bots)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(tripline-cli ${sources})
target_link_libraries(tripline-cli PRIVATE tl_sdk tl_cli tl_json tl_token m)
