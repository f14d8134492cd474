! heat.f90 with its columns shared among the ranks, levels first, and a halo of one column to the east.
program heat_mpi
  use ensign
  use ensign_mpi
  use mpi
  implicit none
  integer, parameter :: columns = 36, rows = 18, levels = 3
  real(kind(1d0)), allocatable :: t(:, :, :)
  real(kind(1d0)) :: amplitude, diffusion
  integer, allocatable :: cell(:, :)
  type(ensign_recorder) :: recorder
  character(32) :: words(3)
  integer :: i, j, seed, step, status, rank, ranks, first, last

  do i = 1, 3
    call get_command_argument(i, words(i))
  end do
  read (words, *) seed, amplitude, diffusion
  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  call mpi_comm_size(mpi_comm_world, ranks, status)
  first = rank*columns/ranks + 1
  last = (rank + 1)*columns/ranks
  allocate (t(levels, rows, first:last + 1), source=0d0)
  allocate (cell(rows, first:last + 1), source=0)  ! 0 marks the halo
  do i = first, last
    t(:, :, i) = 249 + i
    cell(:, i) = [((j - 1)*columns + i, j=1, rows)]
  end do

  call ensign_open_mpi(recorder, 'run.digest', mpi_comm_world)
  call ensign_own_cells(recorder, cell, rows*columns)
  call ensign_regular_grid(recorder, [(10d0*j - 95, j=1, rows)], [(10d0*i - 10, i=1, columns)])
  call ensign_perturb(recorder, 't', seed, amplitude, t, level_dim=1)
  do step = 1, 4
    call mpi_sendrecv(t(:, :, first), levels*rows, mpi_double_precision, modulo(rank - 1, ranks), 0, &
                      t(:, :, last + 1), levels*rows, mpi_double_precision, modulo(rank + 1, ranks), 0, &
                      mpi_comm_world, mpi_status_ignore, status)
    t(:, :, :last) = t(:, :, :last) + diffusion*(t(:, :, first + 1:) - t(:, :, :last))
    call ensign_add(recorder, 't', step, t, level_dim=1, units='K')
  end do
  call ensign_close(recorder, status)
  if (status /= ensign_ok) error stop ensign_message()
  call mpi_finalize(status)
end program
