// The marks that the rewriter places in a vector function (VF).
#pragma once

#include <cstdint>

namespace ascsim::isa {

bool in_vf();

/// For an `asc_vf_call` that passes an object of a class type.
void report_struct_argument();

/// Register instructions are recorded while one of these lives. Only the outermost counts.
class VfScope {
 public:
  VfScope();
  ~VfScope();
  VfScope(const VfScope&) = delete;
  VfScope& operator=(const VfScope&) = delete;
};

/// Lives as long as a loop inside a VF; elsewhere it does nothing.
class VfLoop {
 public:
  static constexpr std::uint32_t kUnrollFully = UINT32_MAX;

  explicit VfLoop(std::uint32_t unroll = 1);
  ~VfLoop();
  VfLoop(const VfLoop&) = delete;
  VfLoop& operator=(const VfLoop&) = delete;

  /// Called at the start of each trip's body.
  void trip() const;

 private:
  bool recording_;
  const void* caller_;
};

}  // namespace ascsim::isa
