#include "io/cf/horizontal.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/text.hpp"
#include "io/cf/unpacking.hpp"
#include "io/grid_parts.hpp"
#include "io/limits.hpp"
#include "io/raw/boxes.hpp"

namespace ensign {
namespace {

struct PositionSpelling {
  std::string_view standard_name;
  std::string_view units;
  std::string_view names;
};

constexpr PositionSpelling latitude_spelling{
    "latitude", "degrees_north degree_north degrees_n degree_n degreesn degreen",
    "lat lats latitude latitudes nav_lat xlat xlat_m xlat_u xlat_v latcell latedge latvertex clat elat vlat "
    "tlat ulat grid_center_lat"};
constexpr PositionSpelling longitude_spelling{
    "longitude", "degrees_east degree_east degrees_e degree_e degreese degreee",
    "lon lons long longitude longitudes nav_lon xlong xlong_m xlong_u xlong_v loncell lonedge lonvertex clon "
    "elon vlon tlon tlong ulon ulong grid_center_lon"};

bool is_spelled_as(const RawArray& array, const PositionSpelling& spelling) {
  const std::string units = lowercase(array.attributes.text("units"));
  const bool is_angle = units.empty() || units.starts_with("deg") || units.starts_with("rad");
  return is_one_of(units, spelling.units) ||
         (is_angle && (array.attributes.text("standard_name") == spelling.standard_name ||
                       is_one_of(plain_name(array.name), spelling.names)));
}

double degrees_per_unit(const RawArray& position) {
  const std::string units = lowercase(position.attributes.text("units"));
  const bool is_mpas = units.empty() && is_one_of(plain_name(position.name),
                                                  "latcell latedge latvertex loncell lonedge lonvertex");
  return units.starts_with("rad") || is_mpas ? 180 / std::numbers::pi : 1;
}

bool are_same_set(const Names& first, const Names& second) {
  return first.size() == second.size() && lies_within(first, second);
}

// In order of preference. MPAS weighs edges by dvEdge and vertices by areaTriangle, as PyCECT does.
constexpr std::string_view area_names =
    "areacell dvedge areatriangle cell_area edge_length dual_area area areacella areacello grid_area tarea "
    "areacell_o area_t mapfac_m mapfac_u mapfac_v gw";

bool is_map_factor(const RawArray& array) {
  return plain_name(array.name).starts_with("mapfac_");
}

// WRF and xarray's concatenation repeat fixed fields at each time, but a plain `area` may be sea ice's.
bool may_repeat_in_time(const RawArray& area) {
  return plain_name(area.name) != "area" ||
         lowercase(area.attributes.text("long_name")).find("grid") != std::string::npos ||
         area.attributes.text("units").starts_with("rad") ||
         is_one_of(area.attributes.text("units"), "sr steradian steradians");
}

void read_position(const Catalogue& catalogue, const RawArray& position, Names dimensions, bool with_bounds,
                   std::vector<double>& centres, std::vector<double>& bounds) {
  centres = values_along(position, dimensions);
  const RawArray* corners = with_bounds ? catalogue.bounds_of(position) : nullptr;
  if (corners != nullptr && corners->shape.back() <= 64) {
    dimensions.push_back(corners->dimensions.back());
    bounds = values_along(*corners, dimensions);
  }
  const double degrees = degrees_per_unit(position);
  for (double& angle : centres) angle *= degrees;
  for (double& angle : bounds) angle *= degrees;
}

void spread_rows(const GridSources& sources, const std::string& file, GridParts& parts) {
  checked_size(sources.latitude->shape, most_steps, file, "the list of rows");
  const std::vector<double> latitudes = values_of(*sources.latitude);
  const std::vector<double> lengths = values_of(*sources.row_lengths);
  const auto is_count = [](double length) { return length >= 0 && length == std::floor(length); };
  if (!std::all_of(lengths.begin(), lengths.end(), is_count) ||
      std::reduce(lengths.begin(), lengths.end()) != static_cast<double>(parts.shape.front())) {
    reject_damaged(file, "the rows of its reduced grid don't add up to its cells");
  }
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    for (int column = 0; column < lengths[row]; ++column) {
      parts.latitudes.push_back(latitudes[row]);
      parts.longitudes.push_back(360 * static_cast<double>(column) / lengths[row]);
    }
  }
}

bool counts_from_one(const std::vector<double>& values) {
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] != double(at + 1)) return false;
  }
  return values.size() > 1;
}

// NEMO leaves -1 or 0 as both coordinates of the subdomains that hold only land.
void forget_repeated_marks(GridParts& parts) {
  for (const double mark : {-1.0, 0.0}) {
    std::vector<std::size_t> marked;
    for (std::size_t cell = 0; cell < parts.latitudes.size(); ++cell) {
      if (parts.latitudes[cell] == mark && parts.longitudes[cell] == mark) marked.push_back(cell);
    }
    if (marked.size() < 4) continue;
    for (const std::size_t cell : marked) parts.latitudes[cell] = parts.longitudes[cell] = NAN;
  }
}

void require_fixed_position(const Catalogue& catalogue, const RawArray& position, const Names& dimensions) {
  if (position.shape.empty() || !catalogue.is_time_dimension(position.dimensions[0]) || position.shape[0] < 2)
    return;
  RawArray last = position;
  last.read = [&position](Box box, std::byte* out) {
    box.start[0] = position.shape[0] - 1;
    position.read(box, out);
  };
  const auto is_near = [](double a, double b) { return !(std::abs(a - b) > 1e-3); };
  if (std::ranges::equal(values_along(position, dimensions), values_along(last, dimensions), is_near)) return;
  reject(catalogue.file().name, fmt::format("its grid moves: {} changes with time", position.name),
         "Score the parent domain, or put each time of the nest on one fixed grid first");
}

// Ocean models mark the positions of cells that they never compute with numbers like 1e20 or -999.
void forget_marked_positions(GridParts& parts) {
  const auto is_off_globe = [](double latitude) { return !(std::abs(latitude) <= 90.001); };
  const auto marked = [&](std::size_t cell) {
    return std::abs(parts.latitudes[cell]) >= 999 ||
           std::isnan(parts.latitudes[cell] + parts.longitudes[cell]);
  };
  if (std::all_of(parts.latitudes.begin(), parts.latitudes.end(), is_off_globe)) return;
  for (std::size_t cell = 0; cell < parts.latitudes.size(); ++cell) {
    if (marked(cell)) parts.latitudes[cell] = parts.longitudes[cell] = NAN;
  }
}

}  // namespace

GridFinder::GridFinder(const Catalogue& catalogue) : catalogue_(catalogue) {
  for (const RawArray& array : catalogue.file().arrays) {
    if (!is_numeric(array.type) || catalogue.is_bounds(array) || volume(array.shape) == 0 ||
        spatial_dimensions(array).empty())
      continue;
    if (is_spelled_as(array, latitude_spelling)) latitudes_.push_back(&array);
    if (is_spelled_as(array, longitude_spelling)) longitudes_.push_back(&array);
    by_plain_name_.emplace(
        array.attributes.text("standard_name") == "cell_area" ? "cell_area" : plain_name(array.name), &array);
  }
}

// WRF repeats its positions at each time.
Names GridFinder::spatial_dimensions(const RawArray& array) const {
  Names dimensions = array.dimensions;
  std::erase_if(dimensions, [&](const std::string& name) { return catalogue_.is_time_dimension(name); });
  return dimensions;
}

GridFinder::Arrays GridFinder::ranked_for(const RawArray& array, const Arrays& positions) const {
  Arrays fitting;
  std::copy_if(
      positions.begin(), positions.end(), std::back_inserter(fitting),
      [&](const RawArray* position) { return lies_within(spatial_dimensions(*position), array.dimensions); });
  if (fitting.size() < 2) return fitting;
  const Arrays listed = catalogue_.listed_by(array);
  const auto rank = [&](const RawArray* position) {
    const bool is_axis = catalogue_.is_coordinate(*position);
    return std::count(listed.begin(), listed.end(), position) > 0 && !is_axis ? 0 : is_axis ? 1 : 2;
  };
  std::stable_sort(fitting.begin(), fitting.end(),
                   [&](const RawArray* a, const RawArray* b) { return rank(a) < rank(b); });
  return fitting;
}

GridSources GridFinder::by_positions(const RawArray& array) const {
  const Arrays latitudes = ranked_for(array, latitudes_);
  const Arrays longitudes = ranked_for(array, longitudes_);
  for (const RawArray* latitude : latitudes) {
    const Names rows = spatial_dimensions(*latitude);
    for (const RawArray* longitude : longitudes) {
      const Names columns = spatial_dimensions(*longitude);
      if (are_same_set(rows, columns)) return {rows, latitude, longitude};
      if (rows.size() == 1 && columns.size() == 1) return {{rows[0], columns[0]}, latitude, longitude};
    }
  }
  const RawArray* row_lengths = catalogue_.find(array, "reduced_points");
  const RawArray* rows = catalogue_.find(array, "lat");
  if (contains(array.dimensions, "rgrid") && row_lengths != nullptr && is_numeric(row_lengths->type) &&
      std::count(latitudes_.begin(), latitudes_.end(), rows) > 0 && row_lengths->shape == rows->shape) {
    return {.dimensions = {"rgrid"}, .latitude = rows, .row_lengths = row_lengths};
  }
  // A zonal mean, unless its longitudes are only missing.
  for (const RawArray* latitude : latitudes) {
    const bool has_columns = std::any_of(
        array.dimensions.begin(), array.dimensions.end(),
        [](const std::string& name) { return is_one_of(plain_name(name), "lon longitude nlon x"); });
    if (catalogue_.is_coordinate(*latitude) && !has_columns) return {latitude->dimensions, latitude};
  }
  return {};
}

Names GridFinder::by_names(const Names& dimensions) const {
  Names known;
  Names unknown;
  for (const std::string& dimension : dimensions) {
    if (contains(known, dimension) || contains(unknown, dimension) ||
        catalogue_.is_vertical_dimension(dimension))
      continue;
    const bool is_known = is_one_of(plain_name(dimension),
                                    "ncol ncol_d ncells ncells_2 cell cells nedges edge nvertices vertex "
                                    "values rgrid grid_size lndgrid x y nx ny ni nj "
                                    "lat lon nlat nlon latitude longitude rlat rlon south_north west_east "
                                    "south_north_stag west_east_stag");
    (is_known ? known : unknown).push_back(dimension);
  }
  if (unknown.size() > 2) unknown.erase(unknown.begin(), unknown.end() - 2);
  return known.empty() ? unknown : known;
}

void GridFinder::find_area(const RawArray& array, GridSources& sources) const {
  if (sources.dimensions.empty()) return;
  const std::string measures = array.attributes.text("cell_measures");
  if (const std::size_t at = measures.find("area:"); at != std::string::npos) {
    const RawArray* area =
        catalogue_.find(array, split(trimmed(std::string_view(measures).substr(at + 5)), ' ').front());
    if (area != nullptr && is_numeric(area->type) && volume(area->shape) > 0 &&
        are_same_set(spatial_dimensions(*area), sources.dimensions)) {
      sources.area = area;
      sources.area_is_declared = true;
      return;
    }
  }
  Names names = split(area_names, ' ');
  // TLAT goes with TAREA, ULAT with UAREA and lat_d with area_d.
  std::string like_latitude = sources.latitude != nullptr ? plain_name(sources.latitude->name) : "";
  if (const std::size_t at = like_latitude.find("lat"); at != std::string::npos)
    names.insert(names.begin(), like_latitude.replace(at, 3, "area"));
  for (const std::string& name : names) {
    for (auto [entry, end] = by_plain_name_.equal_range(name); entry != end; ++entry) {
      const RawArray& area = *entry->second;
      const Names dimensions = may_repeat_in_time(area) ? spatial_dimensions(area) : area.dimensions;
      const bool is_per_row =
          name == "gw" && sources.latitude != nullptr && dimensions == sources.latitude->dimensions;
      if (is_per_row || are_same_set(dimensions, sources.dimensions)) {
        sources.area = &area;
        return;
      }
    }
  }
}

std::shared_ptr<const Grid> read_grid(Catalogue& catalogue, const GridSources& sources, bool for_scores) {
  GridParts parts{.shape = catalogue.lengths(sources.dimensions)};
  require_readable_grid(parts.shape, catalogue.file().name,
                        "the grid along " + join(sources.dimensions, " and "));
  const auto within = [&](const RawArray& array) {
    Names dimensions = sources.dimensions;
    std::erase_if(dimensions, [&](const std::string& name) { return !contains(array.dimensions, name); });
    return dimensions;
  };
  if (sources.row_lengths != nullptr) {
    spread_rows(sources, catalogue.file().name, parts);
  } else if (const RawArray* latitude = sources.latitude) {
    parts.is_separable = sources.longitude == nullptr || within(*latitude) != sources.dimensions;
    const bool with_bounds = parts.is_separable || sources.area == nullptr;
    read_position(catalogue, *latitude, within(*latitude), with_bounds, parts.latitudes,
                  parts.latitude_bounds);
    parts.longitudes = {0};
    if (const RawArray* longitude = sources.longitude) {
      read_position(catalogue, *longitude, within(*longitude), with_bounds, parts.longitudes,
                    parts.longitude_bounds);
    }
    if (!parts.is_separable) forget_marked_positions(parts);
    if (for_scores && !parts.is_separable && parts.shape.size() == 2) forget_repeated_marks(parts);
    for (const RawArray* position : {sources.latitude, sources.longitude}) {
      if (for_scores && position != nullptr) require_fixed_position(catalogue, *position, within(*position));
    }
    // FV3 counts a tile's cells from 1, and labels the counts as degrees.
    const bool may_count =
        parts.latitudes.size() > 90 || (for_scores && plain_name(latitude->name).starts_with("grid_"));
    if (parts.is_separable && may_count && counts_from_one(parts.latitudes) &&
        counts_from_one(parts.longitudes)) {
      catalogue.note(fmt::format("{} only counts the cells, and is no latitude", latitude->name));
      parts = {.shape = parts.shape};
    }
  }
  if (const RawArray* area = sources.area) {
    parts.areas = values_along(*area, within(*area));
    parts.area_source = area->name;
    parts.areas_may_be_masked = sources.area_is_declared;
    // WRF's projections are conformal, so one map factor serves both directions.
    if (is_map_factor(*area))
      std::for_each(parts.areas.begin(), parts.areas.end(),
                    [](double& factor) { factor = 1 / (factor * factor); });
  }
  catalogue.mark(sources.latitude, "latitude");
  catalogue.mark(sources.longitude, "longitude");
  catalogue.mark(sources.row_lengths, "longitude");
  catalogue.mark(sources.area, "weights");
  return shared_grid(parts, catalogue.file().name);
}

}  // namespace ensign
