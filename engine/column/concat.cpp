#include "column/concat.h"

#include <algorithm>
#include <unordered_map>

#include "column/cpu.h"
#include "column/gather.h"

namespace kote {
namespace {

bool is_one_constant(std::span<const Vector> parts) {
  return !parts.empty() && std::ranges::all_of(parts, [&first = parts.front()](const Vector& part) {
    return part.is_constant() && (part.mask() == nullptr) == (first.mask() == nullptr) &&
           std::memcmp(part.data<void>(), first.data<void>(), part.type().width()) == 0;
  });
}

}  // namespace

Owner share_text(std::span<const Vector> vectors) {
  std::vector<Owner> owners;
  for (const Vector& vector : vectors) {
    const Owner& text = vector.stored().text();
    if (text && (owners.empty() || owners.back() != text)) owners.push_back(text);
  }
  if (owners.size() <= 1) return owners.empty() ? nullptr : owners.front();
  return std::make_shared<std::vector<Owner>>(std::move(owners));
}

Concatenation::Concatenation(Type type, std::vector<Vector> parts) : parts_(std::move(parts)) {
  size_t size = 0;
  bool has_mask = false;
  for (const Vector& part : parts_) {
    offsets_.push_back(size);
    size += part.size();
    has_mask |= part.stored().mask() != nullptr;
  }
  if (is_one_constant(parts_)) {
    result_ = parts_.front().slice(0, size);
    parts_.clear();
    return;
  }
  if (type.is_string() && try_merge_dictionaries(size)) return;
  result_ = Vector::flat(type, size, Buffer::allocate(size * type.width()),
                         has_mask ? Buffer::allocate(size) : Buffer(), share_text(parts_));
}

bool Concatenation::try_merge_dictionaries(size_t size) {
  if (parts_.empty() || !std::ranges::all_of(parts_, &Vector::is_encoded)) return false;
  std::unordered_map<const Vector*, size_t> starts;
  std::vector<Vector> dictionaries;
  size_t num_entries = 0;
  for (const Vector& part : parts_) {
    const auto [start, is_new] = starts.try_emplace(&part.entries(), num_entries);
    code_offsets_.push_back(static_cast<uint32_t>(start->second));
    if (!is_new) continue;
    dictionaries.push_back(part.entries());
    num_entries += part.entries().size();
  }
  Dictionary merged = parts_.front().dictionary();
  if (dictionaries.size() > 1) {
    if (num_entries > std::min<size_t>(size / 2, UINT32_MAX)) return false;
    merged = std::make_shared<const Vector>(concat(merged->type(), std::move(dictionaries)));
  }
  result_ = Vector::encoded(std::move(merged), size, Buffer::of<uint32_t>(size));
  return true;
}

void Concatenation::copy_part(size_t index) {
  const Vector part = std::move(parts_[index]);
  const size_t offset = offsets_[index];
  if (result_.is_encoded()) {
    return vectorized(
        [](const uint32_t* in, uint32_t* out, size_t size, uint32_t start) {
          for (size_t i = 0; i < size; ++i) out[i] = in[i] + start;
        },
        part.codes(), result_.data<uint32_t>() + offset, part.size(), code_offsets_[index]);
  }
  uint8_t* mask = result_.mask_buffer().as();
  flatten_into(part, result_.data<uint8_t>() + (offset * result_.type().width()),
               mask != nullptr ? mask + offset : nullptr);
}

Vector concat(Type type, std::vector<Vector> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  Concatenation whole(type, std::move(parts));
  for (size_t index = 0; index < whole.num_parts(); ++index) whole.copy_part(index);
  return whole.finish();
}

}  // namespace kote
