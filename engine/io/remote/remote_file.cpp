#include "io/remote/remote_file.h"

#include <algorithm>

#include "column/error.h"

namespace kote {
namespace {

/// A longer range is shared out among connections.
constexpr size_t kMaxRequestBytes = size_t{4} << 20;
constexpr std::chrono::milliseconds kPatience{50};

/// In order, with overlaps joined, and the narrowest gaps bridged for as long as `slack` lasts.
std::vector<ByteRange> merged(std::vector<ByteRange> ranges, size_t slack) {
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  std::vector<std::pair<size_t, size_t>> gaps;
  for (size_t index = 0, end = 0; index < ranges.size(); ++index) {
    if (index > 0) gaps.emplace_back(std::max(ranges[index].offset, end) - end, index);
    end = std::max(end, ranges[index].end());
  }
  std::ranges::sort(gaps);
  std::vector<bool> joins_previous(ranges.size());
  for (const auto& [width, index] : gaps) {
    if (width > slack) break;
    slack -= width;
    joins_previous[index] = true;
  }
  std::vector<ByteRange> joined;
  for (size_t index = 0; index < ranges.size(); ++index) {
    if (!joins_previous[index]) joined.push_back(ranges[index]);
    joined.back().size = std::max(joined.back().end(), ranges[index].end()) - joined.back().offset;
  }
  return joined;
}

std::vector<RemoteBlockPtr> blocks_for(const std::vector<ByteRange>& gaps) {
  std::vector<RemoteBlockPtr> blocks;
  for (const ByteRange& gap : gaps) {
    const size_t count = (gap.size + kMaxRequestBytes - 1) / kMaxRequestBytes;
    const size_t step = (gap.size + count - 1) / count;
    for (size_t at = gap.offset; at < gap.end(); at += step)
      blocks.push_back(
          std::make_shared<RemoteBlock>(ByteRange{at, std::min(step, gap.end() - at)}));
  }
  return blocks;
}

}  // namespace

RemoteFile::~RemoteFile() {
  const auto lock = lock_blocks();
  for (const auto& [offset, known] : blocks_) {
    if (const RemoteBlockPtr block = known.lock()) block->stop_keeping();
  }
}

RemoteFile::Coverage RemoteFile::coverage_of(const std::vector<ByteRange>& ranges,
                                             bool counts_failed) const {
  Coverage coverage;
  for (const ByteRange& range : ranges) {
    size_t at = range.offset;
    auto next = blocks_.upper_bound(at);
    if (next != blocks_.begin()) --next;
    while (next != blocks_.end() && next->first < range.end()) {
      RemoteBlockPtr block = next->second.lock();
      if (!block || block->is_orphan() || (block->has_failed() && !counts_failed)) {
        next = blocks_.erase(next);
        continue;
      }
      ++next;
      const ByteRange held = block->range();
      if (held.end() <= at) continue;
      if (held.offset > at) coverage.gaps.push_back({at, held.offset - at});
      at = held.end();
      coverage.blocks.push_back(std::move(block));
    }
    if (at < range.end()) coverage.gaps.push_back({at, range.end() - at});
  }
  return coverage;
}

std::vector<RemoteBlockPtr> RemoteFile::gather(const std::vector<ByteRange>& ranges,
                                               bool counts_failed) const {
  auto lock = lock_blocks();
  while (true) {
    Coverage coverage = coverage_of(ranges, counts_failed);
    if (coverage.gaps.empty()) return std::move(coverage.blocks);
    lock.unlock();
    const std::vector<RemoteBlockPtr> added = blocks_for(coverage.gaps);
    lock.lock();
    // Another thread may have asked for some of them meanwhile.
    if (!coverage_of(coverage.gaps, counts_failed).blocks.empty()) continue;
    for (const RemoteBlockPtr& block : added) blocks_[block->range().offset] = block;
    lock.unlock();
    transport_->fetch(added);
    coverage.blocks.insert(coverage.blocks.end(), added.begin(), added.end());
    return std::move(coverage.blocks);
  }
}

Owner RemoteFile::expect(const std::vector<ByteRange>& ranges, size_t slack) const {
  std::vector<ByteRange> inside;
  for (const ByteRange& range : ranges) {
    if (range.offset < size_ && range.size != 0)
      inside.push_back({range.offset, std::min(range.size, size_ - range.offset)});
  }
  // Gaps are bridged between the missing bytes only, and not on the way to those that are here.
  const std::vector<ByteRange> wanted = merged(std::move(inside), 0);
  auto lock = lock_blocks();
  auto [held, gaps] = coverage_of(wanted, false);
  lock.unlock();
  for (RemoteBlockPtr& block : gather(merged(std::move(gaps), slack), false))
    held.push_back(std::move(block));
  return std::make_shared<std::vector<RemoteBlockPtr>>(std::move(held));
}

size_t RemoteFile::at_hand(ByteRange range) const {
  const auto lock = lock_blocks();
  const std::vector<ByteRange> gaps = coverage_of({range}, true).gaps;
  return gaps.empty() ? range.size : gaps.front().offset - range.offset;
}

void RemoteFile::read(size_t offset, size_t size, void* out) const {
  if (!contains({offset, size})) fail<SourceError>(name_, " ends before byte ", offset + size);
  if (size == 0) return;
  for (const RemoteBlockPtr& block : gather({{offset, size}}, true)) {
    const size_t begin = std::max(offset, block->range().offset);
    const size_t end = std::min(offset + size, block->range().end());
    const uint8_t* bytes = nullptr;
    transport_->wait([&] {
      bytes = block->bytes_until(end, kPatience);
      return bytes != nullptr;
    });
    std::copy_n(bytes + (begin - block->range().offset), end - begin,
                static_cast<uint8_t*>(out) + (begin - offset));
  }
}

Owner RemoteFile::adopt(size_t offset, std::span<const uint8_t> bytes) {
  if (!contains({offset, bytes.size()})) fail("adopted bytes lie outside ", name_);
  if (bytes.empty()) return nullptr;
  const auto block = std::make_shared<RemoteBlock>(ByteRange{offset, bytes.size()});
  block->append(bytes);
  const auto lock = lock_blocks();
  if (!blocks_.empty()) fail("bytes are adopted too late by ", name_);
  blocks_[offset] = block;
  return block;
}

}  // namespace kote
