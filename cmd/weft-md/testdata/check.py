"""Usage: check.py TRAJECTORY DATAFILE THERMO_JSON, for a force-shifted run."""
import json
import sys

import MDAnalysis
import numpy as np
from numpy.testing import assert_allclose

u = MDAnalysis.Universe(sys.argv[1])
start = MDAnalysis.Universe(sys.argv[2], topology_format="DATA", format="DATA", atom_style="id type x y z")
rows = {row["step"]: row for row in json.loads(sys.argv[3])}


def potential(r):
    return 4 * (r**-12 - r**-6)


def slope(r):
    return -48 * r**-13 + 24 * r**-7


assert [ts.data["step"] for ts in u.trajectory] == [0, 50, 100]
assert_allclose(u.trajectory[0].positions, start.atoms.positions, atol=1e-6)
for ts in u.trajectory:
    row, edges = rows[ts.data["step"]], ts.dimensions[:3].astype(float)
    assert_allclose(ts.dimensions, start.dimensions, rtol=1e-6)
    assert_allclose(ts.time, row["time"], rtol=1e-6)
    x = ts.positions.astype(float)
    assert (x >= 0).all() and (x <= edges).all()
    d = x[:, None] - x[None]
    d -= edges * np.round(d / edges)
    r = np.linalg.norm(d, axis=2)
    r[(r == 0) | (r > 2.5)] = 2.5
    energy = potential(r) - potential(2.5) - (r - 2.5) * slope(2.5)
    assert_allclose(energy.sum() / 2 / len(x), row["potential"], atol=1e-5)
    assert_allclose((ts.velocities.astype(float) ** 2).sum() / 2 / len(x), row["kinetic"], atol=1e-5)
    assert_allclose(ts.forces, (((slope(2.5) - slope(r)) / r)[..., None] * d).sum(axis=1), atol=5e-3)
