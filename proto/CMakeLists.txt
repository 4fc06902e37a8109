# Values, the tables and the checking of world files. It depends on nothing.
add_library(tl_schema INTERFACE)
target_include_directories(tl_schema INTERFACE include .)

add_subdirectory(formats)
