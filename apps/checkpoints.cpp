#include "checkpoints.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "console.hpp"
#include "input.hpp"
#include "output.hpp"
#include "ranks.hpp"

namespace mlp::app {
namespace {

constexpr const char* kGroup = "Checkpoints";
constexpr double kIntervalSeconds = 60;
constexpr double kRunToSaveRatio = 50;  // a slow disk costs at most 2% of the run

bool is_unfinished(const mlp_model* model) {
  const std::string_view reason = mlp_model_stop_reason(model);
  return mlp_model_epochs(model) > 0 ? reason == "stopped" || reason == "none"
                                     : reason == "stopped";
}

bool is_present(const std::string& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

// Differs after each save to `path`, and is empty if no file is there.
std::string version_of(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return "";
  return fmt::format("{} {} {} {}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

// m.checkpoint.h5 for m.h5, or m.checkpoint2.h5 and so on if other runs have left theirs there.
std::string name_beside(const std::string& output, const std::string& resumed) {
  constexpr int kNamesTried = 100;
  std::string unused;
  for (int number = 1; number <= kNamesTried || unused.empty(); ++number) {
    std::string name = std::filesystem::path(output).replace_extension(
        number == 1 ? ".checkpoint.h5" : fmt::format(".checkpoint{}.h5", number));
    if (same_file(name, resumed)) return name;
    if (unused.empty() && !is_present(name)) unused = name;
  }
  return unused;
}

}  // namespace

std::vector<Flag> checkpoint_flags() {
  return {
      {"--resume", "MODEL.h5", "continue that model's run on the same data; --epochs is the total",
       Flag::optional, kGroup},
      {"--from", "MODEL.h5", "start a new run from that model's weights and settings",
       Flag::optional, kGroup},
      {"--checkpoint-every", "N",
       "save after every N epochs; by default once a minute, and 0 is never", Flag::optional,
       kGroup},
      {"--checkpoint", "FILE.h5",
       "where; by default the output, or a file beside it if that exists", Flag::optional, kGroup}};
}

Checkpoints::Checkpoints(const Arguments& arguments, const mlp_model* start)
    : output_(arguments.text("--output")),
      periodic_(arguments.text("--checkpoint")),
      flags_(file_flags(arguments)),
      every_(arguments.count("--checkpoint-every")) {
  const std::string resumed = arguments.text("--resume");
  const bool continues_output = same_file(resumed, output_);
  if (periodic_.empty()) {
    const std::string beside = name_beside(output_, resumed);
    const bool is_free = !is_present(output_) || (continues_output && is_unfinished(start));
    holds_this_run_ = same_file(resumed, beside);
    is_temporary_ = !is_free || holds_this_run_;
    periodic_ = is_temporary_ ? beside : output_;
  }
  if (!is_first_rank()) return;
  version_ = version_of(periodic_);
  const std::vector<std::string> inputs = input_files(arguments);
  guard_output(output_, MLP_KIND_MODEL, flags_, inputs);
  if (periodic_ != output_) guard_output(periodic_, MLP_KIND_MODEL, flags_, inputs);
}

bool Checkpoints::is_due(std::int64_t epoch) const {
  if (every_) return *every_ > 0 && epoch % *every_ == 0;
  return seconds_since(saved_at_) >= std::max(kIntervalSeconds, kRunToSaveRatio * save_seconds_);
}

void Checkpoints::save(const mlp_model* model, const std::string& path) {
  const Clock::time_point start = saved_at_ = Clock::now();
  if (is_first_rank()) check(mlp_model_save_ex(model, path.c_str(), flags_));
  save_seconds_ = seconds_since(start);
  if (path != periodic_) return;
  holds_this_run_ = true;
  version_ = version_of(periodic_);
}

void Checkpoints::save_periodic(const mlp_model* model) {
  if (is_first_rank() && is_present(periodic_) && version_of(periodic_) != version_) {
    periodic_ = name_beside(output_, "");
    is_temporary_ = true;
    holds_this_run_ = false;
  }
  save(model, periodic_);
}

const std::string& Checkpoints::save_unfinished(const mlp_model* model) {
  save_periodic(model);
  return periodic_;
}

const std::string& Checkpoints::save_finished(const mlp_model* model) {
  save(model, output_);
  std::error_code ignored;
  if (is_first_rank() && is_temporary_ && holds_this_run_ && version_of(periodic_) == version_)
    std::filesystem::remove(periodic_, ignored);
  return output_;
}

std::optional<std::string> Checkpoints::latest() const {
  return holds_this_run_ ? std::optional(periodic_) : std::nullopt;
}

}  // namespace mlp::app
