"""The h5py side of the tests: `peer.py check DIR` or `peer.py make DIR`."""

import os
import shutil
import sys

import h5py
import numpy as np

os.chdir(sys.argv[2])
ramp = np.arange(30).reshape(5, 2, 3)
pairs = np.arange(60.0).view(complex).reshape(ramp.shape)


def check():
    for dtype, want in dict(float32=ramp, float64=ramp, complex64=pairs, complex128=pairs).items():
        with h5py.File(dtype) as f:
            d = f["field"]
            assert list(f) == ["field"] and d.dtype == dtype and np.array_equal(d[...], want), dtype
            assert d.attrs["weft_format"] == 1 and d.attrs["weft_sites"] == "all"
            assert d.attrs["weft_shape"] == ("complex" if want is pairs else "real")
            assert len(d.attrs["weft_checksum"]) == 32


def plain(name, data, path="u", **options):
    with h5py.File(name, "a") as f:
        f.create_dataset(path, data=data, **options)


def link(name, **links):
    with h5py.File(name, "a") as f:
        for path, target in links.items():
            f[path] = f[target] if isinstance(target, str) else target


def relabel(name, **attributes):
    shutil.copy("float64", name)
    with h5py.File(name, "a") as f:
        for key, value in attributes.items():
            del f["field"].attrs[key]
            if value is not None:
                f["field"].attrs[key] = value


def make():
    for order, word in ("<", "little"), (">", "big"):
        for t in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split():
            plain(f"real-{word}-{t}", ramp.astype(order + t))
        for t in "c8", "c16":
            plain(f"pairs-{word}-{t}", pairs.astype(order + t))
    plain("real-long", ramp.astype(np.longdouble))
    plain("real-chunked", ramp, chunks=(3, 1, 2), maxshape=(None, 2, 3))
    plain("pairs-gzip", pairs, compression="gzip", shuffle=True, fletcher32=True)
    swapped = np.zeros(ramp.shape, [("i", "f4"), ("r", "f8")])
    swapped["r"], swapped["i"] = pairs.real, pairs.imag
    plain("pairs-swapped", swapped)
    plain("real-nested", ramp, "field/b/u")
    link("real-nested", soft=h5py.SoftLink("/field/b/u"), hard="/field/b/u", loop="/field")
    plain("real-preferred", ramp, "field")
    plain("real-preferred", -ramp, "a")
    relabel("real-unlabelled", weft_format=None, weft_checksum="0")
    relabel("real-fixed-string", weft_shape=np.bytes_("real"))
    with h5py.File("float64") as f, h5py.File("real-copied", "w") as g:
        f.copy("field", g, "copy")

    plain("two", -ramp, "a")
    plain("two", ramp, "g/b")
    link("nothing")
    plain("strings", ramp.astype("S2"))
    plain("booleans", ramp > 3)
    plain("records", np.zeros(ramp.shape, [("x", "f8"), ("y", "f8")]))
    plain("scalar", 1.0)
    plain("null", h5py.Empty("f8"))
    plain("lzf", ramp, compression="lzf")
    plain("plain-field", ramp, "field")
    relabel("newer", weft_format=2)
    relabel("no-checksum", weft_checksum=None)
    relabel("text-version", weft_format="1")
    relabel("added")
    plain("added", ramp, "notes")
    link("link", field=h5py.ExternalLink("float64", "/field"))
    link("group-link", g=h5py.ExternalLink("float64", "/"))
    link("soft-link", g=h5py.ExternalLink("float64", "/"), field=h5py.SoftLink("/g/field"))
    plain("external", ramp, external=[("raw", 0, ramp.nbytes)])
    layout = h5py.VirtualLayout(ramp.shape, "f8")
    layout[...] = h5py.VirtualSource("float64", "field", ramp.shape)
    with h5py.File("virtual", "w") as f:
        f.create_virtual_dataset("u", layout)
    with h5py.File("user-block", "w", userblock_size=512) as f:
        f["u"] = ramp


{"check": check, "make": make}[sys.argv[1]]()
