#include "io/csv/column_builder.h"

#include <algorithm>
#include <array>

#include "column/cpu.h"
#include "column/missing.h"

namespace kote::csv {
namespace {

using As = Reading::As;

constexpr size_t kCodeBatch = 256;
/// Strings are copied in pieces of this size, which may go past their end.
constexpr size_t kCopyBytes = 32;

template <int64_t kStep>
PackedNumbers pack_times(std::span<int64_t> micros, const uint8_t* missing) {
  for (int64_t& value : micros) value /= kStep;
  return PackedNumbers::of_integers(micros, missing, kStep);
}

template <class T>
KeptBytes kept_copy(const GrowingArray<T>& values) {
  KeptBytes bytes(values.size() * sizeof(T));
  std::copy_n(values.data(), values.size(), bytes.buffer.as<T>());
  return bytes;
}

}  // namespace

void ColumnBuilder::start(size_t reading, Keeping keeping) {
  if (const Reading* next = &request_.readings[reading]; next != reading_) {
    reading_ = next;
    fits_missing_ = std::ranges::any_of(request_.missing.texts(), [&](const std::string& text) {
      return next->fits(std::string_view(text + std::string(8, '\0')).substr(0, text.size()));
    });
  }
  keeping_ = keeping;
  size_ = next_witness_ = 0;
  last_witness_ = SIZE_MAX;
  findings_ = {};
  values_.clear();
  missing_.clear();
  text_.clear();
  ends_.clear();
  if (reading_->as == As::kText) ends_.push_back(0);
}

template <class Plain, class Any>
const std::string_view* ColumnBuilder::append_numbers(Fields fields, Plain parse_plain,
                                                      Any parse_any) {
  int64_t* const values = values_.extend(fields.size());
  uint8_t* const missing = missing_.extend(fields.size());
  std::memset(missing, 0, fields.size());
  const Spellings& markers = request_.missing;
  const bool asks_first = fits_missing_;
  const auto loop = [&](const std::string_view* texts, size_t size) {
    for (size_t row = 0; row < size; ++row) {
      const std::string_view text = texts[row];
      if (!(asks_first && markers.contains(text)) && parse_plain(text, values[row])) [[likely]]
        continue;
      if (markers.contains(text)) {
        values[row] = 0;
        missing[row] = 1;
      } else if (!parse_any(text, values[row])) {
        return texts + row;
      }
    }
    return static_cast<const std::string_view*>(nullptr);
  };
#ifdef KOTE_X86
  // For its instructions that count and shift bits.
  if (cpu_level() != CpuLevel::kBaseline)
    return detail::run_avx2(loop, fields.data(), fields.size());
#endif
  return loop(fields.data(), fields.size());
}

const std::string_view* ColumnBuilder::append_floats(Fields fields) {
  const NumberStyle style = reading_->style;
  const auto as_bits = [](auto parse) {
    return [parse](std::string_view text, int64_t& bits) {
      double value = 0;
      const bool fits = parse(text, value);
      bits = std::bit_cast<int64_t>(value);
      return fits;
    };
  };
  const std::string_view* misfit = append_numbers(
      fields, as_bits([style](std::string_view text, double& value) {
        return parse_plain_float(text, style.point, style.is_strict, value);
      }),
      as_bits([&](std::string_view text, double& value) {
        findings_.overflow = std::max(findings_.overflow, find_overflow(text, style));
        return parse_any_float(text, style, value);
      }));
  if (misfit != nullptr) return misfit;
  for (const double marker : request_.missing_floats) {
    for (size_t row = size_; row < values_.size(); ++row)
      missing_[row] |= std::bit_cast<double>(values_[row]) == marker ? 1 : 0;
  }
  return nullptr;
}

const std::string_view* ColumnBuilder::append(Fields fields) {
  const Reading& reading = *reading_;
  const auto never = [](std::string_view, int64_t&) { return false; };
  const std::string_view* misfit = nullptr;
  switch (reading.as) {
    case As::kInteger:
      misfit = append_numbers(
          fields,
          [is_strict = reading.style.is_strict](std::string_view text, int64_t& value) {
            return parse_plain_integer(text, is_strict, value);
          },
          [&](std::string_view text, int64_t& value) {
            return parse_any_integer(text, reading.style, value);
          });
      break;
    case As::kFloat: misfit = append_floats(fields); break;
    case As::kBoolean:
      misfit = append_numbers(
          fields,
          [has_own = !reading.trues.texts().empty() || !reading.falses.texts().empty()](
              std::string_view text, int64_t& value) {
            // Both words in one comparison, so that no branch depends on which it is.
            value = text.size() == 4 ? 1 : 0;
            const uint64_t letters = (load<uint64_t>(text.data()) | 0x2020202020)
                                     << (24 + (8 * value));
            const auto wanted = load<uint64_t>(&"\0\0\0false\0\0\0\0true"[8 * value]);
            return !has_own && text.size() - 4 < 2 && letters == wanted;
          },
          [&](std::string_view text, int64_t& value) {
            return reading.parse_boolean(text, value);
          });
      break;
    case As::kTime:
      misfit = append_numbers(
          fields,
          [&](std::string_view text, int64_t& value) {
            const std::optional<IsoTime> time = parse_iso_time(text);
            if (!time) return false;
            findings_.layouts |= 1U << time->layout;
            value = time->micros;
            return true;
          },
          never);
      break;
    case As::kText:
      if (request_.witness_rows != 0) find_witnesses(fields);
      keeping_ == Keeping::kCodes ? append_codes(fields) : append_strings(fields);
      break;
  }
  size_ += fields.size();
  return misfit;
}

bool ColumnBuilder::inspect(std::string_view text) {
  const bool is_missing = request_.missing.contains(text);
  findings_.has_missing |= is_missing;
  findings_.has_present |= !is_missing;
  if (text.size() >= kOverflowDigits && request_.readings.size() > 1) {
    findings_.overflow =
        std::max(findings_.overflow, find_overflow(text, request_.readings.front().style));
  }
  return is_missing;
}

void ColumnBuilder::append_codes(Fields fields) {
  const size_t num_known = dictionary_.size();
  std::array<StringRef, kCodeBatch> keys;
  std::array<uint32_t, kCodeBatch> codes;
  for (size_t first = 0; first < fields.size(); first += kCodeBatch) {
    const size_t count = std::min(kCodeBatch, fields.size() - first);
    for (size_t i = 0; i < count; ++i)
      keys[i] = StringRef::from_padded(fields[first + i].data(), fields[first + i].size());
    dictionary_.insert({keys.data(), count}, codes.data());
    std::copy_n(codes.data(), count, values_.extend(count));
  }
  // Findings are only ever added up, so an entry need be inspected in one chunk alone.
  for (size_t code = num_known; code < dictionary_.size(); ++code)
    inspect(dictionary_.keys()[code].view());
  num_coded_rows_ += fields.size();
}

void ColumnBuilder::append_strings(Fields fields) {
  if (keeping_ == Keeping::kNothing) {
    for (const std::string_view text : fields) inspect(text);
    return;
  }
  size_t total = 0;
  for (const std::string_view text : fields) total += text.size();
  auto end = static_cast<uint32_t>(ends_[ends_.size() - 1] & ~Segment::kMissingBit);
  if (end + total >= text_.size()) text_.extend(end + total - text_.size());
  char* const bytes = text_.data();
  uint32_t* ends = ends_.extend(fields.size());
  for (const std::string_view text : fields) {
    const bool is_missing = inspect(text);
    std::memcpy(bytes + end, text.data(), kCopyBytes);
    if (text.size() > kCopyBytes) std::memcpy(bytes + end, text.data(), text.size());
    end += is_missing ? 0 : text.size();
    *ends++ = end | (is_missing ? Segment::kMissingBit : 0);
  }
}

void ColumnBuilder::find_witnesses(Fields fields) {
  const auto is_witness = [&](size_t row) {
    const std::string_view text = fields[row - size_];
    return !request_.missing.contains(text) &&
           std::none_of(request_.readings.data(), reading_,
                        [&](const Reading& other) { return other.fits(text); });
  };
  const size_t end = size_ + fields.size();
  size_t row = std::max(size_, next_witness_);
  for (; row < end; row = std::max(row + 1, next_witness_)) {
    if (!is_witness(row)) continue;
    findings_.witnesses.push_back(row);
    next_witness_ = row + (request_.witness_rows / 4);
  }
  // The last rows of all may be a short run of their own.
  if (findings_.witnesses.empty()) return;
  const size_t first = std::max(size_, findings_.witnesses.back() + 1);
  for (row = end; row > first; --row) {
    if (!is_witness(row - 1)) continue;
    last_witness_ = row - 1;
    break;
  }
}

PackedNumbers ColumnBuilder::pack_numbers() {
  const std::span values(values_.data(), size_);
  const uint8_t* missing = findings_.has_missing ? missing_.data() : nullptr;
  if (reading_->as == As::kFloat) return PackedNumbers::of_floats(values, missing);
  if (reading_->as == As::kTime) {
    constexpr uint32_t kFractional = 0x1111U << kToFraction;
    if (findings_.layouts == 1U << kToDay) return pack_times<kMicrosPerDay>(values, missing);
    if ((findings_.layouts & kFractional) == 0)
      return pack_times<kMicrosPerSecond>(values, missing);
  }
  return PackedNumbers::of_integers(values, missing);
}

Segment ColumnBuilder::finish(Findings& findings) {
  const bool is_text = reading_->as == As::kText;
  if (!is_text && size_ != 0) {
    findings_.has_missing = any_flag(missing_.data(), size_);
    findings_.has_present = std::memchr(missing_.data(), 0, size_) != nullptr;
  }
  if (last_witness_ != SIZE_MAX && last_witness_ > findings_.witnesses.back())
    findings_.witnesses.push_back(last_witness_);

  Segment segment{.size = size_};
  if (keeping_ == Keeping::kNothing || size_ == 0) {
    segment.size = 0;
  } else if (!is_text) {
    segment.numbers = pack_numbers();
  } else if (keeping_ == Keeping::kCodes) {
    segment.numbers = PackedNumbers::of_integers({values_.data(), size_}, nullptr);
  } else {
    segment.ends = kept_copy(ends_);
    segment.text = kept_copy(text_);
  }
  findings = std::move(findings_);
  return segment;
}

}  // namespace kote::csv
