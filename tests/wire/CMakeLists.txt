tl_add_suite(wire_addresses SOURCES addresses.c LIBRARIES tl_net)
tl_add_suite(wire_batch SOURCES batch.c LIBRARIES tl_server_transport_udp)
tl_add_suite(wire_fast_path SOURCES fast_path.c LIBRARIES tl_server_transport_udp)
tl_add_suite(wire_timer_wheel SOURCES timer_wheel.c LIBRARIES tl_server_transport_udp)

foreach(subject clients fingerprint handshakes keys listening secrets sizes system tampering threads)
  tl_add_python_test(wire_${subject} test_${subject}.py)
endforeach()
set_tests_properties(wire_threads PROPERTIES LABELS threads)
