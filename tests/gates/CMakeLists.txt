tl_add_suite(gates_equivalence SOURCES equivalence.c LIBRARIES tl_saving)
tl_add_suite(gates_schedule SOURCES schedule.c LIBRARIES tl_test_world)
