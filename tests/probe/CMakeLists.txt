ensign_tests(probe SOURCES probe_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(probe_tests ensign_cli)
