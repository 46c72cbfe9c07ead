"""The main job's peer: the textbook recipe and four figures, as one would first write them."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

out = Path(sys.argv[1])
x = np.linspace(-2, 2, 10)
points = np.column_stack([x, 2 * x + 2 + np.random.default_rng(0).standard_normal(10)])
mean = points.mean(axis=0)
centred = points - mean


def error(a, b):
    return 1 / np.var((a * centred[:, 0] + b * centred[:, 1]) / np.hypot(a, b))


a, b, step_size, h = -2.0, 2.0, 0.1, 1e-5
path, errors = [(a, b)], []
for _ in range(10_000):
    here = error(a, b)
    a, b = (
        a - step_size * (error(a + h, b) - here) / h,
        b - step_size * (error(a, b + h) - here) / h,
    )
    path.append((a, b))
    errors.append(here)
direction = np.array([a, b]) / np.hypot(a, b)


def save(name, title, xlabel, ylabel):
    plt.title(title)
    plt.xlabel(xlabel)
    plt.ylabel(ylabel)
    plt.legend()
    plt.tight_layout()
    plt.savefig(out / f"{name}.png", dpi=150)
    plt.close()


plt.figure(figsize=(8, 6))
plt.semilogy(errors, label="error")
save("descent", "Error by step", "step", "1 / variance")

plt.figure(figsize=(8, 6))
axis = np.linspace(-5, 5, 60)
plt.contourf(axis, axis, [[error(p, q) for p in axis] for q in axis], 20)
plt.colorbar()
plt.plot(*np.array(path).T, "r", label="path")
save("surface", "Error surface", "a", "b")

plt.figure(figsize=(8, 6))
plt.scatter(*points.T, label="points")
plt.plot(*(mean + np.outer([-5, 5], direction)).T, "r", label="PC1")
plt.axis("equal")
save("cloud", "Points and PC1", "x", "y")

plt.figure(figsize=(8, 6))
plt.scatter(centred @ direction, centred @ [-direction[1], direction[0]], label="scores")
plt.axis("equal")
save("rotated", "Rotated points", "PC1", "PC2")
