! A simulation with no NVTX, whose GPU waits while each frame is written.
module output
  implicit none
contains
  subroutine write_frame(field)
    real, intent(in) :: field(:)
    integer :: unit
    open (newunit=unit, file='frame.bin', form='unformatted', access='stream', status='replace')
    write (unit) field
    close (unit)
  end subroutine
end module

program frames
  use, intrinsic :: iso_c_binding
  use output
  implicit none
  interface
    function advance(cells) bind(c) result(frame)
      import
      integer(c_int), value :: cells
      type(c_ptr) :: frame
    end function
  end interface
  integer, parameter :: cells = 2**24
  real, pointer :: field(:)
  integer :: step
  do step = 1, 12
    call c_f_pointer(advance(cells), field, [cells])
    call write_frame(field)
  end do
end program
