#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace mlp::app {

// A JSON value to print. It keeps nlohmann-json, which is slow to compile, inside json.cpp.
class Json {
 public:
  Json();  // an empty object
  // NOLINTBEGIN(google-explicit-constructor): any plain value is a JSON value.
  Json(bool value);
  Json(double value);  // null unless finite
  Json(std::int64_t value);
  Json(int value) : Json(std::int64_t{value}) {}
  Json(const std::string& value);
  Json(const char* value) : Json(std::string(value)) {}
  Json(const std::vector<Json>& items);
  template <class Item>
  Json(const std::vector<Item>& items) : Json(std::vector<Json>(items.begin(), items.end())) {}
  // NOLINTEND(google-explicit-constructor)

  // Adds a member to an object, after those that it has. Copies of a Json share their value.
  Json& set(const std::string& key, const Json& value);
  // One line on stdout.
  void print() const;

 private:
  std::shared_ptr<nlohmann::ordered_json> value_;
};

}  // namespace mlp::app
