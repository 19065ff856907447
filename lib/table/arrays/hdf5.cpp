// One array of an HDF5 file, as libmlp reads it.
#include "client/client.hpp"
#include "table/arrays/array_source.hpp"
#include "table/arrays/arrays.hpp"
#include "table/fail.hpp"
#include "table/grid/variable_reader.hpp"

namespace mlp::table {
namespace {

// libmlp gives 64-bit integers as doubles. The NetCDF library can give their digits.
Names exact_integers(const std::string& path, const std::string& name,
                     const SourceOptions& options) {
  const NetcdfFile file(path, options.allow_external);
  const Variable& variable = file.variable(name.substr(name.starts_with('/') ? 1 : 0));
  Dictionary dictionary;
  VariableReader reader(file, variable, {}, &dictionary);
  const std::span<const double> indices = reader.read(whole(variable.dimensions));
  const Names words = dictionary.words();
  Names cells;
  for (const double index : indices)
    cells.push_back(std::isnan(index) ? "" : words[static_cast<Index>(index)]);
  return cells;
}

}  // namespace

std::unique_ptr<Source> open_hdf5(const std::string& file, const std::string& name,
                                  const SourceOptions& options) {
  const auto archive = client::make<client::Archive>(
      mlp_archive_open, file.c_str(), options.allow_external ? MLP_FILE_ALLOW_EXTERNAL : 0);
  const std::shared_ptr<mlp_array> stored =
      client::make<client::Array>(mlp_archive_read, archive.get(), name.c_str());
  std::vector<Index> shape(mlp_array_rank(stored.get()));
  for (int axis = 0; axis < std::ssize(shape); ++axis)
    shape[axis] = mlp_array_extent(stored.get(), axis);

  Array array(file + ":" + name, "HDF5", shape, options);
  const int type = mlp_array_type(stored.get());
  if (type == 0) {
    array.spell = [stored](Index at) { return mlp_array_text(stored.get(), at); };
  } else {
    array.numbers =
        std::make_shared<Matrix>(stored, mlp_array_data(stored.get()), static_cast<mlp_type>(type),
                                 array.rows, array.columns);
  }
  if (type == MLP_FLOAT64) {
    array.spell = [=, cells = Names()](Index at) mutable {
      if (cells.empty()) cells = exact_integers(file, name, options);
      if (at >= std::ssize(cells) ||
          parse_number(cells[at], '.') !=
              static_cast<const double*>(mlp_array_data(stored.get()))[at]) {
        fail(MLP_ERROR_DATA, "the labels in {}:{} are too long to tell apart. Save them as text",
             file, name);
      }
      return cells[at];
    };
  }
  return open_array(std::move(array), options);
}

}  // namespace mlp::table
