tl_add_python_test(survey test_survey.py)

# Chromium takes seconds to start, so the modules of each line share one.
tl_add_python_test(inspector run.py test_page test_why)
tl_add_python_test(inspector_map run.py test_solids test_moving test_steering test_gates_and_search)
tl_add_python_test(inspector_events run.py test_feed test_viewpoint)
tl_add_python_test(inspector_links run.py test_status test_browser_clients)
set_tests_properties(inspector inspector_map inspector_events inspector_links
                     PROPERTIES SKIP_RETURN_CODE 77)
