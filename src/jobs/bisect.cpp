
#include "ensign/bisect.hpp"

#include "pages/bisection.hpp"

namespace ensign {

Report bisect(const BisectOptions& options) {
  return Report(describe_bisection(bisect_commits(options)));
}

}  // namespace ensign
