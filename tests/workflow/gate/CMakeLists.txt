ensign_tests(gate SOURCES example_test.cpp reference_test.cpp verify_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(gate_tests PRIVATE
  ENSIGN_TOY_MODEL="$<TARGET_FILE:toy_model>" ENSIGN_REFERENCES="${PROJECT_SOURCE_DIR}/reference_ensembles")
add_dependencies(gate_tests toy_model ensign_cli ensign-swm)
