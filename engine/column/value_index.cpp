#include "column/value_index.h"

#include <cmath>

#include "column/cpu.h"
#include "column/gather.h"
#include "column/hash.h"
#include "column/missing.h"
#include "column/selection.h"

namespace kote {

Buffer key_words(const Vector& values) {
  if (values.type().width() == 8 && !values.type().is_float()) return values.values_buffer();
  Buffer words = Buffer::of<uint64_t>(values.size());
  visit_fixed(values.type(), [&]<class T>(T) {
    vectorized(
        [](const T* in, uint64_t* out, size_t size) {
          for (size_t i = 0; i < size; ++i) out[i] = key_word(in[i]);
        },
        values.data<T>(), words.as<uint64_t>(), values.size());
  });
  return words;
}

void ValueIndex::insert(const Vector& values, uint32_t* ids) {
  if (values.size() == 0) return;
  if (values.is_encoded()) return insert_encoded(values, ids);
  if (values.is_flat()) return insert_flat(values, ids);
  insert_flat(flatten(values.slice(0, 1)), ids);
  std::fill_n(ids, values.size(), ids[0]);
}

void ValueIndex::insert_encoded(const Vector& values, uint32_t* ids) {
  if (dictionary_.get() != &values.entries()) {
    dictionary_ = values.dictionary();
    id_of_code_.clear();
    id_of_code_.grow_to(dictionary_->size(), kNoId);
    num_unseen_codes_ = dictionary_->size();
  }
  const size_t size = values.size();
  const uint32_t* codes = values.codes();
  uint32_t* id_of_code = id_of_code_.data();
  look_up_codes(id_of_code, id_of_code_.size(), sizeof(uint32_t), {codes, size}, ids);
  if (num_unseen_codes_ == 0) return;

  const Buffer is_new = Buffer::allocate(size);
  vectorized(
      [](const uint32_t* in, uint8_t* out, size_t count) {
        for (size_t i = 0; i < count; ++i) out[i] = in[i] == kNoId;
      },
      ids, is_new.as(), size);
  const Selection new_rows = Selection::from_bytes(is_new.as(), size);
  if (new_rows.count() == 0) return;
  const Buffer new_ids = Buffer::of<uint32_t>(new_rows.count());
  insert_flat(flatten(new_rows.apply(values)), new_ids.as<uint32_t>());
  const uint32_t* next = new_ids.as<uint32_t>();
  new_rows.for_each([&](size_t row) {
    num_unseen_codes_ -= id_of_code[codes[row]] == kNoId ? 1 : 0;
    ids[row] = id_of_code[codes[row]] = *next++;
  });
}

void ValueIndex::insert_flat(const Vector& values, uint32_t* ids) {
  const size_t size = values.size();
  const uint8_t* mask = values.mask();
  if (mask == nullptr) return insert_present(values, ids);
  if (masked_id_ == kNoId) {
    const size_t first = std::find(mask, mask + size, 1) - mask;
    insert_present(values.slice(0, first), ids);
    if (first == size) return;
    masked_id_ = static_cast<uint32_t>(num_present());
    return insert_flat(values.slice(first, size - first), ids + first);
  }
  const Selection present = Selection::from_bytes(present_flags(values).as(), size);
  const Buffer present_ids = Buffer::of<uint32_t>(present.count());
  insert_present(present.apply(values.with_mask({})), present_ids.as<uint32_t>());
  std::fill_n(ids, size, masked_id_);
  const uint32_t* next = present_ids.as<uint32_t>();
  present.for_each([&](size_t row) { ids[row] = *next++; });
}

void ValueIndex::insert_present(const Vector& values, uint32_t* ids) {
  const size_t size = values.size();
  if (type_.is_string()) {
    strings_.insert({values.data<StringRef>(), size}, ids);
  } else {
    const Buffer words = key_words(values);
    const std::span keys(words.as<const uint64_t>(), size);
    words_.insert(keys, ids);
    if (type_.is_float() && !has_seen_zero_) {
      const size_t row = std::ranges::find(keys, 0) - keys.begin();
      has_seen_zero_ = row != size;
      first_zero_is_negative_ = has_seen_zero_ && (type_.kind == Kind::kFloat32
                                                       ? std::signbit(values.data<float>()[row])
                                                       : std::signbit(values.data<double>()[row]));
    }
  }
  if (masked_id_ == kNoId) return;
  vectorized(
      [](uint32_t* out, size_t count, uint32_t skipped) {
        for (size_t i = 0; i < count; ++i) out[i] += out[i] >= skipped ? 1 : 0;
      },
      ids, size, masked_id_);
}

void ValueIndex::find_present(const Vector& values, uint32_t* ids) const {
  if (type_.is_string()) return strings_.find({values.data<StringRef>(), values.size()}, ids);
  words_.find({key_words(values).as<uint64_t>(), values.size()}, ids);
}

void ValueIndex::find(const Vector& values, uint32_t* ids) const {
  find_present(values, ids);
  const std::span all(ids, values.size());
  if (masked_id_ != kNoId) {
    for (uint32_t& id : all) id += id >= masked_id_ && id != kNoId ? 1 : 0;
  }
  if (const uint8_t* mask = values.mask()) {
    for (size_t i = 0; i < all.size(); ++i) all[i] = mask[i] != 0 ? masked_id_ : all[i];
  }
}

Vector ValueIndex::contains(const Vector& values) const {
  const size_t size = values.size();
  const Buffer ids = Buffer::of<uint32_t>(size);
  find_present(values, ids.as<uint32_t>());
  Buffer found = present_flags(values);
  vectorized(
      [](const uint32_t* in, uint8_t* out, size_t count) {
        for (size_t i = 0; i < count; ++i) out[i] &= static_cast<uint8_t>(in[i] != kNoId);
      },
      ids.as<uint32_t>(), found.as(), size);
  return Vector::flat(kBoolType, size, std::move(found));
}

Vector ValueIndex::values() const {
  Buffer values = Buffer::allocate(size() * type_.width());
  visit_type(type_, [&]<class T>(T) {
    T* out = values.as<T>();
    for (size_t id = 0; id < num_present(); ++id) {
      T& value = out[id + (id >= masked_id_ ? 1 : 0)];
      if constexpr (std::is_same_v<T, StringRef>) {
        value = strings_.keys()[id];
      } else if constexpr (std::is_floating_point_v<T>) {
        const double key = std::bit_cast<double>(words_.keys()[id]);
        value = key != key ? sentinel<T>() : static_cast<T>(key);
        if (key == 0 && first_zero_is_negative_) value = -value;
      } else {
        value = static_cast<T>(words_.keys()[id]);
      }
    }
    if (masked_id_ != kNoId) out[masked_id_] = T{};
  });
  Buffer mask;
  if (masked_id_ != kNoId) {
    mask = Buffer::zeroed(size());
    mask.as()[masked_id_] = 1;
  }
  return Vector::flat(type_, size(), std::move(values), std::move(mask),
                      type_.is_string() ? strings_.text() : nullptr);
}

}  // namespace kote
