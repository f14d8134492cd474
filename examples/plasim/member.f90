! Makes PlaSim a member of an ensemble: perturbs its state, and records its fields after a few steps.
! Without a file member_namelist, as in the spin-up, it does nothing.
module member
  use ensign
  use iso_fortran_env, only: int64, real64
  use pumamod, only: NESP, NHOR, NLAT, NLEP, NLEV, NLON
  implicit none
  private
  public :: start, finish_step, uniform

  ! The early steps show an error before it has spread, and the last adds slow ones.
  ! The last is the length of the run: MEMBER_STEPS in build_plasim.py.
  integer, parameter :: output_steps(*) = [1, 2, 4, 12]

  logical :: is_member = .false.
  integer :: step = 0
  integer(int64) :: random_state = 88172645463325252_int64
  type(ensign_recorder) :: recorder

contains

  subroutine start
    use pumamod, only: sid
    real(real64), parameter :: degrees = 45/atan(1.0_real64)
    real(real64) :: amplitude
    integer :: seed, unit, i
    namelist /member_nl/ seed, amplitude

    inquire (file='member_namelist', exist=is_member)
    if (.not. is_member) return
    open (newunit=unit, file='member_namelist', action='read')
    read (unit, member_nl)
    close (unit)

    call ensign_open(recorder, 'run.digest')
    call ensign_regular_grid(recorder, degrees*asin(real(sid, real64)), [(i*360.0_real64/NLON, i=0, NLON - 1)])
    call perturb_temperature(seed, amplitude)
    call seed_generator(int(seed, int64))
  end subroutine

  subroutine finish_step
    integer :: status
    if (.not. is_member) return
    step = step + 1
    if (any(output_steps == step)) call record_fields
    if (step < maxval(output_steps)) return
    call ensign_close(recorder, status)
    if (status /= ensign_ok) error stop ensign_message()
  end subroutine

  subroutine seed_generator(seed)
    integer(int64), intent(in) :: seed
    integer :: i
    real, volatile :: discarded
    random_state = ieor(random_state, seed)
    do i = 1, 32  ! until neighbouring seeds have parted
      discarded = uniform()
    end do
  end subroutine

  ! The next number in [0, 1), by Marsaglia's xorshift. It has 24 bits, and serves the bug that strikes at random.
  real function uniform()
    random_state = ieor(random_state, ishft(random_state, 13))
    random_state = ieor(random_state, ishft(random_state, -7))
    random_state = ieor(random_state, ishft(random_state, 17))
    uniform = real(ishft(random_state, -40))/2.0**24
  end function

  ! Adds amplitude * u * T to each cell's temperature T, with u in [-1, 1), as far as the model's truncation
  ! resolves it. Both time levels of the leapfrog scheme get the same increment.
  subroutine perturb_temperature(seed, amplitude)
    use pumamod, only: st, stm, stp, t0
    integer, intent(in) :: seed
    real(real64), intent(in) :: amplitude
    real :: on_grid(NHOR, NLEV), increment(NESP, NLEV)
    real(real64) :: factor(NHOR, NLEV)
    integer :: level

    call sp2fl(st, on_grid, NLEV)
    call fc2gp(on_grid, NLON, NLAT*NLEV)
    factor = 1
    call ensign_perturb(recorder, 'ta', seed, amplitude, factor, level_dim=2)
    do level = 1, NLEV
      on_grid(:, level) = real(factor(:, level) - 1)*(t0(level) + on_grid(:, level))
    end do
    call gp2fc(on_grid, NLON, NLAT*NLEV)
    do level = 1, NLEV
      call fc2sp(on_grid(:, level), increment(:, level))
    end do
    st = st + increment
    stp = stp + increment
    stm = stm + increment
  end subroutine

  ! The fluxes and tendencies are where an error in the physics is felt first. It reaches the state a step later,
  ! through a spectral transform that spreads it over the globe.
  subroutine record_fields
    use pumamod, only: dcc, dlhfl, dlwfl, dp, dprc, dprl, dq, dqdt, dshfl, dswfl, dt, dtaux, dtauy, dtdt, du, dv

    call ensign_add(recorder, 'ta', step, dt(:, :NLEV), level_dim=2, units='K')  ! air temperature
    call ensign_add(recorder, 'ua', step, du(:, :NLEV), level_dim=2, units='m s-1')  ! eastward wind
    call ensign_add(recorder, 'va', step, dv(:, :NLEV), level_dim=2, units='m s-1')  ! northward wind
    call ensign_add(recorder, 'hus', step, dq(:, :NLEV), level_dim=2, units='kg kg-1')  ! specific humidity
    call ensign_add(recorder, 'cl', step, dcc(:, :NLEV), level_dim=2, units='1')  ! cloud cover
    call ensign_add(recorder, 'heating', step, dtdt(:, :NLEV), level_dim=2, units='K s-1')  ! temperature tendency from the physics
    call ensign_add(recorder, 'moistening', step, dqdt(:, :NLEV), level_dim=2, units='s-1')  ! humidity tendency from the physics
    call ensign_add(recorder, 'ps', step, dp, units='Pa')  ! surface pressure
    call ensign_add(recorder, 'ts', step, dt(:, NLEP), units='K')  ! surface temperature
    call ensign_add(recorder, 'prc', step, dprc, units='m s-1')  ! convective precipitation
    call ensign_add(recorder, 'prl', step, dprl, units='m s-1')  ! large-scale precipitation
    call ensign_add(recorder, 'sensible', step, dshfl, units='W m-2')  ! downward sensible heat flux at the surface
    call ensign_add(recorder, 'latent', step, dlhfl, units='W m-2')  ! downward latent heat flux at the surface
    call ensign_add(recorder, 'tauu', step, dtaux, units='Pa')  ! eastward stress on the surface
    call ensign_add(recorder, 'tauv', step, dtauy, units='Pa')  ! northward stress on the surface
    call ensign_add(recorder, 'rst', step, dswfl(:, 1), units='W m-2')  ! net downward shortwave flux at the top
    call ensign_add(recorder, 'rlt', step, dlwfl(:, 1), units='W m-2')  ! net downward longwave flux at the top
    call ensign_add(recorder, 'rss', step, dswfl(:, NLEP), units='W m-2')  ! net downward shortwave flux at the surface
    call ensign_add(recorder, 'rls', step, dlwfl(:, NLEP), units='W m-2')  ! net downward longwave flux at the surface
  end subroutine
end module

! PlaSim calls these. They stand outside the module so that it needs no `use` statement.

subroutine start_member
  use member, only: start
  call start
end subroutine

subroutine finish_member_step
  use member, only: finish_step
  call finish_step
end subroutine
