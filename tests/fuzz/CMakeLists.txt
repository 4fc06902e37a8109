add_library(tl_fuzz STATIC grammar.c play.c promises.c)
target_include_directories(tl_fuzz PUBLIC .)
target_compile_definitions(tl_fuzz PRIVATE TL_STAGE="${CMAKE_CURRENT_SOURCE_DIR}/stage.yaml")
target_link_libraries(tl_fuzz PUBLIC tripline tl_json tl_msgpack tl_yaml m)

# Without libFuzzer a target only replays the files that it is given, which makes it a quick test.
function(tl_add_fuzz_target name)
  add_executable(fuzz-${name} targets/${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE tl_fuzz ${ARGN})
  if(TRIPLINE_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz-${name} PRIVATE replay.c)
  endif()
endfunction()

tl_add_fuzz_target(commands)
tl_add_fuzz_target(json)
tl_add_fuzz_target(token tl_token)
tl_add_fuzz_target(wire tl_sdk)
tl_add_fuzz_target(world)

tl_add_python_test(fuzz_seeds test_seeds.py)
