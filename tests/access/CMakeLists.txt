tl_add_suite(speed_limiter SOURCES speed_limiter.c LIBRARIES tl_server_transport)
tl_add_suite(used_tokens SOURCES used_tokens.c LIBRARIES tl_server_transport)

tl_add_python_test(world_limits test_world_limits.py)
tl_add_python_test(serve_backlog test_backlog.py)
tl_add_python_test(serve_budget test_budget.py)
tl_add_python_test(serve_misbehaving test_misbehaving.py)
tl_add_python_test(serve_speed test_speed.py)
tl_add_python_test(serve_tokens test_tokens.py)
