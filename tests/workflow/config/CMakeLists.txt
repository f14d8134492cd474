ensign_tests(config SOURCES config_test.cpp init_test.cpp)
add_dependencies(config_tests ensign_cli)
