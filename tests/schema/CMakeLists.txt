tl_add_suite(base SOURCES base_test.c LIBRARIES tl_base)
