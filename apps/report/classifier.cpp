#include <algorithm>
#include <numeric>

#include "report/sections.hpp"

namespace mlp::report {
namespace {

class Confusion {
 public:
  Confusion(const std::vector<std::string>& names, const Scores& scores)
      : classes_(std::ssize(names)), counts_(classes_ * classes_), names_(names) {
    client::check(mlp_metrics_confusion(scores.handle(), counts_.data(), classes_));
  }

  [[nodiscard]] bool is_large() const { return classes_ > kMaxNumbered; }

  [[nodiscard]] Html svg() const {
    const double grid = is_large() ? 880 : std::min(380.0, 100 * size());
    const double cell = grid / size();
    const double font = std::clamp(0.9 * cell, 7.5, 12.0);
    double label = 0;
    for (const std::string& name : names_) {
      label = std::max(
          label, 0.6 * font * static_cast<double>(std::min<Index>(std::ssize(name), kLetters)));
    }
    const bool upright = label < cell;
    const double left = 28 + label;
    const double height = grid + 28 + (upright ? font : label);
    Html marks = cells(left, cell);
    // Where the cells are smaller than the letters, only some have a name.
    for (Index index = 0; index < classes_; index += std::lround(std::ceil(font / cell))) {
      const double centre = (static_cast<double>(index) + 0.5) * cell;
      const std::string name = shortened(names_[index], kLetters);
      marks += markup(R"(<text class="end" x="{:.1f}" y="{:.1f}">{}</text>)", left - 5,
                      centre + font / 3, name);
      marks += markup(
          R"svg(<text class="{}" transform="translate({:.1f} {:.1f}) rotate({})">{}</text>)svg",
          upright ? "middle" : "end", left + centre + (upright ? 0 : font / 3),
          grid + 5 + (upright ? font : 0), upright ? 0 : -90, name);
    }
    return markup(
        R"svg(<svg viewBox="0 -1 {0:.0f} {1:.0f}" style="max-width:{0:.0f}px" role="img" )svg"
        R"svg(aria-label="confusion matrix"><g font-size="{2:.1f}">{3}</g>)svg"
        R"svg(<rect class="frame" x="{4:.1f}" width="{5}" height="{5}"/>)svg"
        R"svg(<text class="middle" x="{6:.1f}" y="{7:.1f}">predicted</text>)svg"
        R"svg(<text class="middle" transform="translate(11 {8}) rotate(-90)">true</text></svg>)svg",
        left + grid + 2, height, font, marks, left, grid, left + grid / 2, height - 5, grid / 2);
  }

  [[nodiscard]] Html commonest_mistakes() const {
    constexpr Index kShown = 10;
    std::vector<Index> mistakes;
    for (Index at = 0; at < std::ssize(counts_); ++at) {
      if (counts_[at] > 0 && at / classes_ != at % classes_) mistakes.push_back(at);
    }
    std::ranges::stable_sort(mistakes, std::greater(), [&](Index at) { return counts_[at]; });
    mistakes.resize(std::min(kShown, std::ssize(mistakes)));
    std::vector<Row> rows;
    rows.reserve(mistakes.size());
    for (const Index at : mistakes) {
      rows.push_back({names_[at / classes_], names_[at % classes_], grouped(counts_[at])});
    }
    if (rows.empty()) return {};
    return figure("Commonest mistakes", table({"True", "Predicted", "Rows"}, rows, 2));
  }

 private:
  static constexpr Index kMaxNumbered = 15;  // classes whose cells have room for their counts
  static constexpr Index kMaxHinted = 100;   // classes whose cells are large enough to point at
  static constexpr Index kLetters = 20;

  [[nodiscard]] double size() const { return static_cast<double>(classes_); }

  [[nodiscard]] Html cells(double left, double cell) const {
    Html marks;
    for (Index truth = 0; truth < classes_; ++truth) {
      const auto row = counts_.begin() + truth * classes_;
      const Index total = std::max<Index>(1, std::accumulate(row, row + classes_, Index{0}));
      for (Index guess = 0; guess < classes_; ++guess) {
        if (row[guess] == 0 && is_large()) continue;
        const double share = static_cast<double>(row[guess]) / static_cast<double>(total);
        const double opacity = 0.15 + 0.85 * std::sqrt(share);  // so that a rare mistake shows
        const double x = left + static_cast<double>(guess) * cell;
        const double y = static_cast<double>(truth) * cell;
        const std::string count = grouped(row[guess]);
        if (row[guess] > 0) {
          marks += markup(R"(<rect class="{0}" x="{1:.1f}" y="{2:.1f}" width="{3:.1f}" )"
                          R"(height="{3:.1f}" opacity="{4:.2f}">{5}</rect>)",
                          truth == guess ? "right" : "wrong", x, y, cell, opacity,
                          hint(truth, guess, count, share));
        }
        if (is_large()) continue;
        const double font = std::min(12.0, 1.5 * cell / static_cast<double>(count.size()));
        const char* style = row[guess] == 0 ? "zero" : opacity > 0.7 ? "on-dark" : "on-light";
        marks +=
            markup(R"(<text class="middle {}" x="{:.1f}" y="{:.1f}" font-size="{:.1f}">{}</text>)",
                   style, x + cell / 2, y + cell / 2 + font / 3, font, count);
      }
    }
    return marks;
  }

  [[nodiscard]] Html hint(Index truth, Index guess, const std::string& count, double share) const {
    if (classes_ > kMaxHinted) return {};
    return markup("<title>{} as {}: {} ({})</title>", shortened(names_[truth], 3 * kLetters),
                  shortened(names_[guess], 3 * kLetters), count, percent(share));
  }

  Index classes_;
  std::vector<Index> counts_;  // [true class][predicted class]
  const std::vector<std::string>& names_;
};

}  // namespace

Html classifier_fit(const Subject& subject, const Scores& scores) {
  const Index classes = mlp_model_classes(subject.model);
  const Html headline =
      tiles({{"Rows", scores.count("rows")},
             {classes > 0 ? "Accuracy" : "All labels right", percent(scores.get("accuracy"))},
             {"Mean F1", percent(scores.get("f1"))},
             {"Loss", rounded(scores.get("loss"))}});
  const Html by_class =
      outcome_table({classes > 0 ? "Class" : "Label", "Precision", "Recall", "F1", "Rows"},
                    std::ssize(subject.outcomes), [&](Index index) {
                      return Row{subject.outcomes[index], percent(scores.get("precision", index)),
                                 percent(scores.get("recall", index)),
                                 percent(scores.get("f1", index)), scores.count("support", index)};
                    });
  if (classes == 0) return markup("{}{}", headline, by_class);
  if (classes > kMaxTableRows) {
    return markup("{}<p>A confusion matrix is drawn for up to {} classes.</p>{}", headline,
                  grouped(kMaxTableRows), by_class);
  }
  const Confusion confusion(subject.outcomes, scores);
  const Html matrix =
      figure("Confusion matrix, shaded by share of the true class", confusion.svg());
  if (confusion.is_large()) {
    return markup("{}{}<div class=pair>{}{}</div>", headline, matrix,
                  confusion.commonest_mistakes(), figure("By class", by_class));
  }
  return markup("{}<div class=pair>{}{}</div>", headline, matrix, figure("By class", by_class));
}

}  // namespace mlp::report
