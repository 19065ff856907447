#include "table/dataset/stored_layout.hpp"

#include "table/fail.hpp"
#include "table/load.hpp"

namespace mlp::table {
namespace {

// Calls `visit` with the key and the member of each note that is plain text or a list.
void for_each_note(auto& layout, auto visit) {
  visit("delimiter", layout.dialect.delimiter);
  visit("decimal_mark", layout.dialect.decimal_mark);
  visit("header", layout.dialect.header);
  visit("comments", layout.dialect.comments);
  visit("missing_values", layout.missing);
  visit("not_missing_values", layout.not_missing);
  visit("feature_columns", layout.features);
  visit("target_columns", layout.targets);
  visit("weight_column", layout.weight);
  visit("weight_name", layout.weight_name);
  visit("first_feature", layout.first_feature);
  visit("kept_dimensions", layout.kept_dimensions);
  visit("dimensions", layout.dimensions);
  visit("feature_units", layout.feature_units);
  visit("target_units", layout.target_units);
}

constexpr const char* kWidthNote = "file_columns";
// A line for each: the numbers of the column, the output and the input, and the column's name.
constexpr const char* kDerivativesNote = "derivative_columns";

// From 1 to `most`, or else 0.
Index count_in(const std::string& text, Index most) {
  const Positions found = parse_positions(text, most);
  return found.size() == 1 ? found[0] + 1 : 0;
}

}  // namespace

StoredLayout::StoredLayout(const mlp_model* model) {
  const mlp_schema* const schema = mlp_model_schema(model);
  width = count_in(note_of(schema, kWidthNote), kMaxColumns);
  for_each_note(*this, [&]<class Member>(const char* key, Member& member) {
    if constexpr (std::is_same_v<Member, Positions>) {
      member = parse_positions(note_of(schema, key), width);
    } else if constexpr (std::is_same_v<Member, Names>) {
      member = split(note_of(schema, key), "\n");
    } else {
      member = note_of(schema, key);
    }
  });
  if (std::ssize(features) != column_count(model)) width = 0;
  feature_units.resize(column_count(model));
  target_units.resize(mlp_model_outputs(model));
  for (const std::string& line : list_items(note_of(schema, kDerivativesNote), "\n")) {
    Names parts = split(line, "\t");
    parts.resize(4);
    const DerivativeColumn column{count_in(parts[0], kMaxColumns) - 1,
                                  count_in(parts[1], mlp_model_outputs(model)) - 1,
                                  count_in(parts[2], column_count(model)) - 1, parts[3]};
    if (column.position >= 0 && column.output >= 0 && column.input >= 0)
      derivatives.push_back(column);
  }
}

void StoredLayout::store(Notes& notes) const {
  if (width > 0) notes[kWidthNote] = std::to_string(width);
  for_each_note(*this, [&]<class Member>(const char* key, const Member& member) {
    if constexpr (std::is_same_v<Member, Positions>) {
      if (width > 0) notes[key] = position_list(member);
    } else if constexpr (std::is_same_v<Member, Names>) {
      if (!joined(member, "").empty()) notes[key] = joined(member, "\n");
    } else {
      notes[key] = member;
    }
  });
  for (const DerivativeColumn& it : derivatives) {
    notes[kDerivativesNote] +=
        fmt::format("{}\t{}\t{}\t{}\n", it.position + 1, it.output + 1, it.input + 1, it.name);
  }
}

std::string pattern_of(const ColumnProfile& profile) {
  return profile.counts_up ? "counts_up" : (profile.whole_numbers ? "whole_numbers" : "");
}

Index column_count(const mlp_model* model) {
  const Index columns = mlp_schema_columns(mlp_model_schema(model));
  return columns > 0 ? columns : mlp_model_inputs(model);
}

std::string label_note(Index output, bool on) {
  return fmt::format("output_{}_{}", output, on ? "on" : "off");
}

std::string note_of(const mlp_schema* schema, const std::string& key) {
  const char* const text = mlp_schema_note(schema, key.c_str());
  return text == nullptr ? "" : text;
}

std::string label_word(const mlp_schema* schema, std::int64_t output, bool on) {
  const std::string word = note_of(schema, label_note(output, on));
  return word.empty() ? std::string(on ? "1" : "0") : word;
}

std::string suggested_task(const mlp_dataset* dataset) {
  return note_of(mlp_dataset_schema(dataset), kTaskNote);
}

Names target_units(const mlp_model* model) { return StoredLayout(model).target_units; }

}  // namespace mlp::table
