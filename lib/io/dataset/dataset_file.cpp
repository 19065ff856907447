#include "io/dataset/dataset_file.hpp"

#include "io/file_kind.hpp"
#include "io/hdf5/row_reader.hpp"
#include "io/limits.hpp"
#include "io/schema_layout.hpp"
#include "network/checks.hpp"

namespace mlp::io {
namespace {

// In the order of Rows::kArrays.
constexpr std::array kArrayNames{"features", "targets", "weights", "derivatives"};

void write_rows(const GroupWriter& root, const Dataset& dataset) {
  const Rows& all = dataset.rows;
  // The same rows in the chunks of every array, so that a block is one chunk of each.
  const Index chunk_rows = chunk_rows_for(all.count, all.row_bytes());
  const auto start = [&](const char* name, bool present, hid_t type, const Shape& shape) {
    return present ? std::optional(root.array(name, type, shape, chunk_rows)) : std::nullopt;
  };
  const std::array shapes{Shape{all.count, all.features.columns},
                          Shape{all.count, all.targets.columns}, Shape{all.count},
                          Shape{all.count, all.targets.columns, all.features.columns}};
  std::vector<std::optional<ArrayWriter>> writers;
  for (std::size_t part = 0; part < kArrayNames.size(); ++part) {
    const ArrayView& array = all.*Rows::kArrays[part];
    writers.push_back(
        start(kArrayNames[part], array.columns > 0, native_type(array.type), shapes[part]));
  }
  auto labels = start("labels", all.classes > 0, native_type<std::int32_t>(), {all.count});
  if (labels) root.set("classes", all.classes);

  dataset.for_each_piece({0, all.count}, [&](const Rows& piece, Index first) {
    check_derivatives(piece, dataset.schema, first);
    for (std::size_t part = 0; part < writers.size(); ++part) {
      const ArrayView& array = piece.*Rows::kArrays[part];
      if (writers[part])
        writers[part]->append(array.data, piece.count, array.stride * element_bytes(array.type));
    }
    if (labels) labels->append(piece.labels, piece.count);
  });
}

// The columns of an array with one row for each of the features' rows.
Index columns_of(const Values& array, Index rows, Index most) {
  const Shape& shape = array.shape();
  if (shape.empty() || shape.front() != rows) {
    fail(MLP_ERROR_FORMAT, array.place(), " has the shape ", shape_text(shape), " instead of ",
         rows, " rows");
  }
  const Index columns = saturated_product(std::span(shape).subspan(1));
  if (columns < 1 || (most == 1 && columns > 1)) {
    fail(MLP_ERROR_FORMAT, array.place(), " cannot have ", columns, " columns");
  }
  if (columns > most) {
    fail(MLP_ERROR_LIMIT, array.place(), " has ", columns, " columns, past the limit of ", most);
  }
  array.check_numeric();
  array.check_present();
  return columns;
}

Index read_class_count(const Node& root) {
  const auto classes = Values(root, "classes").single<Index>();
  if (classes < 1 || classes > MLP_MAX_WIDTH) {
    fail(classes < 1 ? MLP_ERROR_FORMAT : MLP_ERROR_LIMIT, "the labels have ", classes,
         " classes, not from 1 to the limit of ", Index{MLP_MAX_WIDTH});
  }
  return classes;
}

// One share of a file's rows, numbered from 0.
class FileRows final : public RowStream {
 public:
  FileRows(const Node& root, std::string path, Index memory_budget, Index share, Index shares)
      : path_(std::move(path)), memory_budget_(memory_budget) {
    const Values features(root.at("features"));
    features.check_present();
    const Index rows = features.shape().empty() ? 0 : features.shape().front();
    // Not split(), whose product could overflow for a file that many processes share.
    const auto boundary = [&](Index part) {
      return rows / shares * part + ceil_div(rows % shares * part, shares);
    };
    share_ = {boundary(share), boundary(share + 1)};
    shape_.count = share_.size();
    if (shape_.count > MLP_MAX_ROWS) {
      fail(MLP_ERROR_LIMIT, shape_.count, " rows are past the limit of ", Index{MLP_MAX_ROWS},
           " for one process");
    }

    for (std::size_t part = 0; part < kArrayNames.size(); ++part) {
      std::optional<Node> node = root.find(kArrayNames[part]);
      if (!node) continue;
      Values array(std::move(*node));
      const auto member = Rows::kArrays[part];
      if (member == &Rows::derivatives)
        array.expect_shape({rows, shape_.targets.columns, shape_.features.columns});
      const Index columns = columns_of(array, rows, member == &Rows::weights ? 1 : MLP_MAX_WIDTH);
      shape_.*member = {nullptr, array.number_type(), columns, columns};
      arrays_[part].emplace(std::move(array), native_type((shape_.*member).type), share_);
    }
    if (std::optional<Node> node = root.find("labels")) {
      if (shape_.targets.columns > 0)
        fail(MLP_ERROR_FORMAT, "a dataset has /labels or /targets, not both");
      Values labels(std::move(*node));
      columns_of(labels, rows, 1);
      shape_.classes = read_class_count(root);
      labels_.emplace(std::move(labels), native_type<std::int32_t>(), share_);
    }
  }

  [[nodiscard]] const Rows& shape() const { return shape_; }
  [[nodiscard]] Index memory_budget() const override { return memory_budget_; }

  [[nodiscard]] Range block_around(Index row) const override {
    // A file made by other means may have chunks larger than a reader can hold.
    const Index rows =
        std::clamp<Index>(memory_budget_ / 4 / shape_.row_bytes(), 1, arrays_[0]->block_rows());
    const Index start = (row + share_.begin) / rows * rows - share_.begin;
    return {std::max<Index>(start, 0), std::min(start + rows, shape_.count)};
  }

  void read(Range range, RowStore& store, Index at) const override {
    const Range in_file{range.begin + share_.begin, range.end + share_.begin};
    at_place(path_, [&] {
      for (std::size_t part = 0; part < arrays_.size(); ++part) {
        if (arrays_[part]) arrays_[part]->read(in_file, store.array(part, at));
      }
      if (labels_) labels_->read(in_file, store.labels(at));
    });
  }

 private:
  std::string path_;
  Index memory_budget_;
  Range share_;
  Rows shape_;
  std::array<std::optional<RowReader>, kArrayNames.size()> arrays_;
  std::optional<RowReader> labels_;
};

}  // namespace

void save_dataset(const Dataset& dataset, const std::string& path, int flags) {
  write_file(path, MLP_KIND_DATASET, flags, [&](const GroupWriter& root) {
    write_schema(root, dataset.schema);
    write_rows(root, dataset);
  });
}

Dataset open_dataset(const std::string& path, Index memory_budget, Index share, Index shares) {
  if (memory_budget == 0) memory_budget = default_memory_budget();
  Dataset dataset;
  at_place(path, [&] {
    read_file(FileStorage::open(path), MLP_KIND_DATASET, [&](const Node& root) {
      const auto file = std::make_shared<FileRows>(root, path, memory_budget, share, shares);
      const Rows& rows = dataset.rows = file->shape();
      dataset.stream = file;
      dataset.schema = read_schema(root);
      dataset.schema.check_fits(rows.features.columns, rows.targets.columns, rows.classes);
    });
  });
  if (dataset.rows.count * dataset.rows.row_bytes() > memory_budget) return dataset;

  const auto store = std::make_shared<RowStore>(dataset.rows, dataset.rows.count);
  dataset.read({0, dataset.rows.count}, *store, 0);
  return {std::move(dataset.schema), store->rows(), store, nullptr};
}

}  // namespace mlp::io
