tl_add_suite(pace SOURCES pace.c LIBRARIES tl_server_parts)

tl_add_python_test(serve_speed test_speed.py)
