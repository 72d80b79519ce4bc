#include "tests/benchmark/program.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <boost/process.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace ascsim::speed {

namespace bp = boost::process;
namespace fs = std::filesystem;

const fs::path& scratch_folder() {
  static const struct Folder {
    Folder() { fs::create_directory(path); }
    ~Folder() { fs::remove_all(path); }
    fs::path path = fs::temp_directory_path() / boost::filesystem::unique_path("ascsim-%%%%%%%%").string();
  } folder;
  return folder.path;
}

Cost run(const std::vector<std::string>& words, const std::string& options) {
  const fs::path log = scratch_folder() / "log";
  fs::remove(log);
  const std::string program =
      fs::path(words[0]).is_absolute() ? words[0] : bp::search_path(words[0]).string();
  bp::child child(program, bp::args(std::vector(words.begin() + 1, words.end())),
                  bp::start_dir(scratch_folder().string()), bp::env["ASCSIM_OPTIONS"] = options,
                  bp::env["ASCSIM_CACHE_DIR"] = (scratch_folder() / "cache").string(),
                  (bp::std_out & bp::std_err) > log.string());
  child.detach();  // only wait4 tells what it used
  int status = 0;
  rusage used{};
  wait4(child.id(), &status, 0, &used);

  std::ostringstream output;
  output << std::ifstream(log).rdbuf();
  if (status != 0) throw std::runtime_error(words[0] + " failed:\n" + output.str());
  const auto seconds = [](timeval time) { return double(time.tv_sec) + double(time.tv_usec) / 1e6; };
  return {seconds(used.ru_utime) + seconds(used.ru_stime), std::strtod(output.str().c_str(), nullptr),
          double(used.ru_maxrss) * 1024};
}

}  // namespace ascsim::speed
