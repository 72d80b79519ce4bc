// How the vector cores of a mixed kernel have their cube core work for them.
#pragma once

#include <functional>
#include <vector>

#include "ascsim/api/matmul/object.h"

namespace ascsim::api::matmul {

/// Runs on the cube core, which gives it the traits of its own copy of the object. It returns false, having
/// done nothing, if it must wait for work of the other vector core.
using Job = std::function<bool(const MatmulTraits* traits)>;

/// On the cube core: serves these objects until every vector core has ended.
void serve(const std::vector<const MatmulTraits*>& objects);

/// A vector core's end of it. Use it through `block_local`, inside a `LibraryCall`.
class Client {
 public:
  static constexpr std::size_t kMostObjects = 4;

  Client() = default;
  /// Tells the cube core that this block has ended.
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void connect();
  bool is_connected() const { return connected_; }

  /// The job follows all that MTE3 has been given. With `answered`, returns the number to wait for.
  std::uint64_t post(std::size_t object, Job job, bool answered);
  /// Holds up the scalar unit until the cube core has done the work of that job.
  void await(std::size_t object, std::uint64_t answer);
  void await_all();

  /// GM for results on their way to UB, and for operands on their way from it. It lasts as long as the block.
  isa::GmRef scratch(std::uint64_t bytes);

 private:
  /// For what is no object's.
  static constexpr std::size_t kOwn = kMostObjects;

  bool connected_ = false;
  bool has_unanswered_ = false;
  std::uint64_t asked_[kMostObjects + 1] = {};
  std::uint64_t answered_[kMostObjects + 1] = {};
  std::vector<void*> scratch_;
};

/// On a vector core that is a client: waits until the cube core has no more work of it.
void await_server(const char* api);

}  // namespace ascsim::api::matmul
