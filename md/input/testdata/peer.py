"""Opens the files that Weft wrote into a folder, and writes files for Weft there."""
import json
import os
import sys
import warnings

import ase.data
import ase.io
import ase.units
import MDAnalysis
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

warnings.simplefilter("ignore")
os.chdir(sys.argv[1])
with open("gas.json") as file:
    gas = {key: np.array(value) for key, value in json.load(file).items()}
edges = np.diag(gas["Hi"] - gas["Lo"]).astype(float)
edges[1, 0], edges[2, 0], edges[2, 1] = gas["Tilt"]
masses = gas["Mass"][gas["Type"] - 1]
per_ps = 1000 * ase.units.fs

first, atoms = ase.io.read("gas.xyz", ":")
assert_array_equal(atoms.cell, edges)
assert_array_equal(atoms.pbc, ~gas["Open"])
assert_array_equal(atoms.get_masses(), masses)
assert_array_equal(atoms.get_forces(), gas["Force"])
for name, key in dict(positions="Position", id="ID", type="Type", velo="Velocity", image="Image").items():
    assert_array_equal(atoms.arrays[name], gas[key])
for name, key in dict(Origin="Lo", Step="Step", Time="Time", units="Units").items():
    assert_array_equal(atoms.info[name], gas[key])
ase.io.write("again.xyz", atoms)
assert int(ase.io.read("long_ids.xyz").arrays["id"][-1]) == 2**40

dumped = ase.io.read("gas.dump", ":", format="lammps-dump-text")[1]
data = ase.io.read("gas.data", format="lammps-data", atom_style="atomic", read_image_flags=False)
assert_array_equal(dumped.pbc, ~gas["Open"])
assert_allclose(dumped.get_forces(), gas["Force"])
for other in dumped, data:
    assert_allclose(other.cell, edges)
    assert_allclose(other.positions, gas["Position"])
    assert_allclose(other.get_velocities() * per_ps, gas["Velocity"], rtol=1e-6)

for name, options, frames, shift in [
    ("gas.xyz", {}, 2, 0),
    ("gas.dump", dict(format="LAMMPSDUMP"), 2, gas["Lo"]),
    ("gas.data", dict(atom_style="id type x y z"), 1, 0),
]:
    universe = MDAnalysis.Universe(name, **options)
    assert len(universe.trajectory) == frames
    assert_allclose(universe.atoms.positions + shift, gas["Position"], atol=1e-5)

# Every element, with no masses in the file, in a box that is turned.
count = len(ase.data.chemical_symbols)
every = ase.Atoms(range(count), gas["Position"][:count] - gas["Lo"], cell=edges, pbc=True)
every.set_velocities(gas["Velocity"][:count] / per_ps)
with open("masses.json", "w") as file:
    json.dump(every.get_masses().tolist(), file)
momenta = ase.Atoms(range(count), every.get_momenta())
for turning in every, momenta:
    turning.rotate(70, (1, 2, 3), rotate_cell=True)
every.set_momenta(momenta.positions)
ase.io.write("every.xyz", [first, every])
