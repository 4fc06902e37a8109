set(tl_test_group godot)
set(tests ${PROJECT_SOURCE_DIR}/tests)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file ${files})
  string(REGEX REPLACE "^test_(.*)\\.py$" "godot_\\1" name ${file})
  tl_add_python_test(${name} ${file})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    PYTHONPATH=${tests}/support:${tests}/sdks:${tests}/packages)
endforeach()
