"""Checks files that hold the pattern of pattern_test.go, and prints their frame counts.

Usage: check.py h5py|mdanalysis|shapes FILE...
"""

import os
import sys

import h5py
import numpy as np
from numpy.testing import assert_allclose

# From each system to MDAnalysis' ps and kJ/mol.
TIME = {"lj": 1, "real": 1e-3, "metal": 1}
ENERGY = {"lj": 1, "real": 4.184, "metal": 1.602176634e-19 * 6.02214076e23 / 1000}


def pattern(frame, atoms):
    return 1.0 + frame % 1000 * 7 + np.arange(3 * atoms).reshape(atoms, 3)


def with_h5py(path):
    with h5py.File(path, "r") as f:
        g = f["particles/trajectory"]
        value = g["position/value"]
        frames, atoms, _ = value.shape
        want = pattern(np.arange(frames)[:, None, None], atoms)
        assert np.array_equal(value[:], want)
        assert np.array_equal(g["image/value"][:], -want)
        assert np.array_equal(g["position/step"][:], 10 * np.arange(frames) + 1)
        pressure = f["thermo/pressure"][:]
        assert np.array_equal(pressure, 7 * np.arange(1, len(pressure) + 1))
        rdf = f["analysis/rdf/value"][:]
        assert np.array_equal(rdf, np.full((2, 100), rdf[0, 0]), equal_nan=True)
        return frames


def with_mdanalysis(path):
    import MDAnalysis

    units, precision, written = os.path.basename(path).removesuffix(".h5md").split("-")
    with h5py.File(path, "r") as f:
        assert f.attrs["weft_format"] == 1
        assert f.attrs["weft_units"] == units
        assert list(f["h5md"].attrs["version"]) == [1, 1]
        assert f["h5md/creator"].attrs["version"] == "1.2.3"
        assert f["parameters/weft"].attrs["dt"] == "0.25"
        assert list(f["parameters/weft"].attrs["pair"]) == ["1 1", "2 2"]
        g = f["particles/trajectory"]
        for name in {"position", "velocity", "force"} & set(g):
            assert g[name]["value"].dtype == precision
            assert g[name]["step"] == g["box/edges/step"]
            assert g[name]["time"] == g["box/edges/time"]

    u = MDAnalysis.Universe(path)
    for ts in u.trajectory:
        want = pattern(ts.frame, len(u.atoms))
        assert ts.data["step"] == 10 * ts.frame + 1
        assert_allclose(ts.time, (ts.frame + 1) / 4 * TIME[units])
        assert_allclose(ts.dimensions, [*want[0], 90, 90, 90])
        assert [ts.has_positions, ts.has_velocities, ts.has_forces] == [c in written for c in "pvf"]
        if ts.has_positions:
            assert_allclose(ts.positions, want)
        if ts.has_velocities:
            assert_allclose(ts.velocities, want / 2 / TIME[units], rtol=1e-6)
        if ts.has_forces:
            assert_allclose(ts.forces, want * 2 * ENERGY[units], rtol=1e-6)
    return len(u.trajectory)


def with_shapes(path):
    import MDAnalysis

    kinds = os.path.basename(path).removesuffix(".h5md").split("-")
    flat, tilted = "flat" in kinds, "tilted" in kinds
    with h5py.File(path, "r") as f:
        assert f.attrs["weft_run"] == "first"
        assert f.attrs["weft_dimension"] == 3 - flat
        assert list(f["parameters/types"].attrs["names"]) == ["Ar", "Kr", "Xe"]
        closed = [True, "open" not in kinds, not flat]
        assert list(f["particles/trajectory/box"].attrs["boundary"]) == ["periodic" if c else "none" for c in closed]
        assert f["thermo/stress"].shape == (1, 2, 3)
        assert f["thermo/stress"].attrs["unit"] == f"kJ mol-1 Angstrom-{3 - flat}"
        volume, rdf = f["analysis/volume"], f["analysis/rdf/value"]
        assert volume.shape == () and np.isnan(volume[()])
        assert volume.attrs["unit"] == f"Angstrom+{3 - flat}"
        assert "unit" not in rdf.attrs and np.array_equal(rdf[:], np.full((2, 100), 8))
        assert rdf.id.get_offset() % 4096 + rdf.nbytes <= 4096

    u = MDAnalysis.Universe(path)
    a, b, c = np.array([[4, 0, 0], [tilted, 5, 0], [0, 0, 1] if flat else [-tilted / 2, 2 * tilted, 6]], float)
    norm = np.linalg.norm
    angles = [np.degrees(np.arccos(p @ q / norm(p) / norm(q))) for p, q in [(b, c), (a, c), (a, b)]]
    assert_allclose(u.dimensions, [norm(a), norm(b), norm(c), *angles], rtol=1e-6)
    return len(u.trajectory)


check = {"h5py": with_h5py, "mdanalysis": with_mdanalysis, "shapes": with_shapes}[sys.argv[1]]
for path in sys.argv[2:]:
    try:
        print(check(path))
    except Exception:
        print("in", path, file=sys.stderr)
        raise
