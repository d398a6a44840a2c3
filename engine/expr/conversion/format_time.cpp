#include <algorithm>
#include <charconv>

#include "column/missing.h"
#include "column/text_arena.h"
#include "expr/conversion/digits.h"
#include "expr/conversion/time_format.h"
#include "expr/conversion/time_text.h"
#include "expr/text/unary.h"
#include "expr/time/calendar.h"
#include "expr/time/units.h"

namespace kote {
namespace {

constexpr std::string_view kClockLetters = "HIpMSfgn";
/// No directive writes more: the year of the last int64 second has 12 digits.
constexpr size_t kWidestDirective = 16;

struct Moment {
  Moment(int64_t days, int64_t nanos_of_day)
      : date(days),
        second(nanos_of_day / kNanosPerSecond),
        nanosecond(nanos_of_day % kNanosPerSecond) {}

  AnyDate date;
  int64_t second;
  int64_t nanosecond;
};

char* write_number(char* out, int64_t value, int width, char fill = '0') {
  if (width == 2 && fill == '0') return write_two_digits(out, static_cast<uint32_t>(value));
  for (int64_t bound = 10; value >= 0 && width > 1; --width, bound *= 10) {
    if (value < bound) *out++ = fill;
  }
  return std::to_chars(out, out + kWidestDirective, value).ptr;
}

char* write_directive(char* out, const FormatStep& step, const Moment& time) {
  const CivilDate& date = time.date.civil;
  const auto number = [&](int64_t value, int width) {
    return write_number(out, value, step.is_padded ? width : 1, step.letter == 'e' ? ' ' : '0');
  };
  const auto name = [&](std::string_view whole, size_t size = SIZE_MAX) {
    return std::ranges::copy(whole.substr(0, size), out).out;
  };
  const uint32_t since_sunday = (date.day_of_week + 1) % 7;
  switch (step.letter) {
    case 'Y': return number(time.date.year, 4);
    case 'y': return number(((date.year % 100) + 100) % 100, 2);
    case 'G':
      return number(time.date.year - date.year + thursday_of_week(time.date.day_of_era).year, 4);
    case 'm': return number(date.month, 2);
    case 'b': return name(kMonthNames[date.month - 1], kAbbreviatedSize);
    case 'B': return name(kMonthNames[date.month - 1]);
    case 'd':
    case 'e': return number(date.day, 2);
    case 'j': return number(date.day_of_year, 3);
    case 'a': return name(kWeekdayNames[date.day_of_week], kAbbreviatedSize);
    case 'A': return name(kWeekdayNames[date.day_of_week]);
    case 'u': return number(date.day_of_week + 1, 1);
    case 'w': return number(since_sunday, 1);
    case 'U': return number((date.day_of_year + 6 - since_sunday) / 7, 2);
    case 'W': return number((date.day_of_year + 6 - date.day_of_week) / 7, 2);
    case 'V': return number((thursday_of_week(time.date.day_of_era).day_of_year + 6) / 7, 2);
    case 'H': return number(time.second / 3600, 2);
    case 'I': return number((((time.second / 3600) + 11) % 12) + 1, 2);
    case 'p': return name(kHalvesOfDay[time.second / 43'200]);
    case 'M': return number(time.second / 60 % 60, 2);
    case 'S': return number(time.second % 60, 2);
    case 'g': return number(time.nanosecond / 1'000'000, 3);
    case 'f': return number(time.nanosecond / 1000, 6);
    default: return number(time.nanosecond, 9);
  }
}

class TimeFormatter {
 public:
  explicit TimeFormatter(const std::string& format)
      : steps_(steps_of(format, join_text("YyGmbBdejaAuwUWV", kClockLetters))),
        shows_clock_(std::ranges::any_of(steps_, [](const FormatStep& step) {
          return step.is_directive && kClockLetters.find(step.letter) != std::string_view::npos;
        })) {}

  Vector operator()(Arguments in, const Type& type) const {
    const Vector& times = in[0];
    const bool is_date = times.type().kind == Kind::kDate;
    const int64_t tick = is_date ? kNanosPerDay : nanos_per_tick(times.type().unit);
    const int64_t per_day = kNanosPerDay / tick;
    const Buffer texts = Buffer::of<StringRef>(times.size());
    const Buffer scratch = Buffer::allocate(steps_.size() * kWidestDirective);
    TextArena arena;
    const auto write = [&](const Moment& time) {
      char* out = scratch.as<char>();
      for (const FormatStep& step : steps_) {
        out =
            step.is_directive ? write_directive(out, step, time) : std::fill_n(out, 1, step.letter);
      }
      return arena.keep(StringRef::from_padded(scratch.as<char>(), out - scratch.as<char>()));
    };
    // Days repeat, so text that shows no clock is remembered by its day.
    std::vector<Remembered> known(shows_clock_ ? 0 : kRememberedDays);
    for (size_t row = 0; row < times.size(); ++row) {
      const int64_t ticks = is_date ? times.data<int32_t>()[row] : times.data<int64_t>()[row];
      const int64_t day = floor_divide(ticks, per_day);
      if (shows_clock_) {
        texts.as<StringRef>()[row] = write(Moment(day, floor_modulo(ticks, per_day) * tick));
        continue;
      }
      Remembered& entry = known[static_cast<size_t>(day) % kRememberedDays];
      if (entry.day != day) entry = {day, write(Moment(day, 0))};
      texts.as<StringRef>()[row] = entry.text;
    }
    return Vector::flat(type, times.size(), texts, missing_flags(times), arena.owner());
  }

 private:
  static constexpr size_t kRememberedDays = 2048;

  struct Remembered {
    int64_t day = kNaT;
    StringRef text = {};
  };

  std::vector<FormatStep> steps_;
  bool shows_clock_;
};

}  // namespace

FunctionPtr time_formatter(const std::string& format) {
  return std::make_shared<const Function>(Function{
      .name = join_text("format_time[", text::shown(format), ']'),
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = types.size() == 1 &&
                              (types[0].kind == Kind::kTimestamp || types[0].kind == Kind::kDate);
            return fits ? std::optional(kTextType) : std::nullopt;
          },
      .kernel = TimeFormatter(format),
      .reads_masks = true,
  });
}

}  // namespace kote
