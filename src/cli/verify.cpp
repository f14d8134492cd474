#include "ensign/verify.hpp"

#include "cli/commands.hpp"

namespace ensign::cli {

void declare_verify(Command& command) {
  auto& options = command.options<VerifyOptions>();
  command.purpose = "Run, test and score the builds of a config";
  command.details =
      "Makes the reference first if there is none. In CI, commit the reference and use --frozen, so that a "
      "commit is never compared with itself.";
  command.examples = {"ensign verify ensign.toml --html report.html",
                      "ensign verify --frozen --build gpu-fp32 --junit junit.xml"};
  command.judges = true;
  command.has_csv = true;
  command.option("CONFIG", options.config, "The config, or its directory");
  command.option("--build NAME", options.builds, "Judge only this build; may be repeated").repeated();
  command.flag("--frozen", options.frozen, "Never write the reference: a missing one is an error");
  declare_resume(command, options.resume);
  command.run = [&options] { return verify(options); };
}

}  // namespace ensign::cli
