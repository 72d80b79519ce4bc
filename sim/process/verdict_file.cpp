#include "sim/process/verdict_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace ascsim {
namespace {

constexpr const char* kFileVariable = "ASCSIM_VERDICT_FILE";
constexpr const char* kArgumentsVariable = "ASCSIM_OWN_ARGUMENTS";
constexpr std::string_view kName = "ascsim-verdict";

std::vector<RunVerdict> verdicts_in(const std::string& path) {
  std::vector<RunVerdict> verdicts;
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (RunVerdict verdict; file >> verdict.own >> verdict.status >> verdict.cycles;) {
    std::getline(file.ignore(), verdict.message, '\0');
    verdicts.push_back(verdict);
  }
  return verdicts;
}

}  // namespace

// In memory, so that it outlasts a full disk and nothing is left of it when the command is killed.
VerdictFile::VerdictFile() : descriptor_(memfd_create(kName.data(), MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
}

VerdictFile::~VerdictFile() { close(descriptor_); }

std::string VerdictFile::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_); }

std::map<std::string, std::string> VerdictFile::environment(bool our_arguments) const {
  return {{kFileVariable, path()}, {kArgumentsVariable, our_arguments ? "1" : "0"}};
}

std::vector<RunVerdict> VerdictFile::read() const { return verdicts_in(path()); }

VerdictSender::VerdictSender() {
  const char* path = std::getenv(kFileVariable);
  const char* arguments = std::getenv(kArgumentsVariable);
  path_ = path != nullptr ? path : "";
  own_ = path_.starts_with(fmt::format("/proc/{}/", getppid()));
  commands_arguments_ = own_ && arguments != nullptr && *arguments == '1';
}

void VerdictSender::send(const RunVerdict& verdict) const {
  // If the command has ended, the path may name a file of some other process by now.
  char target[64] = {};
  if (readlink(path_.c_str(), target, sizeof target - 1) < 0 ||
      !std::string_view(target).starts_with(fmt::format("/memfd:{}", kName))) {
    return;
  }
  const std::string record =
      fmt::format("{:d} {} {} {}", own_, verdict.status, verdict.cycles, verdict.message.c_str());
  const int file = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  [[maybe_unused]] const ssize_t written = write(file, record.c_str(), record.size() + 1);
  close(file);
}

std::vector<RunVerdict> VerdictSender::of_others() const {
  std::vector<RunVerdict> verdicts = own_ ? verdicts_in(path_) : std::vector<RunVerdict>{};
  std::erase_if(verdicts, [](const RunVerdict& verdict) { return verdict.own; });
  return verdicts;
}

}  // namespace ascsim
