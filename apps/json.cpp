#include "json.hpp"

#include <nlohmann/json.hpp>

#include "console.hpp"

namespace mlp::app {

using Value = nlohmann::ordered_json;

Json::Json() : value_(std::make_shared<Value>(Value::object())) {}
Json::Json(bool value) : Json() { *value_ = value; }
Json::Json(double value) : Json() { *value_ = value; }
Json::Json(std::int64_t value) : Json() { *value_ = value; }
Json::Json(const std::string& value) : Json() { *value_ = value; }

Json::Json(const std::vector<Json>& items) : Json() {
  *value_ = Value::array();
  for (const Json& item : items) value_->push_back(*item.value_);
}

Json& Json::set(const std::string& key, const Json& value) {
  (*value_)[key] = *value.value_;
  return *this;
}

void Json::print() const {
  write_stdout(value_->dump(-1, ' ', false, Value::error_handler_t::replace) + "\n");
}

}  // namespace mlp::app
