#pragma once

#include "gate/bisection.hpp"
#include "report/content.hpp"

namespace ensign {

Report::Content describe_bisection(const Bisection& bisection);

}
