// ONNX's protobuf messages to and from an OnnxGraph.
#include <onnx/onnx_pb.h>

#include <bit>
#include <cstring>
#include <fstream>

#include "exchange/onnx/external_data.hpp"
#include "exchange/onnx/file.hpp"

namespace mlp::exchange {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX's raw data is little-endian");

using Proto = onnx::TensorProto;

constexpr std::uintmax_t kMaxFileBytes = std::numeric_limits<int>::max();  // protobuf's own limit
constexpr int kMaxNodes = 100'000;
constexpr const char* kProducer = "libmlp";
constexpr const char* kDescriptionKey = "mlp";
constexpr int kIrVersion = 7;  // the oldest that has the operator set we write

// The elements are in `listed`, in the raw bytes or in another file.
template <class List, class Field>
List elements(const Proto& proto, const Field& listed, Index count, ExternalData& external) {
  using Stored = typename List::value_type;
  const auto require = [&](std::size_t held) {
    if (held == static_cast<std::size_t>(count)) return;
    fail(MLP_ERROR_FORMAT, "it declares {} values but holds {}", count, held);
  };
  if (proto.data_location() == Proto::EXTERNAL) {
    ExternalData::Entries entries;
    for (const auto& entry : proto.external_data()) entries[entry.key()] = entry.value();
    return external.read<List>(entries, count);
  }
  if (proto.raw_data().empty()) {
    require(listed.size());
    return {listed.begin(), listed.end()};
  }
  require(proto.raw_data().size() / sizeof(Stored));
  List values(count);
  if (count > 0) std::memcpy(values.data(), proto.raw_data().data(), count * sizeof(Stored));
  return values;
}

Tensor to_tensor(const Proto& proto, ExternalData& external) {
  Tensor tensor{.shape = {proto.dims().begin(), proto.dims().end()}};
  const Index count = size_of(tensor.shape);
  const auto widen = [&](const auto& values) {
    tensor.elements = Integers(values.begin(), values.end());
  };
  switch (proto.data_type()) {
    case Proto::FLOAT:
      tensor.elements = elements<Floats>(proto, proto.float_data(), count, external);
      break;
    case Proto::DOUBLE:
      tensor.elements = elements<Doubles>(proto, proto.double_data(), count, external);
      break;
    case Proto::INT64:
      widen(elements<std::vector<Index>>(proto, proto.int64_data(), count, external));
      break;
    case Proto::INT32:
      widen(elements<std::vector<int>>(proto, proto.int32_data(), count, external));
      break;
    case Proto::BOOL:
      widen(elements<std::vector<std::uint8_t>>(proto, proto.int32_data(), count, external));
      break;
    case Proto::STRING:
      tensor.elements = Texts(proto.string_data().begin(), proto.string_data().end());
      if (proto.string_data_size() != count) fail(MLP_ERROR_FORMAT, "it lacks some of its texts");
      break;
    default:
      fail(MLP_ERROR_FORMAT, "its type is {} ({}); weights must be float32 or float64",
           Proto::DataType_Name(proto.data_type()), proto.data_type());
  }
  return tensor;
}

Tensor to_tensor(const onnx::AttributeProto& proto, ExternalData& external) {
  if (proto.has_t()) return to_tensor(proto.t(), external);
  if (proto.has_f())
    return proto.name() == "value_float" ? Tensor{{}, Floats{proto.f()}}
                                         : scalar(as_written(proto.f()));
  if (proto.has_i()) return integer(proto.i());
  if (proto.has_s()) return {{}, Texts{proto.s()}};
  if (proto.floats_size() > 0) return list(Floats(proto.floats().begin(), proto.floats().end()));
  if (proto.ints_size() > 0) return list(Integers(proto.ints().begin(), proto.ints().end()));
  return list(Texts(proto.strings().begin(), proto.strings().end()));
}

bool is_standard(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

OnnxNode to_node(const onnx::NodeProto& proto, ExternalData& external) {
  if (proto.output().empty()) fail(MLP_ERROR_FORMAT, "a {} node has no output", proto.op_type());
  // Another domain's operator need not mean what the standard one of its name does.
  const bool known = is_standard(proto.domain()) || proto.domain() == "ai.onnx.ml";
  OnnxNode node{known ? proto.op_type() : proto.domain() + "." + proto.op_type(),
                proto.name(),
                {proto.input().begin(), proto.input().end()},
                {proto.output().begin(), proto.output().end()}};
  in_context(node.describe(), [&] {
    for (const auto& attribute : proto.attribute()) {
      node.attributes[attribute.name()] = to_tensor(attribute, external);
    }
  });
  return node;
}

Port to_port(const onnx::ValueInfoProto& proto) {
  const auto& type = proto.type().tensor_type();
  Port port{proto.name(), static_cast<Element>(type.elem_type())};
  for (const auto& extent : type.shape().dim()) {
    port.shape.push_back(extent.dim_value() > 0 ? extent.dim_value() : Port::kFree);
  }
  return port;
}

onnx::ModelProto parse(const std::filesystem::path& path) {
  const std::uintmax_t bytes = std::filesystem::file_size(path);
  if (bytes > kMaxFileBytes) {
    fail(MLP_ERROR_LIMIT, "{} bytes are past ONNX's limit of 2 GiB", bytes);
  }
  Bytes content(bytes);
  if (!std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content))) {
    fail(MLP_ERROR_FILE, "it cannot be read");
  }
  onnx::ModelProto model;
  // The operator sets follow the graph, so a file that ends neatly after the graph lacks them.
  if (!model.ParseFromArray(content.data(), static_cast<int>(bytes)) || !model.has_graph() ||
      model.opset_import().empty()) {
    fail(MLP_ERROR_FORMAT, "it is truncated, or neither an ONNX nor a Keras model");
  }
  if (model.graph().node_size() > kMaxNodes) {
    fail(MLP_ERROR_LIMIT, "{} nodes are past the limit of {}", model.graph().node_size(),
         kMaxNodes);
  }
  return model;
}

void from_tensor(const Tensor& tensor, Proto& proto) {
  proto.mutable_dims()->Add(tensor.shape.begin(), tensor.shape.end());
  const auto store = [&](Proto::DataType type, const auto* values) {
    if (values == nullptr) return;
    proto.set_data_type(type);
    proto.set_raw_data(values->data(), std::span(*values).size_bytes());
  };
  store(Proto::FLOAT, std::get_if<Floats>(&tensor.elements));
  store(Proto::DOUBLE, std::get_if<Doubles>(&tensor.elements));
  store(Proto::INT64, std::get_if<Integers>(&tensor.elements));
}

// Each attribute is a number, an integer or a list of integers.
void from_node(const OnnxNode& node, onnx::NodeProto& proto) {
  proto.set_op_type(node.op);
  proto.set_name(node.name);
  if (!node.meaning.empty()) proto.set_doc_string(node.meaning);
  for (const std::string& input : node.inputs) proto.add_input(input);
  proto.add_output(node.outputs.front());
  for (const auto& [key, value] : node.attributes) {
    onnx::AttributeProto& attribute = *proto.add_attribute();
    attribute.set_name(key);
    if (!value.holds<Integers>()) {
      attribute.set_type(onnx::AttributeProto::FLOAT);
      attribute.set_f(static_cast<float>(value.number()));
    } else if (value.shape.empty()) {
      attribute.set_type(onnx::AttributeProto::INT);
      attribute.set_i(value.integers().front());
    } else {
      attribute.set_type(onnx::AttributeProto::INTS);
      for (const Index item : value.integers()) attribute.add_ints(item);
    }
  }
}

void from_port(const Port& port, onnx::ValueInfoProto& proto) {
  proto.set_name(port.name);
  auto& type = *proto.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(port.element));
  for (const Index extent : port.shape) {
    auto& dimension = *type.mutable_shape()->add_dim();
    extent == Port::kFree ? dimension.set_dim_param("batch") : dimension.set_dim_value(extent);
  }
}

}  // namespace

OnnxGraph read_graph(const std::filesystem::path& path) {
  onnx::ModelProto model = parse(path);
  ExternalData external(path);
  OnnxGraph graph;
  for (const auto& set : model.opset_import()) {
    if (is_standard(set.domain())) graph.opset = set.version();
  }
  for (const auto& entry : model.metadata_props()) {
    if (entry.key() == kDescriptionKey) graph.description = entry.value();
  }
  if (graph.opset == 0 || (model.producer_name() == kProducer && graph.description.empty())) {
    fail(MLP_ERROR_FORMAT, "it is truncated: its operator set or its metadata is missing");
  }
  for (Proto& initializer : *model.mutable_graph()->mutable_initializer()) {
    in_context(fmt::format("the tensor '{}'", initializer.name()),
               [&] { graph.constants[initializer.name()] = to_tensor(initializer, external); });
    Proto().Swap(&initializer);  // so that the weights are not held twice
  }
  for (const auto& proto : model.graph().node()) {
    OnnxNode node = to_node(proto, external);
    if (model.producer_name() == kProducer) node.meaning = proto.doc_string();
    if (node.op == "Constant" && node.attributes.size() == 1) {
      graph.constants[node.outputs.front()] = std::move(node.attributes.begin()->second);
    } else {
      graph.nodes.push_back(std::move(node));
    }
  }
  for (const auto& input : model.graph().input()) {
    if (!graph.constants.contains(input.name())) graph.inputs.push_back(to_port(input));
  }
  for (const auto& output : model.graph().output()) graph.outputs.push_back(to_port(output));
  graph.data_files = external.files_read();
  return graph;
}

Bytes serialise_graph(OnnxGraph graph) {
  onnx::ModelProto model;
  model.set_ir_version(kIrVersion);
  model.set_producer_name(kProducer);
  model.set_producer_version(mlp_version());
  model.add_opset_import()->set_version(graph.opset);
  auto& entry = *model.add_metadata_props();
  entry.set_key(kDescriptionKey);
  entry.set_value(graph.description);

  onnx::GraphProto& proto = *model.mutable_graph();
  proto.set_name("mlp");
  for (const Port& port : graph.inputs) from_port(port, *proto.add_input());
  for (const Port& port : graph.outputs) from_port(port, *proto.add_output());
  for (const OnnxNode& node : graph.nodes) {
    from_node(node, *proto.add_node());
    for (const std::string& input : node.inputs) {
      if (const auto constant = graph.constants.extract(input)) {
        Proto& initializer = *proto.add_initializer();
        initializer.set_name(input);
        from_tensor(constant.mapped(), initializer);
      }
    }
  }
  const std::size_t bytes = model.ByteSizeLong();
  if (bytes > kMaxFileBytes) {
    fail(MLP_ERROR_LIMIT, "the model needs {} bytes, which is past ONNX's limit of 2 GiB", bytes);
  }
  Bytes content(bytes);
  model.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(content.data()));
  return content;
}

}  // namespace mlp::exchange
