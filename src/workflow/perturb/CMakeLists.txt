ensign_part(jobs SOURCES perturb.cpp)
