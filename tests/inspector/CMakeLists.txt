tl_add_python_test(survey test_survey.py)
tl_add_python_test(inspector test_page.py)
set_tests_properties(inspector PROPERTIES SKIP_RETURN_CODE 77)
