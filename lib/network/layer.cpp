#include "network/layer.hpp"

namespace mlp {
namespace {

// to[column][row] = from[row][column]
template <class From, class To>
void transpose(MatrixView<const From> from, Index rows, Index columns, MatrixView<To> to) {
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row)
      to.row(column)[row] = static_cast<To>(from.row(row)[column]);
  }
}

// The same, four by four.
void transpose(MatrixView<const float> from, Index rows, Index columns, MatrixView<float> to) {
  using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;
  const Index whole_rows = rows & ~Index{3};
  const Index whole_columns = columns & ~Index{3};
  for (Index column = 0; column < whole_columns; column += 4) {
    for (Index row = 0; row < whole_rows; row += 4) {
      const auto in = [&](Index i) {
        return *reinterpret_cast<const Four*>(from.row(row + i) + column);
      };
      const auto out = [&](Index i, Four four) {
        *reinterpret_cast<Four*>(to.row(column + i) + row) = four;
      };
      const auto low = [](Four a, Four b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
      const auto high = [](Four a, Four b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
      const Four a = low(in(0), in(2)), b = low(in(1), in(3)), c = high(in(0), in(2)),
                 d = high(in(1), in(3));
      out(0, low(a, b));
      out(1, high(a, b));
      out(2, low(c, d));
      out(3, high(c, d));
    }
  }
  for (Index row = 0; row < rows; ++row) {
    for (Index column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
      to.row(column)[row] = from.row(row)[column];
    }
  }
}

// Calls visit(inputs, outputs) for tiles that lie in one panel and stay in cache.
void for_each_tile(const Layer& layer, const auto& visit) {
  constexpr Index kTileInputs = 64;
  for (Index output = 0; output < layer.outputs; output += kPanelWidth) {
    for (Index input = 0; input < layer.inputs; input += kTileInputs) {
      const Range panel = Range{0, layer.outputs}.chunk(output, kPanelWidth);
      for (Index first = panel.begin; first < panel.end; first += kLineValues) {
        visit(Range{0, layer.inputs}.chunk(input, kTileInputs), panel.chunk(first, kLineValues));
      }
    }
  }
}

}  // namespace

template <class T>
void Layer::read(const Parameters& parameters, T* weight, T* bias) const {
  parameters.visit([&](auto stored) {
    for (Index i = 0; i < outputs && bias != nullptr; ++i)
      bias[i] = static_cast<T>(stored[bias_offset + i]);
    if (weight == nullptr) return;
    for_each_tile(*this, [&](Range in, Range out) {
      transpose(weights(stored.data(), in.begin, out.begin), in.size(), out.size(),
                MatrixView<T>{weight, inputs}.from(out.begin, in.begin));
    });
  });
}

template <class T>
void Layer::write(const T* weight, const T* bias, Parameters& parameters) const {
  parameters.visit([&]<class Stored>(std::span<Stored> stored) {
    for (Index i = 0; i < outputs && bias != nullptr; ++i)
      stored[bias_offset + i] = static_cast<Stored>(bias[i]);
    if (weight == nullptr) return;
    for_each_tile(*this, [&](Range in, Range out) {
      transpose(MatrixView<const T>{weight, inputs}.from(out.begin, in.begin), out.size(),
                in.size(), weights(stored.data(), in.begin, out.begin));
    });
  });
}

template void Layer::read(const Parameters&, float*, float*) const;
template void Layer::read(const Parameters&, double*, double*) const;
template void Layer::write(const float*, const float*, Parameters&) const;
template void Layer::write(const double*, const double*, Parameters&) const;

}  // namespace mlp
