#include "io/stored/row_source.h"

#include "column/gather.h"
#include "exec/row_table.h"
#include "io/stored/value_bounds.h"

namespace kote::stored {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;
constexpr size_t kHashedRows = 8192;

class FixedSource final : public RowSource {
 public:
  explicit FixedSource(TablePtr table) : table_(std::move(table)) {}
  size_t size() const override { return table_->num_rows(); }
  TablePtr table(size_t /*num_rows*/) const override { return table_; }

 private:
  TablePtr table_;
};

uint32_t short_hash(const Buffer& hashes, size_t row) {
  return static_cast<uint32_t>(hashes.as<uint64_t>()[row] >> 32);
}

bool may_overlap(const Bounds& a, const Bounds& b) {
  if (!a.may_be_present || !b.may_be_present) return false;
  return !a.range || !b.range || (a.range->min <= b.range->max && b.range->min <= a.range->max);
}

}  // namespace

KeyProbe::KeyProbe(std::vector<size_t> key_fields, std::span<const Vector> keys)
    : fields(std::move(key_fields)), bounds(bounds_of_values(keys.front())) {
  const Buffer all = hash_rows(keys);
  for (size_t row = 0; row < keys.front().size(); ++row) {
    if (std::ranges::none_of(keys, [&](const Vector& key) { return key.is_missing(row); }))
      hashes.push_back(short_hash(all, row));
  }
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
}

void RowSource::KeyIndex::add_rows(const Table& table, std::span<const size_t> fields) {
  if (table.num_rows() >= kNoRow) fail<OutOfMemory>("a key has too many rows to be indexed");
  size_t bytes_read = 0;
  for (size_t part = 0; part < table.parts().size(); ++part) {
    while (links.size() < table.parts()[part].end) {
      const RowRange rows{links.size(),
                          std::min(links.size() + kHashedRows, table.parts()[part].end)};
      std::vector<Vector> keys;
      keys.reserve(fields.size());
      for (const size_t field : fields)
        keys.push_back(flatten(table.open(part, field, bytes_read)->read(rows, nullptr)));
      const Buffer hashes = hash_rows(keys);
      Link* added = links.extend(rows.size());
      for (size_t row = 0; row < rows.size(); ++row) added[row].hash = short_hash(hashes, row);
    }
  }
  if (links.size() > num_slots) {
    const size_t wanted = std::bit_ceil(links.size());
    lasts = Buffer::of<uint32_t>(wanted);
    std::fill_n(lasts.as<uint32_t>(), wanted, kNoRow);
    num_slots = wanted;
    num_linked = 0;
  }
  while (num_linked < links.size()) link(num_linked++);
}

void RowSource::KeyIndex::link(size_t row) {
  uint32_t& last = lasts.as<uint32_t>()[links[row].hash & (num_slots - 1)];
  links[row].earlier = std::exchange(last, static_cast<uint32_t>(row));
}

std::vector<int64_t> RowSource::rows_like(const KeyProbe& probe) {
  if (size() == 0 || probe.hashes.empty()) return {};
  KeyIndex& index = indexes_[probe.fields];
  if (!index.bounds) {
    // A source that grows has no statistics.
    const TablePtr all = table(size());
    Bounds bounds{.may_be_present = false};
    for (size_t part = 0; part < all->parts().size(); ++part)
      bounds = bounds_of_both(std::move(bounds), all->bounds(part, probe.fields.front()));
    index.bounds = std::move(bounds);
  }
  if (!may_overlap(*index.bounds, probe.bounds)) return {};
  if (index.num_linked < size()) index.add_rows(*table(size()), probe.fields);
  std::vector<int64_t> found;
  for (const uint32_t hash : probe.hashes) {
    uint32_t row = index.lasts.as<uint32_t>()[hash & (index.num_slots - 1)];
    for (; row != kNoRow; row = index.links[row].earlier) {
      if (index.links[row].hash == hash) found.push_back(row);
    }
  }
  return found;
}

std::shared_ptr<RowSource> fixed_source(TablePtr table) {
  return std::make_shared<FixedSource>(std::move(table));
}

}  // namespace kote::stored
