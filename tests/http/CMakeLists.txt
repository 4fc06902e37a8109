foreach(subject connections history ipv6 operations plaintext proxy restrictions routes webhooks
                websocket)
  tl_add_python_test(http_${subject} test_${subject}.py)
endforeach()

set_tests_properties(http_routes http_webhooks PROPERTIES LABELS threads)
