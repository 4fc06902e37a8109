if(tl_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# libuv's headers need the GNU flavour of C11.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wundef
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  # A fused multiply-add rounds differently, so two machines would disagree about a crossing.
  -ffp-contract=off
  -fno-math-errno)

# GCC would clear and copy a struct of a few hundred bytes, such as a command or an event, with a
# `rep` instruction that is slow to start, and would not inline a public function. A debug build
# goes without, because clang-tidy reads its commands.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:C>,$<NOT:$<CONFIG:Debug>>>:\
-mstringop-strategy=libcall;-fno-semantic-interposition>")
endif()

if(TRIPLINE_WERROR)
  add_compile_options(-Werror)
endif()

if(TRIPLINE_SANITIZE)
  add_compile_options(-fsanitize=${TRIPLINE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TRIPLINE_SANITIZE})
endif()
