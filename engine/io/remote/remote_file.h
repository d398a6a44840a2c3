// Bytes behind a network. The engine says which it will need; a transport fetches them on threads
// of its own while the engine decodes those that have come.
#pragma once

#include <functional>
#include <map>

#include "io/remote/block.h"

namespace kote {

class Transport {
 public:
  virtual ~Transport() = default;
  /// Sees to it that each block is filled, from one version of the object, or failed.
  virtual void fetch(const std::vector<RemoteBlockPtr>& blocks) const = 0;
  /// Calls `is_ready`, which blocks briefly, until it is true. May throw to give up.
  virtual void wait(const std::function<bool()>& is_ready) const = 0;
};

class RemoteFile final : public ByteSource {
 public:
  RemoteFile(std::string name, size_t size, std::unique_ptr<const Transport> transport)
      : name_(std::move(name)), size_(size), transport_(std::move(transport)) {}
  RemoteFile(const RemoteFile&) = delete;
  RemoteFile& operator=(const RemoteFile&) = delete;
  ~RemoteFile() override;

  const std::string& name() const override { return name_; }
  size_t size() const override { return size_; }
  void read(size_t offset, size_t size, void* out) const override;
  /// Every request checks the version for itself.
  void verify() const override {}

  bool is_remote() const override { return true; }
  Owner expect(const std::vector<ByteRange>& ranges, size_t slack) const override;
  size_t at_hand(ByteRange range) const override;

  /// Takes bytes that came when the file was opened, before any are expected.
  Owner adopt(size_t offset, std::span<const uint8_t> bytes);

 private:
  struct Coverage {
    std::vector<RemoteBlockPtr> blocks;
    std::vector<ByteRange> gaps;
  };

  /// Needs the lock. `ranges` ascend and do not overlap.
  Coverage coverage_of(const std::vector<ByteRange>& ranges, bool counts_failed) const;
  /// Blocks that cover `ranges`. Those that are new have been asked for.
  std::vector<RemoteBlockPtr> gather(const std::vector<ByteRange>& ranges,
                                     bool counts_failed) const;

  std::string name_;
  size_t size_;
  std::unique_ptr<const Transport> transport_;
  /// By offset. No two overlap.
  mutable std::map<size_t, std::weak_ptr<RemoteBlock>> blocks_;
};

}  // namespace kote
