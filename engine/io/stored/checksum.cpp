#include "io/stored/checksum.h"

#include <array>
#include <bit>

#include "column/buffer.h"

namespace kote::stored {
namespace {

constexpr uint64_t kPrime1 = 0x9E3779B185EBCA87;
constexpr uint64_t kPrime2 = 0xC2B2AE3D27D4EB4F;
constexpr uint64_t kPrime3 = 0x165667B19E3779F9;
constexpr uint64_t kPrime4 = 0x85EBCA77C2B2AE63;
constexpr uint64_t kPrime5 = 0x27D4EB2F165667C5;

uint64_t absorbed(uint64_t lane, uint64_t word) {
  return std::rotl(lane + (word * kPrime2), 31) * kPrime1;
}

}  // namespace

uint64_t checksum(std::span<const uint8_t> bytes) {
  const uint8_t* next = bytes.data();
  const uint8_t* const end = next + bytes.size();
  uint64_t sum = kPrime5;
  if (bytes.size() >= 32) {
    std::array<uint64_t, 4> lanes{kPrime1 + kPrime2, kPrime2, 0, -kPrime1};
    for (; end - next >= 32; next += 32) {
      for (size_t i = 0; i < 4; ++i) lanes[i] = absorbed(lanes[i], load<uint64_t>(next + (8 * i)));
    }
    sum = std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) +
          std::rotl(lanes[3], 18);
    for (const uint64_t lane : lanes) sum = ((sum ^ absorbed(0, lane)) * kPrime1) + kPrime4;
  }
  sum += bytes.size();
  for (; end - next >= 8; next += 8)
    sum = (std::rotl(sum ^ absorbed(0, load<uint64_t>(next)), 27) * kPrime1) + kPrime4;
  for (; end - next >= 4; next += 4)
    sum = (std::rotl(sum ^ (load<uint32_t>(next) * kPrime1), 23) * kPrime2) + kPrime3;
  for (; next != end; ++next) sum = std::rotl(sum ^ (*next * kPrime5), 11) * kPrime1;
  sum = (sum ^ (sum >> 33)) * kPrime2;
  sum = (sum ^ (sum >> 29)) * kPrime3;
  return sum ^ (sum >> 32);
}

}  // namespace kote::stored
