add_library(tl_schema_fixture STATIC fixture.c)
target_link_libraries(tl_schema_fixture PUBLIC tl_level tl_proto_formats_json tl_test_main)

tl_add_suite(base SOURCES base_test.c LIBRARIES tl_proto_formats_msgpack)
foreach(suite commands events tables level level_faults)
  tl_add_suite(schema_${suite} SOURCES ${suite}_test.c LIBRARIES tl_schema_fixture)
endforeach()

add_custom_target(describe_for_tests ALL DEPENDS tl_describe)
tl_add_python_test(schema_documents test_documents.py)
set_property(TEST schema_documents APPEND PROPERTY ENVIRONMENT
             TRIPLINE_DESCRIBE=$<TARGET_FILE:tl_describe>)
