# The parts of the server that know nothing of worlds.
add_library(tl_server_parts STATIC
  access/access.c access/pace.c access/spent.c
  audience/vicinity.c
  common/log.c common/lookup.c common/loop.c common/mail.c common/memory.c
  resume/history.c
  rooms/crew.c
  transport/address.c transport/datagram.c)
target_include_directories(tl_server_parts PUBLIC . ../src/include)
target_link_libraries(tl_server_parts PUBLIC tl_msgpack tl_token PkgConfig::ENET PkgConfig::UV m)

add_library(tl_serve STATIC
  access/flood.c access/speed.c access/trails.c
  audience/events.c audience/positions.c audience/reach.c audience/share.c
  audience/subscription.c
  cli/serve.c
  common/config.c common/packets.c
  gate/directory.c gate/gate.c gate/sessions.c
  rooms/feed.c
  resume/catching_up.c resume/places.c
  rooms/greeting.c rooms/input.c rooms/joining.c rooms/moves.c rooms/room.c rooms/roster.c
  rooms/runner.c rooms/venue.c
  transport/udp.c transport/udp_host.c transport/udp_link.c)
target_link_libraries(tl_serve PRIVATE tl_cli tl_decoder tl_load tl_schema tl_server_parts)
target_link_libraries(tl_serve PRIVATE PkgConfig::SODIUM)

add_subdirectory(cli)
