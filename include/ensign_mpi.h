/* Shares a recorder among MPI ranks. It is all in this header, so that it uses the model's own MPI. */
#ifndef ENSIGN_MPI_H
#define ENSIGN_MPI_H

#include <ensign.h>
#include <mpi.h>

/* NOLINTBEGIN(modernize-*,performance-no-int-to-ptr,readability-identifier-naming) */

/* The context is the communicator's Fortran handle, which fits in a pointer. */
static inline MPI_Comm ensign_mpi_comm(void* context) {
  return MPI_Comm_f2c((MPI_Fint)(intptr_t)context);
}

/* MPI counts in int, so long messages go in pieces. */
static inline int ensign_mpi_piece(size_t left) {
  return left < (1U << 30U) ? (int)left : 1 << 30;
}

static inline int ensign_mpi_send(void* context, const void* bytes, size_t size, int to) {
  for (size_t done = 0; done < size; done += ensign_mpi_piece(size - done)) {
    if (MPI_Send((const char*)bytes + done, ensign_mpi_piece(size - done), MPI_BYTE, to, 0,
                 ensign_mpi_comm(context)) != MPI_SUCCESS)
      return 1;
  }
  return 0;
}

static inline int ensign_mpi_receive(void* context, void* bytes, size_t size, int from) {
  for (size_t done = 0; done < size; done += ensign_mpi_piece(size - done)) {
    if (MPI_Recv((char*)bytes + done, ensign_mpi_piece(size - done), MPI_BYTE, from, 0,
                 ensign_mpi_comm(context), MPI_STATUS_IGNORE) != MPI_SUCCESS)
      return 1;
  }
  return 0;
}

static inline void ensign_mpi_release(void* context) {
  MPI_Comm own = ensign_mpi_comm(context);
  MPI_Comm_free(&own);
}

/* Every rank of `comm` calls it. The recorder works on a copy of the communicator, so its messages never meet
 * the model's. */
static inline int ensign_open_mpi(ensign_recorder* recorder, const char* path, MPI_Comm comm) {
  ensign_ranks ranks = {0, 0, NULL, ensign_mpi_send, ensign_mpi_receive, NULL};
  int started = 0;
  MPI_Comm own = MPI_COMM_NULL;
  if (MPI_Initialized(&started) == MPI_SUCCESS && started != 0 && MPI_Comm_dup(comm, &own) == MPI_SUCCESS) {
    MPI_Comm_rank(own, &ranks.rank);
    MPI_Comm_size(own, &ranks.count);
    ranks.context = (void*)(intptr_t)MPI_Comm_c2f(own);
    ranks.release = ensign_mpi_release;
  }
  return ensign_open_shared(recorder, path, &ranks);
}

/* NOLINTEND(modernize-*,performance-no-int-to-ptr,readability-identifier-naming) */

#endif
