ensign_part(perturb SOURCES perturb.cpp LIBRARIES nlohmann_json::nlohmann_json)
ensign_compile_quickly(ensign_perturb)
