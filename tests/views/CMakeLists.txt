tl_add_suite(view_examples SOURCES examples.c LIBRARIES tl_test_world)
