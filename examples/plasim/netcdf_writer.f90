! The little of NetCDF that member.f90 needs. It calls the C library, which ensign needs anyway, so that the
! example does not depend on the Fortran one. One file is open at a time, and any error ends the program.
module netcdf_writer
  use iso_c_binding
  implicit none
  private
  public :: create_file, add_dimension, add_variable, add_attribute, end_definitions, put_values, close_file

  integer, parameter, public :: whole_file = -1  ! in place of a variable, for a global attribute
  integer(c_int), parameter :: nc_float = 5, nc_double = 6
  integer(c_int) :: file

  interface
    integer(c_int) function nc_create(path, mode, file) bind(c)
      import
      character(kind=c_char) :: path(*)
      integer(c_int), value :: mode
      integer(c_int) :: file
    end function
    integer(c_int) function nc_def_dim(file, name, length, id) bind(c)
      import
      integer(c_int), value :: file
      character(kind=c_char) :: name(*)
      integer(c_size_t), value :: length
      integer(c_int) :: id
    end function
    integer(c_int) function nc_def_var(file, name, stored_type, rank, dimensions, id) bind(c)
      import
      integer(c_int), value :: file, stored_type, rank
      character(kind=c_char) :: name(*)
      integer(c_int) :: dimensions(*), id
    end function
    integer(c_int) function nc_put_att_text(file, variable, name, length, text) bind(c)
      import
      integer(c_int), value :: file, variable
      character(kind=c_char) :: name(*), text(*)
      integer(c_size_t), value :: length
    end function
    integer(c_int) function nc_enddef(file) bind(c)
      import
      integer(c_int), value :: file
    end function
    integer(c_int) function nc_put_vara_double(file, variable, start, counts, values) bind(c)
      import
      integer(c_int), value :: file, variable
      integer(c_size_t) :: start(*), counts(*)
      real(c_double) :: values(*)
    end function
    integer(c_int) function nc_close(file) bind(c)
      import
      integer(c_int), value :: file
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == 0) return
    write (0, '(a, i0)') 'Cannot write the output: NetCDF status ', status
    stop 1
  end subroutine

  subroutine create_file(path)
    character(*), intent(in) :: path
    call check(nc_create(path//c_null_char, 0, file))
  end subroutine

  integer function add_dimension(name, length) result(id)
    character(*), intent(in) :: name
    integer, intent(in) :: length
    call check(nc_def_dim(file, name//c_null_char, int(length, c_size_t), id))
  end function

  ! The dimensions are in C's order, the slowest first. The values are stored as reals of `stored_kind`.
  integer function add_variable(name, dimensions, stored_kind, units, long_name) result(id)
    character(*), intent(in) :: name, units, long_name
    integer, intent(in) :: dimensions(:), stored_kind
    call check(nc_def_var(file, name//c_null_char, merge(nc_double, nc_float, stored_kind == c_double), &
                          size(dimensions), dimensions, id))
    call add_attribute(id, 'units', units)
    call add_attribute(id, 'long_name', long_name)
  end function

  subroutine add_attribute(variable, name, text)
    integer, intent(in) :: variable
    character(*), intent(in) :: name, text
    call check(nc_put_att_text(file, variable, name//c_null_char, len(text, c_size_t), text))
  end subroutine

  subroutine end_definitions
    call check(nc_enddef(file))
  end subroutine

  ! Writes a block of the shape `counts`, from the index `first` of the slowest dimension, counted from 1.
  subroutine put_values(variable, first, counts, values)
    integer, intent(in) :: variable, first, counts(:)
    real(c_double), intent(in) :: values(*)
    integer(c_size_t) :: start(size(counts))
    start = 0
    start(1) = first - 1
    call check(nc_put_vara_double(file, variable, start, int(counts, c_size_t), values))
  end subroutine

  subroutine close_file
    call check(nc_close(file))
  end subroutine
end module
