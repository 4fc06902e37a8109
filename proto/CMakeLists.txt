# Memory, errors and values. It depends on nothing.
add_library(tl_base STATIC
  base/arena.c base/core.c base/faults.c base/limits.c base/names.c base/pack.c base/speller.c
  base/text.c base/value.c)
target_include_directories(tl_base PUBLIC include .)

# The tables, and the checking of commands and world files.
add_library(tl_schema STATIC
  level/expand.c level/graphs.c level/hierarchy.c level/level.c level/merge.c level/prefabs.c
  level/references.c level/slips.c level/wiring.c
  schema/commands.c schema/events.c schema/read.c schema/visit.c
  schema/check/bulk.c schema/check/plain.c schema/check/records.c schema/check/report.c
  schema/check/scalars.c schema/check/values.c
  schema/tables/commands.c schema/tables/components.c schema/tables/events.c
  schema/tables/routes.c schema/tables/shapes.c schema/tables/table.c schema/tables/world.c)
target_link_libraries(tl_schema PUBLIC tl_base)

add_subdirectory(formats)

if(TRIPLINE_SDK_ONLY)
  return()
endif()

# Making and checking the tokens that let a client in.
add_library(tl_token STATIC token/claims.c token/secret.c token/token.c)
target_link_libraries(tl_token PUBLIC tl_json tl_schema PkgConfig::SODIUM m)

# The command line of every program.
add_library(tl_cli STATIC cli/cli.c cli/help.c cli/lines.c cli/signals.c)
target_link_libraries(tl_cli PUBLIC tl_decoder tl_json)

if(tl_top_level)
  add_subdirectory(describe)
endif()
