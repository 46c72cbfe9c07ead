"""The covariance matrix, for an assignment with `ddof: 0`."""

from lab.classroom.tasks.diagnosis import covariance as diagnosis


def covariance(X):
    """Return the d × d covariance matrix of X, with divisor n.

    X is raw data of any size: n rows of observations, d columns of variables.
    Keep the data's units, and leave X unchanged.
    """
    centred = X - X.mean(axis=0)
    return centred.T @ centred / len(X)


covariance_probes = diagnosis.probes
JUDGING = diagnosis.judging(ddof=0)
