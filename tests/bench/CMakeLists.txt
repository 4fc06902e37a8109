enable_language(CXX)
pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)

# The scenes, and the ways to play and time them.
add_library(tl_bench STATIC bullet.cpp library.c pool.c timing.c scene.c walls.c)
target_include_directories(tl_bench PUBLIC ..)
target_link_libraries(tl_bench PUBLIC tl_src PRIVATE PkgConfig::BULLET Threads::Threads)

add_executable(tripline-bench long_moves.c main.c memory.c report.c benchmarks.c
  server/backend.c server/bare.c server/broker.c server/clients.c server/cluster.c server/probes.c
  server/process.c server/rooms.c server/views.c server/metrics.c
  server/load_clients.c server/wire.c)
target_link_libraries(tripline-bench PRIVATE tl_bench tl_cmdline PkgConfig::ENET
  PkgConfig::NATS Threads::Threads m)
add_dependencies(tripline-bench tripline_program tripline-bots)
