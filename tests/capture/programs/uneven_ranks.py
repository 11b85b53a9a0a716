"""MPI ranks that meet after every step. Rank 2 has eight times the others' work."""

import cupy
from mpi4py import MPI

world = MPI.COMM_WORLD
field = cupy.ones(1 << 26, dtype=cupy.float32)
field *= 1.0001
world.Barrier()
for _ in range(30):
    for _ in range(80 if world.rank == 2 else 10):
        field *= 1.0001
    cupy.cuda.runtime.deviceSynchronize()
    world.Barrier()
