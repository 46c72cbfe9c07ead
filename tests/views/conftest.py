import matplotlib
import matplotlib.pyplot as plt
import pytest

from lab.experiment.schema import ShowEntry

matplotlib.use("agg")  # on a desktop, pyplot would make a window for each figure


@pytest.fixture(scope="session")
def exhibit_of():
    return lambda outcome, view, **options: outcome._exhibit(ShowEntry(name=view, **options), view)


@pytest.fixture(scope="session")
def figure_of(exhibit_of):
    return lambda outcome, view, **options: exhibit_of(outcome, view, **options).figure()


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
