"""A training loop whose GPU waits for each batch to be made on the host."""

import time

import torch

# The optimizer would import this after the first GPU work, and those seconds would be the finding.
import torch._dynamo

torch.manual_seed(0)
model = torch.nn.Sequential(
    torch.nn.Linear(2048, 4096), torch.nn.ReLU(), torch.nn.Linear(4096, 10)
).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
inputs = torch.randn(4096, 2048).pin_memory()
labels = torch.randint(10, (4096,)).pin_memory()

for _ in range(60):
    with torch.cuda.nvtx.range("load_batch"):
        time.sleep(0.02)
        x, y = inputs.cuda(non_blocking=True), labels.cuda(non_blocking=True)
    with torch.cuda.nvtx.range("train_step"):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
torch.cuda.synchronize()
