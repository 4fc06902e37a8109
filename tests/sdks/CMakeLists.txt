set(tests ${PROJECT_SOURCE_DIR}/tests)
foreach(part axes generated python csharp typescript lua)
  tl_add_python_test(sdk_${part} test_${part}.py)
  set_property(TEST sdk_${part} APPEND PROPERTY ENVIRONMENT
    PYTHONPATH=${tests}/support:${tests}/packages:${tests}/inspector
    TRIPLINE_DESCRIBE=$<TARGET_FILE:tl_describe>)
endforeach()
