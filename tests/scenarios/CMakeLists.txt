tl_add_python_test(scenarios test_scenarios.py)
tl_add_python_test(examples test_examples.py)
tl_add_python_test(denials test_denials.py)
tl_add_python_test(keys test_keys.py)
