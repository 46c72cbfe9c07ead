"""The covariance matrix, with divisor n − 1."""

import numpy as np

from lab.classroom.tasks.diagnosis import covariance as diagnosis
from lab.core.mistakes import mistake


def covariance(X):
    """Return the d × d covariance matrix of X, with divisor n − 1.

    X is raw data of any size: n rows of observations, d columns of variables.
    Keep the data's units, and leave X unchanged.
    """
    centred = X - X.mean(axis=0)
    return centred.T @ centred / (len(X) - 1)


@mistake(covariance, share=0.25, tag="wrong_divisor")
def no_brackets(X):
    """You divide by n and then subtract 1 from every entry.

    Division comes before subtraction, so the divisor needs brackets.
    """
    centred = X - X.mean(axis=0)
    return centred.T @ centred / len(X) - 1


@mistake(covariance, share=0.25, tag="wrong_divisor")
def two_divisors(X):
    """You divide XᵀX by n − 1, but take off the product of the means as if the divisor were n.

    That term needs the factor n / (n − 1). It is safer to centre the data first.
    """
    mean = X.mean(axis=0)
    return X.T @ X / (len(X) - 1) - np.outer(mean, mean)


covariance_probes = diagnosis.probes
JUDGING = diagnosis.judging(ddof=1)
