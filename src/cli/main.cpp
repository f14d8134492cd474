#include "cli/commands.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {
  return ensign::cli::run_program(ensign::cli::all_commands(), {argv + 1, argv + argc});
}
