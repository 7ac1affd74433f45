"""Writes H5MD files as other programs do, for read_test.go.

Usage: foreign.py FOLDER
"""

import os
import sys

import h5py
import MDAnalysis
import numpy as np

os.chdir(sys.argv[1])


def pattern(frame):
    return 1.0 + frame * 7 + np.arange(15).reshape(5, 3)


u = MDAnalysis.Universe.empty(5, trajectory=True, velocities=True, forces=True)
for name, units in {
    "mdanalysis": dict(lengthunit="Angstrom", timeunit="ps", velocityunit="Angstrom/ps", forceunit="kJ/(mol*Angstrom)"),
    "mdanalysis-nm": dict(lengthunit="nm", timeunit="ns", velocityunit="m/s", forceunit="Newton"),
}.items():
    with MDAnalysis.Writer(name + ".h5md", n_atoms=5, **units) as w:
        for frame in range(3):
            ts = u.trajectory.ts
            ts.data["step"], ts.time, ts.dimensions = 10 * frame, frame / 2, [40, 50, 60, 90, 90, 60]
            ts.positions, ts.velocities, ts.forces = pattern(frame), 2 * pattern(frame), 3 * pattern(frame)
            w.write(u)


def varying(g, name, value, step, unit=None):
    e = g.create_group(name)
    e["value"], e["step"] = value, step
    if unit:
        e["value"].attrs["unit"] = unit
    return e


def script(name, change=lambda g: None, dimension=3, **options):
    """Three frames, at steps 0, 10 and 20, in a fixed box."""
    with h5py.File(name + ".h5", "w", **options) as f:
        g = f.create_group("particles/argon")
        varying(g, "position", [pattern(i)[:, :dimension] for i in range(3)], [0, 10, 20])
        g["box/edges"] = [40, 50, 60][:dimension]
        g["box"].attrs["boundary"] = np.array(["periodic", "none", "periodic"][:dimension], "S8")
        change(g)


def put(**datasets):
    def change(g):
        for name, value in datasets.items():
            g.pop(name, None)
            g[name] = value

    return change


def shuffled(g):
    put(id=[8, 0, 4, 2, 6], species=np.array([0, 2, 0, 0, 2], "u1"), mass=[4.0, 40, 4, 4, 40])(g)
    g["box/offset"] = [-1, -2, -3]
    g["position/value"].attrs["unit"] = np.bytes_("nm")
    put(step=5, time=0.25)(g["position"])
    g["position/step"].attrs["offset"] = 100
    g["position/time"].attrs["unit"] = "ps"
    varying(g, "velocity", [pattern(5), pattern(6)], [100, 110], "nm ps-1")


def unit(text):
    return lambda g: g["position/value"].attrs.create("unit", text)


script("bare", userblock_size=512)
script("flat", put(mass=[2, 2, 7, 2, 7], position=pattern(0)[:, :2]), dimension=2)
script("shuffled", shuffled)

script("charge", put(charge=np.ones(5)))
script("bonds", lambda g: g.file.create_dataset("connectivity/bonds", data=[[0, 1]]))
script("groups", lambda g: g.file.create_group("particles/neon"))
script("furlong", unit("furlong"))
script("seconds", unit("ps"))
script("no-unit", lambda g: (unit("nm")(g), put(velocity=pattern(0))(g)))
script("no-box", lambda g: g.pop("box/edges"))
script("no-position", lambda g: g.move("position", "velocity"))
script("rotated", lambda g: put(edges=np.ones((3, 3)))(g["box"]))
script("late-box", lambda g: (g.pop("box/edges"), varying(g, "box/edges", [[1, 1, 1]], [0])))
script("twice", put(id=[3, 1, 2, 3, 4]))
script("vacancy", put(id=[1, 2, 3, -1, -1]))
script("masses", put(species=np.ones(5), mass=[1, 1, 2, 1, 1]))
script("names", put(species=np.array(["Ar"] * 5, "S2")))
script("short", put(velocity=np.ones((4, 3))))
script("nan", put(position=np.full((5, 3), np.nan)))
script("elsewhere", put(velocity=h5py.ExternalLink("bare.h5", "particles/argon/position")))
script("later", lambda g: g.file.attrs.create("weft_format", 2))
