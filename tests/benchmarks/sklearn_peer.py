# SPDX-License-Identifier: LGPL-2.1-or-later
"""Print the seconds that scikit-learn takes: score|score-whole|train FRAMES.npy MODELS"""

import sys
import time
import warnings

import numpy as np
from sklearn.mixture import GaussianMixture


def mixture(gaussians: int, iterations: int) -> GaussianMixture:
    return GaussianMixture(
        gaussians,
        covariance_type="diag",
        max_iter=iterations,
        tol=0,
        reg_covar=1e-3,
        init_params="random_from_data",
    )


warnings.simplefilter("ignore")
frames = np.load(sys.argv[2])
if sys.argv[1] != "train":
    models = [mixture(64, 1).fit(frames[:3000]) for _ in range(int(sys.argv[3]))]
    start = time.perf_counter()
    # Blocks that fit the cache are faster than all frames at once.
    block = 2000 if sys.argv[1] == "score" else len(frames)
    for first in range(0, len(frames), block):
        for model in models:
            model.score(frames[first : first + block])
else:
    start = time.perf_counter()
    mixture(256, 10).fit(frames)
print(time.perf_counter() - start)
