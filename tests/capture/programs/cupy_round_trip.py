"""Sends an array to the GPU and back in every step, through pageable memory."""

import cupy
import numpy

host = numpy.ones(1 << 24, dtype=numpy.float32)
device = cupy.empty(host.shape, host.dtype)
for _ in range(60):
    device.set(host)
    device *= 1.0001
    device.get(out=host)
