tl_add_suite(script SOURCES fake_room.c test_budget.c test_language.c LIBRARIES tl_src_script)
