#include "tools/patch/sandbox.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/landlock.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <optional>
#include <vector>

namespace ascsim::tools {
namespace {

constexpr int kNotConfined = 125;

/// It names `path` even after a mount has hidden it.
std::string handle_for(const fs::path& path) {
  return fmt::format("/proc/self/fd/{}", open(path.c_str(), O_PATH | O_CLOEXEC));
}

bool enter_own_mounts() {
  const auto own = [](unsigned id) { return fmt::format("{0} {0} 1", id); };
  const std::pair<const char*, std::string> settings[] = {{"/proc/self/setgroups", "deny"},
                                                          {"/proc/self/uid_map", own(geteuid())},
                                                          {"/proc/self/gid_map", own(getegid())}};
  if (unshare(CLONE_NEWNS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    for (const auto& [file, text] : settings) {
      if (!(std::ofstream(file) << text << std::flush)) return false;
    }
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

/// Lays a writable layer over every folder that can take one.
class Overlays {
 public:
  /// `store` is an empty folder.
  explicit Overlays(const fs::path& store) {
    FILE* const table = setmntent("/proc/self/mounts", "r");
    while (const mntent* entry = table != nullptr ? getmntent(table) : nullptr)
      mounts_.emplace_back(entry->mnt_dir);
    if (mount("tmpfs", store.c_str(), "tmpfs", 0, nullptr) == 0) store_ = handle_for(store);
  }

  bool ready() const { return !store_.empty(); }

  void cover(const fs::path& folder) {
    if (folder == "/proc" || folder == "/sys" || folder == "/dev") return;
    // An overlay would hide the mounts below it.
    const std::string prefix = folder / "";
    if (std::ranges::any_of(mounts_, [&](const std::string& point) { return point.starts_with(prefix); })) {
      std::error_code unreadable;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        if (fs::is_directory(entry.symlink_status(unreadable))) cover(entry);
      }
      return;
    }
    const std::string layer = fmt::format("{}/{}", store_, layers_++);
    fs::create_directory(layer);
    fs::create_directory(layer + "-work");
    const std::string options =
        fmt::format("lowerdir={0},upperdir={1},workdir={1}-work,userxattr", handle_for(folder), layer);
    mount("overlay", folder.c_str(), "overlay", 0, options.c_str());  // if not, it stays read-only
  }

 private:
  std::vector<std::string> mounts_;
  std::string store_;
  int layers_ = 0;
};

bool set_read_only(const fs::path& point, bool on, unsigned flags = 0) {
  mount_attr change{};
  (on ? change.attr_set : change.attr_clr) = MOUNT_ATTR_RDONLY;
  return mount_setattr(AT_FDCWD, point.c_str(), flags, &change, sizeof change) == 0;
}

bool divert_writes(const fs::path& folder) try {
  const fs::path here = fs::current_path();
  if (!enter_own_mounts() || !set_read_only("/", true, AT_RECURSIVE)) return false;
  const std::string real = handle_for(folder);
  Overlays overlays(folder / "layers");
  if (!overlays.ready()) return false;
  overlays.cover("/");
  // Without privileges, a layer takes no write below a folder of another user.
  overlays.cover(here);
  if (fs::is_directory("/dev/shm")) overlays.cover("/dev/shm");
  return mount(real.c_str(), folder.c_str(), nullptr, MS_BIND, nullptr) == 0 &&
         set_read_only(folder, false) && chdir(here.c_str()) == 0;
} catch (const fs::filesystem_error&) {
  return false;
}

bool refuse_writes(const fs::path& folder) {
  constexpr std::uint64_t kReading =
      LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
  const long version = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 3) return false;  // before that, it let a file be truncated
  const landlock_ruleset_attr writing{((std::uint64_t{1} << 15) - 1) & ~kReading};
  const long rules = syscall(SYS_landlock_create_ruleset, &writing, sizeof writing, 0);
  const auto allow = [&](const fs::path& path, std::uint64_t access) {
    const landlock_path_beneath_attr rule{access, open(path.c_str(), O_PATH | O_CLOEXEC)};
    return syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
  };
  setenv("TMPDIR", folder.c_str(), 1);
  return allow(folder, writing.handled_access_fs) && allow("/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE) &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}

std::optional<int> confined(bool (*confine)(const fs::path&), const fs::path& folder,
                            const std::function<int()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    if (!confine(folder)) _exit(kNotConfined);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    // Nothing may unwind into the parent's frames, whose destructors remove its files.
    try {
      _exit(work());
    } catch (...) {
      _exit(EXIT_FAILURE);
    }
  }
  int status = 0;
  const bool ended = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
  return ended && WEXITSTATUS(status) != kNotConfined ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

}  // namespace

int in_sandbox(const fs::path& folder, const std::function<int()>& work) {
  fs::create_directories(folder / "layers");
  for (const auto confine : {divert_writes, refuse_writes}) {
    if (const std::optional<int> status = confined(confine, fs::canonical(folder), work)) return *status;
  }
  throw NoSandbox(
      "this system allows neither mount namespaces nor Landlock, so the patched program cannot be run "
      "without risk to your files");
}

}  // namespace ascsim::tools
