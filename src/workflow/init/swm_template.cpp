#include "workflow/init/templates.hpp"

namespace ensign {

std::string swm_template(const TemplateData& /*data*/) {
  return R"toml(# Gates the example model, ensign-swm. Run it with `ensign verify`.

[reference]
build = "cpu-fp64"
members = 60
amplitude = 1e-4

[builds.cpu-fp64]
command = ["ensign-swm", "--seed", "{seed}", "--amplitude", "{amplitude}", "--out", "out.nc"]
output = "out.nc"

[builds.cpu-fp32]
command = ["ensign-swm", "--precision", "fp32", "--seed", "{seed}", "--amplitude", "{amplitude}", "--out", "out.nc"]
output = "out.nc"
precision = "fp32"
)toml";
}

}  // namespace ensign
