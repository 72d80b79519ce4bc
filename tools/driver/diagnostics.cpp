#include "tools/driver/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include "tools/driver/installation.h"
#include "tools/driver/missing_names.h"

namespace ascsim::tools {
namespace {

constexpr std::size_t kMostShown = 3;
constexpr std::size_t kLongestText = 300;

struct Place {
  std::string file;
  unsigned line = 0;

  bool is_users() const {
    return line != 0 && !file.starts_with("/usr/include/") && !file.starts_with("/usr/lib/") &&
           !file.starts_with("/usr/bin/") && !file.starts_with(home_folder().string()) &&
           !file.starts_with('<');
  }
  bool operator==(const Place&) const = default;
};

struct Message {
  Place place;
  std::string text;  // from "error: " on
};

/// Reads `file:line: text` and `file:line:column: text`.
std::optional<Message> parse(std::string_view line) {
  const char* const end = line.data() + line.size();
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos;
       colon = line.find(':', colon + 1)) {
    unsigned number = 0;
    const auto [after, error] = std::from_chars(line.data() + colon + 1, end, number);
    if (error != std::errc{} || after == end || *after != ':') continue;
    std::string_view text(after, end);
    text.remove_prefix(std::min(text.find_first_not_of(":0123456789 "), text.size()));
    if (text.starts_with("fatal ")) text.remove_prefix(6);
    return Message{{std::string(line.substr(0, colon)), number}, std::string(text)};
  }
  return std::nullopt;
}

/// An error inside a template of ours moves to the user's line that instantiated it. g++ gives that line
/// before the error, and clang after.
std::vector<Message> collect(const std::string& log, std::string_view severity) {
  std::vector<Message> messages;
  std::optional<Place> caller;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(": In ") != std::string::npos) caller.reset();
    std::optional<Message> message = parse(line);
    if (!message) continue;
    const bool users = message->place.is_users();
    if (message->text.starts_with(severity)) {
      if (!users && caller) message->place = *caller;
      messages.push_back(*message);
    } else if (users && message->text.starts_with("required ")) {
      if (!caller) caller = message->place;
    } else if (users && message->text.starts_with("note: in ") && !messages.empty() &&
               !messages.back().place.is_users()) {
      messages.back().place = message->place;
    }
  }
  return messages;
}

std::string shortened(std::string text) {
  if (text.size() > kLongestText) text.replace(kLongestText, std::string::npos, "...");
  return text;
}

std::string render(const Message& message) {
  const Place& place = message.place;
  std::string text = fmt::format("{}:{}: {}\n", place.file, place.line, shortened(message.text));
  const std::string line = source_line(place.file, place.line);
  if (!line.empty()) text += fmt::format("{:5} | {}\n", place.line, shortened(line));
  return text;
}

/// The linker and the compiler's own driver give no line numbers.
std::string plain_failure(const std::string& log) {
  if (log.find("undefined reference to `main'") != std::string::npos) {
    return "error: the program has no main function; name the host's source file too\n";
  }
  constexpr std::size_t kMostLines = 8;
  std::string text;
  std::size_t count = 0;
  std::istringstream lines(log);
  for (std::string line; count < kMostLines && std::getline(lines, line);) {
    const bool is_context = line.find(": in function `") != std::string::npos ||
                            line.starts_with("collect2") || line.find("disable pass") != std::string::npos;
    if (is_context) continue;
    text += shortened(line) + '\n';
    ++count;
  }
  return text;
}

}  // namespace

std::string condense(const std::string& log, bool failed) {
  std::vector<Message> messages = collect(log, failed ? "error: " : "warning: ");
  if (messages.empty()) return failed ? plain_failure(log) : "";

  // Whatever follows a missing name is likely to be its echo.
  if (const auto explanation = explain_missing_name(messages.front().text); failed && explanation) {
    return render({messages.front().place, "error: " + *explanation});
  }
  const auto same_line = [](const Message& a, const Message& b) { return a.place == b.place; };
  messages.erase(std::unique(messages.begin(), messages.end(), same_line), messages.end());
  std::string text;
  for (std::size_t i = 0; i < std::min(messages.size(), kMostShown); ++i) text += render(messages[i]);
  if (messages.size() > kMostShown) {
    text += fmt::format("and {} more; --verbose shows all\n", messages.size() - kMostShown);
  }
  return text;
}

std::vector<CompilerError> errors_in(const std::string& log) {
  std::vector<CompilerError> errors;
  for (const auto& [place, text] : collect(log, "error: ")) errors.push_back({place.file, place.line, text});
  return errors;
}

std::string source_line(const std::string& file, unsigned line) {
  std::ifstream lines(file);
  std::string text;
  for (unsigned number = 0; number < line && std::getline(lines, text);) ++number;
  if (text.ends_with('\r')) text.pop_back();
  return lines ? text : "";
}

}  // namespace ascsim::tools
