tl_add_folder(client/connection USES net proto/formats proto/schema)
# See net/enet_host.h. A program chooses net/direct by setting its property TL_DIRECT_ENET.
target_link_libraries(tl_client_connection INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:TL_DIRECT_ENET>>,tl_net_direct,tl_net_for_library>)
tl_add_folder(client/sdk USES client/connection proto/formats/msgpack LINKS m)

if(tl_top_level)
  add_executable(client-example example.c)
  target_link_libraries(client-example PRIVATE tripline_client)
endif()

if(TRIPLINE_SDK_ONLY)
  return()
endif()

tl_add_folder(client/trust_options USES cmdline proto/token)
tl_add_folder(client/cli USES client/sdk client/trust_options PROGRAM tripline-cli)

# The bots check the simulation's events, so they must not link it.
tl_add_folder(client/bots/util USES base LINKS m)
tl_add_folder(client/bots/world USES client/bots/util level)
tl_add_folder(client/bots/nav USES client/bots/world)
tl_add_folder(client/bots USES client/bots/nav client/sdk client/trust_options
              PROGRAM tripline-bots)
set_target_properties(tripline-bots PROPERTIES TL_DIRECT_ENET ON)
