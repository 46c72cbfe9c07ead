import numpy as np
import pytest

from lab.core.directions import angle_between, complete_basis, fix_signs, heading_degrees


@pytest.mark.parametrize("angle", [1e-15, 1e-9, 0.3, np.pi / 2])
def test_angles_are_resolved_and_ignore_sign_and_length(angle):
    turned = -1e200 * np.array([np.cos(angle), np.sin(angle)])
    assert angle_between(np.array([3.0, 0]), turned) == pytest.approx(angle, rel=1e-12)


def test_the_largest_entry_is_positive_and_a_near_tie_goes_to_the_first():
    signed = fix_signs(np.array([[0.6, -0.8], [-0.70710678, 0.70710679]]))
    assert signed.tolist() == [[-0.6, 0.8], [0.70710678, -0.70710679]]


def test_headings_stay_below_180():
    vectors = np.array([[1, -1e-20], [-1, 0], [-1, 1], [-1, -1]])
    assert heading_degrees(vectors).tolist() == [0, 0, 135, 45]


def test_a_basis_is_completed_even_from_an_axis():
    basis = complete_basis(np.array([[0.0, 1, 0, 0]]), 4)
    np.testing.assert_allclose(basis @ basis.T, np.eye(4), atol=1e-15)
    assert basis[0].tolist() == [0, 1, 0, 0]
