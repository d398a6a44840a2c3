#pragma once

#include <span>
#include <vector>

#include "column/vector.h"

namespace kote {

/// Joins vectors end to end. Construction lays the result out; the parts are then copied in any
/// order, from any threads. Strings stay encoded if every part is, and equal constants a constant.
class Concatenation {
 public:
  Concatenation(Type type, std::vector<Vector> parts);

  size_t num_parts() const { return parts_.size(); }
  /// Also frees the part.
  void copy_part(size_t index);
  Vector finish() { return std::move(result_); }

 private:
  bool try_merge_dictionaries(size_t size);

  std::vector<Vector> parts_;
  std::vector<size_t> offsets_;
  /// Where each part's entries start in the merged dictionary.
  std::vector<uint32_t> code_offsets_;
  Vector result_;
};

Vector concat(Type type, std::vector<Vector> parts);

/// One owner for the long strings of all of `vectors`.
Owner share_text(std::span<const Vector> vectors);

}  // namespace kote
