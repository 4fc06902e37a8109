add_library(tl_sdk OBJECT
  sdk/address.c sdk/amends.c sdk/client.c sdk/connection.c sdk/facts.c sdk/hearing.c sdk/inbox.c
  sdk/messages.c sdk/sending.c sdk/unanswered.c sdk/view.c sdk/wishes.c)
target_include_directories(tl_sdk PUBLIC include .)
target_link_libraries(tl_sdk PUBLIC tl_schema tl_msgpack PkgConfig::ENET Threads::Threads)

# libtripline-client holds all of our code that it needs, so a game links one file of ours.
function(tl_add_client_library target kind)
  add_library(${target} ${kind}
    $<TARGET_OBJECTS:tl_sdk> $<TARGET_OBJECTS:tl_base> $<TARGET_OBJECTS:tl_schema>
    $<TARGET_OBJECTS:tl_buffer> $<TARGET_OBJECTS:tl_msgpack>)
  target_include_directories(${target} INTERFACE include ${PROJECT_SOURCE_DIR}/proto/include)
  target_link_libraries(${target} PRIVATE PkgConfig::ENET PkgConfig::MSGPACK Threads::Threads m)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tripline-client)
endfunction()

tl_add_client_library(tripline_client SHARED)
tl_add_client_library(tripline_client_static STATIC)
set_target_properties(tripline_client PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(client-example example.c)
target_link_libraries(client-example PRIVATE tripline_client)

# The bots do not link the simulation: they are to judge it.
add_library(tl_bots STATIC
  bots/world/atlas.c bots/world/body.c bots/world/distance.c bots/world/doubts.c
  bots/world/scene.c bots/world/solid.c bots/world/tree.c
  bots/bot.c bots/hearing.c bots/judge.c bots/memory.c bots/options.c bots/report.c bots/route.c
  bots/swarm.c bots/tally.c bots/witness.c)
target_link_libraries(tl_bots PUBLIC tl_sdk tl_yaml tl_json tl_token tl_cli m)

add_executable(tripline-bots bots/main.c)
target_link_libraries(tripline-bots PRIVATE tl_bots)
