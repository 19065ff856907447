! Graphs, ensembles and derivatives from Fortran, against formulas worked out here.
program derivatives
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use checks
  use mlp
  implicit none
  integer, parameter :: dp = real64, rows = 4
  real(dp) :: w(3, 2), b(2), wide(6, rows)
  type(mlp_options) :: options
  type(mlp_model) :: model
  integer :: status, i

  w = reshape([(sin(1.0_dp*i), i=1, 6)], shape(w))
  b = [0.1_dp, -0.2_dp]
  wide = reshape([(cos(1.0_dp*i), i=1, size(wide))], shape(wide))
  call mlp_options_create(options)
  call mlp_options_set(options, 'precision', 'float64')
  call mlp_options_set(options, 'optimizer', 'sgd')
  call test_graph()

  ! y = exp(transpose(w)*x + b), whose derivatives are y times products of w.
  call mlp_options_set(options, 'hidden', 'none')
  call mlp_options_set(options, 'output_activation', 'exp')
  call mlp_model_create(3, 2, options, model)
  call mlp_model_set_layer(model, 0, w, b)
  associate (x => wide(::2, :), v => wide(2::2, :))
    call test_derivatives(x, v)
    call test_zero_rows(x(:, :0))
    call test_own_loss(x, v(:2, :))
    call test_datasets(x)
    call test_ensemble(x)
  end associate
  call mlp_model_free(model)
  call mlp_options_free(options)
  if (failures > 0) error stop 1

contains

  logical function near(first, second)
    real(dp), intent(in) :: first(:), second(:)
    near = all(abs(first - second) < 1e-12_dp)
  end function

  subroutine exact(x, y, j, h)
    real(dp), intent(in) :: x(:, :)
    real(dp), intent(out) :: y(2, rows), j(3, 2, rows), h(3, 3, 2, rows)
    integer :: row, output
    y = exp(matmul(transpose(w), x) + spread(b, 2, rows))
    do concurrent(row=1:rows, output=1:2)
      j(:, output, row) = y(output, row)*w(:, output)
      h(:, :, output, row) = spread(j(:, output, row), 2, 3)*spread(w(:, output), 1, 3)
    end do
  end subroutine

  subroutine test_graph()
    type(mlp_graph) :: graph
    real(dp) :: x(3), z(2), joined(4), y(4), scale(2), shift(2), gain(4), bias(4), value
    integer :: dense, picked, added, squared, multiplied, scaled, both, norm, columns(2), transform
    call mlp_graph_create(3, graph)
    call mlp_graph_dense(graph, 0, 2, 'tanh', dense)
    call mlp_graph_select(graph, 0, [2, 0], picked)
    call mlp_graph_add(graph, dense, picked, 0.5_dp, added)
    call mlp_graph_activation(graph, picked, 'square', squared)
    call mlp_graph_multiply(graph, dense, squared, multiplied)
    call mlp_graph_affine(graph, multiplied, shift=b, node=scaled)
    call mlp_graph_concatenate(graph, [added, scaled], both)
    call mlp_graph_add(graph, 0, dense, 1.0_dp, status=status)
    call expect(status == MLP_ERROR_ARGUMENT, 'a sum of unequal widths')
    call mlp_graph_layer_norm(graph, both, 0.25_dp, norm)
    call mlp_model_create_from_graph(graph, options, model)
    call mlp_graph_free(graph)
    call mlp_model_set_layer(model, 0, w, b)
    call mlp_model_set_norm(model, norm, wide(1, :), wide(2, :))
    call mlp_model_set_transform(model, MLP_INPUTS, 1, MLP_TRANSFORM_LOG, 0.0_dp, 0.0_dp, 2.0_dp)

    x = [0.3_dp, 5.0_dp, -0.7_dp]
    z = tanh(matmul([x(1), log(x(2)/2), x(3)], w) + b)
    joined = [z + x([3, 1])/2, z*x([3, 1])**2 + b]
    joined = joined - sum(joined)/4
    call mlp_predict(model, x, y)
    call expect(near(y, joined/sqrt(sum(joined**2)/4 + 0.25_dp)*wide(1, :) + wide(2, :)), 'a graph')

    graph = mlp_model_graph(model)
    call mlp_graph_get_affine(graph, scaled, scale, shift)
    call mlp_graph_get_columns(graph, picked, columns)
    call mlp_graph_get_constant(graph, added, value)
    call mlp_model_get_norm(model, norm, gain, bias)
    call expect(near([scale, shift, value, gain, bias], &
                     [1.0_dp, 1.0_dp, b, 0.5_dp, wide(1, :), wide(2, :)]), 'constants')
    call expect(all([mlp_graph_nodes(graph), mlp_graph_node_kind(graph, both), columns] == [9, &
                                                                                            MLP_NODE_CONCATENATE, 2, 0]), 'nodes')
    call mlp_model_get_transform(model, MLP_INPUTS, 1, transform, width=value)
    call expect(transform == MLP_TRANSFORM_LOG .and. near([value], [2.0_dp]), 'a transform')
    call mlp_model_free(model)
  end subroutine

  subroutine test_derivatives(x, v)
    real(dp), intent(in) :: x(:, :), v(:, :)
    real(dp) :: y(2, rows), j(3, 2, rows), h(3, 3, 2, rows), hv(3, 2, rows), jv(2, rows)
    real(dp) :: got_y(4, rows), got_j(3, 2, rows), got_h(3, 3, 2, rows), got_hv(3, 2, rows)
    real(real32) :: single(3, 3, 2)
    integer :: row
    call exact(x, y, j, h)
    do row = 1, rows
      jv(:, row) = matmul(v(:, row), j(:, :, row))
      hv(:, :, row) = reshape(matmul(v(:, row), reshape(h(:, :, :, row), [3, 6])), [3, 2])
    end do
    call mlp_hessian(model, x, got_h, y=got_y(::2, :), jacobian=got_j)
    call expect(near([got_y(::2, :), got_j, got_h], [y, j, h]), 'Hessians')
    call mlp_hessian(model, real(x(:, 2), real32), single)
    call expect(all(abs(single - h(:, :, :, 2)) < 1e-5), 'one Hessian')
    call mlp_jvp(model, x, v, got_y(2::2, :))
    call mlp_jvp(model, x(:, 3), v(:, 3), got_y(1, :2), y=got_y(1, 3:))
    call expect(near([got_y(2::2, :), got_y(1, :)], [jv, jv(:, 3), y(:, 3)]), &
                'Jacobian-vector products')
    call mlp_hvp(model, x, v, got_hv)
    call expect(near([got_hv], [hv]), 'Hessian-vector products')
    call mlp_hvp(model, x(:, 4), v(:, 4), got_hv(:, :, 1), jacobian=got_j(:, :, 1))
    call expect(near([got_hv(:, :, 1), got_j(:, :, 1)], [hv(:, :, 4), j(:, :, 4)]), 'one of those')
    call mlp_hessian(model, x, got_h(:, :2, :, :), status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'shape (3, 2, 2, 4), but must have (3, 3, 2, 4)')
    call mlp_jvp(model, x, v(:2, :), got_y(:2, :), status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'v has the shape (2, 4)')
  end subroutine

  ! Without a status, any error here would end the program.
  subroutine test_zero_rows(x)
    real(dp), intent(in) :: x(:, :)
    real(dp) :: y(2, 0), j(3, 2, 0), h(3, 3, 2, 0), r(3, 0)
    integer :: outside(0)
    call mlp_predict(model, x, y)
    call mlp_find_extrapolation(model, x, outside)
    call mlp_jacobian(model, x, j, y=y)
    call mlp_vjp(model, x, y, r)
    call mlp_jvp(model, x, x, y)
    call mlp_hvp(model, x, x, j)
    call mlp_hessian(model, x, h, status, y, j)
    call expect(status == MLP_OK, 'zero rows')
  end subroutine

  subroutine test_own_loss(x, dy)
    real(dp), intent(in) :: x(:, :), dy(:, :)
    real(dp) :: y(2, rows), j(3, 2, rows), h(3, 3, 2, rows), dj(3, 2, rows), dz(2, rows)
    real(dp) :: expected(8), gradient(8), after(8)
    type(mlp_model) :: copy
    type(mlp_trainer) :: trainer
    call exact(x, y, j, h)
    dj = sin(j)
    dz = dy*y + sum(dj*j, 1)
    expected = [matmul(x, transpose(dz)) + sum(dj*spread(y, 1, 3), 3), sum(dz, 2)]
    call mlp_model_copy(model, copy)
    call mlp_trainer_create(copy, trainer=trainer)
    call mlp_trainer_accumulate(trainer, x, dy)
    call mlp_trainer_accumulate(trainer, x, djacobian=dj)
    call mlp_trainer_accumulate(trainer, x(:, :0), dy(:, :0))
    call mlp_trainer_take_gradient(trainer, gradient)
    call expect(near(gradient, expected), 'the gradient of the host''s loss')
    call mlp_trainer_accumulate(trainer, x, dy, djacobian=dj)
    call mlp_trainer_set_option(trainer, 'lr', 0.125)
    call mlp_trainer_apply_gradient(trainer)
    call mlp_model_get_parameters(copy, after)
    call expect(near(after, [w, b] - expected/8), 'a step on it')
    call mlp_trainer_accumulate(trainer, x, dy, status, dj(:, :, :2))
    call expect_error(status, MLP_ERROR_ARGUMENT, 'djacobian has the shape (3, 2, 2)')
    call mlp_trainer_free(trainer)
    call mlp_model_free(copy)
  end subroutine

  subroutine test_datasets(x)
    real(dp), intent(in) :: x(:, :)
    real(dp), target :: j(3, 2, rows)
    real(dp) :: y(2, rows), h(3, 3, 2, rows), got_j(3, 2, rows), got_h(3, 3, 2, rows), error
    type(mlp_dataset) :: dataset
    type(mlp_metrics) :: metrics
    type(mlp_model) :: trained
    integer :: outside(rows), one
    call exact(x, y, j, h)
    call mlp_dataset_create(x, dataset)
    call mlp_dataset_set_targets(dataset, y)
    call mlp_predict_dataset(model, dataset, 0, jacobian=got_j, hessian=got_h)
    call expect(near([got_j, got_h], [j, h]), 'derivatives at the rows of a dataset')
    call mlp_dataset_set_derivatives(dataset, j(:, :, :3), status)
    call expect_error(status, MLP_ERROR_ARGUMENT, 'must have (3, 2, 4)')
    call mlp_dataset_set_derivatives(dataset, j + 0.5_dp)
    call mlp_evaluate(model, dataset, metrics)
    call mlp_metrics_get(metrics, 'derivative_rmse', error)
    call expect(mlp_dataset_has_derivatives(dataset) .and. near([error], [0.5_dp]), 'their error')
    call mlp_dataset_view_derivatives(dataset, j)
    j = 2*j
    call mlp_dataset_read_derivatives(dataset, 1, got_j(:, :, 2:))
    call expect(near([got_j(:, :, 2:)], [j(:, :, 2:)]), 'a view of derivatives')

    call mlp_dataset_free(dataset)
    call mlp_dataset_create(x, dataset)
    call mlp_dataset_set_targets(dataset, y(1, :))
    call mlp_dataset_set_derivatives(dataset, real(j(:, 1, :), real32))
    call mlp_options_set(options, 'epochs', 1)
    call mlp_train(dataset, options, trained)
    call mlp_find_extrapolation_dataset(trained, dataset, 0, outside)
    call mlp_find_extrapolation(trained, [x(1, 1), 9.0_dp, 9.0_dp], one)
    call expect(all(outside == -1) .and. one == 1, 'extrapolation')
    call mlp_model_free(trained)
    call mlp_metrics_free(metrics)
    call mlp_dataset_free(dataset)
  end subroutine

  subroutine test_ensemble(x)
    real(dp), intent(in) :: x(:, :)
    real(dp) :: y(2, rows), deviation(2, rows)
    real(real32) :: one_y(2), one_deviation(2)
    type(mlp_model) :: members(2), ensemble
    call mlp_options_set(options, 'output_activation', 'identity')
    do i = 1, 2
      call mlp_model_create(3, 2, options, members(i))
      call mlp_model_set_layer(members(i), 0, w, (2*i - 3)*b)
    end do
    call mlp_model_create_ensemble(members, ensemble)
    call mlp_predict_spread(ensemble, x(:, :0), y(:, :0), deviation(:, :0))
    call mlp_predict_spread(ensemble, x, y, deviation)
    call expect(near([y, deviation], [matmul(transpose(w), x), spread(abs(b), 2, rows)]), &
                'an ensemble')
    call mlp_model_set_precision(ensemble, 'float32')
    call mlp_predict_spread(ensemble, real(x(:, 1), real32), one_y, one_deviation)
    call expect(mlp_model_members(ensemble) == 2 .and. all(abs(one_deviation - abs(b)) < 1e-6), &
                'one row')
    call mlp_model_free(ensemble)
    call mlp_model_free(members(1))
    call mlp_model_free(members(2))
  end subroutine
end program
