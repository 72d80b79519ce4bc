#include "tools/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/search_path.hpp>
#include <csignal>
#include <optional>

#include "tools/support/files.h"

namespace ascsim::tools {

namespace bp = boost::process;

namespace {

class Forwarding {
 public:
  explicit Forwarding(pid_t process) {
    target_ = process;
    last_ = 0;
    struct sigaction action {};
    action.sa_sigaction = forward;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (auto& [signal, before] : before_) {
      sigaction(signal, nullptr, &before);
      if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
    }
  }
  ~Forwarding() {
    for (const auto& [signal, before] : before_) sigaction(signal, &before, nullptr);
  }
  Forwarding(const Forwarding&) = delete;
  Forwarding& operator=(const Forwarding&) = delete;

  static int last() { return last_; }

 private:
  static void forward(int signal, siginfo_t* info, void* /*context*/) {
    last_ = signal;
    // The terminal sends its keys to both of us.
    if (info->si_code != SI_KERNEL || signal == SIGHUP) kill(target_, signal);
  }

  static inline volatile std::sig_atomic_t target_ = 0;
  static inline volatile std::sig_atomic_t last_ = 0;
  std::map<int, struct sigaction> before_{{SIGHUP, {}}, {SIGINT, {}}, {SIGQUIT, {}}, {SIGTERM, {}}};
};

}  // namespace

Ending execute(const Process& process) {
  bp::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : process.environment) environment[name] = value;
  const auto in_child = [&](auto&) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!process.log.empty()) {
      const int log = open(process.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
      if (write(log, process.log_heading.data(), process.log_heading.size()) < 0) _exit(EXIT_FAILURE);
      dup2(log, STDOUT_FILENO);
      dup2(log, STDERR_FILENO);
    }
    if (!process.folder.empty() && chdir(process.folder.c_str()) != 0) _exit(EXIT_FAILURE);
  };
  bp::child child(bp::exe = find_program(process.words.front()).string(),
                  bp::args = Words(process.words.begin() + 1, process.words.end()), environment,
                  bp::extend::on_exec_setup = in_child);
  std::optional<Forwarding> forwarding;
  if (process.forward_signals) forwarding.emplace(child.id());
  child.wait();
  const int code = child.native_exit_code();
  Ending ending = WIFSIGNALED(code) ? Ending{.signal = WTERMSIG(code)} : Ending{.status = WEXITSTATUS(code)};
  if (forwarding) ending.forwarded = Forwarding::last();
  return ending;
}

std::string output_of(const Words& words, const fs::path& log) {
  if (!execute({.words = words, .log = log}).ok())
    throw std::runtime_error(words.front() + " failed: " + read_file(log));
  return read_file(log);
}

bool is_on_path(const std::string& name) { return !bp::search_path(name).empty(); }

std::filesystem::path find_program(const std::string& name) {
  const std::string path = name.find('/') == std::string::npos ? bp::search_path(name).string() : name;
  if (access(path.c_str(), X_OK) != 0) throw std::runtime_error("cannot find the program " + name);
  return std::filesystem::absolute(path);
}

}  // namespace ascsim::tools
