#include "model/topology.hpp"

#include <bit>

namespace mlp {
namespace {

// to[column][row] = from[row][column], four by four.
void transpose(ConstMatrix from, Index rows, Index columns, Matrix to) {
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
      for (Index first = panel.begin; first < panel.end; first += kLineFloats) {
        visit(Range{0, layer.inputs}.chunk(input, kTileInputs), panel.chunk(first, kLineFloats));
      }
    }
  }
}

}  // namespace

void Layer::read(const Parameters& parameters, float* weight, float* bias) const {
  if (weight != nullptr) {
    for_each_tile(*this, [&](Range in, Range out) {
      transpose(weights(parameters.data(), in.begin, out.begin), in.size(), out.size(),
                Matrix{weight, inputs}.from(out.begin, in.begin));
    });
  }
  if (bias != nullptr) std::copy_n(parameters.data() + bias_offset, outputs, bias);
}

void Layer::write(const float* weight, const float* bias, Parameters& parameters) const {
  if (weight != nullptr) {
    for_each_tile(*this, [&](Range in, Range out) {
      transpose(ConstMatrix{weight, inputs}.from(out.begin, in.begin), out.size(), in.size(),
                weights(parameters.data(), in.begin, out.begin));
    });
  }
  if (bias != nullptr) std::copy_n(bias, outputs, parameters.data() + bias_offset);
}

Topology::Topology(std::span<const Index> widths, std::span<const Activation> activations) {
  const Index depth = std::ssize(activations);
  if (depth < 1 || std::ssize(widths) != depth + 1) {
    fail(MLP_ERROR_ARGUMENT, "a network needs at least one layer, each with an activation");
  }
  if (depth > MLP_MAX_LAYERS) {
    fail(MLP_ERROR_LIMIT, depth, " layers are past the limit of ", Index{MLP_MAX_LAYERS});
  }
  for (const Index width : widths) {
    if (width < 1) fail(MLP_ERROR_ARGUMENT, "a width must be at least 1, not ", width);
    if (width > MLP_MAX_WIDTH) {
      fail(MLP_ERROR_LIMIT, "a width of ", width, " is past the limit of ", Index{MLP_MAX_WIDTH});
    }
    widest_ = std::max(widest_, width);
  }
  for (Index index = 0; index < depth; ++index) {
    if (activations[index].kind == ActivationKind::softmax && index + 1 < depth) {
      fail(MLP_ERROR_ARGUMENT, "softmax is for the output layer only, not for layer ", index);
    }
    layers_.push_back({widths[index], widths[index + 1], activations[index], storage_size_, 0});
    storage_size_ += widths[index] * padded(widths[index + 1]);
    parameter_count_ += (widths[index] + 1) * widths[index + 1];
  }
  if (parameter_count_ > MLP_MAX_PARAMETERS) {
    fail(MLP_ERROR_LIMIT, parameter_count_, " parameters are past the limit of ",
         Index{MLP_MAX_PARAMETERS});
  }
  for (Layer& layer : layers_) {
    layer.bias_offset = storage_size_;
    storage_size_ += padded(layer.outputs);
  }
}

void Topology::read(const Parameters& parameters, float* values) const {
  for (const Layer& layer : layers_) {
    layer.read(parameters, values, values + layer.outputs * layer.inputs);
    values += layer.outputs * (layer.inputs + 1);
  }
}

void Topology::write(const float* values, Parameters& parameters) const {
  for (const Layer& layer : layers_) {
    layer.write(values, values + layer.outputs * layer.inputs, parameters);
    values += layer.outputs * (layer.inputs + 1);
  }
}

bool all_finite(std::span<const float> values) {
  // On the bits and without an early exit, so that the loop vectorises and raises no exception.
  constexpr std::uint32_t kExponent = 0x7f800000;
  std::uint32_t found = 0;
  for (const float value : values) {
    found |= (std::bit_cast<std::uint32_t>(value) & kExponent) == kExponent ? 1U : 0U;
  }
  return found == 0;
}

}  // namespace mlp
