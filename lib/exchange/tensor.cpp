#include "exchange/tensor.hpp"

#include <charconv>
#include <numeric>

namespace mlp::exchange {
namespace {

template <class List>
constexpr bool kIsNumeric = std::is_arithmetic_v<typename List::value_type>;

Index size_after(const Shape& shape, Index axis) {
  return size_of(std::span(shape).subspan(axis + 1));
}

// A tensor of `shape`, whose elements are of the same kind as `like`'s and are appended by `fill`.
template <class Fill>
Tensor filled(const Tensor& like, const Shape& shape, Fill fill) {
  const Index limit =
      like.holds<Units>() || like.holds<Texts>() ? Index{MLP_MAX_WIDTH} : Index{1} << 28;
  if (size_of(shape) > limit) {
    fail(MLP_ERROR_LIMIT, "{} values are past the limit of {}", size_of(shape), limit);
  }
  return std::visit(
      [&]<class List>(const List& from) {
        List to;
        to.reserve(size_of(shape));
        if (size_of(shape) > 0) fill(from, to);
        return Tensor{shape, std::move(to)};
      },
      like.elements);
}

// One step along an axis of the result is `strides[axis]` steps among the tensor's elements.
Tensor strided(const Tensor& tensor, const Shape& shape, const Integers& strides) {
  return filled(tensor, shape, [&](const auto& from, auto& to) {
    Integers position(shape.size());
    for (Index left = size_of(shape), at = 0; left > 0; --left) {
      to.push_back(from[at]);
      for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
        at += strides[axis];
        if (++position[axis] < shape[axis]) break;
        at -= strides[axis] * std::exchange(position[axis], 0);
      }
    }
  });
}

}  // namespace

Affine Affine::then(const Affine& next) const {
  if (gain == 1 && shift == 0) return {centre + next.centre, next.gain, next.shift};
  return {centre, gain * next.gain, next(shift)};
}

const Units& Tensor::units() const {
  if (!holds<Units>()) fail(MLP_ERROR_FORMAT, "a constant stands where rows of data belong");
  return std::get<Units>(elements);
}

Integers Tensor::integers() const {
  if (holds<Integers>()) return std::get<Integers>(elements);
  if (size_of(shape) > 0) fail(MLP_ERROR_FORMAT, "it needs constant integers, and has others");
  return {};
}

Doubles Tensor::numbers() const {
  return std::visit(
      [&]<class List>(const List& values) -> Doubles {
        if constexpr (kIsNumeric<List>) return {values.begin(), values.end()};
        fail(MLP_ERROR_FORMAT, "it needs a constant number where it has {}",
             holds<Units>() ? "rows of data" : "text");
      },
      elements);
}

double Tensor::number() const {
  const Doubles values = numbers();
  if (values.size() != 1) fail(MLP_ERROR_FORMAT, "{} values stand for one", values.size());
  return values.front();
}

Texts Tensor::texts() const {
  Texts result;
  std::visit(
      [&]<class List>(const List& values) {
        if constexpr (!std::is_same_v<List, Units>) {
          for (const auto& value : values) result.push_back(fmt::format("{}", value));
        }
      },
      elements);
  return result;
}

Integers range(Index first, Index end) {
  Integers values(std::max<Index>(0, end - first));
  std::iota(values.begin(), values.end(), first);
  return values;
}

double as_written(float value) {
  const std::string text = fmt::to_string(value);
  double result = value;
  std::from_chars(text.data(), text.data() + text.size(), result);
  return result;
}

Index size_of(std::span<const Index> shape) {
  Index size = 1;
  for (const Index extent : shape) {
    if (extent < 0 || shape.size() > kMaxRank || __builtin_mul_overflow(size, extent, &size)) {
      fail(MLP_ERROR_FORMAT, "the shape ({}) is impossible", fmt::join(shape, ", "));
    }
  }
  return size;
}

Index axis_index(Index axis, std::size_t rank) {
  const auto count = static_cast<Index>(rank);
  if (axis < -count || axis >= count) {
    fail(MLP_ERROR_FORMAT, "an array of {} dimensions has no axis {}", rank, axis);
  }
  return axis < 0 ? axis + count : axis;
}

Tensor broadcast_to(const Tensor& tensor, const Shape& shape) {
  Integers strides(shape.size());
  for (Index axis = 0; axis < std::ssize(tensor.shape); ++axis) {
    if (tensor.shape[axis] == 1) continue;
    const Index place = axis + std::ssize(shape) - std::ssize(tensor.shape);
    if (place < 0 || tensor.shape[axis] != shape[place]) {
      fail(MLP_ERROR_FORMAT, "values of shape ({}) do not fit the shape ({})",
           fmt::join(tensor.shape, ", "), fmt::join(shape, ", "));
    }
    strides[place] = size_after(tensor.shape, axis);
  }
  return strided(tensor, shape, strides);
}

Tensor transpose(const Tensor& tensor, const Integers& axes) {
  if (!std::ranges::is_permutation(axes, range(0, std::ssize(tensor.shape)))) {
    fail(MLP_ERROR_FORMAT, "({}) is no order of the axes", fmt::join(axes, ", "));
  }
  Shape shape;
  Integers strides;
  for (const Index axis : axes) {
    shape.push_back(tensor.shape[axis]);
    strides.push_back(size_after(tensor.shape, axis));
  }
  return strided(tensor, shape, strides);
}

Tensor take(const Tensor& tensor, const Integers& indices, Index axis) {
  const Index extent = tensor.shape[axis];
  const Index run = size_after(tensor.shape, axis);
  for (const Index index : indices) {
    if (index >= -extent && index < extent) continue;
    fail(MLP_ERROR_FORMAT, "there is no element {} among {}", index, extent);
  }
  Shape shape = tensor.shape;
  shape[axis] = std::ssize(indices);
  return filled(tensor, shape, [&](const auto& from, auto& to) {
    for (auto block = from.begin(); block != from.end(); block += extent * run) {
      for (const Index index : indices) {
        std::copy_n(block + (index + extent) % extent * run, run, std::back_inserter(to));
      }
    }
  });
}

Tensor concatenate(std::span<const Tensor* const> parts, Index axis) {
  Shape shape = parts.front()->shape;
  Index total = 0;
  for (const Tensor* part : parts) {
    if (part->shape.size() == shape.size()) shape[axis] = part->shape[axis];
    if (part->shape != shape || part->elements.index() != parts.front()->elements.index()) {
      fail(MLP_ERROR_FORMAT, "libmlp cannot join parts of different shapes or kinds");
    }
    total += std::min<Index>(shape[axis], MLP_MAX_PARAMETERS);
  }
  shape[axis] = total;
  return filled(*parts.front(), shape, [&]<class List>(const List& /*from*/, List& to) {
    for (Index block = 0; std::ssize(to) < size_of(shape); ++block) {
      for (const Tensor* part : parts) {
        const Index run = size_after(part->shape, axis - 1);
        std::copy_n(std::get<List>(part->elements).begin() + block * run, run,
                    std::back_inserter(to));
      }
    }
  });
}

}  // namespace mlp::exchange
