"""The first component from a library routine, whose output is easy to index wrongly."""

import numpy as np

from lab.classroom.tasks.diagnosis import leading_eigenvector as diagnosis
from lab.core.mistakes import mistake


def leading_eigenvector(S):
    """Return the eigenvector of the largest eigenvalue of the covariance matrix S.

    Use a library routine. The vector has length 1, and either sign will do.
    S may have any size. Leave it unchanged.
    """
    values, vectors = np.linalg.eigh(S)
    return vectors[:, np.argmax(values)]


@mistake(leading_eigenvector, share=0.5, any_size=True)
def standardised(S):
    """You return the first component of the correlation matrix, and not that of S.

    Use S as it is given.
    """
    spreads = np.sqrt(np.diag(S))
    return leading_eigenvector(S / np.outer(spreads, spreads))


@mistake(leading_eigenvector, share=0.6, any_size=True)
def wrong_matrix(S):
    """You treat S as data, and return the first component of the covariance of S.

    S is a covariance matrix already. Use it as it is given.
    """
    return leading_eigenvector(np.cov(S))


@mistake(leading_eigenvector, share=0.6, any_size=True)
def elementwise_product(S):
    """You square S entry by entry, which gives a matrix with other eigenvectors.

    `S * S` and `S**2` work on each entry. `S @ S` is the matrix product.
    """
    return leading_eigenvector(S * S)


leading_eigenvector_probes = diagnosis.probes
JUDGING = {
    "within": diagnosis.WITHIN,
    "either_sign": True,
    "diagnose": diagnosis.diagnose,
    "explain_crash": diagnosis.explain_crash,
    "hint": "Return one vector v, for which S @ v is v times the largest eigenvalue.",
}
