ensign_part(jobs SOURCES
  accepted.cpp
  build_result.cpp
  consistency_gate.cpp
  describe_verify.cpp
  ladder.cpp
  reference.cpp
  score_gate.cpp
  seeds.cpp
  verify.cpp
  verify_data.cpp
  workbench.cpp)
