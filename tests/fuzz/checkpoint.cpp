// The checkpoint reader. An input that starts like HDF5 is loaded as it is. Checksums turn nearly
// all of those away, so any other input is a list of edits to a sound checkpoint, made through
// HDF5: a chain of format version 1, or an ensemble of graphs with transforms.
#include <fuzzer/FuzzedDataProvider.h>
#include <mlp/mlp.h>

#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/editor.hpp"
#include "support/graphs.hpp"
#include "support/scratch.hpp"

namespace {

using support::Editor;
using Input = FuzzedDataProvider;

struct Place {
  std::string object;
  std::string attribute;  // empty for the object itself
};

std::vector<Place> places_in(const std::string& path) {
  const Editor file(path);
  std::vector<Place> places{{"/", ""}, {"/resume/optimizer/extra", ""}, {"/notes/extra", ""}};
  const auto add_object = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<Place>*>(list)->push_back({name, ""});
    return 0;
  };
  const auto add_attribute = [](hid_t, const char* name, const H5A_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  H5Lvisit(file.file(), H5_INDEX_NAME, H5_ITER_INC, add_object, &places);
  for (const Place& owner : std::vector(places)) {
    std::vector<std::string> names;
    H5Aiterate_by_name(file.file(), owner.object.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                       add_attribute, &names, H5P_DEFAULT);
    for (const std::string& name : names) places.push_back({owner.object, name});
  }
  return places;
}

struct Checkpoint {
  explicit Checkpoint(const std::string& path)
      : bytes(support::read_file(path)), places(places_in(path)) {}

  std::string bytes;
  std::vector<Place> places;
};

// With every kind of node and of transform, and SOAP's state.
std::string save_graph(const std::string& path) {
  using namespace mlp::client;
  const Model member = support::model_of(support::kEveryNode, "123", "10");
  const std::array<const mlp_model*, 2> members{member.get(), member.get()};
  const auto model = make<Model>(mlp_model_create_ensemble, members.data(), 2);
  const auto trainer =
      make<Trainer>(mlp_trainer_create, model.get(), options({{"optimizer", "soap"}}).get());
  const support::Probe rows = support::random_probe(member.get(), 4, 1);
  check(mlp_trainer_step(trainer.get(), rows.dataset(model.get()).get(), nullptr));
  check(mlp_model_save(model.get(), path.c_str()));
  return path;
}

double any_number(Input& input) {
  if (input.ConsumeBool()) return input.ConsumeIntegral<std::int8_t>();
  return input.PickValueInArray({0.5, 1e-320, 1e300, 0x1p31, 0x1p62, -0x1p63, std::nan(""),
                                 std::numeric_limits<double>::infinity()});
}

hid_t any_type(Input& input) {
  return input.PickValueInArray({H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F64BE, H5T_STD_U8LE,
                                 H5T_STD_I32LE, H5T_STD_I64LE, H5T_STD_U64BE, H5T_STD_B8LE});
}

void replace_array(Editor& file, const std::string& name, Input& input) {
  constexpr double kMostWritten = 4096;
  support::Extents shape(input.ConsumeIntegralInRange(0, 3));
  support::Extents chunk;
  double size = 1;
  for (hsize_t& extent : shape) {
    extent = input.ConsumeBool() ? input.ConsumeIntegralInRange(0, 9)
                                 : hsize_t{1} << input.ConsumeIntegralInRange(0, 40);
    chunk.push_back(input.ConsumeIntegralInRange(1, 9));
    size *= static_cast<double>(extent);
  }
  const bool chunked = input.ConsumeBool();
  const hid_t properties = chunked ? file.chunked(chunk) : file.properties();
  if (chunked && input.ConsumeBool()) H5Pset_fletcher32(properties);
  if (chunked && input.ConsumeBool()) H5Pset_deflate(properties, 1);
  std::vector<double> values(size <= kMostWritten ? static_cast<std::size_t>(size) : 0);
  for (double& value : values) value = any_number(input);
  file.array(name, any_type(input), shape, values, properties);
}

void edit(Editor& file, const std::vector<Place>& places, Input& input) {
  const auto any_place = [&] {
    return places[input.ConsumeIntegralInRange<std::size_t>(0, places.size() - 1)];
  };
  const auto [object, attribute] = any_place();
  const int action = input.ConsumeIntegralInRange(0, 3);
  if (!attribute.empty()) {
    if (action == 0) return file.remove(object, attribute);
    if (action == 1) return file.set(object, attribute, input.ConsumeRandomLengthString().c_str());
    return file.set(object, attribute, any_type(input), std::vector(action - 1, any_number(input)));
  }
  file.remove(object);
  if (action == 1) replace_array(file, object, input);
  if (action == 2) {
    const std::string text = input.ConsumeRandomLengthString();
    file.texts(object, std::vector(input.ConsumeIntegralInRange(0, 9), text.c_str()));
  }
  if (action == 3) {
    H5Lcreate_soft(("/" + any_place().object).c_str(), file.file(), object.c_str(), H5P_DEFAULT,
                   H5P_DEFAULT);
  }
}

void require(bool condition) {
  if (!condition) std::abort();
}

// Whatever loads can be used, saved and loaded again.
void load_and_use(const void* bytes, std::size_t size) {
  mlp_model* model = nullptr;
  const mlp_status status = mlp_model_load_memory(bytes, size, &model);
  require(status != MLP_ERROR_INTERNAL && status != MLP_ERROR_ARGUMENT);
  require(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0);
  if (status != MLP_OK) return;

  const std::int64_t inputs = mlp_model_inputs(model);
  const std::int64_t named = mlp_schema_columns(mlp_model_schema(model));
  const std::vector<double> gaps(named > 0 ? named : inputs, std::nan(""));
  std::vector<double> x(inputs);
  std::vector<double> y(mlp_model_outputs(model));
  mlp_model_encode(model, 1, gaps.data(), std::ssize(gaps), x.data(), inputs);
  mlp_predict_f64(model, 1, x.data(), inputs, y.data(), std::ssize(y));
  std::vector<double> jacobian(y.size() * inputs);
  x.assign(inputs, 1);
  mlp_hvp_f64(model, 1, x.data(), inputs, x.data(), nullptr, std::ssize(y), nullptr,
              jacobian.data());

  void* saved = nullptr;
  mlp_model* again = nullptr;
  require(mlp_model_save_memory(model, &saved, &size) == MLP_OK);
  require(mlp_model_load_memory(saved, size, &again) == MLP_OK);
  mlp_free(saved);
  mlp_model_free(again);
  mlp_model_free(model);
}

}  // namespace

// HDF5 1.10 loses a few hundred bytes on a header that is garbled past recognition.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 4 && std::memcmp(data, "\x89HDF", 4) == 0) {
    load_and_use(data, size);
    return 0;
  }
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  static const support::Scratch scratch;
  static const std::array sound{
      Checkpoint(scratch.write(
          "chain.h5", support::read_file(support::source_path("tests/fixtures/model_v1.h5")))),
      Checkpoint(save_graph(scratch.path("graph.h5")))};
  Input input(data, size);
  const Checkpoint& start = sound[input.ConsumeBool() ? 1 : 0];
  const std::string path = scratch.write("edited.h5", start.bytes);
  for (int edits = 0; edits < 8 && input.remaining_bytes() > 0; ++edits) {
    try {
      Editor file(path);
      edit(file, start.places, input);
    } catch (const std::runtime_error&) {
      continue;  // HDF5 does not allow this one
    }
  }
  const std::string bytes = support::read_file(path);
  std::filesystem::remove(path);
  load_and_use(bytes.data(), bytes.size());
  return 0;
}
