target_sources(tl_serve PRIVATE reloader.c serve.c)

add_library(tl_load STATIC load.c)
target_include_directories(tl_load PUBLIC ..)
target_link_libraries(tl_load PUBLIC tripline PRIVATE tl_yaml)

add_executable(tripline_program ../main.c backup.c check.c import.c replay.c run.c token.c)
set_target_properties(tripline_program PROPERTIES OUTPUT_NAME tripline)
target_link_libraries(tripline_program PRIVATE tl_cli tl_decoder tl_json tl_load tl_schema tl_serve tl_store)
target_link_libraries(tripline_program PRIVATE tl_backup tl_import tl_token tl_yaml)

add_subdirectory(../backup backup)
