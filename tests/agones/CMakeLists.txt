tl_add_python_test(agones test_agones.py)
set_tests_properties(agones PROPERTIES LABELS threads)
