// MD5 (RFC 1321), SHA-1 and SHA-256 (FIPS 180-4), in hexadecimal.
#include <bit>
#include <cmath>

#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"

namespace kote::sql {
namespace {

using Block = std::array<uint32_t, 16>;

/// The three pad a message alike, and differ in byte order and in how a block is mixed in.
template <bool kIsBigEndian, size_t kWords, class Mix>
void append_digest(std::string& out, Text message, std::array<uint32_t, kWords> state, Mix mix) {
  const auto absorb = [&](const char* bytes) {
    auto block = load<Block>(bytes);
    for (uint32_t& word : block) word = kIsBigEndian ? __builtin_bswap32(word) : word;
    const std::array<uint32_t, kWords> mixed = mix(state, block);
    for (size_t i = 0; i < kWords; ++i) state[i] += mixed[i];
  };
  const uint64_t bits = kIsBigEndian ? __builtin_bswap64(8 * message.size()) : 8 * message.size();
  for (; message.size() >= sizeof(Block); message.remove_prefix(sizeof(Block))) absorb(&message[0]);
  std::array<char, 2 * sizeof(Block)> tail{};
  *std::ranges::copy(message, tail.begin()).out = '\x80';
  const size_t size = message.size() + sizeof(bits) < sizeof(Block) ? sizeof(Block) : tail.size();
  std::memcpy(&tail[size - sizeof(bits)], &bits, sizeof(bits));
  for (size_t at = 0; at < size; at += sizeof(Block)) absorb(&tail[at]);
  for (uint32_t word : state) {
    word = kIsBigEndian ? word : __builtin_bswap32(word);
    for (int shift = 28; shift >= 0; shift -= 4) out += "0123456789abcdef"[(word >> shift) & 0xF];
  }
}

uint32_t first_bits(double fraction) { return static_cast<uint32_t>(fraction * 0x1p32); }

std::array<uint32_t, 4> mix_md5(std::array<uint32_t, 4> state, const Block& block) {
  static const auto sines = [] {
    std::array<uint32_t, 64> all{};
    for (int i = 0; i < 64; ++i) all[i] = first_bits(std::fabs(std::sin(i + 1)));
    return all;
  }();
  constexpr std::array kTurns{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
#pragma GCC unroll 64
  for (size_t i = 0; i < 64; ++i) {
    const auto [a, b, c, d] = state;
    const std::array mixes{(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
    const std::array words{i, (5 * i) + 1, (3 * i) + 5, 7 * i};
    const uint32_t sum = a + mixes[i / 16] + sines[i] + block[words[i / 16] % 16];
    state = {d, b + std::rotl(sum, kTurns[(i / 16 * 4) + (i % 4)]), b, c};
  }
  return state;
}

std::array<uint32_t, 5> mix_sha1(std::array<uint32_t, 5> state, Block block) {
  constexpr std::array<uint32_t, 4> kAddends{0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};
  for (size_t i = 0; i < 80; ++i) {
    const auto back = [&](size_t steps) { return block[(i - steps) % 16]; };
    if (i >= 16) block[i % 16] = std::rotl(back(3) ^ back(8) ^ back(14) ^ back(16), 1);
    const auto [a, b, c, d, e] = state;
    const std::array mixes{(b & c) | (~b & d), b ^ c ^ d, (b & c) | (b & d) | (c & d), b ^ c ^ d};
    state = {std::rotl(a, 5) + mixes[i / 20] + e + kAddends[i / 20] + back(0), a, std::rotl(b, 30),
             c, d};
  }
  return state;
}

/// The first bits after the point of a root of each of the first primes.
template <size_t kCount>
std::array<uint32_t, kCount> roots_of_primes(double (*root)(double)) {
  std::array<uint32_t, kCount> roots{};
  for (size_t number = 2, found = 0; found < kCount; ++number) {
    size_t factor = 2;
    while (number % factor != 0) ++factor;
    if (factor == number)
      roots[found++] = first_bits(std::fmod(root(static_cast<double>(number)), 1));
  }
  return roots;
}

std::array<uint32_t, 8> mix_sha256(std::array<uint32_t, 8> state, Block block) {
  using std::rotr;
  static const auto addends = roots_of_primes<64>(std::cbrt);
  for (size_t i = 0; i < 64; ++i) {
    const auto back = [&](size_t steps) { return block[(i - steps) % 16]; };
    if (i >= 16) {
      block[i % 16] += (rotr(back(15), 7) ^ rotr(back(15), 18) ^ (back(15) >> 3)) + back(7) +
                       (rotr(back(2), 17) ^ rotr(back(2), 19) ^ (back(2) >> 10));
    }
    const auto [a, b, c, d, e, f, g, h] = state;
    const uint32_t first =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + addends[i] + back(0);
    const uint32_t second =
        (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    state = {first + second, a, b, c, d + first, e, f, g};
  }
  return state;
}

}  // namespace

void add_digests(ScalarTable& table) {
  table.add_rows("md5", kTotal, [](std::string& out, Text bytes) {
    append_digest<false, 4>(out, bytes, {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476}, mix_md5);
  });
  table.add_rows("sha1", kTotal, [](std::string& out, Text bytes) {
    append_digest<true, 5>(out, bytes, {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0},
                           mix_sha1);
  });
  table.add_rows("sha256", kTotal, [](std::string& out, Text bytes) {
    static const auto start = roots_of_primes<8>(std::sqrt);
    append_digest<true>(out, bytes, start, mix_sha256);
  });
}

}  // namespace kote::sql
