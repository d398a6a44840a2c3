#pragma once

#include "column/vector.h"
#include "io/csv_output/csv_format.h"

namespace kote {

/// The smallest unit that some time has a part of.
enum class Grain : uint8_t { kDay, kSecond, kMilli, kMicro, kNano };

/// Of timestamps or durations, in any encoding.
Grain grain_of(const Vector& times);

/// Each writer returns the end of its text.
class TimeWriter {
 public:
  /// `grain` is that of the run of rows. Days have no `unit`.
  TimeWriter(const TimeSpelling& spelling, TimeUnit unit, Grain grain)
      : spelling_(spelling), unit_(unit), grain_(grain) {}

  /// Room that a writer needs.
  size_t max_bytes() const { return 96 + (8 * spelling_.pattern.size()); }

  /// A date or a local time, and for a time with a zone the same instant in UTC.
  char* write_time(char* out, int64_t ticks, std::optional<int64_t> utc_ticks) const;
  /// As in "-1 days +23:59:59.500000".
  char* write_duration(char* out, int64_t ticks) const;

 private:
  struct Parts;

  Parts split(int64_t ticks) const;
  char* write_clock(char* out, const Parts& time, Grain grain) const;
  char* write_year(char* out, int64_t year) const;
  char* write_pattern(char* out, const Parts& time, std::optional<int64_t> offset) const;

  const TimeSpelling& spelling_;
  TimeUnit unit_;
  Grain grain_;
};

}  // namespace kote
