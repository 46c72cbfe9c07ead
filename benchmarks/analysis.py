"""The solver auto, parallel analysis and `analyze`, against scikit-learn, NumPy and pandas."""

import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

import lab
from benchmarks.harness import Result, process, seconds, side_by_side, without_a_fork
from lab.analysis.parallel import bartlett_eigenvalues
from lab.core.arrays import Array
from lab.core.directions import angle_between

SHAPES = [
    (150, 4, 2),
    (2_000_000, 10, 2),
    (200_000, 100, 10),
    (20_000, 784, 50),
    (5_000, 2_000, 10),
    (500, 20_000, 10),
    (5_000, 1_000, 1_000),
]
TABLES = [(150, 4), (100_000, 50), (200, 20_000)]
DEFAULT = "scikit-learn's default"
_FASTEST: dict[tuple[int, int], tuple[str, PCA]] = {}  # finding it takes a full SVD


def measure() -> Iterator[Result]:
    yield from shapes(offset=0)
    yield from shapes(offset=1)
    yield from awkward_inputs()
    yield parallel_analysis()
    yield from whole_command()


def cloud(n: int, d: int, decay: float = 1.0, offset: float = 1.0) -> Array:
    """Normal data with λᵢ = 1/i^decay, reflected so that S is dense."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, d)) * np.arange(1, d + 1) ** (-decay / 2)
    mirror = rng.standard_normal(d)
    X -= np.outer(X @ mirror, 2 * mirror / (mirror @ mirror))
    return X + offset


def shapes(offset: float) -> Iterator[Result]:
    """Data about the origin needs no centring, and data elsewhere does, so both are timed."""
    ratios = []
    for n, d, k in SHAPES:
        X = cloud(n, d, offset=offset)
        if (n, d) not in _FASTEST:
            _FASTEST[n, d] = fastest_accurate(X, k)
        name, peer = _FASTEST[n, d]
        ours, default, accurate, product = side_by_side(
            partial(lab.solve, X, "auto", k=k),
            partial(PCA(k).fit, X),
            partial(peer.fit, X),
            partial(np.matmul, *((X.T, X) if n > d else (X, X.T))),
            rounds=3 if X.size > 1e6 else 101,
        )
        work = f"auto, {n:,} × {d:,}, k = {k:,}, mean {offset}"
        ratios.append(default / ours)
        yield Result(work, ours, DEFAULT, default, must=0.8)
        yield Result(work, ours, f"scikit-learn's fastest accurate ({name})", accurate, aim=2)
        yield Result(work, ours, "the bare product", product)
    yield Result(
        f"auto, mean {offset}, geometric mean (ours = 1)",
        1,
        DEFAULT,
        geometric_mean(ratios),
        must=2,
    )


def fastest_accurate(X: Array, k: int) -> tuple[str, PCA]:
    """The quickest of scikit-learn's solvers that is within 1e-8 rad of its full SVD."""
    peers = {"full": PCA(k, svd_solver="full")}
    if X.shape[1] <= 2_000:
        peers["covariance_eigh"] = PCA(k, svd_solver="covariance_eigh")
    if k < min(X.shape):
        peers["arpack"] = PCA(k, svd_solver="arpack", random_state=0)
    times = {name: seconds(partial(peer.fit, X)) for name, peer in peers.items()}
    truth = peers["full"].components_
    if angle_between(lab.solve(X, "auto", k=k).components, truth).max() > 1e-8:
        raise AssertionError(f"auto is inaccurate on {X.shape}")
    accurate = [
        n for n, peer in peers.items() if angle_between(peer.components_, truth).max() < 1e-8
    ]
    name = min(accurate, key=times.__getitem__)
    return name, peers[name]


def awkward_inputs() -> Iterator[Result]:
    tall = cloud(200_000, 100)
    inputs = {
        "float32": (tall.astype(np.float32), 10),
        "Fortran order": (np.asfortranarray(tall), 10),
        "a DataFrame": (pd.DataFrame(tall), 10),
        "a column that sums the others": (np.column_stack([tall, tall.sum(axis=1)]), 101),
        "a flat spectrum": (cloud(5_000, 2_000, decay=0), 10),
        "many components": (cloud(500, 20_000), 400),
    }
    for name, (X, k) in inputs.items():
        jobs = partial(lab.pca, X, k, scale=False), partial(PCA(k).fit, X)
        ours, theirs = side_by_side(*jobs, rounds=3)
        yield Result(
            f"lab.pca, {name}, {len(X):,} × {X.shape[1]:,}, k = {k}", ours, DEFAULT, theirs
        )


def parallel_analysis(n: int = 5_000, d: int = 50, draws: int = 200) -> Result:
    rng = np.random.default_rng(0)

    def simulate_tables() -> None:
        for _ in range(draws):
            np.linalg.eigvalsh(np.corrcoef(rng.standard_normal((n, d)), rowvar=False))

    ours, theirs = side_by_side(partial(bartlett_eigenvalues, n, d, draws, rng), simulate_tables)
    return Result(f"parallel analysis, {n:,} × {d}", ours, "simulating tables", theirs, must=20)


def whole_command(sizes: Sequence[tuple[int, int]] = TABLES) -> Iterator[Result]:
    """`analyze` against what a user would run instead, each as a whole process."""
    script = Path(__file__).with_name("table_script.py")
    with tempfile.TemporaryDirectory() as folder:
        for n, d in sizes:
            path = Path(folder, "table.csv")
            frame = pd.DataFrame(cloud(n, d)).add_prefix("v")
            frame.to_csv(path, index=False, float_format="%.6f")
            job = path, "--out", Path(folder, "results")
            ours, unforked, theirs = side_by_side(
                process("-m", "lab.analyze", *job),
                without_a_fork("analyze", *job),
                process(script, path, folder),
                rounds=3,
            )
            peer = "a script of pandas, scikit-learn and matplotlib"
            yield Result(f"analyze, {n:,} × {d:,} CSV", ours, peer, theirs, must=1.5, aim=3)
            yield Result("The same, without a fork", unforked, peer, theirs)
