! Makes PlaSim a member of an ensemble: perturbs its state, and writes its fields after a few steps.
! Without a file member_namelist, as in the spin-up, it does nothing.
module member
  use iso_fortran_env, only: int64, real64
  use netcdf_writer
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
  integer :: time_dimension, lev_dimension, lat_dimension, lon_dimension, first_field

contains

  subroutine start
    integer(int64) :: seed
    real(real64) :: amplitude
    integer :: unit
    namelist /member_nl/ seed, amplitude

    inquire (file='member_namelist', exist=is_member)
    if (.not. is_member) return
    open (newunit=unit, file='member_namelist', action='read')
    read (unit, member_nl)
    close (unit)

    call seed_generator(seed)
    call perturb_temperature(real(amplitude))
    call create_output
  end subroutine

  subroutine finish_step
    if (.not. is_member) return
    step = step + 1
    if (any(output_steps == step)) call visit_fields(record=count(output_steps <= step))
    if (step == maxval(output_steps)) then
      call close_file
      call rename('out.part', 'out.nc')  ! so that a run that stops early leaves no output
    end if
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

  ! The next number in [0, 1), by Marsaglia's xorshift. It has 24 bits, so it is the same in fp32 and fp64.
  ! That of random_number is not, and twins would not pair.
  real function uniform()
    random_state = ieor(random_state, ishft(random_state, 13))
    random_state = ieor(random_state, ishft(random_state, -7))
    random_state = ieor(random_state, ishft(random_state, 17))
    uniform = real(ishft(random_state, -40))/2.0**24
  end function

  ! Adds amplitude * u * T to each cell's temperature T, with u in [-1, 1), as far as the model's truncation
  ! resolves it. Both time levels of the leapfrog scheme get the same increment.
  subroutine perturb_temperature(amplitude)
    use pumamod, only: st, stm, stp, t0
    real, intent(in) :: amplitude
    real :: on_grid(NHOR, NLEV), increment(NESP, NLEV)
    integer :: cell, level

    call sp2fl(st, on_grid, NLEV)
    call fc2gp(on_grid, NLON, NLAT*NLEV)
    do level = 1, NLEV
      do cell = 1, NHOR
        on_grid(cell, level) = amplitude*(2*uniform() - 1)*(t0(level) + on_grid(cell, level))
      end do
    end do
    call gp2fc(on_grid, NLON, NLAT*NLEV)
    do level = 1, NLEV
      call fc2sp(on_grid(:, level), increment(:, level))
    end do
    st = st + increment
    stp = stp + increment
    stm = stm + increment
  end subroutine

  subroutine create_output
    use pumamod, only: mpstep, sid, sigma
    real(real64), parameter :: degrees = 45/atan(1.0_real64)
    integer :: time, lev, lat, lon, i

    call create_file('out.part')
    call add_attribute(whole_file, 'Conventions', 'CF-1.8')
    time_dimension = add_dimension('time', size(output_steps))
    lev_dimension = add_dimension('lev', NLEV)
    lat_dimension = add_dimension('lat', NLAT)
    lon_dimension = add_dimension('lon', NLON)
    time = add_variable('time', [time_dimension], real64, 'minutes since 2000-01-01', 'time, from a nominal start')
    lev = add_variable('lev', [lev_dimension], real64, '1', 'sigma')
    call add_attribute(lev, 'standard_name', 'atmosphere_sigma_coordinate')
    call add_attribute(lev, 'formula_terms', 'sigma: lev ps: ps')
    call add_attribute(lev, 'positive', 'down')
    lat = add_variable('lat', [lat_dimension], real64, 'degrees_north', 'latitude')
    lon = add_variable('lon', [lon_dimension], real64, 'degrees_east', 'longitude')
    first_field = lon + 1  ! NetCDF numbers variables in the order of their definition
    call visit_fields(record=0)
    call end_definitions

    call put_values(time, 1, shape(output_steps), real(output_steps*mpstep, real64))
    ! Rounded, so that fp32 and fp64 name the same levels.
    call put_values(lev, 1, [NLEV], anint(1e6_real64*sigma)/1e6_real64)
    call put_values(lat, 1, [NLAT], degrees*asin(sid))
    call put_values(lon, 1, [NLON], [(i*360.0_real64/NLON, i=0, NLON - 1)])
  end subroutine

  ! Writes each field as the given record, or defines it if that is 0.
  ! The fluxes and tendencies are where an error in the physics is felt first. It reaches the state a step later,
  ! through a spectral transform that spreads it over the globe.
  subroutine visit_fields(record)
    use pumamod, only: dcc, dlhfl, dlwfl, dp, dprc, dprl, dq, dqdt, dshfl, dswfl, dt, dtaux, dtauy, dtdt, du, dv
    integer, intent(in) :: record
    integer :: variable

    variable = first_field
    call field('ta', dt, NLEV, 'K', 'air temperature')
    call field('ua', du, NLEV, 'm s-1', 'eastward wind')
    call field('va', dv, NLEV, 'm s-1', 'northward wind')
    call field('hus', dq, NLEV, 'kg kg-1', 'specific humidity')
    call field('cl', dcc, NLEV, '1', 'cloud cover')
    call field('heating', dtdt, NLEV, 'K s-1', 'temperature tendency from the physics')
    call field('moistening', dqdt, NLEV, 's-1', 'humidity tendency from the physics')
    call field('ps', dp, 1, 'Pa', 'surface pressure')
    call field('ts', dt(:, NLEP), 1, 'K', 'surface temperature')
    call field('prc', dprc, 1, 'm s-1', 'convective precipitation')
    call field('prl', dprl, 1, 'm s-1', 'large-scale precipitation')
    call field('sensible', dshfl, 1, 'W m-2', 'downward sensible heat flux at the surface')
    call field('latent', dlhfl, 1, 'W m-2', 'downward latent heat flux at the surface')
    call field('tauu', dtaux, 1, 'Pa', 'eastward stress on the surface')
    call field('tauv', dtauy, 1, 'Pa', 'northward stress on the surface')
    call field('rst', dswfl(:, 1), 1, 'W m-2', 'net downward shortwave flux at the top')
    call field('rlt', dlwfl(:, 1), 1, 'W m-2', 'net downward longwave flux at the top')
    call field('rss', dswfl(:, NLEP), 1, 'W m-2', 'net downward shortwave flux at the surface')
    call field('rls', dlwfl(:, NLEP), 1, 'W m-2', 'net downward longwave flux at the surface')

  contains

    subroutine field(name, values, levels, units, long_name)
      character(*), intent(in) :: name, units, long_name
      integer, intent(in) :: levels
      real, intent(in) :: values(NHOR*levels)
      logical :: has_axis(4)

      has_axis = [.true., levels > 1, .true., .true.]
      if (record == 0) then
        variable = add_variable(name, pack([time_dimension, lev_dimension, lat_dimension, lon_dimension], has_axis), &
                                kind(values), units, long_name)
      else
        call put_values(variable, record, pack([1, levels, NLAT, NLON], has_axis), real(values, real64))
        variable = variable + 1
      end if
    end subroutine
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
