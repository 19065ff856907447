! The calls of graph.h that take arrays.
module mlp_f_graph
  use mlp_f_support
  implicit none
  private
  public :: mlp_graph_affine, mlp_graph_select, mlp_graph_concatenate, mlp_graph_get_affine
  public :: mlp_graph_get_columns

contains

  subroutine mlp_graph_affine(graph, source, scale, shift, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: source
    real(c_double), intent(in), optional :: scale(:), shift(:)
    integer, intent(out), optional :: node, status
    integer(i64) :: width, appended
    width = c_graph_node_width(graph%handle, int(source, i64))
    if (present(scale)) width = size(scale, kind=i64)
    if (present(shift)) then
      if (.not. present(scale)) width = size(shift, kind=i64)
      if (wrong_shape('shift', shape(shift, i64), [width], status)) return
    end if
    appended = 0
    call append_packed(scale, shift)
    if (present(node)) node = int(appended)
  contains
    subroutine append_packed(scale, shift)
      real(c_double), intent(in), target, optional :: scale(*), shift(*)
      call finish(c_graph_affine(graph%handle, int(source, i64), or_no_doubles(scale), &
                                 or_no_doubles(shift), width, appended), status)
    end subroutine
  end subroutine

  subroutine mlp_graph_select(graph, source, columns, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: source, columns(:)
    integer, intent(out), optional :: node, status
    integer(i64) :: appended
    appended = 0
    call finish(c_graph_select(graph%handle, int(source, i64), int(columns, i64), &
                               size(columns, kind=i64), appended), status)
    if (present(node)) node = int(appended)
  end subroutine

  subroutine mlp_graph_concatenate(graph, sources, node, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: sources(:)
    integer, intent(out), optional :: node, status
    integer(i64) :: appended
    appended = 0
    call finish(c_graph_concatenate(graph%handle, int(sources, i64), size(sources, kind=i64), &
                                    appended), status)
    if (present(node)) node = int(appended)
  end subroutine

  subroutine mlp_graph_get_affine(graph, node, scale, shift, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    real(c_double), intent(out) :: scale(:), shift(:)
    integer, intent(out), optional :: status
    if (wrong_shape('shift', shape(shift, i64), shape(scale, i64), status)) return
    call finish(c_graph_get_affine(graph%handle, int(node, i64), scale, shift, &
                                   size(scale, kind=i64)), status)
  end subroutine

  subroutine mlp_graph_get_columns(graph, node, columns, status)
    type(mlp_graph), intent(in) :: graph
    integer, intent(in) :: node
    integer, intent(out) :: columns(:)
    integer, intent(out), optional :: status
    integer(i64), allocatable :: found(:)
    allocate (found(size(columns)), source=0_i64)
    call finish(c_graph_get_columns(graph%handle, int(node, i64), found, size(found, kind=i64)), &
                status)
    columns = int(found)
  end subroutine
end module
