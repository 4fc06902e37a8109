tl_add_suite(flags SOURCES flags.c LIBRARIES tl_cli)
