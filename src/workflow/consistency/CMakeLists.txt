ensign_part(jobs SOURCES
  baseline.cpp
  classic_rule.cpp
  describe.cpp
  diagnosis.cpp
  exact_rule.cpp
  gather.cpp
  judge.cpp
  judgement.cpp
  judgement_json.cpp
  outliers.cpp
  pycect_writer.cpp
  rules.cpp
  selection.cpp
  subsets.cpp
  summarize.cpp
  test.cpp
  tolerance.cpp)
