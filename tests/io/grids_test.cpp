#include "data/cell_areas.hpp"
#include "io/open.hpp"
#include "io/reading.hpp"

using namespace ensign;

namespace {

Values stepping(double first, double step, std::size_t count) {
  Values values(count);
  for (std::size_t at = 0; at < count; ++at) values[at] = first + step * static_cast<double>(at);
  return values;
}

const std::string mesh_positions =
    "float lat(ncol); lat:units = \"degrees_north\"; float lon(ncol); lon:units = \"degrees_east\";";

}  // namespace

TEST_CASE("rows reach the poles on a global grid, and half a step on a regional one") {
  CHECK_THAT(latitude_bands({90, 0, -90}), Near({1 - sine(45), 2 * sine(45), 1 - sine(45)}));
  CHECK_THAT(latitude_bands({-60, 0, 60}), Near({0.5, 1, 0.5}));
  CHECK_THAT(latitude_bands({40, 50}), Near({sine(45) - sine(35), sine(55) - sine(45)}));
  for (const Values& rows :
       {stepping(-90, 1.5, 121), stepping(-89.296875, 1.40625, 128), stepping(90, -0.25, 720)}) {
    const Values bands = latitude_bands(rows);
    CHECK(std::reduce(bands.begin(), bands.end()) == Approx(2).epsilon(1e-12));
  }
}

TEST_CASE("a repeated column weighs nothing, and a region may straddle the meridian") {
  CHECK(longitude_widths({0, 120, 240, 360}) == Values{120, 120, 120, 0});
  CHECK(longitude_widths({-180, -60, 60, 180}) == Values{120, 120, 120, 0});
  CHECK(longitude_widths({350, 0, 10}) == Values{10, 10, 10});
  CHECK(longitude_widths({-10, 0, 20}) == Values{10, 15, 20});
}

TEST_CASE("cell areas match closed forms") {
  CHECK_THAT(polygon_areas({0, 0, 90, 90, 90, 0, 0, NAN}, {0, 90, 0, 0, 0, 90, 0, NAN}, 4),
             Near({std::numbers::pi / 2, std::numbers::pi / 2}));
  const double step = 0.01 * std::numbers::pi / 180;
  const Values areas = areas_from_centres({60, 60, 60.01, 60.01}, {359.995, 0.005, 359.995, 0.005}, 2);
  CHECK(areas[0] == Approx(step * step / 2).epsilon(1e-5));
  const Grid reduced = reduced_grid({45, -45}, {2, 4}, {0, 180, 0, 90, 180, 270});
  CHECK_THAT(shares(reduced), Near({0.25, 0.25, 0.125, 0.125, 0.125, 0.125}));
}

TEST_CASE("weights come from cell measures, then gw, then bounds, then coordinates") {
  const Scratch scratch;
  const auto grid_with = [&](const std::string& variables, const std::string& data) {
    return *named(open_cdl(scratch, "lat = 2; lon = 2; nv = 2;",
                           "double lat(lat); double lon(lon); float t(lat, lon);" + variables,
                           "lat = -45, 45; lon = 0, 180;" + data),
                  "t")
                .grid;
  };
  const std::string bounds = "lat:bounds = \"edges\"; double edges(lat, nv);";
  const std::string edges = "edges = -90, 30, 30, 90;";
  CHECK_THAT(shares(grid_with("", "")), Near({0.25, 0.25, 0.25, 0.25}));
  CHECK_THAT(shares(grid_with(bounds, edges)), Near({0.375, 0.375, 0.125, 0.125}));
  CHECK_THAT(shares(grid_with(bounds + "double gw(lat);", edges + "gw = 1, 4;")), Near({0.1, 0.1, 0.4, 0.4}));
  const Grid measured = grid_with("double gw(lat); float size(lon, lat); t:cell_measures = \"area: size\";",
                                  "gw = 1, 4; size = 1, 2, 3, 4;");
  CHECK_THAT(shares(measured), Near({0.1, 0.3, 0.2, 0.4}));
  CHECK(measured.weight_source == "size");
  // An ocean's areas must not hide the land from a field that never asked for them.
  CHECK(grid_with("float area(lat, lon);", "area = 1, _, 1, 1;").weight_source == "coordinates");
}

TEST_CASE("a spectral-element grid is weighed by its areas, or equally, or by a grid file") {
  const Scratch scratch;
  const std::string positions = "lat = 10, -20, 30; lon = 0, 100, 200;";
  const std::string bare =
      scratch.netcdf("bare.nc", cdl("ncol = 3;", mesh_positions + "float T(ncol);", positions));
  const std::string full = scratch.netcdf(
      "full.nc",
      cdl("ncol = 3;", mesh_positions + "float T(ncol); double area(ncol);", positions + "area = 1, 2, 5;"));
  CHECK(named(open_dataset({bare}), "T").grid->weight_source.empty());
  CHECK_THAT(shares(*named(open_dataset({full}), "T").grid), Near({0.125, 0.25, 0.625}));
  CHECK_THAT(shares(*named(open_dataset({bare}, {full}), "T").grid), Near({0.125, 0.25, 0.625}));
  CHECK(open_dataset({full}).find("area") == nullptr);

  const std::string elsewhere =
      scratch.netcdf("elsewhere.nc", cdl("ncol = 3;", mesh_positions + "double area(ncol);",
                                         "lat = 10, -20, 35; lon = 0, 100, 200; area = 1, 1, 1;"));
  CHECK_THAT(refusal({bare}, {elsewhere}), Says("elsewhere.nc: none of its grids") && Says("bare.nc"));
  CHECK_THAT(refusal({bare}, {.grid_file = elsewhere, .grid_file_is_shared = true}),
             Says("none of its grids"));
  CHECK_THAT(refusal({full}, {elsewhere}), Says("none of its grids"));
  CHECK(refusal({full}, {.grid_file = elsewhere, .grid_file_is_shared = true}) == "accepted");
}

TEST_CASE("ICON output gets its positions and areas from the grid file") {
  const Scratch scratch;
  const std::string output = scratch.netcdf(
      "icon.nc",
      cdl("time = UNLIMITED; height = 1; ncells = 2;",
          "double time(time); time:units = \"day as %Y%m%d.%f\"; float temp(time, height, ncells);",
          "time = 20200229.75, 20200301.0416666667; temp = 1, 2, 3, 4;"));
  const std::string grid = scratch.netcdf(
      "grid.nc",
      cdl("cell = 2; edge = 3;",
          "double clon(cell); clon:units = \"radian\"; clon:standard_name = \"grid_longitude\"; double "
          "clat(cell); clat:units = \"radian\";"
          "double cell_area(cell); cell_area:coordinates = \"clon clat\"; double edge_length(edge);",
          "clon = 0, 3.14159265359; clat = 0.523598775598, 0; cell_area = 3, 1; edge_length = 1, 1, 1;"));
  CHECK_FALSE(named(open_dataset({output}), "temp").grid->has_positions());
  const Variable temp = named(open_dataset({output}, {grid}), "temp");
  CHECK_THAT(shares(*temp.grid), Near({0.75, 0.25}));
  CHECK_THAT(temp.grid->cell_latitudes, Near({30, 0}));
  CHECK(temp.times[0].valid == DateTime{2020, 2, 29, 18});
  CHECK(temp.times[1].valid == DateTime{2020, 3, 1, 1});
}

TEST_CASE("a grid file of the right size but another uuidOfHGrid is refused") {
  const Scratch scratch;
  const auto output_on = [&](const std::string& uuid) {
    return scratch.netcdf("icon.nc",
                          cdl("ncells = 2;", "float temp(ncells); :uuidOfHGrid = \"" + uuid + "\";", ""));
  };
  const std::string grid = scratch.netcdf(
      "grid.nc", cdl("cell = 2;", R"(double clon(cell), clat(cell), cell_area(cell); :uuidOfHGrid = "ab-12";
                                     cell_area:coordinates = "clon clat";)",
                     "clon = 0, 3; clat = 1, 0; cell_area = 3, 1;"));
  CHECK_THAT(refusal({output_on("ab-13")}, {grid}),
             Says("grid.nc: its uuidOfHGrid is ab12") && Says("icon.nc"));
  CHECK(refusal({output_on("AB12")}, {grid}) == "accepted");
  CHECK(refusal({output_on("00-00")}, {grid}) == "accepted");
}

TEST_CASE("MPAS has levels last, dates as text and three kinds of weight") {
  const Scratch scratch;
  const Dataset dataset = open_cdl(
      scratch, "Time = UNLIMITED; nCells = 2; nEdges = 3; nVertices = 2; nVertLevels = 3; StrLen = 64;",
      "char xtime(Time, StrLen); char initial_time(StrLen); double latCell(nCells); double lonCell(nCells); "
      "double areaCell(nCells);"
      "double dcEdge(nEdges); double dvEdge(nEdges); double areaTriangle(nVertices); float theta(Time, "
      "nCells, nVertLevels);"
      "float u(Time, nEdges); float vorticity(Time, nVertices); float ter(nCells); :config_calendar_type = "
      "\"gregorian_noleap\";",
      "xtime = \"0001-02-28_12:00:00   \", \"0001-03-01_00:00:00\"; initial_time = \"0001-02-28_00:00:00\"; "
      "latCell = 0, 1.570796326;"
      "lonCell = 0, 0; areaCell = 1, 3; dcEdge = 1, 1, 1; dvEdge = 1, 1, 2; areaTriangle = 4, 1; theta = 1, "
      "2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12;");
  const Variable theta = named(dataset, "theta");
  CHECK(field(theta, {1, 2}) == Values{9, 12});
  CHECK(theta.times[1].lead == std::chrono::hours(24));
  CHECK(theta.calendar == Calendar::noleap);
  CHECK_THAT(theta.grid->cell_latitudes, Near({0, 90}));
  CHECK_THAT(shares(*theta.grid), Near({0.25, 0.75}));
  CHECK_THAT(shares(*named(dataset, "u").grid), Near({0.25, 0.25, 0.5}));
  CHECK_THAT(shares(*named(dataset, "vorticity").grid), Near({0.8, 0.2}));
  CHECK_FALSE(named(dataset, "ter").has_time);
}

TEST_CASE("WRF has staggered grids and positions at each time") {
  const Scratch scratch;
  const Dataset dataset = open_cdl(
      scratch,
      "Time = UNLIMITED; DateStrLen = 19; south_north = 2; west_east = 2; west_east_stag = 3; bottom_top = "
      "1;",
      "char Times(Time, DateStrLen); float XLAT(Time, south_north, west_east); XLAT:units = \"degree_north\";"
      "float XLONG(Time, south_north, west_east); XLONG:units = \"degree_east\"; float MAPFAC_M(Time, "
      "south_north, west_east);"
      "float XLAT_U(Time, south_north, west_east_stag); float XLONG_U(Time, south_north, west_east_stag);"
      "float XTIME(Time); XTIME:units = \"minutes since 2000-01-24 12:00:00\"; float T2(Time, south_north, "
      "west_east);"
      "T2:coordinates = \"XLONG XLAT XTIME\"; float U(Time, bottom_top, south_north, west_east_stag); "
      ":SIMULATION_START_DATE = \"2000-01-24_12:00:00\";",
      "Times = \"2000-01-24_18:00:00\"; XTIME = 360; XLAT = 40, 40.1, 41, 41.1; XLONG = -90, -89, -90.1, "
      "-89.1; MAPFAC_M = 1, 1, 2, 2;"
      "XLAT_U = 40, 40.1, 40.2, 41, 41.1, 41.2; XLONG_U = -90.5, -89.5, -88.5, -90.6, -89.6, -88.6; U = 1, "
      "2, 3, 4, 5, 6;");
  const Variable t2 = named(dataset, "T2");
  CHECK(t2.grid->kind == GridKind::curvilinear);
  CHECK_THAT(shares(*t2.grid), Near({0.4, 0.4, 0.1, 0.1}));
  CHECK(t2.times[0].lead == std::chrono::hours(6));
  CHECK(describe(*named(dataset, "U").grid) == "curvilinear 3 x 2");
  CHECK(named(dataset, "U").grid->weight_source == "coordinates");
  CHECK(field(named(dataset, "U")) == Values{1, 2, 3, 4, 5, 6});
  CHECK(dataset.variables.size() == 2);
}

TEST_CASE("a reduced Gaussian grid is recognised in cfgrib's layout and in cdo's") {
  const Scratch scratch;
  const Values expected{0.125, 0.125, 0.125, 0.125, 0.1, 0.1, 0.1, 0.1, 0.1};
  const Dataset listed =
      open_cdl(scratch, "values = 9;", "double latitude(values); double longitude(values); float t(values);",
               "latitude = 35, 35, 35, 35, -35, -35, -35, -35, -35; longitude = 0, 90, 180, 270, 0, 72, 144, "
               "216, 288;");
  CHECK(named(listed, "t").grid->kind == GridKind::reduced);
  CHECK_THAT(shares(*named(listed, "t").grid), Near(expected));
  const Dataset by_rows =
      open_cdl(scratch, "rgrid = 9; lat = 2;", "double lat(lat); int reduced_points(lat); float t(rgrid);",
               "lat = 35, -35; reduced_points = 4, 5;");
  CHECK_THAT(shares(*named(by_rows, "t").grid), Near(expected));
  CHECK(named(by_rows, "t").grid->longitude(5) == 72);
}

TEST_CASE("every changing real number is a field, and all else is accounted for") {
  const Scratch scratch;
  const Dataset dataset = open_cdl(scratch, "time = UNLIMITED; lev = 2; k = 3; lat = 2;",
                                   "double time(time); time:units = \"s\"; double lat(lat); double "
                                   "energy(time); float profile(time, lev); float state(time, k);"
                                   "float zonal(time, lat); float track(time); track:units = "
                                   "\"degrees_north\"; int nstep(time); double hyam(lev); string note;",
                                   "time = 600; lat = 0, 60; energy = 5; profile = 1, 2; state = 1, 2, 3;");
  CHECK(field(named(dataset, "energy")) == Values{5});
  CHECK(named(dataset, "energy").times[0].lead == Duration(600));
  CHECK(field(named(dataset, "profile"), {0, 1}) == Values{2});
  CHECK(field(named(dataset, "state")) == Values{1, 2, 3});
  CHECK_THAT(shares(*named(dataset, "zonal").grid), Near({2.0 / 3, 1.0 / 3}));
  CHECK(dataset.find("track") != nullptr);
  CHECK(dataset.variables.size() == 5);
  CHECK(dataset.omitted.size() == 5);
}

TEST_CASE("weights and bounds that xarray repeated in time still serve, but an area of ice does not") {
  const Scratch scratch;
  const auto with = [&](const std::string& variables, const std::string& data) {
    return open_cdl(
        scratch, "time = 1; lat = 2; lon = 1; nv = 2;",
        "double lat(lat); double lon(lon); lon:valid_range = -180., 180.; float t(time, lat, lon);" +
            variables,
        "lat = -45, 45; lon = 270;" + data);
  };
  const Dataset bounded = with("double lat_bnds(time, lat, nv); float area(time, lat, lon);",
                               "lat_bnds = -90, 30, 30, 90; area = 1, 9;");
  CHECK_THAT(shares(*named(bounded, "t").grid), Near({0.75, 0.25}));
  CHECK(field(named(bounded, "area")) == Values{1, 9});
  CHECK_THAT(shares(*named(with("double gw(time, lat);", "gw = 1, 4;"), "t").grid), Near({0.2, 0.8}));
}

TEST_CASE("a real ocean's cells have the areas that cdo gives them") {
  NEEDS_REAL_DATA();
  const Scratch scratch;
  const std::string path = real_data("formats/ocean_nemo_orca1.nc");
  SKIP_UNLESS(scratch.shell("cdo -s -b F64 gridarea '" + path + "' area.nc").status == 0, "no cdo");
  const Variable tos = named(open_dataset({path}), "tos");
  const Values temperatures = field(tos);
  const Values peer = field(open_dataset({scratch / "area.nc"}).areas.at(0));
  double worst = 0;
  for (std::size_t cell = 0; cell < peer.size(); ++cell) {
    if (temperatures[cell] != missing)
      worst = std::max(worst, std::abs(tos.grid->weights[cell] * 6371e3 * 6371e3 / peer[cell] - 1));
  }
  CHECK(worst < 1e-4);
}

TEST_CASE("variables in groups find their coordinates above them") {
  const Scratch scratch;
  const Dataset dataset = open_dataset({scratch.netcdf(
      "x.nc",
      "netcdf x { dimensions: lat = 1; lon = 2; variables: double lat(lat); double lon(lon);"
      "data: lat = 5; lon = 0, 1; group: air { variables: float t(lat, lon); data: t = 3, 4; } }")});
  CHECK(named(dataset, "air/t").grid->row_latitudes == Values{5});
  CHECK(field(named(dataset, "air/t")) == Values{3, 4});
}
