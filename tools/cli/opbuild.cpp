// The steps that a project's npu_op_* CMake functions run, and those that its aclnn calls do.
#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "tools/aclnn/package.h"
#include "tools/cli/command_line.h"
#include "tools/package/api_files.h"
#include "tools/package/archive.h"

namespace ascsim::tools {
namespace {

constexpr const char* kSteps = R"(
Steps:
  api HOST_LIBRARY FOLDER SYMBOL [UNIT...]   write the aclnn files of the library's operators
  pack RECIPE ARCHIVE                        check the kernels, and write ARCHIVE and ARCHIVE.d
  unpack ARCHIVE RESULT                      unpack it in the cache
  kernel FOLDER OPERATOR ARCH PLAN RESULT    build an unpacked kernel for a plan

The last two write the path of what they made into the file RESULT.
)";

std::string for_make(std::string path) {
  boost::replace_all(path, "$", "$$");
  boost::replace_all(path, "#", "\\#");
  return boost::replace_all_copy(path, " ", "\\ ");
}

int opbuild(const Command& command, const Words& words) {
  const auto is = [&](const char* step, std::size_t operands) {
    return words.size() > operands && words[0] == step;
  };
  if (is("api", 3)) {
    aclnn::load_library(words[1]);
    write_api_files(words[2], words[3], architectures_of({words.begin() + 4, words.end()}).front());
  } else if (is("pack", 2)) {
    std::string rule = for_make(words[2]) + ":";
    for (const std::string& file : pack(Recipe(words[1]), words[2])) rule += " \\\n " + for_make(file);
    write_file(words[2] + ".d", rule + '\n');
  } else if (is("unpack", 2)) {
    write_file(words[2], unpack(words[1]).string());
  } else if (is("kernel", 5)) {
    write_file(words[5],
               packaged_kernel(words[1], words[2], parse_arch(words[3]), op::load_plan(words[4])).string());
  } else if (is("--help", 0) || is("-h", 0)) {
    throw Help{command.usage() + kSteps};
  } else {
    throw std::runtime_error("opbuild needs a step and its operands; ascsim opbuild --help lists them");
  }
  return kClean;
}

const bool kAdded =
    add_command({"opbuild", "STEP ...",
                 "Build a part of an operator package. Its CMake files and its calls run this.", opbuild});

}  // namespace
}  // namespace ascsim::tools
