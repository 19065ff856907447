! Training (train.h). Steps on plain arrays are in train_reals.inc.
module mlp_f_train
  use mlp_f_support
  implicit none
  private
  public :: mlp_train, mlp_trainer_create, mlp_trainer_free, mlp_trainer_fit, mlp_trainer_resume
  public :: mlp_trainer_on_epoch, mlp_trainer_on_progress, mlp_trainer_set_checkpoint
  public :: mlp_trainer_request_stop, mlp_trainer_statistic, mlp_trainer_plan, mlp_trainer_step
  public :: mlp_trainer_fit_scaling, mlp_trainer_gradient, mlp_trainer_set_group

  interface mlp_trainer_step
    module procedure step
  end interface

  interface
    integer(c_int) function c_train(first, second, made) bind(c, name='mlp_train')
      import
      type(c_ptr), value :: first, second
      type(c_ptr), intent(out) :: made
    end function
    integer(c_int) function c_create(first, second, made) bind(c, name='mlp_trainer_create')
      import
      type(c_ptr), value :: first, second
      type(c_ptr), intent(out) :: made
    end function
    subroutine c_free(handle) bind(c, name='mlp_trainer_free')
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_fit(trainer, dataset, validation) bind(c, name='mlp_trainer_fit')
      import
      type(c_ptr), value :: trainer, dataset, validation
    end function
    integer(c_int) function c_resume(trainer, dataset, validation) &
      bind(c, name='mlp_trainer_resume')
      import
      type(c_ptr), value :: trainer, dataset, validation
    end function
    integer(c_int) function c_on_epoch(trainer, callback, user) bind(c, name='mlp_trainer_on_epoch')
      import
      type(c_ptr), value :: trainer, user
      type(c_funptr), value :: callback
    end function
    integer(c_int) function c_on_progress(trainer, callback, user) &
      bind(c, name='mlp_trainer_on_progress')
      import
      type(c_ptr), value :: trainer, user
      type(c_funptr), value :: callback
    end function
    subroutine c_request_stop(handle) bind(c, name='mlp_trainer_request_stop')
      import
      type(c_ptr), value :: handle
    end subroutine
    pure type(c_ptr) function c_plan(handle) bind(c, name='mlp_trainer_plan')
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_fit_scaling(handle, other) bind(c, name='mlp_trainer_fit_scaling')
      import
      type(c_ptr), value :: handle, other
    end function
    integer(c_int) function c_set_checkpoint(trainer, path, epochs) &
      bind(c, name='mlp_trainer_set_checkpoint')
      import
      type(c_ptr), value :: trainer, path
      integer(i64), value :: epochs
    end function
    real(c_double) function c_statistic(trainer, name) bind(c, name='mlp_trainer_statistic')
      import
      type(c_ptr), value :: trainer
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_step(trainer, batch, loss) bind(c, name='mlp_trainer_step')
      import
      type(c_ptr), value :: trainer, batch
      real(c_double), intent(out) :: loss
    end function
    integer(c_int) function c_gradient(trainer, batch, loss, gradient, count) &
      bind(c, name='mlp_trainer_gradient')
      import
      type(c_ptr), value :: trainer, batch
      real(c_double), intent(out) :: loss
      real(c_float), intent(out) :: gradient(*)
      integer(i64), value :: count
    end function
    integer(c_int) function c_set_group(trainer, rank, size, reduce, user) &
      bind(c, name='mlp_trainer_set_group')
      import
      type(c_ptr), value :: trainer, user
      integer(c_int), value :: rank, size
      type(c_funptr), value :: reduce
    end function
  end interface

contains

  subroutine mlp_train(dataset, options, model, status)
    type(mlp_dataset), intent(in) :: dataset
    type(mlp_options), intent(in), optional :: options
    type(mlp_model), intent(out) :: model
    integer, intent(out), optional :: status
    call finish(c_train(dataset%handle, or_no_options(options), model%handle), status)
  end subroutine

  subroutine mlp_trainer_create(model, options, trainer, status)
    type(mlp_model), intent(in) :: model
    type(mlp_options), intent(in), optional :: options
    type(mlp_trainer), intent(out) :: trainer
    integer, intent(out), optional :: status
    call finish(c_create(model%handle, or_no_options(options), trainer%handle), status)
  end subroutine

  subroutine mlp_trainer_free(trainer)
    type(mlp_trainer), intent(inout) :: trainer
    call c_free(trainer%handle)
    if (associated(trainer%callbacks)) deallocate (trainer%callbacks)
    trainer = mlp_trainer()
  end subroutine

  type(c_ptr) function or_no_dataset(dataset)
    type(mlp_dataset), intent(in), optional :: dataset
    or_no_dataset = c_null_ptr
    if (present(dataset)) or_no_dataset = dataset%handle
  end function

  subroutine mlp_trainer_fit(trainer, dataset, status, validation)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(out), optional :: status
    type(mlp_dataset), intent(in), optional :: validation
    call finish(c_fit(trainer%handle, dataset%handle, or_no_dataset(validation)), status)
  end subroutine

  subroutine mlp_trainer_resume(trainer, dataset, status, validation)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: dataset
    integer, intent(out), optional :: status
    type(mlp_dataset), intent(in), optional :: validation
    call finish(c_resume(trainer%handle, dataset%handle, or_no_dataset(validation)), status)
  end subroutine

  subroutine mlp_trainer_on_epoch(trainer, callback, status)
    type(mlp_trainer), intent(inout) :: trainer
    procedure(mlp_epoch_callback), optional :: callback
    integer, intent(out), optional :: status
    if (.not. associated(trainer%callbacks)) allocate (trainer%callbacks)
    if (present(callback)) trainer%callbacks%on_epoch => callback
    call finish(c_on_epoch(trainer%handle, merge(c_funloc(relay_epoch), c_null_funptr, &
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
    call finish(c_on_progress(trainer%handle, merge(c_funloc(relay_progress), c_null_funptr, &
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

  ! A blank path turns checkpoints off.
  subroutine mlp_trainer_set_checkpoint(trainer, path, epochs, status)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: path
    integer, intent(in) :: epochs
    integer, intent(out), optional :: status
    character(kind=c_char), target :: characters(len_trim(path) + 1)
    characters = transfer(c_text(path), characters)
    call finish(c_set_checkpoint(trainer%handle, merge(c_null_ptr, c_loc(characters), path == ''), &
                                 int(epochs, i64)), status)
  end subroutine

  subroutine mlp_trainer_request_stop(trainer)
    type(mlp_trainer), intent(in) :: trainer
    call c_request_stop(trainer%handle)
  end subroutine

  real(c_double) function mlp_trainer_statistic(trainer, name)
    type(mlp_trainer), intent(in) :: trainer
    character(*), intent(in) :: name
    mlp_trainer_statistic = c_statistic(trainer%handle, c_text(name))
  end function

  function mlp_trainer_plan(trainer) result(text)
    type(mlp_trainer), intent(in) :: trainer
    character(text_length(c_plan(trainer%handle))) :: text
    call copy_text(c_plan(trainer%handle), text)
  end function

  subroutine step(trainer, batch, status, loss)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: batch
    integer, intent(out), optional :: status
    real(c_double), intent(out), optional :: loss
    real(c_double) :: mean
    call finish(c_step(trainer%handle, batch%handle, mean), status)
    if (present(loss)) loss = mean
  end subroutine

  subroutine mlp_trainer_fit_scaling(trainer, sample, status)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: sample
    integer, intent(out), optional :: status
    call finish(c_fit_scaling(trainer%handle, sample%handle), status)
  end subroutine

  subroutine mlp_trainer_gradient(trainer, batch, loss, gradient, status)
    type(mlp_trainer), intent(in) :: trainer
    type(mlp_dataset), intent(in) :: batch
    real(c_double), intent(out) :: loss
    real(c_float), intent(out) :: gradient(:)
    integer, intent(out), optional :: status
    call finish(c_gradient(trainer%handle, batch%handle, loss, gradient, size(gradient, kind=i64)), &
                status)
  end subroutine

  subroutine mlp_trainer_set_group(trainer, rank, size, reduce, user, status)
    type(mlp_trainer), intent(in) :: trainer
    integer, intent(in) :: rank, size
    procedure(mlp_reduce_callback) :: reduce
    type(c_ptr), intent(in) :: user
    integer, intent(out), optional :: status
    call finish(c_set_group(trainer%handle, int(rank, c_int), int(size, c_int), c_funloc(reduce), &
                            user), status)
  end subroutine
end module
