tl_add_python_test(upgrade test_upgrade.py)
