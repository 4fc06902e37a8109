tl_add_python_test(survey test_survey.py)
