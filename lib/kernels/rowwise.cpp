#include "kernels/rowwise.hpp"

#include "formulas/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rowwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/sweeps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace mlp::inline MLP_REAL::HWY_NAMESPACE {
namespace {

using kernels::Normalised;

// One row of a tile. Its formulas take a function that loads from a matrix at the present column.
struct Row {
  Index index;
  Index columns;

  template <class Formula>
  [[nodiscard]] HWY_INLINE Vec evaluate(Index at, const Formula& formula) const {
    return hn::IfThenElseZero(within(at, columns), formula([&](ConstMatrix from) HWY_ATTR {
                                return load(from.row(index) + at);
                              }));
  }
  template <class Formula>
  [[nodiscard]] HWY_INLINE Vec sum(const Formula& formula) const {
    Vec total = zero();
    for (Index at = 0; at < columns; at += kLanes) total += evaluate(at, formula);
    return hn::SumOfLanes(kReals, total);
  }
  template <class Formula>
  HWY_INLINE void write(Matrix to, const Formula& formula) const {
    for (Index at = 0; at < padded(columns); at += kLanes)
      store(evaluate(at, formula), to.row(index) + at);
  }

  [[nodiscard]] HWY_INLINE Vec dot(ConstMatrix first, ConstMatrix second) const {
    return sum([&](auto read) HWY_ATTR { return read(first) * read(second); });
  }
  [[nodiscard]] HWY_INLINE Vec per_column(Vec total) const {
    return total / all(static_cast<Real>(columns));
  }
  [[nodiscard]] HWY_INLINE Vec mean(ConstMatrix of) const {
    return per_column(sum([&](auto read) HWY_ATTR { return read(of); }));
  }
};

// A row of vectors less their parts along a constant and along the normalised row, on which the
// normalisation has no effect.
struct Projection {
  HWY_INLINE Projection(const Row& row, ConstMatrix normalised_values, ConstMatrix vector_values)
      : normalised(normalised_values),
        vectors(vector_values),
        mean(row.mean(vectors)),
        along(row.per_column(row.dot(normalised, vectors))) {}

  template <class Read>
  HWY_INLINE Vec operator()(const Read& read) const {
    return hn::NegMulAdd(read(normalised), along, read(vectors) - mean);
  }

  ConstMatrix normalised, vectors;
  Vec mean, along;
};

}  // namespace

HWY_FLATTEN void softmax(Extent extent, Matrix values) {
  for (Index row = 0; row < extent.rows; ++row) softmax_in_place(values.row(row), extent.columns);
}

HWY_FLATTEN void softmax_product(Extent extent, ConstMatrix p, ConstMatrix vectors, Matrix to) {
  for (Row row{0, extent.columns}; row.index < extent.rows; ++row.index) {
    const Vec mean = row.dot(p, vectors);
    row.write(to, [&](auto read) HWY_ATTR { return read(p) * (read(vectors) - mean); });
  }
}

HWY_FLATTEN void softmax_second_order(Extent extent, ConstMatrix p, ConstMatrix adjoints,
                                      ConstMatrix tangents, Matrix to) {
  for (Row row{0, extent.columns}; row.index < extent.rows; ++row.index) {
    const Vec adjoint_mean = row.dot(p, adjoints);
    const Vec tangent_mean = row.dot(p, tangents);
    const auto product = [&](auto read) HWY_ATTR {
      return read(p) * (read(adjoints) - adjoint_mean) * (read(tangents) - tangent_mean);
    };
    const Vec covariance = row.sum(product);
    row.write(to,
              [&](auto read) HWY_ATTR { return read(to) + product(read) - read(p) * covariance; });
  }
}

HWY_FLATTEN void normalise(Extent extent, ConstMatrix from, Real epsilon, const Normalised& to) {
  for (Row row{0, extent.columns}; row.index < extent.rows; ++row.index) {
    const Vec mean = row.mean(from);
    row.write(to.values, [&](auto read) HWY_ATTR { return read(from) - mean; });
    const Vec variance = row.per_column(row.dot(to.values, to.values));
    // A variance that overflows must give NaN, not a row of zeros.
    const Vec factor = hn::MulAdd(variance, zero(), all(1) / hn::Sqrt(variance + all(epsilon)));
    row.write(to.values, [&](auto read) HWY_ATTR { return read(to.values) * factor; });
    to.factors[row.index] = hn::GetLane(factor);
  }
}

HWY_FLATTEN void normalise_product(Extent extent, const Normalised& kept, ConstMatrix vectors,
                                   Matrix to) {
  for (Row row{0, extent.columns}; row.index < extent.rows; ++row.index) {
    const Projection projected(row, kept.values, vectors);
    const Vec factor = all(kept.factors[row.index]);
    row.write(to, [&](auto read) HWY_ATTR { return factor * projected(read); });
  }
}

HWY_FLATTEN void normalise_second_order(Extent extent, const Normalised& kept, ConstMatrix adjoints,
                                        ConstMatrix tangents, Matrix to) {
  for (Row row{0, extent.columns}; row.index < extent.rows; ++row.index) {
    const Projection adjoint(row, kept.values, adjoints);
    const Projection tangent(row, kept.values, tangents);
    const Vec both =
        row.per_column(row.sum([&](auto read) HWY_ATTR { return read(adjoints) * tangent(read); }));
    const Vec square = all(kept.factors[row.index] * kept.factors[row.index]);
    row.write(to, [&](auto read) HWY_ATTR {
      return read(to) - square * (read(kept.values) * both + adjoint(read) * tangent.along +
                                  tangent(read) * adjoint.along);
    });
  }
}

}  // namespace mlp::inline MLP_REAL::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mlp {

HWY_EXPORT(softmax);
HWY_EXPORT(softmax_product);
HWY_EXPORT(softmax_second_order);
HWY_EXPORT(normalise);
HWY_EXPORT(normalise_product);
HWY_EXPORT(normalise_second_order);

void kernels::softmax(Extent extent, Matrix values) {
  HWY_DYNAMIC_DISPATCH(softmax)(extent, values);
}
void kernels::softmax_product(Extent extent, ConstMatrix probabilities, ConstMatrix vectors,
                              Matrix to) {
  HWY_DYNAMIC_DISPATCH(softmax_product)(extent, probabilities, vectors, to);
}
void kernels::softmax_second_order(Extent extent, ConstMatrix probabilities, ConstMatrix adjoints,
                                   ConstMatrix tangents, Matrix to) {
  HWY_DYNAMIC_DISPATCH(softmax_second_order)(extent, probabilities, adjoints, tangents, to);
}
void kernels::normalise(Extent extent, ConstMatrix from, Real epsilon, const Normalised& to) {
  HWY_DYNAMIC_DISPATCH(normalise)(extent, from, epsilon, to);
}
void kernels::normalise_product(Extent extent, const Normalised& kept, ConstMatrix vectors,
                                Matrix to) {
  HWY_DYNAMIC_DISPATCH(normalise_product)(extent, kept, vectors, to);
}
void kernels::normalise_second_order(Extent extent, const Normalised& kept, ConstMatrix adjoints,
                                     ConstMatrix tangents, Matrix to) {
  HWY_DYNAMIC_DISPATCH(normalise_second_order)(extent, kept, adjoints, tangents, to);
}

}  // namespace mlp
#endif
