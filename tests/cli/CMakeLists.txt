tl_add_suite(flags SOURCES flags.c LIBRARIES tl_cmdline)
tl_add_python_test(command_line test_command_line.py)
tl_add_python_test(level_tests test_level_tests.py)
