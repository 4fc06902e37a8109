add_library(tl_rooms STATIC room.c walls.c)
target_link_libraries(tl_rooms PUBLIC tl_property)

tl_add_suite(cheats SOURCES sealed_rooms.c cheater.c LIBRARIES tl_rooms tl_saving)
tl_add_suite(honest_players SOURCES honest_players.c LIBRARIES tl_rooms)
tl_add_suite(cheating_riders SOURCES riders.c LIBRARIES tl_rooms)
tl_add_suite(false_claims SOURCES claims.c LIBRARIES tl_test_world)
tl_add_python_test(cheating_riders_served test_riders.py)
