# Memory, errors and values. It depends on nothing.
add_library(tl_base STATIC
  base/arena.c base/core.c base/faults.c base/pack.c base/speller.c base/text.c base/value.c)
target_include_directories(tl_base PUBLIC include .)

# The tables, and the checking of commands and world files.
add_library(tl_schema INTERFACE)
target_link_libraries(tl_schema INTERFACE tl_base)

add_subdirectory(formats)

# The command line of every program.
add_library(tl_cli STATIC cli/cli.c cli/help.c)
target_link_libraries(tl_cli PUBLIC tl_base)
