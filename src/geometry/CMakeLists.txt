add_library(tl_geometry STATIC bounds.c compound.c footprint.c gjk.c pair.c polygon.c shape.c
                               sweep.c tree.c vector.c)
target_include_directories(tl_geometry PUBLIC ..)
target_link_libraries(tl_geometry PUBLIC tl_schema m)
