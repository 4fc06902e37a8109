tl_add_python_test(survey test_survey.py)
tl_add_python_test(inspector test_page.py)
tl_add_python_test(inspector_solids test_solids.py)
tl_add_python_test(inspector_viewpoint test_viewpoint.py)
tl_add_python_test(inspector_moving test_moving.py)
tl_add_python_test(browser_clients test_browser_clients.py)
set_tests_properties(inspector inspector_solids inspector_viewpoint inspector_moving
                     browser_clients PROPERTIES SKIP_RETURN_CODE 77)

tl_add_python_test(inspector_steering test_steering.py)
tl_add_python_test(inspector_gates_and_search test_gates_and_search.py)
set_tests_properties(inspector_steering inspector_gates_and_search PROPERTIES SKIP_RETURN_CODE 77)

foreach(subject feed status why)
  tl_add_python_test(inspector_${subject} test_${subject}.py)
  set_tests_properties(inspector_${subject} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
