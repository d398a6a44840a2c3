#include "exec/spill/segment.h"

#include <algorithm>
#include <bit>

#include "column/cpu.h"
#include "column/gather.h"
#include "column/missing.h"

namespace kote {
namespace {

constexpr size_t kMaxFilesPerSpace = 8;

/// Room for `size` bytes at an offset that suits any number.
size_t extend_aligned(GrowingArray<std::byte>& out, size_t size) {
  const size_t offset = (out.size() + 7) / 8 * 8;
  out.grow_to(offset, std::byte{0});
  out.extend(size);
  return offset;
}

size_t append_bytes(const void* data, size_t size, GrowingArray<std::byte>& out) {
  const size_t offset = extend_aligned(out, size);
  std::memcpy(out.data() + offset, data, size);
  return offset;
}

template <class Visit>
void visit_narrow(size_t width, Visit visit) {
  if (width == 1) return visit(uint8_t{});
  width == 2 ? visit(uint16_t{}) : visit(uint32_t{});
}

}  // namespace

SpillSpace::Place SpillSpace::append(std::span<const std::byte> bytes) {
  std::unique_lock lock(mutex_);
  const auto idlest = std::ranges::min_element(files_, {}, &OpenFile::num_writers);
  const bool is_taken = idlest == files_.end() || idlest->num_writers != 0;
  OpenFile& open = is_taken && files_.size() < kMaxFilesPerSpace ? files_.emplace_back() : *idlest;
  const Place place{&open.file, std::exchange(open.size, open.size + bytes.size())};
  ++open.num_writers;
  lock.unlock();
  open.file.write(place.offset, bytes);
  lock.lock();
  --open.num_writers;
  return place;
}

Segment::Layout Segment::append_words(std::span<const uint64_t> words,
                                      GrowingArray<std::byte>& out) {
  const auto [least, most] = vectorized(
      [](const uint64_t* in, size_t size) {
        int64_t low = INT64_MAX;
        int64_t high = INT64_MIN;
        for (size_t i = 0; i < size; ++i) {
          low = std::min(low, static_cast<int64_t>(in[i]));
          high = std::max(high, static_cast<int64_t>(in[i]));
        }
        return std::pair<uint64_t, uint64_t>(low, high);
      },
      words.data(), words.size());
  const size_t width = std::bit_ceil(static_cast<size_t>(std::bit_width(most - least) + 7) / 8);
  if (width == sizeof(uint64_t))
    return {.values = append_bytes(words.data(), words.size_bytes(), out), .width = width};
  const Layout layout{extend_aligned(out, words.size() * width), width, least};
  visit_narrow(width, [&]<class T>(T) {
    vectorized(
        [](const uint64_t* in, T* __restrict narrow, size_t size, uint64_t base) {
          for (size_t i = 0; i < size; ++i) narrow[i] = static_cast<T>(in[i] - base);
        },
        words.data(), reinterpret_cast<T*>(out.data() + layout.values), words.size(), layout.least);
  });
  return layout;
}

Segment::Layout Segment::append_strings(const Vector& strings, GrowingArray<std::byte>& out) {
  const std::span values(strings.data<const StringRef>(), strings.size());
  const Buffer buffer = Buffer::of<uint64_t>(values.size() + 1);
  auto* offsets = buffer.as<uint64_t>();
  offsets[0] = 0;
  for (size_t i = 0; i < values.size(); ++i) offsets[i + 1] = offsets[i] + values[i].size();
  Layout layout = append_words({offsets, values.size() + 1}, out);
  layout.text = extend_aligned(out, offsets[values.size()]);
  std::byte* text = out.data() + layout.text;
  for (size_t i = 0; i < values.size(); ++i) {
    values[std::min(i + 8, values.size() - 1)].prefetch();
    // What a short string writes past its end is overwritten, or lands in the buffer's padding.
    if (values[i].is_inline()) {
      std::memcpy(text + offsets[i], values[i].data(), StringRef::kInline);
    } else {
      std::memcpy(text + offsets[i], values[i].data(), values[i].size());
    }
  }
  return layout;
}

Segment::Segment(std::span<const Vector> columns, size_t num_rows, SpillSpace& space,
                 GrowingArray<std::byte>& scratch)
    : num_rows_(num_rows) {
  scratch.clear();
  columns_.reserve(columns.size());
  for (const Vector& column : columns) {
    const Vector flat = flatten(column);
    const size_t width = flat.type().width();
    Layout& layout = columns_.emplace_back(Layout{.width = width});
    if (flat.type().is_string()) {
      layout = append_strings(flat, scratch);
      weight_ += scratch.size() - layout.text;
    } else if (width == sizeof(uint64_t)) {
      layout = append_words({flat.data<uint64_t>(), num_rows}, scratch);
    } else {
      layout.values = append_bytes(flat.data<void>(), num_rows * width, scratch);
    }
    if (flat.mask() != nullptr && any_flag(flat.mask(), num_rows))
      layout.mask = append_bytes(flat.mask(), num_rows, scratch);
    weight_ += num_rows * width;
  }
  if (!columns.empty()) place_ = space.append({scratch.data(), scratch.size()});
}

Buffer Segment::read_bytes(size_t offset, size_t size) const {
  Buffer bytes = Buffer::allocate(size);
  place_.file->read(place_.offset + offset, size, bytes.as());
  return bytes;
}

Buffer Segment::read_words(const Layout& layout, RowRange rows) const {
  Buffer stored =
      read_bytes(layout.values + (rows.begin * layout.width), rows.size() * layout.width);
  if (layout.width == sizeof(uint64_t)) return stored;
  Buffer words = Buffer::of<uint64_t>(rows.size());
  visit_narrow(layout.width, [&]<class T>(T) {
    vectorized(
        [](const T* narrow, uint64_t* __restrict wide, size_t size, uint64_t base) {
          for (size_t i = 0; i < size; ++i) wide[i] = base + narrow[i];
        },
        stored.as<T>(), words.as<uint64_t>(), rows.size(), layout.least);
  });
  return words;
}

Vector Segment::read(size_t column, Type type, RowRange rows) const {
  const Layout& layout = columns_[column];
  const size_t size = rows.size();
  const Buffer mask = layout.mask ? read_bytes(*layout.mask + rows.begin, size) : Buffer();
  if (!type.is_string()) {
    const size_t width = type.width();
    return Vector::flat(type, size,
                        width == sizeof(uint64_t)
                            ? read_words(layout, rows)
                            : read_bytes(layout.values + (rows.begin * width), size * width),
                        mask);
  }
  const Buffer words = read_words(layout, {rows.begin, rows.end + 1});
  const auto* offsets = words.as<const uint64_t>();
  const Buffer text = read_bytes(layout.text + offsets[0], offsets[size] - offsets[0]);
  const Buffer values = Buffer::of<StringRef>(size);
  auto* strings = values.as<StringRef>();
  const auto* first = text.as<const char>();
  size_t longest = 0;
  for (size_t i = 0; i < size; ++i) {
    const size_t length = offsets[i + 1] - offsets[i];
    strings[i] = StringRef::from_padded(first + (offsets[i] - offsets[0]), length);
    longest = std::max(longest, length);
  }
  return Vector::flat(type, size, values, mask,
                      longest > StringRef::kInline ? text.owner() : Owner());
}

}  // namespace kote
