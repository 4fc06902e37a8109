add_library(tl_stories STATIC story/grammar.c story/listener.c story/play.c story/trial.c)
target_include_directories(tl_stories PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tl_stories PUBLIC tl_test_main tripline tl_geometry tl_json tl_yaml m)

add_library(tl_oracle STATIC oracle/audit.c oracle/focus.c oracle/model.c oracle/orders.c
  oracle/walks.c)
target_link_libraries(tl_oracle PUBLIC tl_stories)

add_library(tl_wild STATIC wild/census.c wild/tales.c)
target_link_libraries(tl_wild PUBLIC tl_oracle)

tl_add_suite(oracle SOURCES oracle.c LIBRARIES tl_oracle Threads::Threads)
tl_add_suite(invariants SOURCES invariants.c LIBRARIES tl_wild)
tl_add_suite(memory SOURCES memory.c LIBRARIES tl_wild)
