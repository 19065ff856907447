#include "cli/tool.hpp"

namespace {

using support::Tool;
using testing::HasSubstr;

TEST_F(Tool, HelpHasExamplesAndExitCodes) {
  EXPECT_THAT(run("mlp --help").out, AllOf(HasSubstr("Examples:"), HasSubstr("Exit codes:")));
  EXPECT_THAT(run("mlp --version").out, testing::StartsWith("mlp 0."));
}

TEST_F(Tool, BadUsageExitsWithTwo) {
  EXPECT_TRUE(fails("mlp", 2, "Usage:"));
  EXPECT_TRUE(fails("mlp trian", 2, "trian"));
}

}  // namespace
