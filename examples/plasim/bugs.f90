! Porting faults for PlaSim's physics. The environment variable PLASIM_BUG chooses one; without it, none acts.
! bugs.csv has where each one is, and docs/plasim.md what each stands for.
!
! PlaSim calls before_scheme and after_scheme around a scheme. A fault either spoils the scheme's input and mends it
! afterwards, or takes back a part of what the scheme did. Rows count from the north, and columns from 0 degrees east.
module bugs
  use fluxmod, only: dtransh, dtransm, vdiff_lamm
  use member, only: uniform
  use pumamod, only: NHOR, NLAT, NLEP, NLEV, NLON, dcc, dqco2, dqdt, dt, dtdt, dudt, dvdt
  use radmod, only: gsol0, tswr1
  use rainmod, only: dprll, gamma, rcrit
  implicit none
  private
  public :: choose, before, after

  character(64) :: bug = ''
  logical :: first_step = .true.
  real, dimension(NHOR, NLEP) :: kept_dtdt, kept_dqdt, kept_dudt, kept_dvdt, true_clouds
  real, dimension(NHOR) :: true_transfer, true_surface, stale_surface

contains

  subroutine choose
    call get_environment_variable('PLASIM_BUG', bug)
    select case (bug)
    case ('solar-constant')
      gsol0 = 1.001*gsol0
    case ('cloud-threshold')
      rcrit = 0.998*rcrit
    case ('cloud-albedo')
      tswr1 = 1.005*tswr1
    case ('carbon-dioxide')
      dqco2 = 1.01*dqco2
    case ('mixing-length')
      vdiff_lamm = 1.01*vdiff_lamm
    case ('rain-evaporation')
      gamma = 1.01*gamma
    case ('', 'missed-row', 'missed-column', 'missed-block', 'missed-level', 'missed-last-cell', &
          'shifted-row', 'shifted-column', 'stale-clouds', 'stale-surface', 'lost-update')
    case default
      write (0, '(3a)') 'PLASIM_BUG is "', trim(bug), '", which is not a name in bugs.csv.'
      stop 2
    end select
  end subroutine

  subroutine before(scheme)
    character(*), intent(in) :: scheme
    real :: clouds(NHOR, NLEP)

    select case (trim(bug)//' in '//scheme)
    case ('missed-row in radstep', 'missed-block in vdiff', 'missed-level in mklsp', 'lost-update in radstep')
      kept_dtdt = dtdt
      kept_dqdt = dqdt
      kept_dudt = dudt
      kept_dvdt = dvdt
    case ('missed-column in mkstress')
      dtransm(column(NLON)) = 0
    case ('missed-last-cell in mkshfl')
      true_transfer = dtransh
      dtransh(NHOR) = 0
    case ('shifted-row in mkevap')
      true_transfer = dtransh
      dtransh(row(17)) = true_transfer(row(16))
    case ('shifted-column in radstep')
      true_clouds = dcc
      dcc(column(33), :) = true_clouds(column(32), :)
    case ('stale-clouds in radstep')
      clouds = dcc
      if (.not. first_step) dcc = true_clouds
      true_clouds = clouds
    case ('stale-surface in fluxstep')
      true_surface = dt(:, NLEP)
      if (first_step) stale_surface = true_surface
      dt(:, NLEP) = stale_surface
    end select
  end subroutine

  subroutine after(scheme)
    character(*), intent(in) :: scheme
    integer :: i, j, cell, level

    select case (trim(bug)//' in '//scheme)
    case ('missed-row in radstep')
      call take_back(row(24), 1, NLEV)
    case ('missed-block in vdiff')
      call take_back([((i + NLON*(j - 1), i=29, 32), j=9, 10)], 1, NLEV)
    case ('missed-level in mklsp')
      call take_back([(cell, cell=1, NHOR)], NLEV, NLEV)
      dprll(:, NLEV) = 0
    case ('lost-update in radstep')
      do level = 1, NLEV
        do cell = 1, NHOR
          if (uniform() < 1/20000.0) call take_back([cell], level, level)
        end do
      end do
    case ('missed-last-cell in mkshfl', 'shifted-row in mkevap')
      dtransh = true_transfer
    case ('shifted-column in radstep')
      dcc = true_clouds
    case ('stale-clouds in radstep')
      dcc = true_clouds
      first_step = .false.
    case ('stale-surface in fluxstep')
      dt(:, NLEP) = true_surface
      first_step = .false.
    end select
  end subroutine

  ! Gives these cells, from the level `top` to `bottom`, the tendencies that they had before the scheme.
  subroutine take_back(cells, top, bottom)
    integer, intent(in) :: cells(:), top, bottom
    dtdt(cells, top:bottom) = kept_dtdt(cells, top:bottom)
    dqdt(cells, top:bottom) = kept_dqdt(cells, top:bottom)
    dudt(cells, top:bottom) = kept_dudt(cells, top:bottom)
    dvdt(cells, top:bottom) = kept_dvdt(cells, top:bottom)
  end subroutine

  pure function row(j) result(cells)
    integer, intent(in) :: j
    integer :: cells(NLON), i
    cells = [(i + NLON*(j - 1), i=1, NLON)]
  end function

  pure function column(i) result(cells)
    integer, intent(in) :: i
    integer :: cells(NLAT), j
    cells = [(i + NLON*(j - 1), j=1, NLAT)]
  end function
end module

! PlaSim calls these. They stand outside the module, which uses the modules of the schemes that call them.

subroutine choose_bug
  use bugs, only: choose
  call choose
end subroutine

subroutine before_scheme(scheme)
  use bugs, only: before
  character(*), intent(in) :: scheme
  call before(scheme)
end subroutine

subroutine after_scheme(scheme)
  use bugs, only: after
  character(*), intent(in) :: scheme
  call after(scheme)
end subroutine
