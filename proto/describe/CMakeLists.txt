# Prints the documents that are made from the tables. It is not installed.
add_executable(tl_describe EXCLUDE_FROM_ALL json_schema.c main.c messages.c openapi.c reference.c)
target_link_libraries(tl_describe PRIVATE tl_schema tl_json)
set_target_properties(tl_describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_target(docs
  COMMAND tl_describe reference > reference.md
  COMMAND tl_describe schema > world.schema.json
  COMMAND tl_describe openapi > openapi.json
  COMMAND tl_describe messages | python3 -B ${PROJECT_SOURCE_DIR}/sdk/generate/generate.py
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/docs)
