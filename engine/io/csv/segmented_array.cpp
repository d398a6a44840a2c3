#include "io/csv/segmented_array.h"

#include <algorithm>
#include <array>

#include "column/missing.h"

namespace kote::csv {
namespace {

size_t count_rows(const StoredColumn& column) {
  size_t rows = 0;
  for (const Segment& segment : column.segments) rows += segment.size;
  return rows;
}

class SegmentedArray final : public Array {
 public:
  SegmentedArray(std::shared_ptr<const StoredColumn> column, Type type)
      : Array(type, count_rows(*column)), column_(std::move(column)) {
    const std::vector<Segment>& segments = column_->segments;
    stride_bits_ = std::bit_width(size() / (8 * segments.size() + 1));
    starts_.push_back(0);
    for (const Segment& segment : segments) {
      const size_t end = starts_.back() + segment.size;
      while (first_of_stride_.size() << stride_bits_ < end)
        first_of_stride_.push_back(starts_.size() - 1);
      starts_.push_back(end);
      has_missing_ |= segment.numbers.has_missing();
    }
  }

  Vector slice(size_t offset, size_t size) const override {
    const auto pieces = [&](const auto& visit) {
      for (size_t done = 0; done < size;) {
        const size_t index = segment_of(offset + done);
        const size_t count = std::min(size - done, starts_[index + 1] - offset - done);
        visit(column_->segments[index], offset + done - starts_[index], count, done);
        done += count;
      }
    };
    if (holds_strings()) {
      return strings(size, [&](StringRef* out, uint8_t* mask) {
        pieces([&](const Segment& segment, size_t first, size_t count, size_t at) {
          for (size_t i = 0; i < count; ++i) out[at + i] = segment.string(first + i, mask[at + i]);
        });
      });
    }
    return numbers(size, [&]<class T>(T* out, uint8_t* mask) {
      pieces([&](const Segment& segment, size_t first, size_t count, size_t at) {
        segment.numbers.unpack(first, count, sentinel<T>(), out + at);
        if (mask != nullptr) segment.numbers.unpack_mask(first, count, mask + at);
      });
    });
  }

  Vector take(std::span<const int64_t> rows) const override {
    const auto each = [&](const auto& visit) {
      // A block's places are found first, so that its values load from memory side by side.
      constexpr size_t kBlock = 128;
      std::array<std::pair<const Segment*, size_t>, kBlock> places;
      const Segment* segments = column_->segments.data();
      for (size_t first = 0; first < rows.size(); first += kBlock) {
        const size_t count = std::min(kBlock, rows.size() - first);
        for (size_t i = 0; i < count; ++i) {
          const size_t index = segment_of(rows[first + i]);
          places[i] = {segments + index, rows[first + i] - starts_[index]};
          if (!holds_strings()) segments[index].numbers.prefetch(places[i].second);
        }
        for (size_t i = 0; i < count; ++i) visit(*places[i].first, places[i].second, first + i);
      }
    };
    if (holds_strings()) {
      return strings(rows.size(), [&](StringRef* out, uint8_t* mask) {
        each([&](const Segment& segment, size_t row, size_t at) {
          out[at] = segment.string(row, mask[at]);
        });
      });
    }
    return numbers(rows.size(), [&]<class T>(T* out, uint8_t* mask) {
      each([&](const Segment& segment, size_t row, size_t at) {
        const bool is_missing = segment.numbers.is_missing(row);
        out[at] = is_missing ? sentinel<T>() : segment.numbers.value<T>(row);
        if (mask != nullptr) mask[at] = is_missing ? 1 : 0;
      });
    });
  }

 private:
  bool holds_strings() const { return type().is_string() && !column_->dictionary; }

  size_t segment_of(size_t row) const {
    size_t index = first_of_stride_[row >> stride_bits_];
    // One step is common and cannot be predicted, so it takes no branch.
    index += row >= starts_[index + 1] ? 1 : 0;
    while (row >= starts_[index + 1]) ++index;
    return index;
  }

  static Buffer unless_clear(const Buffer& mask, size_t size) {
    return mask && any_flag(mask.as(), size) ? mask : Buffer();
  }

  template <class Fill>
  Vector strings(size_t size, Fill fill) const {
    const Buffer values = Buffer::of<StringRef>(size);
    const Buffer mask = Buffer::allocate(size);
    fill(values.as<StringRef>(), mask.as());
    return Vector::flat(type(), size, values, unless_clear(mask, size), column_);
  }

  template <class Fill>
  Vector numbers(size_t size, Fill fill) const {
    if (column_->dictionary) {
      const Buffer codes = Buffer::of<uint32_t>(size);
      fill(codes.as<uint32_t>(), nullptr);
      return Vector::encoded(column_->dictionary, size, codes);
    }
    const Buffer values = Buffer::of<int64_t>(size);
    const Buffer mask = has_missing_ && !type().has_sentinel() ? Buffer::allocate(size) : Buffer();
    type().is_float() ? fill(values.as<double>(), mask.as())
                      : fill(values.as<int64_t>(), mask.as());
    return Vector::flat(type(), size, values, unless_clear(mask, size));
  }

  std::shared_ptr<const StoredColumn> column_;
  bool has_missing_ = false;
  /// Each segment's first row, then the number of rows.
  std::vector<size_t> starts_;
  /// The segment of every 2^stride_bits_-th row.
  std::vector<uint32_t> first_of_stride_;
  size_t stride_bits_ = 0;
};

}  // namespace

ArrayPtr segmented_array(std::shared_ptr<const StoredColumn> column, Type type) {
  return std::make_shared<SegmentedArray>(std::move(column), type);
}

}  // namespace kote::csv
