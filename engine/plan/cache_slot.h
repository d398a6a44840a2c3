#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "column/memory_budget.h"
#include "expr/expr.h"
#include "plan/held_rows.h"

namespace kote {

/// Where a Cache node keeps its rows between runs. Its state changes speed, never results.
class CacheSlot final : public Evictable, public std::enable_shared_from_this<CacheSlot> {
 public:
  explicit CacheSlot(bool fills_whole = false) : fills_whole_(fills_whole) {}

  /// Whether even the first run should keep every column.
  bool fills_whole() const { return fills_whole_; }
  /// Nothing unless all of `columns` are held in memory.
  std::optional<Columns> find(std::span<const ExprPtr> columns) const;
  /// The same, in memory or on disk.
  std::optional<HeldRows> find_held(std::span<const ExprPtr> columns) const;
  /// Replaces what is held, if the budget has room.
  void keep(std::span<const ExprPtr> columns, const Columns& rows);
  /// Replaces what is held. Only the latest few slots keep rows on disk.
  void keep(std::span<const ExprPtr> columns, const SpilledRows& rows);
  bool is_filled() const { return contents() != nullptr; }
  void evict() override { replace(nullptr); }

  /// Whether a run has needed these rows before.
  bool was_used() const { return was_used_; }
  void mark_used() { was_used_ = true; }

 private:
  struct Contents {
    std::unordered_map<ColumnId, size_t> places;
    HeldRows rows;
  };

  std::shared_ptr<const Contents> contents() const;
  void replace(std::shared_ptr<const Contents> contents);
  void fill(std::span<const ExprPtr> columns, HeldRows rows);

  bool fills_whole_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Contents> contents_;
  std::atomic<bool> was_used_ = false;
};

}  // namespace kote
