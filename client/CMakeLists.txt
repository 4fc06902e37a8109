add_library(tl_sdk OBJECT
  sdk/address.c sdk/amends.c sdk/client.c sdk/connection.c sdk/facts.c sdk/hearing.c sdk/inbox.c
  sdk/messages.c sdk/nodes.c sdk/recovery.c sdk/sending.c sdk/tour.c sdk/unanswered.c sdk/view.c
  sdk/watch.c sdk/wishes.c)
target_include_directories(tl_sdk PUBLIC include .)
target_link_libraries(tl_sdk PUBLIC tl_schema tl_msgpack PkgConfig::ENET Threads::Threads)

if(TRIPLINE_SDK_ONLY)
  return()
endif()

add_executable(client-example example.c)
target_link_libraries(client-example PRIVATE tripline_client)

# The bots do not link the simulation: they are to judge it.
add_library(tl_bots STATIC
  bots/world/atlas.c bots/world/body.c bots/world/distance.c bots/world/doubts.c
  bots/world/scene.c bots/world/solid.c bots/world/tree.c
  bots/bot.c bots/hearing.c bots/joining.c bots/judge.c bots/memory.c bots/options.c bots/report.c
  bots/route.c bots/swarm.c bots/tally.c bots/witness.c)
target_link_libraries(tl_bots PUBLIC tl_sdk tl_yaml tl_json tl_token tl_cli m)

add_executable(tripline-bots bots/main.c)
target_link_libraries(tripline-bots PRIVATE tl_bots)

add_executable(tripline-cli cli/main.c cli/options.c cli/printer.c cli/session.c cli/words.c)
target_link_libraries(tripline-cli PRIVATE tl_sdk tl_cli tl_json tl_token m)
