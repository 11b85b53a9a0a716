"""power.py float32|float64: power iteration in PyTorch. It knows nothing of kerf."""

import sys

import numpy
import torch


def normalized_product(matrix: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
    product = matrix @ vectors
    return product / product.norm(dim=0)


torch.manual_seed(0)
matrix = torch.rand(4096, 4096, dtype=torch.float64, device="cuda").to(getattr(torch, sys.argv[1]))
vectors = normalized_product(matrix, matrix[:, :512])
torch.cuda.synchronize()
with torch.cuda.nvtx.range("iterate"):
    for _ in range(50):
        vectors = normalized_product(matrix, vectors)
    torch.cuda.synchronize()
numpy.save("vectors.npy", vectors.cpu().numpy())
