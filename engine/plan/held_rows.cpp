#include "plan/held_rows.h"

namespace kote {

HeldRows columns_at(const HeldRows& rows, std::span<const size_t> places) {
  const auto picked = [&]<class T>(const std::vector<T>& all) {
    std::vector<T> some;
    some.reserve(places.size());
    for (const size_t place : places) some.push_back(all[place]);
    return some;
  };
  if (const auto* whole = std::get_if<Columns>(&rows))
    return Columns{whole->num_rows, picked(whole->vectors)};
  const auto& spilled = std::get<SpilledRows>(rows);
  return SpilledRows{spilled.table, picked(spilled.fields), spilled.rows};
}

}  // namespace kote
