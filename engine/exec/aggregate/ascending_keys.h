#pragma once

#include <span>

#include "column/growing_array.h"
#include "column/vector.h"

namespace kote {

/// Numbers the groups of one integer or time key for as long as its values never decrease. Each
/// run of equal values is then a new group, and no table is needed.
class AscendingKeys {
 public:
  static bool suits(std::span<const Type> key_types);
  explicit AscendingKeys(Type type) : type_(type) {}

  /// False, with nothing added, if a value is masked or out of order.
  bool try_insert(const Vector& key, uint32_t* groups);

  size_t size() const { return words_.size(); }
  /// By group, as key words.
  std::span<const int64_t> words() const { return {words_.data(), words_.size()}; }
  Vector values_of(std::span<const int64_t> words) const;

 private:
  Type type_;
  GrowingArray<int64_t> words_;
};

}  // namespace kote
