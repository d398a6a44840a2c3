#include "io/csv/dictionaries.h"

namespace kote::csv {
namespace {

constexpr size_t kMinRowsPerEntry = 4;
/// Beyond this, a look-up misses every cache and costs more than it saves.
constexpr size_t kMaxEntries = size_t{1} << 20;

Buffer unpacked_codes(const Segment& codes) {
  Buffer unpacked = Buffer::of<int64_t>(codes.size);
  codes.numbers.unpack<int64_t>(0, codes.size, 0, unpacked.as<int64_t>());
  return unpacked;
}

}  // namespace

bool is_worth_coding(size_t entries, size_t rows, size_t expected_rows) {
  const size_t allowed = std::min(expected_rows / kMinRowsPerEntry, kMaxEntries);
  if (entries > allowed) return false;
  if (2 * entries <= rows) return true;
  // Drawing n times from d values repeats about n * n / (2 * d) of them.
  const auto draws = static_cast<double>(rows);
  const auto repeats = static_cast<double>(rows - entries + 1);
  return draws * draws / (2 * repeats) <= static_cast<double>(allowed);
}

Segment spell_out(const Segment& codes, const StringIndex& entries, const Spellings& missing) {
  const Buffer unpacked = unpacked_codes(codes);
  const std::span rows(unpacked.as<const int64_t>(), codes.size);
  size_t total = 0;
  for (const int64_t code : rows) total += entries.keys()[code].size();

  Segment strings{.size = codes.size,
                  .ends = KeptBytes((codes.size + 1) * sizeof(uint32_t)),
                  .text = KeptBytes(total)};
  auto* ends = strings.ends.buffer.as<uint32_t>();
  uint32_t end = *ends++ = 0;
  for (const int64_t code : rows) {
    const std::string_view text = entries.keys()[code].view();
    const bool is_missing = missing.contains(text);
    if (!is_missing) end += text.copy(strings.text.buffer.as<char>() + end, text.size());
    *ends++ = end | (is_missing ? Segment::kMissingBit : 0);
  }
  return strings;
}

Segment recode(const Segment& codes, const uint32_t* new_codes) {
  const Buffer unpacked = unpacked_codes(codes);
  const std::span rows(unpacked.as<int64_t>(), codes.size);
  for (int64_t& code : rows) code = new_codes[code];
  return {.size = codes.size, .numbers = PackedNumbers::of_integers(rows, nullptr)};
}

Dictionary to_dictionary(const StringIndex& entries, const Spellings& missing) {
  const Buffer values = Buffer::copy_of(entries.keys(), entries.size() * sizeof(StringRef));
  Buffer mask;
  for (size_t code = 0; code < entries.size(); ++code) {
    if (!missing.contains(entries.keys()[code].view())) continue;
    if (!mask) mask = Buffer::zeroed(entries.size());
    mask.as()[code] = 1;
    values.as<StringRef>()[code] = StringRef(std::string_view());
  }
  return std::make_shared<const Vector>(
      Vector::flat(kTextType, entries.size(), values, mask, entries.text()));
}

}  // namespace kote::csv
