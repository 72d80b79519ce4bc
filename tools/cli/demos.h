// The bundled kernels. A file under kernels/ is a demo if its first line is `// demo NAME: summary`.
#pragma once

#include <map>

#include "tools/support/files.h"

namespace ascsim::tools {

struct Demo {
  fs::path source;
  std::string summary;
};

std::map<std::string, Demo> find_demos();

}  // namespace ascsim::tools
