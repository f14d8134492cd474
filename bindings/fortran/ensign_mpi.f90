! Shares a recorder among MPI ranks.
module ensign_mpi
  use ensign, only: ensign_recorder
  use iso_c_binding
  implicit none
  private
  public :: ensign_open_mpi

  interface
    integer(c_int) function c_open_mpi(recorder, path, comm) bind(c, name='ensign_open_fortran_mpi')
      import
      type(ensign_recorder) :: recorder
      character(kind=c_char) :: path(*)
      integer(c_int), value :: comm
    end function
  end interface

contains

  ! Every rank of `comm` calls it. With mpi_f08, give comm%mpi_val.
  subroutine ensign_open_mpi(recorder, path, comm, status)
    type(ensign_recorder), intent(out) :: recorder
    character(*), intent(in) :: path
    integer, intent(in) :: comm
    integer, intent(out), optional :: status
    integer :: result
    result = c_open_mpi(recorder, trim(path)//c_null_char, int(comm, c_int))
    if (present(status)) status = result
  end subroutine
end module
