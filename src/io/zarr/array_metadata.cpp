#include "io/zarr/array_metadata.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/limits.hpp"
#include "io/raw/boxes.hpp"

namespace ensign {
namespace {

using nlohmann::json;

// Both versions spell NaN and the infinities as strings.
std::optional<double> json_number(const json& value) {
  if (value.is_number()) return value.get<double>();
  if (value == "NaN") return std::nan("");
  if (value == "Infinity") return HUGE_VAL;
  return value == "-Infinity" ? std::optional(-HUGE_VAL) : std::nullopt;
}

// xarray writes a floating-point _FillValue in version 3 as the base64 of a double.
std::optional<double> base64_double(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (text.size() != 12 || text.find_first_not_of(digits) != 11) return {};
  std::uint64_t bits = 0;
  for (const char digit : text.substr(0, 10)) bits = bits << 6U | digits.find(digit);
  return std::bit_cast<double>(__builtin_bswap64(bits << 4U | digits.find(text[10]) >> 2U));
}

std::optional<Codec> codec_named(std::string_view name) {
  constexpr std::pair<std::string_view, Codec> known[] = {
      {"zlib", Codec::zlib},   {"gzip", Codec::gzip},       {"zstd", Codec::zstd},    {"lz4", Codec::lz4},
      {"blosc", Codec::blosc}, {"shuffle", Codec::shuffle}, {"crc32c", Codec::crc32c}};
  for (const auto& [spelling, codec] : known) {
    if (spelling == name) return codec;
  }
  return {};
}

const json& member_or_null(const json& object, const char* key) {
  static const json null;
  return object.contains(key) ? object.at(key) : null;
}

// Version 3 writes an extension as its name, or as an object with a name and a configuration.
std::string extension_name(const json& extension) {
  return (extension.is_string() ? extension : extension.at("name")).get<std::string>();
}

template <class Value>
Value setting(const json& settings, const char* key, Value otherwise) {
  const json& value = member_or_null(settings, key);
  return value.is_null() ? otherwise : value.get<Value>();
}

class ZarrArrayParser {
 public:
  ZarrArrayParser(const std::string& store, const std::string& path) : store_(store) {
    made_.array.name = path.empty() ? "array" : path;
    made_.key_prefix = path.empty() ? "" : path + "/";
  }

  ZarrArray version_2(const json& zarray, const json& zattrs) {
    made_.array.attributes = zarr_attributes(zattrs);
    set_shape(zarray.at("shape"), zarray.at("chunks"), member_or_null(zattrs, "_ARRAY_DIMENSIONS"));
    if (zarray.at("dtype").is_string()) set_numpy_type(zarray.at("dtype").get<std::string>());
    made_.key_separator = setting<std::string>(zarray, "dimension_separator", ".") == "/" ? '/' : '.';
    if (member_or_null(zarray, "order") == "F") {
      for (std::size_t axis = made_.array.shape.size(); axis-- > 0;) made_.order.push_back(axis);
    }
    for (const json& filter : member_or_null(zarray, "filters"))
      add_codec(filter.at("id").get<std::string>(), filter);
    const json& compressor = member_or_null(zarray, "compressor");
    if (!compressor.is_null()) add_codec(compressor.at("id").get<std::string>(), compressor);
    const std::optional<double> fill = json_number(member_or_null(zarray, "fill_value"));
    // xarray keeps _FillValue here. Zero is only zarr's own default, and a real value.
    if (fill != 0.0) made_.array.default_fill = fill;
    return finish(fill);
  }

  ZarrArray version_3(const json& node) {
    made_.array.attributes = zarr_attributes(member_or_null(node, "attributes"));
    const json& grid = node.at("chunk_grid");
    if (extension_name(grid) != "regular") {
      reject(store_,
             fmt::format("{} has a chunk grid of kind '{}', not 'regular'", made_.array.name,
                         extension_name(grid)),
             "Rewrite it with regular chunks");
    }
    set_shape(node.at("shape"), grid.at("configuration").at("chunk_shape"),
              member_or_null(node, "dimension_names"));
    set_named_type(node.at("data_type"));
    const json& keys = node.at("chunk_key_encoding");
    made_.keys_begin_with_c = extension_name(keys) == "default";
    const std::string usual = made_.keys_begin_with_c ? "/" : ".";
    made_.key_separator =
        setting(member_or_null(keys, "configuration"), "separator", usual) == "/" ? '/' : '.';
    if (!member_or_null(node, "storage_transformers").empty()) made_.unsupported = "a storage transformer";
    add_codecs(node.at("codecs"));
    if (const auto mask = base64_double(made_.array.attributes.text("_FillValue"))) {
      made_.array.attributes.all["_FillValue"] = {.numbers = {*mask}, .is_floating = true};
    }
    const std::optional<double> fill = version_3_fill(node.at("fill_value"));
    if (fill != 0.0) made_.array.default_fill = fill;
    return finish(fill);
  }

 private:
  [[noreturn]] void malformed(std::string_view what) const {
    reject_damaged(store_, fmt::format("the metadata of {} has {}", made_.array.name, what));
  }

  [[nodiscard]] Extents extents(const json& list) const {
    if (!list.is_array() || list.size() > most_dimensions) malformed("a shape that is not a short list");
    Extents lengths;
    for (const json& length : list) {
      if (!length.is_number_unsigned() || length.get<std::size_t>() > most_array_values) {
        malformed("a size that is negative, fractional or above the limit");
      }
      lengths.push_back(length.get<std::size_t>());
    }
    return lengths;
  }

  [[nodiscard]] Extents chunk_shape(const json& list) const {
    Extents chunk = extents(list);
    if (chunk.size() != made_.array.shape.size() || std::count(chunk.begin(), chunk.end(), 0) > 0) {
      malformed("chunks that don't fit its shape");
    }
    return chunk;
  }

  void set_shape(const json& shape, const json& chunk, const json& names) {
    RawArray& array = made_.array;
    array.shape = extents(shape);
    checked_size(array.shape, most_array_values, store_, "variable " + array.name);
    array.chunk = chunk_shape(chunk);
    if (!names.is_null() && names.size() != array.shape.size())
      malformed("the wrong number of dimension names");
    const std::string group = array.name.substr(0, array.name.rfind('/') + 1);
    for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
      const bool named = names.is_array() && names[axis].is_string();
      array.dimensions.push_back(named ? group + names[axis].get<std::string>()
                                       : unnamed_dimension(array, axis));
    }
  }

  // "<f4", "|S8", "<M8[ns]"
  void set_numpy_type(const std::string& code) {
    if (code.size() < 2) malformed("no data type");
    std::uint32_t size = 0;
    std::from_chars(code.data() + 2, code.data() + code.size(), size);
    made_.array.big_endian = code[0] == '>';
    made_.item_bytes = code[1] == 'U' ? std::size_t{4} * size : code[1] == 'O' ? 1 : size;
    Element& type = made_.array.type;
    if (code[1] == 'f') {
      type = size == 2   ? Element::float16
             : size == 4 ? Element::float32
             : size == 8 ? Element::float64
                         : Element::other;
    } else if (std::string_view("iubMm").find(code[1]) != std::string_view::npos) {
      type = integer_element(size, code[1] != 'u').value_or(Element::other);
    } else if (made_.item_bytes > 0 && (code[1] == 'S' || code[1] == 'U' || code[1] == 'O')) {
      type = code[1] == 'S' && size == 1 ? Element::letter : Element::string;
      made_.strings = code[1] == 'S'   ? ZarrStrings::bytes
                      : code[1] == 'U' ? ZarrStrings::utf32
                                       : ZarrStrings::variable;
    }
    if ((code[1] == 'M' || code[1] == 'm') && code.size() > 5) {
      const std::string unit = code.substr(4, code.size() - 5);
      made_.array.attributes.all["units"].text = (unit == "m"   ? "min"
                                                  : unit == "M" ? "months"
                                                                : unit) +
                                                 (code[1] == 'M' ? " since 1970-01-01" : "");
      made_.array.attributes.all["calendar"].text = "proleptic_gregorian";
    }
  }

  void set_named_type(const json& data_type) {
    const std::string name = extension_name(data_type);
    const json& settings = member_or_null(data_type, "configuration");
    const auto length = setting<std::size_t>(settings, "length_bytes", 0);
    const auto unit = setting<std::string>(settings, "unit", "s");
    const std::string times = setting(settings, "scale_factor", 1) == 1 ? "" : "?";
    const std::pair<std::string_view, std::string> codes[] = {
        {"bool", "b1"},
        {"int8", "i1"},
        {"int16", "i2"},
        {"int32", "i4"},
        {"int64", "i8"},
        {"uint8", "u1"},
        {"uint16", "u2"},
        {"uint32", "u4"},
        {"uint64", "u8"},
        {"float16", "f2"},
        {"float32", "f4"},
        {"float64", "f8"},
        {"string", "O"},
        {"fixed_length_utf32", fmt::format("U{}", length / 4)},
        {"null_terminated_bytes", fmt::format("S{}", length)},
        {"numpy.datetime64", fmt::format("M8[{}{}]", times, unit)},
        {"numpy.timedelta64", fmt::format("m8[{}{}]", times, unit)}};
    for (const auto& [spelling, code] : codes) {
      if (spelling == name) set_numpy_type("<" + code);
    }
  }

  [[nodiscard]] std::optional<double> version_3_fill(const json& fill) const {
    if (fill.is_boolean()) return fill.get<bool>() ? 1 : 0;
    const std::string text = fill.is_string() ? fill.get<std::string>() : "";
    if (!text.starts_with("0x") || !is_numeric(made_.array.type)) return json_number(fill);
    std::uint64_t bits = 0;
    std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    return load_element(reinterpret_cast<const std::byte*>(&bits), made_.array.type, false);
  }

  void add_codecs(const json& codecs) {
    if (!codecs.is_array()) malformed("no list of codecs");
    for (const json& codec : codecs) {
      const std::string name = extension_name(codec);
      const json& settings = member_or_null(codec, "configuration");
      if (name == "bytes") {
        made_.array.big_endian = member_or_null(settings, "endian") == "big";
      } else if (name == "transpose") {
        transpose(extents(settings.at("order")));
      } else if (name == "sharding_indexed" && codecs.size() == 1 && !made_.shards) {
        shard(settings);
      } else {
        add_codec(name.substr(name.starts_with("numcodecs.") ? 10 : 0), settings);
      }
    }
  }

  void add_codec(const std::string& name, const json& settings) {
    const json& encoded_type = member_or_null(settings, "astype");
    const bool keeps_type = encoded_type.is_null() || encoded_type == member_or_null(settings, "dtype");
    const bool only_rounds = name == "bitround" || (name == "quantize" && keeps_type);
    const Element type = made_.array.type;
    if (const std::optional<Codec> codec = codec_named(name); codec && made_.codecs.size() < 8) {
      made_.codecs.push_back({*codec, setting<std::size_t>(settings, "elementsize", 4)});
    } else if (name == "delta" && keeps_type && is_numeric(type) && type != Element::float16 &&
               made_.codecs.empty() && !made_.array.big_endian && !made_.is_delta_coded) {
      made_.is_delta_coded = true;
    } else if (!only_rounds && name != "vlen-utf8" && name != "vlen-bytes") {
      made_.unsupported = fmt::format("the codec '{}'", name);
    }
  }

  void transpose(const Extents& order) {
    Extents identity(made_.array.shape.size());
    for (std::size_t axis = 0; axis < identity.size(); ++axis) identity[axis] = axis;
    if (!std::is_permutation(order.begin(), order.end(), identity.begin(), identity.end())) {
      malformed("an impossible transposition");
    }
    const Extents before = made_.order.empty() ? identity : made_.order;
    made_.order.clear();
    for (const std::size_t axis : order) made_.order.push_back(before[axis]);
  }

  void shard(const json& settings) {
    ZarrShards& shards = made_.shards.emplace();
    shards.chunks = std::exchange(made_.array.chunk, chunk_shape(settings.at("chunk_shape")));
    for (std::size_t axis = 0; axis < shards.chunks.size(); ++axis) {
      if (shards.chunks[axis] % made_.array.chunk[axis] != 0)
        malformed("chunks that don't divide its shards");
      shards.chunks[axis] /= made_.array.chunk[axis];
    }
    checked_size(shards.chunks, most_metadata_bytes / 16, store_, "the shard index of " + made_.array.name);
    shards.index_at_end = member_or_null(settings, "index_location") != "start";
    for (const json& codec : settings.at("index_codecs")) {
      const std::string name = extension_name(codec);
      if (name == "bytes") {
        shards.index_is_big_endian =
            member_or_null(member_or_null(codec, "configuration"), "endian") == "big";
      } else if (name == "crc32c" && shards.index_codecs.empty()) {
        shards.index_codecs.push_back({Codec::crc32c});
      } else {
        made_.unsupported = fmt::format("the codec '{}' in a shard index", name);
      }
    }
    add_codecs(settings.at("codecs"));
  }

  ZarrArray finish(std::optional<double> fill) {
    RawArray& array = made_.array;
    if (array.type == Element::other) return std::move(made_);
    if (made_.item_bytes > 65536) malformed("a string length above the limit");
    checked_size(array.chunk, most_chunk_bytes / made_.item_bytes, store_, "a chunk of " + array.name);
    if (!is_numeric(array.type)) {
      made_.fill.assign(made_.item_bytes, '\0');
      return std::move(made_);
    }
    // With no fill value an unwritten chunk is undefined. It reads as NaN, where the type has one.
    // xarray leaves out a chunk of zeros, as the only time of a forecast is in "days since" that time.
    const bool is_one_label =
        array.shape.size() <= 1 && std::min(volume(array.shape), volume(array.chunk)) == 1;
    made_.needs_every_chunk = !fill && is_integer(array.type) && !is_one_label;
    made_.fill = store_element(fill.value_or(std::nan("")), array.type, array.big_endian);
    return std::move(made_);
  }

  const std::string& store_;
  ZarrArray made_;
};

}  // namespace

Attributes zarr_attributes(const json& attributes) {
  Attributes found;
  if (!attributes.is_object()) return found;
  for (const auto& [name, value] : attributes.items()) {
    Attribute& attribute = found.all[name];
    for (const json& item : value) {  // a plain value iterates as a list of one
      if (const std::optional<double> number = json_number(item)) {
        attribute.numbers.push_back(*number);
        attribute.is_floating = attribute.is_floating || !item.is_number_integer();
      } else if (item.is_string()) {
        attribute.text += (attribute.text.empty() ? "" : " ") + item.get<std::string>();
      }
    }
  }
  return found;
}

ZarrArray zarr_v2_array(const std::string& store, const std::string& path, const json& zarray,
                        const json& zattrs) {
  return ZarrArrayParser(store, path).version_2(zarray, zattrs);
}

ZarrArray zarr_v3_array(const std::string& store, const std::string& path, const json& node) {
  return ZarrArrayParser(store, path).version_3(node);
}

}  // namespace ensign
