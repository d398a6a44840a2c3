#include "column/joined_array.h"

#include <algorithm>
#include <numeric>

#include "column/concat.h"

namespace kote {
namespace {

class JoinedArray final : public Array {
 public:
  JoinedArray(Type type, std::vector<ArrayPtr> arrays, size_t size) : Array(type, size) {
    size_t start = 0;
    for (ArrayPtr& array : arrays) {
      start += array->size();
      parts_.push_back({.array = std::move(array), .end = start});
    }
    if (type.is_string()) merge_dictionaries();
  }

  void add_parts_to(std::vector<ArrayPtr>& arrays) const {
    for (const Part& part : parts_) arrays.push_back(part.array);
  }

  Vector slice(size_t offset, size_t size) const override {
    std::vector<Vector> pieces;
    for (const size_t end = offset + size; offset < end;) {
      const Part& part = parts_[part_of(offset)];
      const size_t count = std::min(end, part.end) - offset;
      pieces.push_back(recoded(part, part.array->slice(offset - part.start(), count)));
      offset += count;
    }
    return concat(type(), std::move(pieces));
  }

  /// Takes from each part in turn, and then puts the values back in the order of `rows`.
  Vector take(std::span<const int64_t> rows) const override {
    const Buffer owner_buffer = Buffer::of<uint32_t>(rows.size());
    const std::span places(owner_buffer.as<uint32_t>(), rows.size());
    std::vector<uint32_t> next(parts_.size() + 1);
    for (size_t i = 0, index = 0; i < rows.size(); ++i) {
      if (!parts_[index].holds(rows[i])) index = part_of(rows[i]);
      places[i] = index;
      ++next[index + 1];
    }
    const bool is_in_order = std::ranges::is_sorted(places);
    std::partial_sum(next.begin(), next.end(), next.begin());
    const Buffer local = Buffer::of<int64_t>(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto start = static_cast<int64_t>(parts_[places[i]].start());
      places[i] = next[places[i]]++;
      local.as<int64_t>()[places[i]] = rows[i] - start;
    }
    std::vector<Vector> pieces;
    for (size_t index = 0, begin = 0; index < parts_.size(); begin = next[index++]) {
      if (next[index] == begin) continue;
      const std::span<const int64_t> own(local.as<int64_t>() + begin, next[index] - begin);
      pieces.push_back(recoded(parts_[index], parts_[index].array->take(own)));
    }
    const Vector grouped = concat(type(), std::move(pieces));
    return is_in_order ? grouped : gather(grouped, std::span<const uint32_t>(places));
  }

 private:
  struct Part {
    ArrayPtr array;
    size_t end;
    /// Its own dictionary, and where that or its constant starts in the merged one.
    Dictionary entries = {};
    uint32_t first_code = 0;

    size_t start() const { return end - array->size(); }
    bool holds(size_t row) const { return row - start() < array->size(); }
  };

  size_t part_of(size_t row) const {
    return std::ranges::upper_bound(parts_, row, {}, &Part::end) - parts_.begin();
  }

  void merge_dictionaries() {
    std::vector<Vector> dictionaries;
    size_t num_entries = 0;
    for (Part& part : parts_) {
      const Vector first = part.array->slice(0, 1);
      if (first.is_flat()) return;
      if (first.is_encoded()) part.entries = first.dictionary();
      part.first_code = num_entries;
      num_entries +=
          dictionaries.emplace_back(part.entries ? *part.entries : flatten(first)).size();
      if (num_entries > std::min<size_t>(size() / 4, UINT32_MAX)) return;
    }
    merged_ = std::make_shared<const Vector>(concat(type(), std::move(dictionaries)));
  }

  Vector recoded(const Part& part, Vector values) const {
    const bool is_known = part.entries
                              ? values.is_encoded() && &values.entries() == part.entries.get()
                              : values.is_constant();
    if (!merged_ || !is_known) return values;
    const Buffer buffer = Buffer::of<uint32_t>(values.size());
    const std::span codes(buffer.as<uint32_t>(), values.size());
    if (values.is_constant()) {
      std::ranges::fill(codes, part.first_code);
    } else {
      std::transform(values.codes(), values.codes() + codes.size(), codes.begin(),
                     [first = part.first_code](uint32_t code) { return code + first; });
    }
    return Vector::encoded(merged_, codes.size(), buffer);
  }

  std::vector<Part> parts_;
  Dictionary merged_;
};

}  // namespace

ArrayPtr joined_array(Type type, const std::vector<ArrayPtr>& parts) {
  std::vector<ArrayPtr> arrays;
  size_t size = 0;
  for (const ArrayPtr& part : parts) {
    if (part->type() != type) fail("cannot join an array of ", part->type(), " to ", type);
    size += part->size();
    if (const auto* joined = dynamic_cast<const JoinedArray*>(part.get())) {
      joined->add_parts_to(arrays);
    } else if (part->size() != 0) {
      arrays.push_back(part);
    }
  }
  if (arrays.empty()) return std::make_shared<VectorArray>(Vector::allocate(type, 0));
  return std::make_shared<JoinedArray>(type, std::move(arrays), size);
}

}  // namespace kote
