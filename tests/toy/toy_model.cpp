#include "toy/toy_run.hpp"

// Writes a ToyRun to out.nc, from arguments such as seed=3 shift=20.
int main(int argc, char** argv) {
  ToyRun::from({argv + 1, argv + argc}).write("out.nc");
}
