ensign_part(perturb SOURCES perturb.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_options(ensign_perturb PRIVATE -O0)  # nothing here is hot
