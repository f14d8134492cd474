"""Write one small dataset as Zarr in many encodings, with zarr-python and xarray.

Usage: write_zarr.py DIRECTORY [NAME...]. Exits with 77 where zarr-python 3 is missing.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

try:
    import numcodecs
    import numpy as np
    import xarray as xr
    from zarr import codecs
    from zarr.codecs import ShardingCodec
except ImportError:
    sys.exit(77)


def dataset() -> xr.Dataset:
    """The value of t is its own index, but for the first time and level, which are missing."""
    values = np.arange(4 * 2 * 5 * 6, dtype="f4").reshape(4, 2, 5, 6)
    values[0, 0] = np.nan
    return xr.Dataset(
        {"t": (("time", "level", "longitude", "latitude"), values)},
        coords={
            "time": np.datetime64("2020-01-01", "ns") + np.arange(4) * np.timedelta64(6, "h"),
            "level": [500, 850],
            "longitude": np.arange(5) * 72.0,
            "latitude": np.linspace(-90, 90, 6),
            "expver": ("time", np.array(["0001", "0001", "0001", "0005"], dtype=object)),
        },
    )


def encodings() -> dict[str, dict[str, Any]]:
    """A name begins with its Zarr version."""
    packed = {"dtype": "i2", "scale_factor": 0.5, "add_offset": 10.0, "_FillValue": -32767}
    transpose = codecs.TransposeCodec(order=(2, 0, 3, 1))
    inner = [transpose, codecs.BytesCodec(endian="big"), codecs.GzipCodec()]
    index_first = ShardingCodec(chunk_shape=(1, 1, 2, 3), codecs=inner, index_location="start")
    return {
        "2_blosc": {"compressors": numcodecs.Blosc("zstd", shuffle=numcodecs.Blosc.BITSHUFFLE)},
        "2_zlib": {"compressors": numcodecs.Zlib(), "filters": [numcodecs.Shuffle(4)]},
        "2_gzip": {"compressors": numcodecs.GZip(), "dtype": ">f8"},
        "2_lz4": {"compressors": numcodecs.LZ4(), "filters": [numcodecs.Delta("i2")], **packed},
        "2_zstd_loose": {"compressors": numcodecs.Zstd(), "dtype": "f2"},
        "2_none": {"compressors": None, "chunk_key_encoding": {"name": "v2", "separator": "/"}},
        "3_zstd": {},
        "3_blosc_loose": {"compressors": [codecs.BloscCodec(cname="lz4")], "_FillValue": -9.5},
        "3_packed": {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()], **packed},
        "3_transposed": {"filters": [transpose], "chunk_key_encoding": {"name": "v2", "separator": "."}},
        "3_sharded": {"chunks": (1, 1, 3, 4), "shards": (2, 2, 6, 4)},
        "3_index_first": {"chunks": (3, 2, 4, 6), "serializer": index_first, "compressors": None},
    }


def main() -> None:
    warnings.simplefilter("ignore")
    for name, encoding in encodings().items():
        if sys.argv[2:] and name not in sys.argv[2:]:
            continue
        dataset().to_zarr(
            Path(sys.argv[1]) / name,
            zarr_format=int(name[0]),
            consolidated=not name.endswith("loose"),
            encoding={"t": {"chunks": (3, 1, 3, 4), **encoding}},
        )


if __name__ == "__main__":
    main()
