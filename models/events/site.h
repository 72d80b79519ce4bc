// Call sites. A site is a chain of frames, since one helper often wraps SetFlag for many callers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ascsim {

inline constexpr std::size_t kMaxFrames = 48;

/// Numbered in order of first use, so equal runs give equal numbers. 0 is no site.
using Site = std::uint32_t;

struct Location {
  std::string file;  // as it was given to the compiler
  int line = 0;
  int column = 0;
  std::string function{};

  bool same_line(const Location& other) const { return line == other.line && file == other.file; }
};

/// The site of the call that the running kernel, or the host, is making. Costs a few nanoseconds a frame.
Site current_site();
/// The same, for a function that passes its own `__builtin_frame_address(0)`.
Site site_of_frame(const void* innermost);
/// The site of the call that returns to `address`, inside the function that was running at `outer`.
Site site_within(Site outer, const void* address);
/// Whether the instruction at `address` is part of this library.
bool is_own_code(const void* address);
/// The innermost return address of `site` that is not in this library.
const void* outside_caller(Site site);
/// Return addresses, innermost first.
std::vector<const void*> frames_of(Site site);
Site site_of(const std::vector<const void*>& frames);
/// Unlike the number of a site, this is the same in a forked process.
std::uint64_t key_of(Site site);

/// As `current_site`, but slow, and right also in host code and in a signal handler.
Site unwound_site();

/// Where `current_site` stops: the bottom of the running kernel's stack. Null in host code.
void set_stack_base(const void* frame);

/// False for our own headers and the system's.
bool is_users_file(std::string_view file);

/// Turns sites into lines of the user's source.
class SourceMap {
 public:
  virtual ~SourceMap() = default;
  /// The user's frames only, innermost first; empty if there are none.
  virtual const std::vector<Location>& locate(Site site) = 0;
  /// The lines of a file that `locate` named, as UTF-8 without line ends; empty if it cannot be read.
  virtual const std::vector<std::string>& lines(const std::string& file) = 0;
};

}  // namespace ascsim
