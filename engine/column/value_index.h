#pragma once

#include "column/key_index.h"
#include "column/vector.h"

namespace kote {

/// Numbers the distinct values of a column of any type, in order of first appearance. Missing is
/// one value. A dictionary vector costs one hash for each entry that it uses.
class ValueIndex {
 public:
  explicit ValueIndex(Type type) : type_(type) {}

  void insert(const Vector& values, uint32_t* ids);
  /// The id of each value of a flat vector, or kNoId.
  void find(const Vector& values, uint32_t* ids) const;
  /// Whether each value of a flat vector has been inserted; never for a missing one.
  Vector contains(const Vector& values) const;

  size_t size() const { return num_present() + (masked_id_ == kNoId ? 0 : 1); }
  /// The distinct values by id, each as it first appeared.
  Vector values() const;

 private:
  size_t num_present() const { return type_.is_string() ? strings_.size() : words_.size(); }
  void insert_encoded(const Vector& values, uint32_t* ids);
  void insert_flat(const Vector& values, uint32_t* ids);
  void insert_present(const Vector& values, uint32_t* ids);
  void find_present(const Vector& values, uint32_t* ids) const;

  Type type_;
  WordIndex words_;
  StringIndex strings_;
  /// The tables do not hold the masked value; their ids from this one up are off by one.
  uint32_t masked_id_ = kNoId;
  bool first_zero_is_negative_ = false;
  bool has_seen_zero_ = false;

  Dictionary dictionary_;
  GrowingArray<uint32_t> id_of_code_;
  size_t num_unseen_codes_ = 0;
};

/// `key_word` of each value of a flat vector that does not hold strings.
Buffer key_words(const Vector& values);

}  // namespace kote
