"""Why other tools print other numbers for the same table, with their default settings."""

from lab.report.tables import Tabular, from_rows

_HEADINGS = ("tool", "standardises", "eigenvalues", "sign of a component", "“loadings” are")
_TOOLS = (
    (
        "pca-lab",
        "yes, unless --no-scale",
        "variances, divisor n − 1",
        "largest entry positive",
        "eigenvector × √eigenvalue",
    ),
    (
        "scikit-learn PCA",
        "no; StandardScaler divides by n",
        "variances, divisor n − 1; after StandardScaler they are n/(n − 1) times ours",
        "largest entry positive",
        "not given; components_ holds the eigenvectors",
    ),
    (
        "R prcomp",
        "no, unless scale. = TRUE",
        "given as their roots (sdev), divisor n − 1",
        "as LAPACK leaves it",
        "the eigenvectors (rotation)",
    ),
    (
        "statsmodels PCA",
        "yes, with divisor n",
        "sums of squares: n times ours",
        "as LAPACK leaves it",
        "the eigenvectors",
    ),
    (
        "prince PCA",
        "yes, with divisor n",
        "variances, divisor n: the same as ours, with scores √(n/(n − 1)) times ours",
        "as its SVD leaves it",
        "eigenvector × √eigenvalue (column_coordinates_)",
    ),
)


def conventions() -> Tabular:
    return from_rows(dict(zip(_HEADINGS, tool, strict=True)) for tool in _TOOLS)
