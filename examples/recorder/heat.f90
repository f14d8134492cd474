! Heat spreads along circles of latitude. Usage: heat SEED AMPLITUDE DIFFUSION
program heat
  use ensign
  implicit none
  integer, parameter :: wp = kind(1d0), columns = 36, rows = 18, levels = 3
  real(wp) :: t(columns, rows, levels), diffusion
  real(kind(1d0)) :: amplitude
  type(ensign_recorder) :: recorder
  character(32) :: words(3)
  integer :: i, seed, step, status

  do i = 1, 3
    call get_command_argument(i, words(i))
  end do
  read (words, *) seed, amplitude, diffusion
  do i = 1, columns
    t(i, :, :) = 249 + i
  end do

  call ensign_open(recorder, 'run.digest')
  call ensign_regular_grid(recorder, [(10d0*i - 95, i=1, rows)], [(10d0*i - 10, i=1, columns)])
  call ensign_perturb(recorder, 't', seed, amplitude, t, level_dim=3)
  do step = 1, 4
    t = t + diffusion*(cshift(t, 1, dim=1) - t)
    call ensign_add(recorder, 't', step, t, level_dim=3, units='K')
  end do
  call ensign_close(recorder, status)
  if (status /= ensign_ok) error stop ensign_message()
end program
