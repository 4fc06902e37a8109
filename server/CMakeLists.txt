# The parts of the server that know nothing of worlds.
add_library(tl_server_parts STATIC
  access/access.c access/pace.c access/spent.c
  audience/vicinity.c
  common/log.c common/lookup.c common/loop.c common/mail.c common/memory.c
  resume/history.c
  rooms/crew.c
  transport/address.c transport/datagram.c)
target_include_directories(tl_server_parts PUBLIC . ../src/include)
target_link_libraries(tl_server_parts PUBLIC tl_json tl_msgpack tl_token PkgConfig::ENET PkgConfig::UV m)

# A data folder, apart from the rooms that use it.
add_library(tl_store STATIC
  common/packets.c
  storage/checkpoint.c storage/coding.c storage/entry.c storage/journal.c storage/playback.c
  storage/scribe.c
  storage/sqlite/check.c storage/sqlite/connection.c storage/sqlite/folder.c storage/sqlite/rows.c
  storage/sqlite/statements.c storage/sqlite/store.c storage/sqlite/writing.c)
target_link_libraries(tl_store PUBLIC tl_server_parts tl_schema tripline
                      PRIVATE tl_decoder PkgConfig::SODIUM PkgConfig::SQLITE)

add_library(tl_nats STATIC
  cluster/nats/appending.c cluster/nats/connection.c cluster/nats/creds.c
  cluster/nats/messages.c cluster/nats/streams.c cluster/nats/subjects.c)
target_link_libraries(tl_nats PUBLIC tl_server_parts PkgConfig::NATS PRIVATE PkgConfig::SODIUM)

add_library(tl_jetstream STATIC
  storage/jetstream/books.c storage/jetstream/excerpt.c storage/jetstream/herald.c
  storage/jetstream/levels.c storage/jetstream/reading.c storage/jetstream/store.c
  storage/jetstream/sweeping.c storage/jetstream/volume.c storage/jetstream/writing.c)
target_link_libraries(tl_jetstream PUBLIC tl_nats tl_store PRIVATE PkgConfig::SODIUM)

# A node's dealings with the others, apart from its rooms and clients.
add_library(tl_cluster STATIC
  cluster/charter.c cluster/clerks.c cluster/leases.c cluster/node.c cluster/peers.c
  cluster/tokens.c)
target_link_libraries(tl_cluster PUBLIC tl_jetstream PRIVATE PkgConfig::SODIUM)

add_library(tl_serve STATIC
  access/flood.c access/speed.c access/trails.c
  agones/address.c agones/agones.c agones/sidecar.c common/curl.c
  cluster/requests/errand.c cluster/requests/intake.c cluster/requests/requests.c
  audience/events.c audience/positions.c audience/reach.c audience/share.c
  audience/subscription.c
  cli/reloader.c cli/serve.c
  cluster/cluster.c cluster/janitor.c cluster/membership.c cluster/survey.c
  common/config.c
  gate/directory.c gate/gate.c gate/handover.c gate/parking.c gate/petitions.c gate/sessions.c
  gate/tenures.c
  http/answer.c http/commands.c http/events.c http/exchange.c http/guard.c http/listener.c
  http/metrics.c http/redirect.c http/request.c http/rooms.c http/routes.c
  http/talk.c http/websocket.c
  request/caller.c request/order.c request/visit.c
  rooms/feed.c
  resume/catching_up.c resume/passes.c resume/places.c
  rooms/greeting.c rooms/input.c rooms/joining.c rooms/moves.c rooms/room.c rooms/roster.c
  rooms/runner.c rooms/venue.c
  storage/recovery.c storage/storage.c
  storage/rooms/filing.c storage/rooms/keeper.c storage/rooms/opening.c
  transport/recycling.c transport/udp.c transport/udp_host.c transport/udp_link.c
  webhook/cursors.c webhook/post.c webhook/queue.c webhook/telling.c webhook/webhook.c)
target_link_libraries(tl_serve PRIVATE tl_cli tl_decoder tl_load tl_schema tl_server_parts tl_store)
target_link_libraries(tl_serve PRIVATE tl_cluster tl_inspector tl_openapi)
target_link_libraries(tl_serve PRIVATE PkgConfig::CURL PkgConfig::LWS PkgConfig::SODIUM)

add_subdirectory(import)
add_subdirectory(cli)
add_subdirectory(http)
add_subdirectory(inspector)
