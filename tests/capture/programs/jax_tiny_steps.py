"""A time loop in Python around a step that is far shorter than its launch."""

import jax
import jax.numpy as jnp


@jax.jit
def step(u: jax.Array) -> jax.Array:
    return u + 0.1 * (jnp.roll(u, 1) - 2 * u + jnp.roll(u, -1))


state = jnp.arange(4096, dtype=jnp.float32)
for _ in range(30_000):
    state = step(state)
state.block_until_ready()
