#include "io/csv_output/time_text.h"

#include "column/gather.h"
#include "expr/conversion/digits.h"
#include "expr/time/calendar.h"
#include "expr/time/ticks.h"

namespace kote {

struct TimeWriter::Parts {
  int64_t days;
  uint32_t second_of_day;
  uint32_t nanos;
};

namespace {

/// The quotient rounded down, and the remainder. A constant divisor needs no division instruction.
template <int64_t kDivisor>
std::pair<int64_t, uint32_t> divide_down(int64_t value) {
  return {floor_divide(value, kDivisor), floor_modulo(value, kDivisor)};
}

/// Whole seconds, and the nanoseconds left over.
std::pair<int64_t, uint32_t> seconds_of(int64_t ticks, TimeUnit unit) {
  const auto in_nanos = [&](std::pair<int64_t, uint32_t> split) {
    return std::pair(split.first, static_cast<uint32_t>(split.second * nanos_per_tick(unit)));
  };
  switch (unit) {
    case TimeUnit::kMilli: return in_nanos(divide_down<1'000>(ticks));
    case TimeUnit::kMicro: return in_nanos(divide_down<1'000'000>(ticks));
    case TimeUnit::kNano: return divide_down<kNanosPerSecond>(ticks);
    default: return {ticks, 0};
  }
}

Grain grain_of_fraction(uint32_t nanos) {
  if (nanos == 0) return Grain::kSecond;
  if (nanos % 1'000'000 == 0) return Grain::kMilli;
  return nanos % 1'000 == 0 ? Grain::kMicro : Grain::kNano;
}

char* write_offset(char* out, int64_t seconds, std::string_view separator) {
  *out++ = seconds < 0 ? '-' : '+';
  const auto size = static_cast<uint32_t>(std::abs(seconds));
  out = std::ranges::copy(separator, write_two_digits(out, size / 3600)).out;
  out = write_two_digits(out, size / 60 % 60);
  return size % 60 == 0 ? out : write_two_digits(std::ranges::copy(separator, out).out, size % 60);
}

}  // namespace

Grain grain_of(const Vector& times) {
  const Vector flat = flatten(times);
  const Type& type = flat.type();
  const uint8_t* mask = flat.mask();
  Grain grain = Grain::kDay;
  for (size_t row = 0; row < flat.size(); ++row) {
    const int64_t ticks = flat.data<int64_t>()[row];
    if (mask != nullptr ? mask[row] != 0 : type.has_sentinel() && ticks == kNaT) continue;
    const auto [seconds, nanos] = seconds_of(ticks, type.unit);
    if (nanos != 0 || seconds % kSecondsPerDay != 0)
      grain = std::max(grain, grain_of_fraction(nanos));
  }
  return grain;
}

TimeWriter::Parts TimeWriter::split(int64_t ticks) const {
  if (unit_ == TimeUnit::kNone) return {ticks, 0, 0};
  const auto [seconds, nanos] = seconds_of(ticks, unit_);
  const auto [days, second_of_day] = divide_down<kSecondsPerDay>(seconds);
  return {days, second_of_day, nanos};
}

char* TimeWriter::write_clock(char* out, const Parts& time, Grain grain) const {
  write_two_digits(out, time.second_of_day / 3600);
  write_two_digits(out + 3, time.second_of_day / 60 % 60);
  write_two_digits(out + 6, time.second_of_day % 60);
  out[2] = out[5] = ':';
  out += 8;
  if (spelling_.fraction != FractionRule::kByRun) {
    grain = grain_of_fraction(time.nanos);
    if (grain == Grain::kMilli) grain = Grain::kMicro;
  }
  if (grain <= Grain::kSecond) return out;
  *out++ = '.';
  write_padded(out, time.nanos, 9);
  out += grain == Grain::kMilli ? 3 : grain == Grain::kMicro ? 6 : 9;
  while (spelling_.fraction == FractionRule::kTrimmed && out[-1] == '0') --out;
  return out;
}

char* TimeWriter::write_year(char* out, int64_t year) const {
  if (year >= 1000 && year <= 9999)
    return write_two_digits(write_two_digits(out, year / 100), year % 100);
  if (!spelling_.pads_year || year > 9999 || year < -999) return write_signed(out, year);
  *out = '-';
  return year < 0 ? write_padded(out + 1, -year, 3) : write_padded(out, year, 4);
}

char* TimeWriter::write_time(char* out, int64_t ticks, std::optional<int64_t> utc_ticks) const {
  const Parts time = split(ticks);
  std::optional<int64_t> offset;
  if (utc_ticks) offset = seconds_of(wrapping_add(ticks, negate_ticks(*utc_ticks)), unit_).first;
  if (!spelling_.pattern.empty()) return write_pattern(out, time, offset);

  const AnyDate date(time.days);
  out = write_year(out, date.year);
  write_two_digits(out + 1, date.civil.month);
  write_two_digits(out + 4, date.civil.day);
  out[0] = out[3] = '-';
  out += 6;
  if (unit_ == TimeUnit::kNone || (grain_ == Grain::kDay && !offset)) return out;
  *out++ = ' ';
  out = write_clock(out, time, grain_);
  return offset ? write_offset(out, *offset, ":") : out;
}

char* TimeWriter::write_pattern(char* out, const Parts& time, std::optional<int64_t> offset) const {
  const AnyDate date(time.days);
  for (auto next = spelling_.pattern.begin(); next != spelling_.pattern.end(); ++next) {
    if (*next != '%') {
      *out++ = *next;
      continue;
    }
    switch (*++next) {
      case 'Y': out = write_year(out, date.year); break;
      case 'y': out = write_two_digits(out, divide_down<100>(date.year).second); break;
      case 'm': out = write_two_digits(out, date.civil.month); break;
      case 'd': out = write_two_digits(out, date.civil.day); break;
      case 'j': out = write_padded(out, date.civil.day_of_year, 3); break;
      case 'H': out = write_two_digits(out, time.second_of_day / 3600); break;
      case 'M': out = write_two_digits(out, time.second_of_day / 60 % 60); break;
      case 'S': out = write_two_digits(out, time.second_of_day % 60); break;
      case 'f': out = write_padded(out, time.nanos / 1000, 6); break;
      case 'z': out = offset ? write_offset(out, *offset, "") : out; break;
      default: *out++ = '%';
    }
  }
  return out;
}

char* TimeWriter::write_duration(char* out, int64_t ticks) const {
  const Parts time = split(ticks);
  out = std::copy_n(" days", 5, write_signed(out, time.days));
  if (grain_ == Grain::kDay) return out;
  out = std::copy_n(" +", time.days < 0 ? 2 : 1, out);
  return write_clock(out, time, grain_ == Grain::kMilli ? Grain::kMicro : grain_);
}

}  // namespace kote
