#include <algorithm>
#include <stdexcept>

#include "column/missing.h"
#include "expr/conversion/time_format.h"
#include "expr/conversion/time_text.h"
#include "expr/text/ascii.h"
#include "expr/text/unary.h"
#include "expr/time/calendar.h"
#include "expr/time/units.h"

namespace kote {
namespace {

struct TimeFields {
  uint32_t year = 1900;
  uint32_t month = 1;
  uint32_t day = 1;
  /// From 1, or 0 if the text has none.
  uint32_t day_of_year = 0;
  uint32_t hour = 0;
  uint32_t minute = 0;
  uint32_t second = 0;
  uint32_t nanosecond = 0;
  uint32_t fraction_digits = 0;
  std::optional<int32_t> offset = {};
};

/// Takes parts off the front of some text. Each method says whether its part was there.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  bool is_done() const { return next_ == end_; }

  bool skip(char byte) {
    if (is_done() || *next_ != byte) return false;
    ++next_;
    return true;
  }

  bool skip_blanks() {
    const char* start = next_;
    while (!is_done() && is_space(*next_)) ++next_;
    return next_ != start;
  }

  template <ptrdiff_t kCount>
  bool digits(uint32_t& value) {
    if (end_ - next_ < kCount) return false;
    uint32_t number = 0;
    bool are_digits = true;
    for (ptrdiff_t i = 0; i < kCount; ++i) {
      are_digits &= digit_at(i) <= 9;
      number = (number * 10) + digit_at(i);
    }
    if (!are_digits) return false;
    value = number;
    next_ += kCount;
    return true;
  }

  bool short_number(uint32_t& value) { return digits<2>(value) || digits<1>(value); }

  bool fraction(TimeFields& fields) {
    uint32_t count = 0;
    for (uint32_t weight = 100'000'000; !is_done() && digit_at(0) <= 9; weight /= 10, ++count) {
      fields.nanosecond += digit_at(0) * weight;
      ++next_;
    }
    fields.fraction_digits = count;
    return count > 0;
  }

  bool offset(TimeFields& fields, bool needs_minutes) {
    if (skip('Z')) return fields.offset = 0, true;
    const bool is_west = skip('-');
    uint32_t hours = 0;
    uint32_t minutes = 0;
    if (!(is_west || skip('+')) || !digits<2>(hours)) return false;
    const bool has_colon = skip(':');
    if (!digits<2>(minutes) && (has_colon || needs_minutes)) return false;
    fields.offset = static_cast<int32_t>((hours * 3600) + (minutes * 60)) * (is_west ? -1 : 1);
    return hours < 24 && minutes < 60;
  }

  /// The first `size` letters of one of `names`, in either case.
  bool name(std::span<const std::string_view> names, size_t size, uint32_t& index) {
    const std::string_view rest(next_, end_);
    const auto folded = [](char byte) { return byte | 0x20; };
    for (index = 0; index < names.size(); ++index) {
      const std::string_view wanted = names[index].substr(0, size);
      if (std::ranges::equal(rest.substr(0, wanted.size()), wanted, {}, folded, folded)) {
        next_ += wanted.size();
        return true;
      }
    }
    return false;
  }

 private:
  uint32_t digit_at(ptrdiff_t i) const { return static_cast<uint8_t>(next_[i] - '0'); }

  const char* next_;
  const char* end_;
};

bool scan_iso(TimeScanner text, TimeFields& fields) {
  if (!(text.digits<4>(fields.year) && text.skip('-') && text.short_number(fields.month) &&
        text.skip('-') && text.short_number(fields.day))) {
    return false;
  }
  if (text.is_done()) return true;
  if (!((text.skip(' ') || text.skip('T')) && text.short_number(fields.hour) && text.skip(':') &&
        text.short_number(fields.minute))) {
    return false;
  }
  if (text.skip(':') &&
      (!text.short_number(fields.second) || (text.skip('.') && !text.fraction(fields)))) {
    return false;
  }
  if (text.is_done()) return true;
  text.skip(' ');
  return text.offset(fields, false) && text.is_done();
}

/// The fields that a directive sets, as one letter each.
std::string_view fields_set_by(char letter) {
  switch (letter) {
    case 'Y':
    case 'y': return "Y";
    case 'm':
    case 'b':
    case 'B': return "m";
    case 'd':
    case 'e': return "d";
    case 'j': return "md";
    case 'H':
    case 'I': return "H";
    case 'M': return "M";
    case 'S': return "S";
    case 'f':
    case 'g':
    case 'n': return "f";
    case 'z': return "z";
    default: return {};
  }
}

class TimeParser {
 public:
  explicit TimeParser(TimeParsing parsing) : rule_(std::move(parsing)) {
    if (rule_.type.kind != Kind::kTimestamp && rule_.type.kind != Kind::kDate) {
      fail("text cannot be parsed as a time of ", rule_.type);
    }
    if (rule_.format) steps_ = steps_of(*rule_.format, "YymbBdejaAHIpMSfgnz");
    std::string seen;
    for (const FormatStep& step : steps_) {
      const std::string_view fields = step.is_directive ? fields_set_by(step.letter) : "";
      if (seen.find_first_of(fields) != std::string::npos) {
        fail<std::invalid_argument>("the format gives one field twice");
      }
      seen += fields;
      has_short_clock_ |= step.is_directive && step.letter == 'I';
    }
  }

  Vector operator()(const Vector& texts) const {
    if (rule_.type.kind == Kind::kDate) return parse_all<int32_t, 1>(texts);
    switch (rule_.type.unit) {
      case TimeUnit::kSecond: return parse_all<int64_t, 1>(texts);
      case TimeUnit::kMilli: return parse_all<int64_t, 1000>(texts);
      case TimeUnit::kMicro: return parse_all<int64_t, 1'000'000>(texts);
      default: return parse_all<int64_t, kNanosPerSecond>(texts);
    }
  }

 private:
  template <class Out, int64_t kPerSecond>
  Vector parse_all(const Vector& texts) const {
    const Buffer is_bad = Buffer::allocate(texts.size());
    uint8_t* next_flag = is_bad.as();
    const Vector times = text::map_strings<Out>(rule_.type, texts, [&](const StringRef& string) {
      TimeFields fields;
      int64_t seconds = 0;
      int64_t ticks = 0;
      bool is_good = read(string.view(), fields, seconds);
      if constexpr (sizeof(Out) == 4) {
        ticks = floor_divide(seconds, kSecondsPerDay);
      } else {
        const __int128_t wide = (__int128_t{seconds} * kPerSecond) +
                                (fields.nanosecond / (kNanosPerSecond / kPerSecond));
        ticks = static_cast<int64_t>(wide);
        is_good &= ticks == wide && ticks != kNaT;
      }
      *next_flag++ = is_good ? 0 : 1;
      return ticks;
    });
    const bool has_bad = any_flag(is_bad.as(), texts.size());
    return has_bad ? mark_missing(times, is_bad) : times;
  }

  [[gnu::noinline, gnu::flatten]] bool read(std::string_view text, TimeFields& fields,
                                            int64_t& seconds) const {
    const TimeScanner scanner(rule_.is_lenient ? trimmed(text) : text);
    if (!(rule_.format ? scan_format(scanner, fields) : scan_iso(scanner, fields))) return false;
    if (!is_valid(fields)) return false;
    const int64_t days =
        days_since_1970(static_cast<int32_t>(fields.year), fields.month, fields.day) +
        std::max<int64_t>(fields.day_of_year, 1) - 1;
    seconds = (days * kSecondsPerDay) + (fields.hour * 3600) + (fields.minute * 60) + fields.second;
    if (rule_.offsets != Offsets::kIgnore) seconds -= fields.offset.value_or(0);
    return true;
  }

  bool is_valid(const TimeFields& fields) const {
    if (rule_.offsets == Offsets::kRefuse && fields.offset) return false;
    if (rule_.offsets == Offsets::kRequire && fields.offset != rule_.required_offset) return false;
    if (!rule_.is_lenient && (fields.year == 0 || fields.fraction_digits > most_digits_)) {
      return false;
    }
    return is_valid_date(fields.year, fields.month, fields.day) && fields.hour < 24 &&
           fields.minute < 60 && fields.second < 60 &&
           fields.day_of_year <= (is_leap_year(fields.year) ? 366U : 365U);
  }

  bool scan_format(TimeScanner text, TimeFields& fields) const {
    uint32_t half_of_day = 0;
    for (const FormatStep& step : steps_) {
      if (step.is_directive) {
        if (!scan_directive(step.letter, text, fields, half_of_day)) return false;
      } else if (!text.skip(step.letter)) {
        return false;
      } else if (step.letter == ' ' && !is_before_space(step)) {
        text.skip_blanks();
      }
    }
    if (has_short_clock_) fields.hour = (fields.hour % 12) + (12 * half_of_day);
    return text.is_done();
  }

  bool is_before_space(const FormatStep& step) const {
    return &step != &steps_.back() && (&step + 1)->letter == ' ';
  }

  bool scan_directive(char letter, TimeScanner& text, TimeFields& fields,
                      uint32_t& half_of_day) const {
    const size_t name_size = letter == 'a' || letter == 'b' ? kAbbreviatedSize : SIZE_MAX;
    uint32_t weekday = 0;
    switch (letter) {
      case 'Y': return text.digits<4>(fields.year);
      case 'y':
        if (!text.digits<2>(fields.year)) return false;
        fields.year += fields.year < 69 ? 2000 : 1900;
        return true;
      case 'm': return text.short_number(fields.month);
      case 'b':
      case 'B':
        if (!text.name(kMonthNames, name_size, fields.month)) return false;
        ++fields.month;
        return true;
      case 'e': text.skip(' '); [[fallthrough]];
      case 'd': return text.short_number(fields.day);
      case 'j':
        return (text.digits<3>(fields.day_of_year) || text.short_number(fields.day_of_year)) &&
               fields.day_of_year > 0;
      case 'a':
      case 'A': return text.name(kWeekdayNames, name_size, weekday);
      case 'H': return text.short_number(fields.hour);
      case 'I': return text.short_number(fields.hour) && fields.hour >= 1 && fields.hour <= 12;
      case 'p': return text.name(kHalvesOfDay, name_size, half_of_day);
      case 'M': return text.short_number(fields.minute);
      case 'S': return text.short_number(fields.second);
      case 'z': return text.offset(fields, !rule_.is_lenient);
      default: return text.fraction(fields);
    }
  }

  static uint32_t digits_held_by(TimeUnit unit) {
    return unit == TimeUnit::kNano    ? 9
           : unit == TimeUnit::kMicro ? 6
           : unit == TimeUnit::kMilli ? 3
                                      : 0;
  }

  TimeParsing rule_;
  uint32_t most_digits_ = digits_held_by(rule_.type.unit);
  std::vector<FormatStep> steps_;
  bool has_short_clock_ = false;
};

}  // namespace

FunctionPtr time_parser(const TimeParsing& parsing) {
  return text::unary(join_text("parse_time[", text::shown(parsing.format.value_or("ISO")), ']'),
                     parsing.type, TimeParser(parsing), text::Answers::kSometimes);
}

}  // namespace kote
