// How a program tells the `ascsim` command that started it what came of the run. Its exit status cannot,
// since a program may return any, and nor can its report, since another run may share the output folder.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ascsim {

struct RunVerdict {
  int status = 0;  // that of `ascsim run`
  std::uint64_t cycles = 0;
  std::string message{};
  bool own = true;  // of the program that the command started, and not of one that it started in turn
};

/// The command's side.
class VerdictFile {
 public:
  VerdictFile();
  ~VerdictFile();
  VerdictFile(const VerdictFile&) = delete;
  VerdictFile& operator=(const VerdictFile&) = delete;

  /// For the program. With `our_arguments`, its status 2 means bad usage of the command.
  std::map<std::string, std::string> environment(bool our_arguments = false) const;
  /// Oldest first.
  std::vector<RunVerdict> read() const;

 private:
  std::string path() const;

  int descriptor_;
};

/// The program's side. Make it before the program can change its environment.
class VerdictSender {
 public:
  VerdictSender();

  bool started_by_command() const { return own_; }
  bool has_commands_arguments() const { return commands_arguments_; }
  /// Does nothing without a command.
  void send(const RunVerdict& verdict) const;
  /// Those of the programs that this one started, if the command started this one.
  std::vector<RunVerdict> of_others() const;

 private:
  std::string path_;
  bool own_ = false;
  bool commands_arguments_ = false;
};

}  // namespace ascsim
