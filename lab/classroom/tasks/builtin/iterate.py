"""An iteration towards the first component. Any method will do: only its vectors are judged."""

import numpy as np

from lab.classroom.tasks.diagnosis import iterate as diagnosis
from lab.classroom.tasks.diagnosis import iteration_probes


def iterate(S, w):
    """Be a generator: from the unit vector w, yield one unit vector at every step.

    The vectors approach the first component of S, by any method and with either sign.
    Do not have a library routine such as `eigh` find the eigenvectors of S for you.
    It must work in any units (data × 0.001 or × 1000), and when λ₂/λ₁ = 0.95.
    The start w may be up to 89° from the first component.
    It need not end. If it does, the last vector is within 0.001 rad.
    Leave S and w unchanged: `w += ...` writes into the caller's array.
    """
    step_size = 1 / np.trace(S)  # the gradient grows with S, so the step must shrink with it
    while True:
        w = w + step_size * 2 * (S @ w)
        w = w / np.linalg.norm(w)
        yield w


iterate_probes = iteration_probes.probes
JUDGING = {"diagnose": diagnosis.diagnose}
