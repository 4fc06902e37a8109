add_library(tl_property STATIC framework/grammar.c framework/event_tracker.c
            framework/fixture.c framework/read_only.c framework/runner.c)
target_include_directories(tl_property PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tl_property PUBLIC tl_test_main tl_src tl_proto_formats_json)

add_library(tl_oracle STATIC oracle/answers.c oracle/commands.c oracle/crossings.c oracle/focus.c
  oracle/generator.c oracle/model.c oracle/motion.c oracle/pairs.c oracle/poses.c oracle/tick.c
  oracle/traveller.c)
target_link_libraries(tl_oracle PUBLIC tl_property)

add_library(tl_any_command STATIC any_command/world_query.c any_command/generator.c)
target_link_libraries(tl_any_command PUBLIC tl_oracle)

tl_add_suite(oracle SOURCES oracle.c LIBRARIES tl_oracle Threads::Threads)
tl_add_suite(rewind SOURCES rewind.c rewind/boxes.c rewind/generator.c rewind/history.c
  rewind/presses.c rewind/shots.c LIBRARIES tl_oracle)
tl_add_suite(invariants SOURCES invariants.c LIBRARIES tl_any_command)
tl_add_suite(views SOURCES views.c views/client_view.c views/trajectory.c LIBRARIES tl_any_command)
tl_add_suite(caches SOURCES caches.c caches/generator.c LIBRARIES tl_saving)
tl_add_suite(secrets SOURCES secrets.c LIBRARIES tl_property)
tl_add_suite(verdicts SOURCES verdicts.c LIBRARIES tl_property)
tl_add_suite(memory SOURCES memory.c LIBRARIES tl_any_command)
