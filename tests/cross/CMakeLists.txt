set(tl_test_group cross)
set(tests ${PROJECT_SOURCE_DIR}/tests)

function(tl_add_cross_test name)
  tl_add_python_test(cross_${name} ${ARGN})
  set_property(TEST cross_${name} APPEND PROPERTY ENVIRONMENT
    PYTHONPATH=${tests}/support:${tests}/sdks:${tests}/packages)
endfunction()

# `./dev cross PLATFORM` runs the tests that are named after that platform.
foreach(platform windows-x64 linux-x64 linux-arm64)
  tl_add_cross_test(${platform}_scenario playing.py ${platform} Scenario)
  tl_add_cross_test(${platform}_playing playing.py ${platform} Moving Encryption Games)
endforeach()
foreach(platform windows-x64 linux-x64 linux-arm64 macos-x64 macos-arm64)
  tl_add_cross_test(${platform}_linking linking.py ${platform})
endforeach()
tl_add_cross_test(linux-x64_games games.py)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file ${files})
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name ${file})
  tl_add_cross_test(${name} ${file})
endforeach()

# This build compiles none of these. The target only tells clang-tidy how to read them.
add_library(cross_sources OBJECT EXCLUDE_FROM_ALL
  driver.c neighbour.c unloading.c ${PROJECT_SOURCE_DIR}/net/direct/enet_platform.c)
target_link_libraries(cross_sources PRIVATE tl_net)
