# One program for both, since each costs a compilation of Catch2 and the JSON library.
ensign_tests(compare SOURCES compare_test.cpp ../calibrate/calibrate_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(compare_tests ensign_cli)
