! Callbacks and gradients (train.h). Steps on plain arrays are in train_reals.inc.
module mlp_f_train
  use mlp_f_support
  implicit none
  private
  public :: mlp_trainer_free, mlp_trainer_on_epoch, mlp_trainer_on_progress
  public :: mlp_trainer_set_checkpoint, mlp_trainer_take_gradient, mlp_trainer_set_group
  public :: mlp_group_run

contains

  subroutine mlp_trainer_free(trainer)
    type(mlp_trainer), intent(inout) :: trainer
    call c_trainer_free(trainer%handle)
    if (associated(trainer%callbacks)) deallocate (trainer%callbacks)
    trainer = mlp_trainer()
  end subroutine

  subroutine mlp_trainer_on_epoch(trainer, callback, status)
    type(mlp_trainer), intent(inout) :: trainer
    procedure(mlp_epoch_callback), optional :: callback
    integer, intent(out), optional :: status
    if (.not. associated(trainer%callbacks)) allocate (trainer%callbacks)
    if (present(callback)) trainer%callbacks%on_epoch => callback
    call finish(c_trainer_on_epoch(trainer%handle, merge(c_funloc(relay_epoch), c_null_funptr, &
                present(callback)), c_loc(trainer%callbacks)), status)
  end subroutine

  integer(c_int) function relay_epoch(user, epoch, loss, validation_loss) bind(c, name='')
    type(c_ptr), value :: user
    integer(i64), value :: epoch
    real(c_double), value :: loss, validation_loss
    type(trainer_callbacks), pointer :: callbacks
    call c_f_pointer(user, callbacks)
    relay_epoch = merge(1_c_int, 0_c_int, callbacks%on_epoch(int(epoch), loss, validation_loss))
  end function

  subroutine mlp_trainer_on_progress(trainer, callback, status)
    type(mlp_trainer), intent(inout) :: trainer
    procedure(mlp_progress_callback), optional :: callback
    integer, intent(out), optional :: status
    if (.not. associated(trainer%callbacks)) allocate (trainer%callbacks)
    if (present(callback)) trainer%callbacks%on_progress => callback
    call finish(c_trainer_on_progress(trainer%handle, merge(c_funloc(relay_progress), c_null_funptr, &
                present(callback)), c_loc(trainer%callbacks)), status)
  end subroutine

  integer(c_int) function relay_progress(user, epoch, fraction, loss) bind(c, name='')
    type(c_ptr), value :: user
    integer(i64), value :: epoch
    real(c_double), value :: fraction, loss
    type(trainer_callbacks), pointer :: callbacks
    call c_f_pointer(user, callbacks)
    relay_progress = merge(1_c_int, 0_c_int, callbacks%on_progress(int(epoch), fraction, loss))
  end function

  ! A blank path turns checkpoints off, as NULL does in C.
  subroutine mlp_trainer_set_checkpoint(trainer, path, epochs, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: path
    integer, intent(in) :: epochs
    integer, intent(out), optional :: status
    character(kind=c_char), target :: characters(len_trim(path) + 1)
    characters = transfer(c_text(path), characters)
    call finish(c_trainer_set_checkpoint(trainer%handle, merge(c_null_ptr, c_loc(characters), &
                                                               path == ''), int(epochs, i64)), status)
  end subroutine

  subroutine mlp_trainer_take_gradient(trainer, gradient, status)
    type(mlp_trainer), intent(in) :: trainer
    real(c_double), intent(out) :: gradient(:)
    integer, intent(out), optional :: status
    call finish(c_trainer_take_gradient(trainer%handle, gradient, size(gradient, kind=i64)), status)
  end subroutine

  subroutine mlp_trainer_set_group(trainer, rank, size, reduce, user, status)
    type(mlp_trainer), intent(in) :: trainer
    integer, intent(in) :: rank, size
    procedure(mlp_reduce_callback) :: reduce
    type(c_ptr), intent(in) :: user
    integer, intent(out), optional :: status
    call finish(c_trainer_set_group(trainer%handle, int(rank, c_int), int(size, c_int), &
                                    c_funloc(reduce), user), status)
  end subroutine

  subroutine mlp_group_run(rank, size, reduce, user, phase, context, status)
    integer, intent(in) :: rank, size
    procedure(mlp_reduce_callback) :: reduce
    procedure(mlp_phase_callback) :: phase
    type(c_ptr), intent(in) :: user, context
    integer, intent(out), optional :: status
    call finish(c_group_run(int(rank, c_int), int(size, c_int), c_funloc(reduce), user, &
                            c_funloc(phase), context), status)
  end subroutine
end module
