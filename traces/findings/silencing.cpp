#include "traces/findings/silencing.h"

#include <algorithm>
#include <sstream>

#include "traces/findings/findings.h"

namespace ascsim::traces {
namespace {

bool ignores(const std::string& line, Kind kind) {
  const std::size_t comment = std::min(line.find("//"), line.find("/*"));
  if (comment == std::string::npos) return false;
  std::string text = line.substr(comment);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  constexpr std::string_view kOpening = "ascsim:ignore(";
  for (std::size_t at = text.find(kOpening); at != std::string::npos; at = text.find(kOpening, at)) {
    at += kOpening.size();
    std::istringstream list(text.substr(at, text.find(')', at) - at));
    for (std::string listed; std::getline(list, listed, ',');) {
      if (listed == name(kind)) return true;
    }
  }
  return false;
}

}  // namespace

bool is_silenced(Kind kind, Site site, SourceMap& sources) {
  return std::ranges::any_of(sources.locate(site), [&](const Location& frame) {
    return ignores(source_text(frame, sources), kind);
  });
}

}  // namespace ascsim::traces
