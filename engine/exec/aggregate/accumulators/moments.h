#pragma once

namespace kote {

/// Welford's running moments, measured from the first value so that a large offset that all
/// values share costs no precision.
struct Moments {
  double origin;
  double count;
  double mean;
  double squares;

  /// Returns the value's distance from the earlier mean.
  double add(double value) {
    if (count == 0) origin = value;
    const double distance = (value - origin) - mean;
    count += 1;
    mean += distance / count;
    squares += distance * ((value - origin) - mean);
    return distance;
  }

  /// Between the means.
  double distance_to(const Moments& other) const {
    return (other.origin - origin) + (other.mean - mean);
  }

  void merge(const Moments& other) {
    if (other.count == 0) return;
    if (count == 0) return void(*this = other);
    const double distance = distance_to(other);
    const double share = other.count / (count + other.count);
    squares += other.squares + (distance * distance * count * share);
    mean += distance * share;
    count += other.count;
  }
};

}  // namespace kote
