# These need nats-server: see support/cluster.py.
foreach(subject backends joining requests rooms)
  tl_add_python_test(cluster_${subject} test_${subject}.py)
endforeach()
