/* Only C can turn a Fortran communicator into its own kind. */
#include <ensign_mpi.h>

int ensign_open_fortran_mpi(ensign_recorder* recorder, const char* path, int comm) {
  int started = 0;
  MPI_Initialized(&started);
  return ensign_open_mpi(recorder, path, started != 0 ? MPI_Comm_f2c(comm) : MPI_COMM_NULL);
}
