! The Fortran module against values worked out here with matmul.
module fortran_tests
  use, intrinsic :: iso_fortran_env, only: int8, int32, int64, real32, real64
  use checks
  use mlp
  implicit none

  interface near
    module procedure near_vectors, near_matrices
  end interface
  real(real64), save :: reported_loss = 0

contains

  logical function near_vectors(a, b)
    real(real64), intent(in) :: a(:), b(:)
    near_vectors = all(abs(a - b) < 1e-5_real64)
  end function

  logical function near_matrices(a, b)
    real(real64), intent(in) :: a(:, :), b(:, :)
    near_matrices = near(pack(a, .true.), pack(b, .true.))
  end function

  ! Options with `name` set, and no hidden layers.
  type(mlp_options) function linear(name, value) result(options)
    character(*), intent(in) :: name, value
    call mlp_options_create(options)
    call mlp_options_set(options, 'hidden', [integer ::])
    call mlp_options_set(options, name, value)
  end function

  subroutine test_options_and_text()
    type(mlp_options) :: options
    type(mlp_model) :: model
    character(20) :: padded
    real(real64) :: gflops
    integer :: status, i
    padded = 'tanh'
    options = linear('activation', padded)
    call mlp_options_set(options, 'hidden', [5, 7])
    call mlp_options_set(options, 'lr', 0.1)
    call mlp_options_set(options, 'l2', 0.25_real64)
    call mlp_options_set(options, 'epochs', 12)
    call mlp_options_set(options, 'drop_last', .true.)
    call mlp_options_set(options, 'colour', 1, status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'colour')
    call mlp_model_create(3, 2, options, model)
    call expect(mlp_model_option(model, 'lr')//mlp_model_option(model, 'l2') == '0.10.25', 'reals')
    call expect(mlp_model_option(model, 'epochs')//mlp_model_option(model, 'drop_last') == '12true', &
                'integer and logical options')
    call expect(all([mlp_model_inputs(model), mlp_model_outputs(model), mlp_model_layers(model), &
                     mlp_model_layer_inputs(model, 1), mlp_model_layer_outputs(model, 1), &
                     mlp_model_parameters(model)] == [3, 2, 3, 5, 7, 78]), 'sizes')
    call expect(mlp_model_layer_activation(model, 0)//'|' == 'tanh|', 'text of its exact length')
    call expect(len(mlp_model_layer_activation(model, 9)) == 0, 'no text for a bad index')
    call expect(any([(mlp_option_name(i)//mlp_option_default(i)//mlp_option_group(i) == &
                      'optimizerautoOptimizer' .and. index(mlp_option_help(i), 'sgd') > 0, &
                      i=0, mlp_option_count() - 1)]), 'the table of options')
    call expect(verify(mlp_version(), '.0123456789') == 0, 'the version')
    call expect(index(mlp_system_info('blas'), 'OpenBLAS') > 0, 'system facts')
    call mlp_measure_peak(gflops, threads=1)
    call expect(gflops > 0, 'the peak')
    call expect_error(mlp_set_error(MLP_ERROR_DATA, 'mine'), MLP_ERROR_DATA, 'mine')
    call mlp_model_free(model)
    call mlp_model_free(model)  ! harmless
    call mlp_options_free(options)
  end subroutine

  subroutine test_prediction()
    type(mlp_options) :: options
    type(mlp_model) :: model, copy
    real(real32) :: w(3, 2), b(2), w_back(3, 2), b_back(2), flat(8), y32(2, 4), j32(3, 2), r32(3, 4)
    real(real64) :: x(6, 8), y(4, 4), exact(2, 4), j(3, 2, 4), v(2, 4), r(3, 4), offset(2), scale(2)
    integer :: status
    options = linear('seed', '1')
    call mlp_model_create(3, 2, options, model)
    call random_number(w)
    call random_number(b)
    call random_number(x)
    call random_number(v)
    call mlp_model_set_layer(model, 0, w, b)
    call mlp_model_get_parameters(model, flat)
    call expect(near(real(flat, real64), real([w, b], real64)), 'the order of parameters')
    call mlp_model_copy(model, copy)
    call mlp_model_set_parameters(copy, -flat)
    call mlp_model_get_layer(copy, 0, w_back, b_back)
    call expect(near(real([w_back, b_back], real64), real(-flat, real64)), 'a layer read back')
    call mlp_model_set_scaling(copy, MLP_OUTPUTS, v(:, 1), v(1, 2:3))
    call mlp_model_get_scaling(copy, MLP_OUTPUTS, offset, scale)
    call expect(near([offset, scale], [v(:, 1), v(1, 2:3)]), 'scaling read back')

    associate (rows => x(::2, 8:1:-2))  ! contiguous in neither dimension
      exact = matmul(transpose(w), rows) + spread(b, 2, 4)
      y = -1
      call mlp_predict(model, rows, y(::2, :), threads=2)
      call expect(near(y(::2, :), exact) .and. all(y(2::2, :) < 0), 'sections')
      call mlp_predict(model, rows(:, 2), y(1, 1:2))
      call expect(near(y(1, 1:2), exact(:, 2)), 'one row')
      call mlp_predict(model, real(rows, real32), y32)
      call mlp_predict(model, real(rows(:, 1), real32), y32(:, 1))
      call expect(near(real(y32, real64), exact), 'single precision')
      call mlp_jacobian(model, rows, j, y=y(:2, :))
      call expect(near(j(:, :, 4), real(w, real64)) .and. near(y(:2, :), exact), 'Jacobians')
      call mlp_jacobian(model, real(rows(:, 1), real32), j32)
      call expect(near(real(j32, real64), real(w, real64)), 'one Jacobian')
      call mlp_vjp(model, real(rows, real32), real(v, real32), r32)
      call expect(near(real(r32, real64), matmul(w, v)), 'vector-Jacobian products')
      call mlp_vjp(model, rows(:, 3), v(:, 3), r(:, 3), y=y(3:, 1))
      call expect(near([r(:, 3), y(3:, 1)], [matmul(w, v(:, 3)), exact(:, 3)]), 'one product')

      call mlp_predict(model, rows, y(:2, :3), status)
      call expect_error(status, MLP_ERROR_ARGUMENT, 'y has the shape (2, 3), but must have (2, 4)')
      call mlp_jacobian(model, rows, j(:2, :, :), status)
      call expect_error(status, MLP_ERROR_ARGUMENT, 'jacobian has the shape (2, 2, 4)')
      call mlp_predict(model, rows(:2, 1), y(:2, 1), status)
      call expect(status /= MLP_OK, 'too few inputs')
    end associate
    call mlp_model_free(copy)
    call mlp_model_free(model)
    call mlp_options_free(options)
  end subroutine

  subroutine test_datasets()
    type(mlp_dataset) :: dataset, view
    type :: cell
      real(real64) :: heat, mass
    end type
    type(cell), target :: cells(2, 6)
    real(real64), target :: x(4, 6), y(1, 6)
    real(real64) :: x_before(4, 6), x_back(4, 6), y_back(1, 6)
    integer(int32) :: labels(3)
    integer :: status
    call random_number(x)
    x_before = x
    associate (section => x(::2, ::2))
      call mlp_dataset_create(section, dataset)
    end associate
    call mlp_dataset_set_targets(dataset, real(2*x(1, :3), real32))
    call mlp_dataset_set_weights(dataset, x(2, :3))
    associate (section => x(:3, :))
      call mlp_dataset_view(section, view, status)
    end associate
    call expect_error(status, MLP_ERROR_ARGUMENT, 'with gaps')
    associate (component => cells%heat)
      call mlp_dataset_view(component, view, status)
    end associate
    call expect_error(status, MLP_ERROR_ARGUMENT, 'with gaps')
    call mlp_dataset_view(x(:, :0), view)
    call expect(mlp_dataset_rows(view) == 0, 'an empty share')
    call mlp_dataset_free(view)
    call mlp_dataset_view(x, view)
    call mlp_dataset_view_targets(view, y)
    x = 5
    y = 7
    call mlp_dataset_set_targets(dataset, y, status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'must have (1, 3)')
    call mlp_dataset_set_labels(dataset, [0, 0, 0], 0, status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'classes')
    call mlp_dataset_read(dataset, 0, x_back(:2, :3), y=y_back(:, :3))
    call expect(near(x_back(:2, :3), x_before(::2, ::2)) .and. near(y_back(1, :3), 2*x_before(1, :3)), &
                'sections and temporaries outlive the call, and refused changes')
    call mlp_dataset_read(view, 0, x_back, y=y_back)
    call expect(near(x_back, x) .and. near(y_back, y), 'a view follows its arrays')
    call mlp_dataset_set_labels(dataset, [1, 0, 1] + 1, 3)
    call mlp_dataset_read(dataset, 0, labels=labels)
    call expect(all(labels == [2, 1, 2]), 'labels')
    call expect(all([mlp_dataset_rows(dataset), mlp_dataset_columns(dataset), &
                     mlp_dataset_classes(dataset), mlp_dataset_targets(view), &
                     mlp_dataset_type(dataset)] == [3, 2, 3, 1, MLP_FLOAT64]), 'dataset sizes')
    call mlp_dataset_free(view)
    call mlp_dataset_free(dataset)
    call mlp_dataset_set_targets(dataset, y, status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'has not been created')
    call mlp_dataset_create(reshape([1_int8, -1_int8], [2, 1]), dataset)
    call mlp_dataset_read(dataset, 0, x_back(:2, :1))
    call expect(near(x_back(:2, 1), [1.0_real64, 255.0_real64]), 'bytes are unsigned')
    call mlp_dataset_free(dataset)
  end subroutine

  logical function stop_at_third(epoch, loss, validation_loss)
    integer, intent(in) :: epoch
    real(real64), intent(in) :: loss, validation_loss
    reported_loss = loss
    stop_at_third = epoch == 3 .and. validation_loss > 0
  end function

  ! A classifier with named columns, from training to files.
  subroutine test_classifier()
    integer, parameter :: rows = 400
    type(mlp_schema) :: schema
    type(mlp_dataset) :: dataset, share
    type(mlp_options) :: options
    type(mlp_model) :: model
    type(mlp_trainer) :: trainer
    type(mlp_metrics) :: metrics
    real(real64) :: cells(2, rows), x(3, rows), p(3, rows), history(3), low(3), high(3), value
    integer(int32) :: labels(rows), classes(rows), class
    integer(int64) :: counts(3, 3)
    integer :: status, indices(2), kind
    call random_number(cells)
    cells(2, :) = aint(2*cells(2, :))
    labels = merge(2, int(cells(2, :)), cells(1, :) > 0.7)
    call mlp_schema_create(schema)
    call mlp_schema_add_column(schema, 'size', has_gaps=.true.)
    call mlp_schema_add_column(schema, 'colour', categories=['red  ', 'green'])
    call mlp_schema_set_fill(schema, 0, 0.25_real64)
    call expect(near([mlp_schema_column_fill(schema, 0)], [0.25_real64]), 'a fill value')
    call mlp_schema_add_target(schema, 'grade')
    call mlp_schema_add_class(schema, 'A')
    call mlp_schema_add_class(schema, 'B')
    call mlp_schema_add_class(schema, 'C')
    call mlp_schema_set_note(schema, 'origin', 'a test')
    call expect(mlp_schema_next_note(schema, '') == 'origin', 'the first note')
    call mlp_dataset_create(cells, dataset)
    call mlp_dataset_set_labels(dataset, labels, 3)
    call mlp_dataset_set_schema(dataset, schema)
    call mlp_schema_free(schema)
    call mlp_match_names(['b', 'z'], ['a ', 'B ', 'cc'], indices)
    call expect(all(indices == [1, -1]), 'matched names')

    options = linear('lr', '0.1')
    call mlp_options_set(options, 'epochs', 60)
    call mlp_model_create_for(dataset, options, model)
    call mlp_model_set_schema(model, mlp_dataset_schema(dataset))
    call mlp_trainer_create(model, trainer=trainer)
    call mlp_trainer_on_epoch(trainer, stop_at_third)
    call mlp_trainer_set_checkpoint(trainer, 'fortran.h5', 100)
    call mlp_trainer_fit(trainer, dataset, status, validation=dataset)
    call expect(status == MLP_STOPPED .and. mlp_model_stop_reason(model) == 'stopped', 'a stop')
    call expect(nint(mlp_trainer_statistic(trainer, 'samples')) == 3*rows, 'statistics')
    call expect(len(mlp_trainer_plan(trainer)) > 0, 'the plan')
    call mlp_trainer_free(trainer)
    call mlp_model_free(model)
    call mlp_model_load('fortran.h5', model)
    call mlp_model_get_history(model, 'loss', history)
    call expect(near(history(3:), [reported_loss]), 'the callback has the loss')
    call mlp_trainer_create(model, trainer=trainer)
    call mlp_trainer_resume(trainer, dataset, validation=dataset)
    call expect(mlp_model_epochs(model) > 3 .and. mlp_model_best_epoch(model) > 3, 'a resumed run')

    schema = mlp_model_schema(model)
    call expect(mlp_schema_column_name(schema, 1)//mlp_schema_category_name(schema, 1, 0)// &
                mlp_schema_target_name(schema, 0)//mlp_schema_class_name(schema, 2)// &
                mlp_schema_note(schema, 'origin') == 'colourredgradeCa test', 'names')
    call expect(all([mlp_schema_columns(schema), mlp_schema_categories(schema, 1), &
                     mlp_schema_targets(schema), mlp_schema_classes(schema), &
                     mlp_model_classes(model)] == [2, 2, 1, 3, 3]), 'counts of names')
    call expect(mlp_schema_column_has_gaps(schema, 0) .and. .not. mlp_schema_column_has_gaps(schema, 1), &
                'gaps')
    call mlp_model_encode(model, cells, x)
    call expect(near(x(3, :), cells(2, :)), 'one-hot encoding')
    call mlp_model_get_input_range(model, low, high)
    call expect(near([low, high], [minval(x, 2), maxval(x, 2)]), 'the input range')
    call mlp_predict_dataset(model, dataset, 0, p)
    call mlp_predict_classes(model, x, classes)
    call mlp_predict_classes(model, real(x(:, 7), real32), class)
    call expect(all(classes == maxloc(p, 1) - 1) .and. class == classes(7), 'classes')
    call mlp_evaluate(model, dataset, metrics)
    call mlp_metrics_get(metrics, 'accuracy', value)
    call expect(value > 0.9 .and. nint(value*rows) == count(classes == labels), 'accuracy')
    call mlp_metrics_get(metrics, 'support', value, index=2)
    call mlp_metrics_confusion(metrics, counts)
    call expect(nint(value) == count(labels == 2) .and. sum(counts(:, 3)) == nint(value), 'counts')
    call mlp_trainer_step_labels(trainer, x, labels, loss=value)
    call mlp_metrics_get(metrics, 'loss', reported_loss)
    call expect(near([value], [reported_loss]), 'the loss of a step')

    call mlp_dataset_save(dataset, 'fortran.h5', status)
    call expect(status /= MLP_OK, 'a model is not replaced unasked')
    call mlp_dataset_save(dataset, 'fortran.h5', flags=MLP_FILE_FORCE)
    call mlp_dataset_open('fortran.h5', 0_int64, 1, 2, share)
    call mlp_dataset_read(share, 0, labels=classes(:rows/2))
    call expect(all(classes(:rows/2) == labels(rows/2 + 1:)), 'a share of a file')
    call mlp_predictions_save(model, share, 'fortran.h5', flags=MLP_FILE_FORCE, nan_rows=status)
    call mlp_file_identify('fortran.h5', kind)
    call expect(status == 0 .and. kind == MLP_KIND_PREDICTIONS, 'saved predictions')
    call remove('fortran.h5')
    call mlp_metrics_free(metrics)
    call mlp_trainer_free(trainer)
    call mlp_model_free(model)
    call mlp_options_free(options)
    call mlp_dataset_free(share)
    call mlp_dataset_free(dataset)
  end subroutine

  subroutine test_steps()
    type(mlp_options) :: options
    type(mlp_model) :: model
    type(mlp_trainer) :: trainer
    type(mlp_dataset) :: batch
    real(real64) :: x(2, 8), y(1, 8), error(8), loss, step_loss
    real(real32) :: before(3), after(3), gradient(3)
    call random_number(x)
    call random_number(y)
    options = linear('optimizer', 'sgd')
    call mlp_options_set(options, 'lr', 0.5)
    call mlp_options_set(options, 'scale', 'none')
    call mlp_options_set(options, 'target_scale', 'none')
    call mlp_model_create(2, 1, options, model)
    call mlp_trainer_create(model, options, trainer)
    call mlp_dataset_create(x, batch)
    call mlp_dataset_set_targets(batch, y)
    call mlp_model_get_parameters(model, before)
    call mlp_predict(model, x, error)
    error = error - y(1, :)
    call mlp_trainer_gradient(trainer, batch, loss, gradient)
    call expect(near([loss, real(gradient, real64)], &
                     [sum(error**2), 2*matmul(x, error), 2*sum(error)]/8), 'loss and gradient')
    call mlp_trainer_step_targets(trainer, x, y, loss=step_loss)
    call mlp_model_get_parameters(model, after)
    call expect(near([step_loss, real(after, real64)], [loss, real(before - gradient/2, real64)]), &
                'a step on arrays')
    call mlp_trainer_step(trainer, batch, loss=step_loss)
    call expect(step_loss < loss, 'a step on a dataset')
    call mlp_dataset_free(batch)
    call mlp_trainer_free(trainer)
    call mlp_model_free(model)
    call mlp_options_free(options)
  end subroutine

  subroutine test_bytes_and_archives()
    type(mlp_model) :: model
    type(mlp_archive) :: archive
    type(mlp_array) :: array
    type(mlp_output) :: output
    integer(int8), allocatable :: bytes(:)
    real(real32) :: w(3, 64), b(64)
    integer :: status, i
    logical :: found
    call mlp_model_create(3, 2, model=model)
    call mlp_model_save_memory(model, bytes)
    call mlp_model_free(model)
    call mlp_model_load_memory(bytes(:100), model, status)
    call expect(status == MLP_ERROR_FORMAT, 'truncated bytes')
    call mlp_model_load_memory(bytes, model)
    call mlp_model_get_layer(model, 0, w, b)

    call mlp_archive_open_memory(bytes, archive)
    call mlp_output_open('bytes.h5', output)
    call mlp_output_write(output, transfer(bytes, repeat(' ', size(bytes))))
    deallocate (bytes)
    call mlp_archive_read(archive, '/layers/0/weight', array)
    call expect(mlp_array_rank(array) == 2 .and. mlp_array_extent(array, 1) == 3 .and. &
                mlp_array_size(array) == size(w) .and. mlp_array_type(array) == MLP_FLOAT32, 'an array')
    call expect(near(mlp_array_data(array), real([w], real64)), 'its values')
    call mlp_array_free(array)
    call mlp_archive_read_attribute(archive, '/layers/0', 'activation', array, found)
    call expect(found .and. mlp_array_text(array, 0) == 'relu', 'an attribute')
    call mlp_array_free(array)
    call mlp_archive_free(archive)

    call mlp_output_commit(output)
    call mlp_output_free(output)
    call mlp_file_check_output('bytes.h5', MLP_KIND_DATASET, status)
    call expect(status /= MLP_OK, 'a checked output')
    call mlp_model_save(model, 'bytes.h5')
    call mlp_archive_open('bytes.h5', archive)
    call expect(any([(mlp_archive_array_name(archive, i)//mlp_archive_array_summary(archive, i) == &
                      '/layers/0/weight64 x 3 float32', i=0, mlp_archive_arrays(archive) - 1)]), 'a list')
    call mlp_archive_free(archive)
    call mlp_model_free(model)
    call remove('bytes.h5')
  end subroutine

  subroutine remove(path)
    character(*), intent(in) :: path
    integer :: unit
    open (newunit=unit, file=path)
    close (unit, status='delete')
  end subroutine
end module

program fortran_test
  use fortran_tests
  implicit none
  type(mlp_model) :: model
  integer :: seeds, i
  ! With an argument: an error that has no status to go to.
  if (command_argument_count() > 0) call mlp_model_load('absent.h5', model)

  call random_seed(size=seeds)
  call random_seed(put=[(i, i=1, seeds)])
  call test_options_and_text()
  call test_prediction()
  call test_datasets()
  call test_classifier()
  call test_steps()
  call test_bytes_and_archives()
  if (failures > 0) error stop 1
end program
