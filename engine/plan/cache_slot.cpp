#include "plan/cache_slot.h"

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

std::optional<Columns> CacheSlot::find(std::span<const ExprPtr> columns) const {
  const auto held = contents();
  if (!held) return std::nullopt;
  Columns rows{.num_rows = held->num_rows};
  for (const ExprPtr& column : columns) {
    const auto found = held->vectors.find(column->column);
    if (found == held->vectors.end()) return std::nullopt;
    rows.vectors.push_back(found->second);
  }
  return rows;
}

void CacheSlot::keep(std::span<const ExprPtr> columns, const Columns& rows) {
  if (!has_room_to_cache(0)) return;  // The rows are counted already.
  Contents contents{.num_rows = rows.num_rows, .vectors = {}};
  for (size_t i = 0; i < columns.size(); ++i)
    contents.vectors[columns[i]->column] = rows.vectors[i];
  replace(std::make_shared<const Contents>(std::move(contents)));
  allow_eviction(weak_from_this());
}

}  // namespace kote
