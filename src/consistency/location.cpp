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
const double half = (middles[bins.back()] - middles[bins.front()]) / static_cast<double>(2 * bins.size() - 2);
return std::pair(middles[bins.front()] - half, middles[bins.back()] + half);
};
DifferenceMap map{.columns = sectors.size()};
std::tie(map.west, map.east) = edges(places.longitudes, sectors);
std::tie(map.south, map.north) = edges(places.latitudes, bands);
double usual = 0;
for (const std::size_t sector : sectors) usual += std::abs(difference[first_sector + sector]) / static_cast<double>(sectors.size());
for (std::size_t row = bands.size(); row-- > 0;) {
for (const std::size_t sector : sectors) {
const double share = usual > 0 ? std::abs(difference[first_sector + sector]) / usual : 1;
map.values.push_back(share * difference[first_band + bands[row]]);
}
}
return map;
}

/// Whether most of the variable's slabs at that time are nearly as far off as this one.
bool spans_levels(const Layout& layout, std::size_t worst, const std::vector<double>& excess) {
std::size_t slabs = 0;
std::size_t near = 0;
for (std::size_t slab = 0; slab < excess.size(); ++slab) {
if (layout.slabs[slab].field != layout.slabs[worst].field || layout.slabs[slab].time != layout.slabs[worst].time) continue;
++slabs;
near += 3 * excess[slab] >= excess[worst] ? 1 : 0;
}
return near > 1 && 3 * near > 2 * slabs;
}

}

FaultPlace place_of_field(const Layout& layout, std::size_t field, std::optional<std::size_t> time) {
FaultPlace place;
place.location.variable = layout.fields[field].name;
place.units = layout.fields[field].units;
if (time) place.location.time = short_label(place.time.emplace(layout.times[*time]));
return place;
}

std::size_t earliest_worst_slab(const Layout& layout, const std::vector<double>& excess) {
// A fixed field has no time, which sorts first: whatever is wrong with it was so from the start.
const auto rank = [&](std::size_t slab) { return std::tuple(excess[slab] <= 1, layout.slabs[slab].time, -excess[slab]); };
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

FaultPlace place_in_slab(const Layout& layout, std::size_t slab, const Digest& difference, const std::vector<double>& excess) {
const Slab& own = layout.slabs[slab];
const Field& field = layout.fields[own.field];
FaultPlace place = place_of_field(layout, own.field, own.time);
place.size = tile_distance(difference);
if (!field.levels.empty() && own.levels == 1 && !spans_levels(layout, slab, excess)) place.location.level = field.levels[own.first_level];
if (const auto band = peak_of(std::span(difference).subspan(first_band), field.places.latitudes))
place.location.latitude = field.places.latitudes[*band];
if (const auto sector = peak_of(std::span(difference).subspan(first_sector), field.places.longitudes))
place.location.longitude = field.places.longitudes[*sector];
place.map = estimated_map(field.places, difference);
return place;
}

}
