#include "sources/remote_files.h"

#include <optional>

#include "column/stopping.h"
#include "gil.h"
#include "runs/user_calls.h"
#include "sources/files.h"

namespace kote::python {
namespace {

std::span<const uint8_t> span_of_bytes(const nb::bytes& bytes) {
  return {static_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

/// A block, for the Python thread that fetches it. Its methods keep the GIL, so that such a thread
/// is never ended inside one when the interpreter exits.
class RangeRequest {
 public:
  explicit RangeRequest(const RemoteBlockPtr& block) : block_(block), rest_(block->range()) {}
  RangeRequest(RangeRequest&&) = default;
  RangeRequest& operator=(RangeRequest&&) = delete;
  RangeRequest(const RangeRequest&) = delete;
  RangeRequest& operator=(const RangeRequest&) = delete;
  ~RangeRequest() { fail_with("a request was interrupted"); }

  ByteRange rest() const { return rest_; }
  bool is_wanted() const { return rest_.size != 0 && !block_.expired(); }

  void append(const nb::bytes& bytes) {
    if (bytes.size() > rest_.size) fail("a request is given too many bytes");
    if (const RemoteBlockPtr block = block_.lock()) block->append(span_of_bytes(bytes));
    rest_ = {rest_.offset + bytes.size(), rest_.size - bytes.size()};
  }
  void fail_with(std::string message) {
    if (const RemoteBlockPtr block = block_.lock()) block->fail_with(std::move(message));
  }

 private:
  std::weak_ptr<RemoteBlock> block_;
  ByteRange rest_;
};

class PythonTransport final : public Transport {
 public:
  explicit PythonTransport(nb::object start)
      : start_(start.ptr()), owner_(keep_alive(std::move(start))) {}

  void fetch(const std::vector<RemoteBlockPtr>& blocks) const override {
    const WithGil gil;
    nb::list requests;
    try {
      for (const RemoteBlockPtr& block : blocks) requests.append(RangeRequest(block));
      start_(requests);
    } catch (...) {
      // A traceback may keep the requests alive, and other threads may be waiting for them.
      for (const RemoteBlockPtr& block : blocks) block->fail_with("a request was interrupted");
      throw;
    }
  }

  void wait(const std::function<bool()>& is_ready) const override {
    std::optional<WithoutGil> no_gil;
    if (PyGILState_Check() != 0) no_gil.emplace();
    while (!is_ready()) {
      if (!check_current_run()) check_signals();
    }
  }

 private:
  nb::handle start_;
  Owner owner_;
};

RemoteFileHandle open_remote_file(const nb::str& name, size_t size, nb::object start,
                                  const nb::bytes& tail) {
  auto file = std::make_shared<RemoteFile>(printable(name), size,
                                           std::make_unique<PythonTransport>(std::move(start)));
  Owner held = file->adopt(size - tail.size(), span_of_bytes(tail));
  return {std::move(file), std::move(held)};
}

}  // namespace

void bind_remote_files(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<RangeRequest>(module, "RangeRequest")
      .def_prop_ro("start", [](const RangeRequest& request) { return request.rest().offset; })
      .def_prop_ro("stop", [](const RangeRequest& request) { return request.rest().end(); })
      .def_prop_ro("is_wanted", &RangeRequest::is_wanted)
      .def("append", &RangeRequest::append, "data"_a)
      .def(
          "fail",
          [](RangeRequest& request, const nb::str& why) { request.fail_with(printable(why)); },
          "why"_a);

  nb::class_<RemoteFileHandle>(module, "RemoteFile")
      .def(nb::new_(&open_remote_file), "name"_a, "size"_a, "start"_a, "tail"_a)
      .def_prop_ro("size", [](const RemoteFileHandle& handle) { return handle.file->size(); })
      .def("verify", [](const RemoteFileHandle& handle) { handle.file->verify(); })
      .def(
          "read",
          [](const RemoteFileHandle& handle, size_t offset, size_t size) {
            return read_bytes(*handle.file, offset, size);
          },
          "offset"_a, "size"_a)
      .def(
          "expect",
          [](RemoteFileHandle& handle, size_t offset, size_t size) {
            handle.held = handle.file->expect({{offset, size}}, 0);
          },
          "offset"_a, "size"_a);
}

}  // namespace kote::python
