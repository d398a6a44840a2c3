#pragma once

#include <span>

#include "column/growing_array.h"
#include "column/text_arena.h"
#include "column/vector.h"

namespace kote {

/// The one value that a text key has in each group. Comparing a row with it needs no hashing.
class SoleTexts {
 public:
  explicit SoleTexts(Type type) : type_(type) {}

  /// `groups` are numbered in order of first appearance. Adds nothing, and gives false, if some
  /// group has a second value, a value is missing, or the codes of a short dictionary serve better.
  bool try_add(std::span<const uint32_t> groups, const Vector& key);

  size_t size() const { return texts_.size(); }
  Vector by_group() const {
    return Vector::flat(type_, size(), texts_.buffer(), {}, arena_.owner());
  }

 private:
  Type type_;
  GrowingArray<StringRef> texts_;
  TextArena arena_;
};

}  // namespace kote
