import pytest

from lab.experiment.schema import ShowEntry


@pytest.fixture(scope="session")
def exhibit_of():
    return lambda outcome, view, **options: outcome._exhibit(ShowEntry(name=view, **options), view)


@pytest.fixture(scope="session")
def figure_of(exhibit_of):
    return lambda outcome, view, **options: exhibit_of(outcome, view, **options).figure()
