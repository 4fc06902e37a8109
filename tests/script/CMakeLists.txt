tl_add_suite(script SOURCES room.c test_budget.c test_language.c LIBRARIES tl_script)
