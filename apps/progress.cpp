#include "progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "console.hpp"
#include "describe.hpp"

namespace mlp::app {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

bool has_terminal() {
  const char* const kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (kind == nullptr || std::string_view(kind) != "dumb");
}

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string describe_time(double seconds) {
  const long long whole = std::llround(seconds);
  if (seconds < 0.00995) return fmt::format("{:.1f} ms", seconds * 1000);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string describe_speed(double samples_per_second) {
  if (samples_per_second >= 999'500)
    return fmt::format("{:.2f}M samples/s", samples_per_second / 1e6);
  if (samples_per_second >= 10'000)
    return fmt::format("{:.0f}k samples/s", samples_per_second / 1e3);
  return fmt::format("{:.0f} samples/s", samples_per_second);
}

Progress::Progress(std::int64_t epochs_before)
    : on_terminal_(has_terminal()),
      epochs_before_(static_cast<double>(epochs_before)),
      shown_epochs_(epochs_before_) {}

bool Progress::is_due(double epochs) const {
  if (notes_are_silent()) return false;
  const double elapsed = seconds_since(start_);
  const double waited = elapsed - shown_at_;
  if (on_terminal_) return waited >= 0.1;
  if (epochs != std::floor(epochs)) return waited >= 30;
  // A log gets the first epochs, then ever fewer, so that neither a short run nor a week's is mute.
  const double run = epochs - epochs_before_;
  return epochs > shown_epochs_ && (run >= 2 * (shown_epochs_ - epochs_before_) ||
                                    waited >= std::clamp(elapsed / 20, 1.0, 30.0));
}

void Progress::show(const State& state) {
  shown_at_ = seconds_since(start_);
  shown_epochs_ = state.epochs;
  const auto limit = static_cast<double>(state.epoch_limit);
  const std::string total = std::to_string(state.epoch_limit);
  const std::string epoch =
      fmt::format("epoch {:>{}.0f}/{}", std::ceil(state.epochs), total.size(), total);
  std::string facts = describe_losses(state.loss, state.validation_loss);
  if (state.samples_per_second > 0) facts += ", " + describe_speed(state.samples_per_second);
  if (state.epochs > epochs_before_ && state.epochs < limit) {
    const double left = shown_at_ * (limit - state.epochs) / (state.epochs - epochs_before_);
    if (left >= 0.1)
      facts += fmt::format(", {}{} left", state.may_stop_early ? "<" : "", describe_time(left));
  }
  if (!on_terminal_) return note("{}: {}", epoch, facts);

  // The bar's width follows the terminal alone, so that it does not jitter with the text.
  const int width = terminal_width() - 1;
  const int cells = std::clamp(width - 84, 10, 40);
  const int done = std::clamp(static_cast<int>(cells * state.epochs / limit), 0, cells);
  if (const std::size_t at = facts.find("validation loss"); at != std::string::npos)
    facts.replace(at, 15, "val");
  if (const std::size_t at = facts.find(" samples/s"); at != std::string::npos && width < 94)
    facts.erase(at, 8);
  std::string line = fmt::format("{} [{:#<{}}{:.<{}}] {}", width < 94 ? epoch.substr(6) : epoch, "",
                                 done, "", cells - done, facts);
  line.resize(std::min<std::size_t>(line.size(), width));
  std::fputs((kEraseLine + line).c_str(), stderr);
  has_bar_ = true;
}

void Progress::clear() {
  if (has_bar_) std::fputs(kEraseLine, stderr);
  has_bar_ = false;
}

}  // namespace mlp::app
