#include "plan/cache_slot.h"

#include <algorithm>
#include <array>

namespace kote {

std::shared_ptr<const CacheSlot::Contents> CacheSlot::contents() const {
  const std::scoped_lock lock(mutex_);
  return contents_;
}

void CacheSlot::replace(std::shared_ptr<const Contents> contents) {
  // The old contents are freed outside the lock: letting go of borrowed memory may take others.
  const std::scoped_lock lock(mutex_);
  contents_.swap(contents);
}

std::optional<HeldRows> CacheSlot::find_held(std::span<const ExprPtr> columns) const {
  const auto held = contents();
  if (!held) return std::nullopt;
  std::vector<size_t> places;
  for (const ExprPtr& column : columns) {
    const auto found = held->places.find(column->column);
    if (found == held->places.end()) return std::nullopt;
    places.push_back(found->second);
  }
  return columns_at(held->rows, places);
}

std::optional<Columns> CacheSlot::find(std::span<const ExprPtr> columns) const {
  std::optional<HeldRows> rows = find_held(columns);
  if (!rows || !std::holds_alternative<Columns>(*rows)) return std::nullopt;
  return std::get<Columns>(std::move(*rows));
}

void CacheSlot::fill(std::span<const ExprPtr> columns, HeldRows rows) {
  Contents contents{.places = {}, .rows = std::move(rows)};
  for (size_t i = 0; i < columns.size(); ++i) contents.places[columns[i]->column] = i;
  replace(std::make_shared<const Contents>(std::move(contents)));
}

void CacheSlot::keep(std::span<const ExprPtr> columns, const Columns& rows) {
  if (!has_room_to_cache(0)) return;  // The rows are counted already.
  fill(columns, rows);
  allow_eviction(weak_from_this());
}

void CacheSlot::keep(std::span<const ExprPtr> columns, const SpilledRows& rows) {
  // These take no memory, but disk space and descriptors, which no budget counts.
  struct Latest {
    std::mutex mutex;
    std::array<std::weak_ptr<CacheSlot>, 4> slots;
  };
  static auto* latest = new Latest;
  fill(columns, rows);
  std::unique_lock lock(latest->mutex);
  std::ranges::rotate(latest->slots, latest->slots.begin() + 1);
  const auto oldest = std::exchange(latest->slots.back(), weak_from_this()).lock();
  lock.unlock();
  if (oldest && oldest.get() != this) oldest->evict();
}

}  // namespace kote
