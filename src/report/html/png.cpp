#include "report/html/png.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <string_view>

namespace ensign::html {
namespace {

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
          static_cast<char>(value)};
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

std::string deflated(const std::string& bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  std::string packed(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  packed.resize(
      libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
  return packed;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    unsigned group = 0;
    for (std::size_t byte = 0; byte < 3; ++byte) {
      group = group << 8U | (byte < count ? static_cast<unsigned char>(bytes[at + byte]) : 0U);
    }
    for (std::size_t digit = 0; digit < 4; ++digit) {
      text += digit <= count ? digits[(group >> (18 - 6 * digit)) & 0x3fU] : '=';
    }
  }
  return text;
}

}  // namespace

std::string png_url(const std::vector<std::uint8_t>& pixels, std::size_t columns,
                    const std::vector<Rgb>& palette) {
  const std::size_t rows = pixels.size() / columns;
  std::string scanlines;
  for (std::size_t at = 0; at < rows * columns; ++at) {
    if (at % columns == 0) scanlines += '\0';  // no filter
    scanlines += static_cast<char>(pixels[at]);
  }
  std::string colours;
  for (const Rgb& colour : palette) colours.append(colour.begin(), colour.end());
  const std::string eight_bit_indexed{8, 3, 0, 0, 0};
  return "data:image/png;base64," +
         base64("\x89PNG\r\n\x1a\n" +
                png_chunk("IHDR", big_endian(columns) + big_endian(rows) + eight_bit_indexed) +
                png_chunk("PLTE", colours) + png_chunk("IDAT", deflated(scanlines)) + png_chunk("IEND", ""));
}

}  // namespace ensign::html
