// Whether a debugger watches this process.
#pragma once

#include <fstream>
#include <string>

namespace ascsim {

inline bool under_debugger() {
  static const bool is_traced = [] {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "TracerPid:") {
    }
    return status >> word && word != "0";
  }();
  return is_traced;
}

}  // namespace ascsim
