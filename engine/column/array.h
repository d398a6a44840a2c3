#pragma once

#include <memory>
#include <span>
#include <string>

#include "column/gather.h"
#include "column/vector.h"

namespace kote {

/// A whole column in memory, in whatever layout its owner chose. Safe for concurrent use.
class Array {
 public:
  Array(Type type, size_t size) : type_(type), size_(size) {}
  virtual ~Array() = default;

  const Type& type() const { return type_; }
  size_t size() const { return size_; }

  virtual Vector slice(size_t offset, size_t size) const = 0;
  /// The caller has checked that `rows` are in range.
  virtual Vector take(std::span<const int64_t> rows) const = 0;

 private:
  Type type_;
  size_t size_;
};

using ArrayPtr = std::shared_ptr<const Array>;

/// An array in the engine's own layout.
class VectorArray final : public Array {
 public:
  explicit VectorArray(Vector values)
      : Array(values.type(), values.size()), values_(std::move(values)) {}

  Vector slice(size_t offset, size_t size) const override { return values_.slice(offset, size); }
  Vector take(std::span<const int64_t> rows) const override { return gather(values_, rows); }

 private:
  Vector values_;
};

}  // namespace kote
