/* Heat spreads along circles of latitude. Usage: heat SEED AMPLITUDE DIFFUSION */
#include <ensign.h>
#include <stdio.h>
#include <stdlib.h>

enum { levels = 3, rows = 18, columns = 36 };
static double t[levels][rows][columns];

static void advance(double diffusion) {
  for (int level = 0; level < levels; ++level) {
    for (int row = 0; row < rows; ++row) {
      double* ring = t[level][row];
      const double first = ring[0];
      for (int i = 0; i < columns; ++i)
        ring[i] += diffusion * ((i + 1 < columns ? ring[i + 1] : first) - ring[i]);
    }
  }
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  double latitudes[rows];
  double longitudes[columns];
  for (int row = 0; row < rows; ++row) latitudes[row] = 10 * row - 85;
  for (int i = 0; i < columns; ++i) longitudes[i] = 10 * i;
  for (int at = 0; at < levels * rows * columns; ++at)
    t[at / columns / rows][at / columns % rows][at % columns] = 250 + at % columns;

  ensign_recorder recorder;
  const ensign_field field = {
      .data = t, .type = ENSIGN_F64, .cells = (size_t)rows * columns, .levels = levels, .units = "K"};
  ensign_open(&recorder, "run.digest");
  ensign_regular_grid(recorder, rows, latitudes, columns, longitudes);
  ensign_perturb(recorder, "t", strtol(argv[1], NULL, 10), strtod(argv[2], NULL), &field);
  for (int step = 1; step <= 4; ++step) {
    advance(strtod(argv[3], NULL));
    ensign_add(recorder, "t", step, &field);
  }
  if (ensign_close(recorder) == ENSIGN_OK) return 0;
  fputs(ensign_message(), stderr);
  return 2;
}
