#include <hwy/targets.h>

#include <cfenv>
#include <numeric>
#include <thread>

#include "io/editor.hpp"
#include "io/hdf5/fletcher32.hpp"
#include "io/samples.hpp"

namespace support {
namespace {

using mlp::Index;

class DatasetFile : public FileTest {
 protected:
  Dataset open(Index budget, int share = 0, int shares = 1) {
    return make<Dataset>(mlp_dataset_open, path, budget, share, shares);
  }
  mlp_status load() { return attempt<Dataset>(mlp_dataset_load, path); }
};

TEST_F(DatasetFile, ChecksumEqualsHdf5sOnEverySimdTarget) {
  Editor file(name, H5P_DEFAULT);
  mlp::Random random(1, mlp::Stream::rows);
  for (const hsize_t size : {1, 2, 3, 63, 64, 65, 130, 23039, 23040, 23041, 131070, 300001}) {
    for (const int pattern : {0x00, 0xff, 0x01, -1}) {
      std::vector<std::byte> bytes(size + 4);
      for (std::byte& byte : bytes)
        byte = static_cast<std::byte>(pattern < 0 ? random.next() : pattern);
      const hid_t properties = file.chunked({size});
      H5Pset_fletcher32(properties);
      const hid_t array = file.raw("x", H5T_NATIVE_UINT8, {size}, bytes.data(), properties);
      H5Dflush(array);
      haddr_t address = 0;
      const hsize_t corner = 0;
      H5Dget_chunk_info_by_coord(array, &corner, nullptr, &address, nullptr);
      H5Fflush(file.file(), H5F_SCOPE_LOCAL);
      mlp::io::Checksum expected{};
      std::ifstream(name)
          .seekg(static_cast<Index>(address + size))
          .read(reinterpret_cast<char*>(expected.data()), 4);
      for (const auto target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_EQ(mlp::io::fletcher32({bytes.data(), size}), expected)
            << size << " " << pattern << " " << hwy::TargetName(target);
      }
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

TEST_F(DatasetFile, RoundTripsLabelsWeightsAndNames) {
  for (const Index count : {0, 1, 21845, 21846, 100000}) {
    const SampleRows rows(count);
    if (count == 0) rows.dataset->rows.weights.data = nullptr;
    rows.dataset->schema = sample_schema();
    ok(mlp_dataset_save(rows.dataset.get(), path, 0));
    EXPECT_TRUE(Fingerprint(*open(0)) == Fingerprint(*rows.dataset)) << count;
    EXPECT_EQ(Editor(name).read("features"), std::vector<double>(rows.x.begin(), rows.x.end()));
  }
}

TEST_F(DatasetFile, RoundTripsEveryTypeFromStridedArrays) {
  std::vector<std::uint8_t> bytes(4000000);
  std::iota(bytes.begin(), bytes.end(), 1);
  for (const mlp_type x_type : {MLP_UINT8, MLP_FLOAT32, MLP_FLOAT64}) {
    for (const mlp_type y_type : {MLP_UINT8, MLP_FLOAT32, MLP_FLOAT64}) {
      const auto dataset = make<Dataset>(mlp_dataset_create, x_type, 3001, bytes.data(), 99, 130);
      ok(mlp_dataset_set_targets(dataset.get(), y_type, bytes.data() + 8, 2, 3));
      ok(mlp_dataset_save(dataset.get(), path, 0));
      EXPECT_TRUE(Fingerprint(*open(0)) == Fingerprint(*dataset));
    }
  }
}

TEST_F(DatasetFile, SharesCoverTheRowsInMemoryAndStreamed) {
  for (const Index count : {2, 70001}) {
    const SampleRows rows(count);
    ok(mlp_dataset_save(rows.dataset.get(), path, 0));
    for (const Index budget : {0, 1, 200000}) {
      for (int share = 0; share < 3; ++share) {
        const mlp::Dataset expected{
            {}, rows.dataset->rows.slice(mlp::split(count, share, 3)), {}, {}};
        const Dataset opened = open(budget, share, 3);
        EXPECT_EQ(opened->stream != nullptr, budget > 0 && 24 * expected.rows.count > budget);
        EXPECT_TRUE(Fingerprint(*opened) == Fingerprint(expected));
      }
    }
  }
  EXPECT_TRUE(
      fails(attempt<Dataset>(mlp_dataset_open, path, 0, 3, 3), MLP_ERROR_ARGUMENT, "no share 3"));
  EXPECT_TRUE(
      fails(attempt<Dataset>(mlp_dataset_open, path, -1, 0, 1), MLP_ERROR_ARGUMENT, "budget"));
}

TEST_F(DatasetFile, AShareTouchesOnlyItsOwnBlocks) {
  const SampleRows rows(40000, 30);
  ok(mlp_dataset_save(rows.dataset.get(), path, 0));
  std::string bytes = read_file(name);
  bytes[bytes.size() * 3 / 4] ^= 1;
  scratch.write("file.h5", bytes);
  EXPECT_EQ(open(0, 0, 2)->rows.count, 20000);
  EXPECT_TRUE(
      fails(attempt<Dataset>(mlp_dataset_open, path, 0, 1, 2), MLP_ERROR_FORMAT, "checksum"));
  const Dataset streamed = open(1000000);
  EXPECT_TRUE(fails(mlp_dataset_read(streamed.get(), 0, 40000, nullptr, nullptr, nullptr),
                    MLP_ERROR_FORMAT, name));
}

TEST_F(DatasetFile, StreamGivesAnyRangeToManyThreads) {
  const SampleRows rows(60000, 20);
  ok(mlp_dataset_save(rows.dataset.get(), path, 0));
  const Dataset streamed = open(2500000, 1, 2);
  for (Index row = 0; row < 30000; row = streamed->stream->block_around(row).end) {
    ASSERT_EQ(streamed->stream->block_around(row).begin, row);
  }
  // An open stream depends neither on the file's name nor on HDF5.
  ok(mlp_dataset_save(SampleRows(1).dataset.get(), path, 0));
  H5close();
  std::vector<std::jthread> threads(4);
  for (int seed = 0; std::jthread & thread : threads) {
    thread = std::jthread([&, random = mlp::Random(++seed, mlp::Stream::rows)]() mutable {
      for (int trial = 0; trial < 20; ++trial) {
        const mlp::Range range =
            mlp::Range{0, 30000}.chunk(random.below(30000), 1 + random.below(15000));
        mlp::RowStore store(streamed->rows, range.size() + 1);
        streamed->read(range, store, 1);
        EXPECT_EQ(
            std::memcmp(store.array(0, 1), &rows.x[(30000 + range.begin) * 20], range.size() * 80),
            0);
        EXPECT_EQ(*store.labels(range.size()), rows.labels[30000 + range.end - 1]);
      }
    });
  }
}

TEST_F(DatasetFile, StreamCanBeSavedOverItsOwnFile) {
  const SampleRows rows(50000);
  ok(mlp_dataset_save(rows.dataset.get(), path, 0));
  ok(mlp_dataset_save(open(300000).get(), path, 0));
  EXPECT_TRUE(Fingerprint(*open(0)) == Fingerprint(*rows.dataset));
}

TEST_F(DatasetFile, ReadsOneMadeByAnotherProgram) {
  {
    Editor file(name, H5P_DEFAULT);
    file.set("/", "format", "libmlp dataset");
    file.set("/", "format_version", H5T_STD_I64LE, {1});
    file.set("/", "classes", H5T_STD_I64LE, {2});
    const hid_t gzip = file.chunked({2, 1, 1});
    H5Pset_deflate(gzip, 4);
    file.array("features", H5T_STD_I16BE, {3, 1, 2}, {1, -2, 3, 4, 5, 6}, gzip);
    file.array("labels", H5T_STD_I64LE, {3}, {1, 0, 1});
  }
  for (const Index budget : {0, 1}) {
    std::vector<double> x(4);
    std::vector<std::int32_t> labels(2);
    ok(mlp_dataset_read(open(budget).get(), 1, 2, x.data(), nullptr, labels.data()));
    EXPECT_EQ(x, (std::vector<double>{3, 4, 5, 6}));
    EXPECT_EQ(labels, (std::vector<std::int32_t>{0, 1}));
  }
  Editor(name).array("labels", H5T_IEEE_F32LE, {3}, {1, 0.5, 1});
  EXPECT_TRUE(fails(load(), MLP_ERROR_FORMAT, "/labels: a value does not fit an integer"));
  Editor(name).array("labels", H5T_STD_I32LE, {2}, {1, 0});
  EXPECT_TRUE(fails(load(), MLP_ERROR_FORMAT, "instead of 3 rows"));
  Editor(name).array("targets", H5T_STD_I32LE, {3}, {1, 0, 1});
  EXPECT_TRUE(fails(load(), MLP_ERROR_FORMAT, "not both"));
  Editor(name).remove("labels");
  Editor(name).texts("target_names", {"a", "b"});
  EXPECT_TRUE(fails(load(), MLP_ERROR_FORMAT, "2 targets instead of 1"));
  Editor(name).array("features", H5T_IEEE_F32LE, {3, 2}, {});
  EXPECT_TRUE(fails(load(), MLP_ERROR_FORMAT, "never written"));
  Editor(name).set("/", "format_version", H5T_STD_I64LE, {7});
  EXPECT_TRUE(fails(load(), MLP_ERROR_FORMAT, "format version 7 is newer"));
}

using Predictions = FileTest;

TEST_F(Predictions, EqualThoseOfTheCallAndCountGaps) {
  constexpr Index kRows = 400000;  // more than one piece
  const auto model =
      make<Model>(mlp_model_create, 3, 3, options({{"task", "multiclass"}, {"hidden", "4"}}).get());
  model->network.schema.classes = {"a", "b", "c"};
  SampleRows rows(kRows);
  rows.x.front() = rows.x.back() = std::nanf("");
  std::vector<double> y(3 * kRows);
  std::vector<std::int32_t> classes(kRows);
  ASSERT_EQ(mlp_predict_dataset(model.get(), rows.dataset.get(), 0, kRows, y.data(), 3,
                                classes.data(), 1),
            MLP_NAN_ROWS);
  const std::string data = scratch.path("data.h5");
  ok(mlp_dataset_save(rows.dataset.get(), data.c_str(), 0));
  const auto streamed = make<Dataset>(mlp_dataset_open, data.c_str(), 4000000, 0, 1);

  Index nan_rows = 0;
  EXPECT_TRUE(fails(mlp_predictions_save(model.get(), streamed.get(), path, 0, 1, &nan_rows),
                    MLP_NAN_ROWS, "2 of 400000"));
  EXPECT_EQ(nan_rows, 2);
  EXPECT_TRUE(
      fails(mlp_predictions_save(model.get(), SampleRows(1, 4).dataset.get(), path, 0, 1, nullptr),
            MLP_ERROR_DATA, "4"));
  EXPECT_TRUE(fails(mlp_predictions_save(model.get(), streamed.get(), data.c_str(), 0, 1, nullptr),
                    MLP_ERROR_FILE, "libmlp dataset"));
  Editor file(name);
  const std::vector<double> stored = file.read("predictions");
  EXPECT_TRUE(std::equal(y.begin(), y.end(), stored.begin(), stored.end(), [](double a, double b) {
    return std::abs(a - b) < 1e-6 || (std::isnan(a) && std::isnan(b));
  }));
  EXPECT_TRUE(file.read("classes") == std::vector<double>(classes.begin(), classes.end()));
  EXPECT_GT(H5Lexists(file.file(), "class_names", H5P_DEFAULT), 0);
}

using Host = FileTest;

herr_t count_call(hid_t /*stack*/, void* calls) { return ++*static_cast<int*>(calls); }

TEST_F(Host, KeepsItsErrorHandlerErrorStackAndOpenObjects) {
  int calls = 0;
  H5E_auto2_t original = nullptr;
  void* original_data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &original, &original_data);
  H5Eset_auto2(H5E_DEFAULT, count_call, &calls);
  ok(mlp_model_save(sample_model().get(), path));
  const std::string cut = scratch.write("cut.h5", read_file(name).substr(0, 2000));
  const Editor own(name);  // holds HDF5's lock on the file
  H5Gopen2(own.file(), "missing", H5P_DEFAULT);
  const auto errors = H5Eget_num(H5E_DEFAULT);

  EXPECT_EQ(attempt<Model>(mlp_model_load, cut.c_str()), MLP_ERROR_FORMAT);
  ok(mlp_model_save(sample_model().get(), scratch.path("new.h5").c_str()));
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(H5Eget_num(H5E_DEFAULT), errors);
  EXPECT_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 1);
  H5Gopen2(own.file(), "missing", H5P_DEFAULT);
  EXPECT_EQ(calls, 2);
  H5Eset_auto2(H5E_DEFAULT, original, original_data);
}

#ifndef H5_NO_DEPRECATED_SYMBOLS
TEST_F(Host, KeepsAnErrorHandlerOfTheOldKind) {
  int calls = 0;
  H5Eset_auto1([](void* count) { return count_call(H5E_DEFAULT, count); }, &calls);
  ok(mlp_model_save(sample_model().get(), path));
  H5Gopen2(H5I_INVALID_HID, "missing", H5P_DEFAULT);
  EXPECT_EQ(calls, 1);
  H5close();
}
#endif

TEST_F(Host, KeepsItsFloatingPointModeAndMayCloseHdf5) {
  const auto model = make<Model>(mlp_model_create, 2, 1, nullptr);
  H5close();
  std::fenv_t original{};
  std::feholdexcept(&original);
  std::fesetround(FE_UPWARD);
  const int traps = feenableexcept(FE_INVALID | FE_OVERFLOW) < 0 ? 0 : FE_INVALID | FE_OVERFLOW;
  ok(mlp_model_save(model.get(), path));
  H5close();
  EXPECT_EQ(attempt<Model>(mlp_model_load, path), MLP_OK);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(fegetexcept(), traps);
  std::fesetenv(&original);
}

TEST_F(Host, ThreadsMaySaveAndLoadOneFileAtOnce) {
  const Model model = sample_model();
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 4; ++round) {
        ASSERT_EQ(mlp_model_save(model.get(), path), MLP_OK) << mlp_last_error();
        EXPECT_TRUE(Fingerprint(*make<Model>(mlp_model_load, path)) == Fingerprint(*model));
      }
    });
  }
}

}  // namespace
}  // namespace support
