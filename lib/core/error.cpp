#include "core/error.hpp"

#include <array>
#include <charconv>
#include <new>

namespace mlp {
namespace {

template <class Real>
std::string shortest(Real value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

}  // namespace

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {MLP_ERROR_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    return {MLP_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {MLP_ERROR_INTERNAL, "a callback threw an exception"};
  }
}

std::string to_text(double value) { return shortest(value); }
std::string to_text(float value) { return shortest(value); }

std::string to_text_with_digits(double value, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::general, digits)
                           .ptr};
}

}  // namespace mlp
