#include "consistency/location.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>
namespace ensign {
namespace {

/// The bins that have cells, by ascending place.
std::vector<std::size_t> bins_in_order(const std::vector<double>& places) {
  std::vector<std::size_t> bins;
  for (std::size_t bin = 0; bin < places.size(); ++bin) {
    if (!std::isnan(places[bin])) bins.push_back(bin);
  }
  std::ranges::sort(bins, {}, [&](std::size_t bin) { return places[bin]; });
  return bins;
}

/// Each band's difference, spread along it as the sectors' are.
DifferenceMap estimated_map(const DigestPlaces& places, const Digest& difference) {
  const auto bands = bins_in_order(places.latitudes);
  const auto sectors = bins_in_order(places.longitudes);
  if (bands.size() < 2 || sectors.size() < 2) return {};
  const auto edges = [](const std::vector<double>& middles, const std::vector<std::size_t>& bins) {
    const double half =
        (middles[bins.back()] - middles[bins.front()]) / static_cast<double>(2 * bins.size() - 2);
    return std::pair(middles[bins.front()] - half, middles[bins.back()] + half);
  };
  DifferenceMap map{.columns = sectors.size()};
  std::tie(map.west, map.east) = edges(places.longitudes, sectors);
  std::tie(map.south, map.north) = edges(places.latitudes, bands);
  double usual = 0;
  for (const std::size_t sector : sectors)
    usual += std::abs(difference[first_sector + sector]) / static_cast<double>(sectors.size());
  for (std::size_t row = bands.size(); row-- > 0;) {
    for (const std::size_t sector : sectors) {
      const double share = usual > 0 ? std::abs(difference[first_sector + sector]) / usual : 1;
      map.values.push_back(share * difference[first_band + bands[row]]);
    }
  }
  return map;
}

/// A field with thresholds, such as cloud, shows a fault only where one tips. If the other fields that fail
/// at that time mostly peak far from each other, the fault has no one place on this axis.
bool peaks_scatter(const Layout& layout, std::size_t worst,
                   const std::function<Digest(std::size_t)>& difference_of, const std::vector<double>& excess,
                   bool in_latitude) {
  constexpr std::size_t most_fields = 12;
  std::vector<std::size_t> failing;
  for (std::size_t slab = 0; slab < excess.size(); ++slab) {
    if (excess[slab] > 1 && layout.slabs[slab].time == layout.slabs[worst].time) failing.push_back(slab);
  }
  std::ranges::stable_sort(failing, std::greater(), [&](std::size_t slab) { return excess[slab]; });
  std::vector<double> peaks;
  for (const std::size_t slab : std::span(failing).first(std::min(most_fields, failing.size()))) {
    const DigestPlaces& all = layout.fields[layout.slabs[slab].field].places;
    const std::vector<double>& places = in_latitude ? all.latitudes : all.longitudes;
    const auto bins = bins_in_order(places);
    if (bins.size() < 2) continue;
    const Digest difference = difference_of(slab);
    peaks.push_back(places[std::ranges::max(bins, {}, [&](std::size_t bin) {
      return std::abs(difference[(in_latitude ? first_band : first_sector) + bin]);
    })]);
  }
  const auto is_near = [&](double peak) {
    return std::abs(std::remainder(peak - peaks.front(), 360.0)) <= (in_latitude ? 12 : 32);
  };
  return peaks.size() >= 4 && 2 * std::ranges::count_if(peaks, is_near) < std::ssize(peaks);
}

/// Whether most of the variable's slabs at that time are nearly as far off as this one.
bool spans_levels(const Layout& layout, std::size_t worst, const std::vector<double>& excess) {
  std::size_t slabs = 0;
  std::size_t near = 0;
  for (std::size_t slab = 0; slab < excess.size(); ++slab) {
    if (layout.slabs[slab].field != layout.slabs[worst].field ||
        layout.slabs[slab].time != layout.slabs[worst].time)
      continue;
    ++slabs;
    near += 3 * excess[slab] >= excess[worst] ? 1 : 0;
  }
  return near > 1 && 3 * near > 2 * slabs;
}

}  // namespace

FaultPlace place_of_field(const Layout& layout, std::size_t field, std::optional<std::size_t> time) {
  FaultPlace place;
  place.location.variable = layout.fields[field].name;
  place.units = layout.fields[field].units;
  if (time) place.location.time = short_label(place.time.emplace(layout.times[*time]));
  return place;
}

std::size_t earliest_worst_slab(const Layout& layout, const std::vector<double>& excess) {
  // A fixed field has no time, which sorts first: whatever is wrong with it was so from the start.
  const auto rank = [&](std::size_t slab) {
    return std::tuple(excess[slab] <= 1, layout.slabs[slab].time, -excess[slab]);
  };
  std::size_t worst = 0;
  for (std::size_t slab = 1; slab < excess.size(); ++slab) {
    if (rank(slab) < rank(worst)) worst = slab;
  }
  return worst;
}

std::optional<std::size_t> peak_of(std::span<const double> profile, std::span<const double> places) {
  std::vector<std::size_t> bins = bins_in_order({places.begin(), places.end()});
  if (bins.empty()) return std::nullopt;
  const auto size = [&](std::size_t bin) { return std::abs(profile[bin]); };
  const std::size_t peak = std::ranges::max(bins, {}, size);
  const auto near = std::ranges::count_if(bins, [&](std::size_t bin) { return 3 * size(bin) >= size(peak); });
  if (near > 1 && 3 * near > std::ssize(bins)) return std::nullopt;
  return peak;
}

FaultPlace place_in_slab(const Layout& layout, std::size_t slab,
                         const std::function<Digest(std::size_t)>& difference_of,
                         const std::vector<double>& excess) {
  const Digest difference = difference_of(slab);
  const Slab& own = layout.slabs[slab];
  const Field& field = layout.fields[own.field];
  FaultPlace place = place_of_field(layout, own.field, own.time);
  place.size = tile_distance(difference);
  if (!field.levels.empty() && own.levels == 1 && !spans_levels(layout, slab, excess))
    place.location.level = field.levels[own.first_level];
  place.spans_latitudes = peaks_scatter(layout, slab, difference_of, excess, true);
  place.spans_longitudes = peaks_scatter(layout, slab, difference_of, excess, false);
  if (const auto band = peak_of(std::span(difference).subspan(first_band), field.places.latitudes);
      band && !place.spans_latitudes)
    place.location.latitude = field.places.latitudes[*band];
  if (const auto sector = peak_of(std::span(difference).subspan(first_sector), field.places.longitudes);
      sector && !place.spans_longitudes)
    place.location.longitude = field.places.longitudes[*sector];
  place.map = estimated_map(field.places, difference);
  return place;
}

}  // namespace ensign
