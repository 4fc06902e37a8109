tl_add_suite(pace SOURCES pace.c LIBRARIES tl_server_parts)
tl_add_suite(spent SOURCES spent.c LIBRARIES tl_server_parts)

tl_add_python_test(world_limits test_world_limits.py)
tl_add_python_test(serve_backlog test_backlog.py)
tl_add_python_test(serve_budget test_budget.py)
tl_add_python_test(serve_misbehaving test_misbehaving.py)
tl_add_python_test(serve_speed test_speed.py)
tl_add_python_test(serve_tokens test_tokens.py)
