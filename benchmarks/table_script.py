"""The peer of `analyze`: a table's PCA with pandas, scikit-learn and matplotlib.

It saves as many scores and loadings as `analyze` does for a large table, which is two of each,
and draws the same four figures. It applies no rule for how many to keep, and writes no page.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

table, out = pd.read_csv(sys.argv[1]).dropna(), Path(sys.argv[2])
pca = PCA()
scores = pca.fit_transform(StandardScaler().fit_transform(table))[:, :2]
loadings = pca.components_.T * np.sqrt(pca.explained_variance_)

variances = {"eigenvalue": pca.explained_variance_, "share": pca.explained_variance_ratio_}
pd.DataFrame(variances).to_csv(out / "eigenvalues.csv")
pd.DataFrame(scores).to_csv(out / "scores.csv")
pd.DataFrame(loadings[:, :2], index=table.columns).to_csv(out / "loadings.csv")


def save(name):
    plt.title(name)
    plt.savefig(out / f"{name}.png", dpi=150)
    plt.close()


plt.plot(pca.explained_variance_, "o-")
save("scree")

plt.scatter(*scores.T, s=4)
for row in np.argsort(-np.hypot(*loadings[:, :2].T))[:12]:
    plt.annotate(table.columns[row], (0, 0), 3 * loadings[row, :2], arrowprops={"arrowstyle": "<-"})
save("biplot")

plt.imshow(loadings[:30, :10], cmap="RdBu_r", aspect="auto")
plt.yticks(range(len(loadings[:30])), table.columns[:30])
plt.colorbar()
save("loadings")

plt.plot(1 - np.cumsum(pca.explained_variance_ratio_), "o-")
save("variance lost")
