tl_add_python_test(e2e_players test_players.py)
tl_add_python_test(e2e_scenarios test_scenarios.py)
tl_add_python_test(readme test_readme.py)
tl_add_python_test(e2e_hub test_hub.py)
