// The record of a launch as a graph: each instruction keeps what it read, and who had written that.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "models/events/observer.h"

namespace ascsim::history {

struct Node;
using NodeRef = std::shared_ptr<Node>;

/// The last writer of each byte of one memory.
class Writers {
 public:
  struct Span {
    Range bytes;
    NodeRef node;
    Space space = Space::gm;  // as the writer calls this memory
  };

  void assign(const Span& span);
  /// Those that hold a byte of `bytes`, in order.
  std::vector<Span> within(Range bytes) const;
  /// The nearest below `offset` and above it, as far as they lie within `bounds`.
  std::vector<Span> around(std::uint64_t offset, Range bounds) const;
  void clear() { spans_.clear(); }

 private:
  std::map<std::uint64_t, Span> spans_;  // by their first byte
};

/// One run of bytes of an operand, as it was read.
struct Slice {
  const char* operand = "";
  Space space = Space::ub;
  DType type = DType::none;
  Range bytes;
  std::vector<std::uint8_t> data;
  std::vector<Writers::Span> writers;

  /// With no node if there is none.
  Writers::Span writer_at(std::uint64_t offset) const;
};

struct Node {
  enum class Kind : std::uint8_t { instruction, scalar_read, scalar_write };

  /// Counted in `live_bytes` for as long as it lives.
  explicit Node(std::uint64_t& live_bytes) : live_bytes_(live_bytes) {}
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  void weigh();
  /// Keeps only who did it, where and when.
  void forget();

  Kind kind = Kind::instruction;
  Place place;
  Site site = 0;
  Cycles start = 0;
  Cycles end = 0;
  const char* api = "";
  const char* library_call = nullptr;
  std::uint64_t call = 0;  // the parts of one library call share this
  bool forgotten = false;

  std::unique_ptr<isa::Instruction> instruction;
  std::vector<Slice> reads;
  isa::VectorResults results;
  NodeRef results_writer;
  /// What scalar code had read last. Its own arithmetic is not seen, so this is a likely source and no more.
  std::vector<NodeRef> scalar_reads;

 private:
  std::uint64_t& live_bytes_;
  std::uint64_t weight_ = 0;
};

}  // namespace ascsim::history
