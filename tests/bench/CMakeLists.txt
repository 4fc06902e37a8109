enable_language(CXX)
pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)

# The scenes, and the ways to play and time them.
add_library(tl_bench STATIC bullet.cpp grid.c library.c pool.c timing.c scene.c scene_level.c
  walls.c)
target_include_directories(tl_bench PUBLIC ..)
target_link_libraries(tl_bench PUBLIC tl_src PRIVATE PkgConfig::BULLET Threads::Threads)

add_executable(tripline-bench long_moves.c main.c memory.c motion.c report.c benchmarks.c
  comparisons.c features.c
  server/backend.c server/bare.c server/bots.c server/broker.c server/clients.c server/cluster.c server/probes.c
  server/process.c server/rooms.c server/views.c server/metrics.c
  server/dtls_host.c server/joins.c server/load_clients.c server/records.c server/wire.c
  ${PROJECT_SOURCE_DIR}/server/transport/udp/batch.c)
target_include_directories(tripline-bench PRIVATE ${PROJECT_SOURCE_DIR}/server)
target_link_libraries(tripline-bench PRIVATE tl_bench tl_cmdline tl_net_direct tl_proto_token
  PkgConfig::NATS Threads::Threads m)
add_dependencies(tripline-bench tripline_program tripline-bots)
