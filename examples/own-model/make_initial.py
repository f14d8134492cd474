"""Writes the model's initial state, initial.nc: warm tropics, and moist waves."""

import netCDF4
import numpy as np

lat, lon = np.arange(-87.5, 90, 5), np.arange(0.0, 360, 5)
north, east = np.meshgrid(np.radians(lat), np.radians(lon), indexing="ij")
temperature = 255 + 45 * np.cos(north) ** 2 + 4 * np.sin(3 * east) * np.sin(2 * north)
humidity = 0.0038 * np.exp(0.065 * (temperature - 273.15)) * (0.75 + 0.2 * np.cos(4 * east + 3 * north))

with netCDF4.Dataset("initial.nc", "w") as file:
    for name, values in (("lat", lat), ("lon", lon)):
        file.createDimension(name, len(values))
        file.createVariable(name, "f8", (name,))[:] = values
    file.createVariable("t", "f8", ("lat", "lon"))[:] = temperature
    file.createVariable("q", "f8", ("lat", "lon"))[:] = humidity
