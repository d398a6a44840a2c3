// A run of typed values: flat, constant or dictionary-encoded.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "column/buffer.h"
#include "column/type.h"

namespace kote {

class Vector;
/// A flat vector of entries, which need not be distinct or used. Work on the entries is remembered
/// by this pointer's identity.
using Dictionary = std::shared_ptr<const Vector>;

enum class Encoding : uint8_t {
  kFlat,        // One value a row.
  kConstant,    // One value for all rows.
  kDictionary,  // One uint32_t code a row. A missing value is an entry like any other.
};

/// An immutable run of values, from one batch to a whole result. Copies share memory.
///
/// A mask has one byte a value, 1 where it is missing. The value under it is arbitrary but safe
/// to compute with.
class Vector {
 public:
  // Not inline: copies of these all over the engine would slow the build and gain nothing.
  Vector() noexcept;
  Vector(const Vector& other);
  Vector(Vector&& other) noexcept;
  Vector& operator=(const Vector& other);
  Vector& operator=(Vector&& other) noexcept;
  ~Vector();

  /// `text` keeps long strings alive.
  static Vector flat(Type type, size_t size, Buffer values, Buffer mask = {}, Owner text = {}) {
    return {type, Encoding::kFlat, size, std::move(values), std::move(mask), std::move(text)};
  }
  /// A flat vector for the caller to fill through `data`.
  static Vector allocate(Type type, size_t size) {
    return flat(type, size, Buffer::allocate(size * type.width()));
  }
  static Vector encoded(Dictionary entries, size_t size, Buffer codes) {
    const Type type = entries->type();
    return {type, Encoding::kDictionary, size, std::move(codes), {}, std::move(entries)};
  }
  template <class T>
  static Vector constant(Type type, T value, size_t size = 1) {
    return {type, Encoding::kConstant, size, Buffer::copy_of(&value, sizeof(T)), {}, {}};
  }
  static Vector constant_text(std::string_view text);
  static Vector missing(Type type, size_t size = 1);
  /// The int64 values first, first + 1, and so on.
  static Vector sequence(int64_t first, size_t size);

  const Type& type() const { return type_; }
  size_t size() const { return size_; }
  bool is_flat() const { return encoding_ == Encoding::kFlat; }
  bool is_constant() const { return encoding_ == Encoding::kConstant; }
  bool is_encoded() const { return encoding_ == Encoding::kDictionary; }

  // For flat and constant vectors.
  template <class T>
  T* data() const {
    return values_.as<T>();
  }
  /// Null if no value is masked.
  const uint8_t* mask() const { return mask_.as(); }
  const Buffer& values_buffer() const { return values_; }
  const Buffer& mask_buffer() const { return mask_; }
  const Owner& text() const { return referent_; }

  // For dictionary vectors.
  const uint32_t* codes() const { return values_.as<uint32_t>(); }
  const Vector& entries() const { return *static_cast<const Vector*>(referent_.get()); }
  Dictionary dictionary() const { return std::static_pointer_cast<const Vector>(referent_); }
  /// Where the values and the mask are: in the dictionary, or else here.
  const Vector& stored() const { return is_encoded() ? entries() : *this; }
  /// The same codes into other entries.
  Vector with_entries(Dictionary entries) const {
    return encoded(std::move(entries), size_, values_);
  }

  /// Bytes for each row in `values_buffer`.
  size_t stored_width() const { return is_encoded() ? sizeof(uint32_t) : type_.width(); }
  /// This vector's type, encoding and dictionary or text, around other rows.
  Vector with_rows(size_t size, Buffer values, Buffer mask) const {
    return {type_, encoding_, size, std::move(values), std::move(mask), referent_};
  }
  Vector with_mask(Buffer mask) const { return with_rows(size_, values_, std::move(mask)); }
  /// The same bytes of a flat or constant vector, as another type of the same width.
  Vector with_type(Type type) const { return {type, encoding_, size_, values_, mask_, referent_}; }

  Vector slice(size_t offset, size_t size) const;
  /// The value of one row, as a constant of `size` rows.
  Vector repeat(size_t row, size_t size = 1) const;
  bool is_missing(size_t row) const;
  /// Bytes that grow with the row count: not those of a dictionary or of long text.
  size_t row_bytes() const;

 private:
  Vector(Type type, Encoding encoding, size_t size, Buffer values, Buffer mask, Owner referent)
      : type_(type),
        encoding_(encoding),
        size_(size),
        values_(std::move(values)),
        mask_(std::move(mask)),
        referent_(std::move(referent)) {}

  Type type_;
  Encoding encoding_ = Encoding::kFlat;
  size_t size_ = 0;
  Buffer values_;
  Buffer mask_;
  /// What the values point into: the dictionary, or the owner of long strings.
  Owner referent_;
};

}  // namespace kote
