/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/slow-gmm.h"
#include "support/check.h"

SidGmm *
random_gmm (guint gaussians, guint dimensions)
{
  SidGmm *gmm = sid_gmm_new (gaussians, dimensions);

  for (guint g = 0; g < gaussians; g++)
    gmm->weights[g] = 2.0 * (g + 1) / (gaussians * (gaussians + 1));
  for (guint i = 0; i < gaussians * dimensions; i++) {
    gmm->means[i] = 10 + random_normal ();
    gmm->variances[i] = g_test_rand_double_range (0.5, 2);
  }
  return gmm;
}

gfloat *
random_frames (const SidGmm *gmm, gsize n)
{
  const gsize dimensions = gmm->dimensions;
  gfloat *frames = sid_floats_new (n * (dimensions + 1));

  for (gfloat *frame = frames; n-- > 0; frame += dimensions + 1) {
    const gsize first = g_test_rand_int_range (0, gmm->gaussians) * dimensions;

    for (gsize d = 0; d < dimensions; d++)
      frame[d] = gmm->means[first + d] +
          sqrtf (gmm->variances[first + d]) * random_normal ();
    frame[dimensions] = 1;
  }
  return frames;
}

gdouble
slow_density (const SidGmm *gmm, guint gaussian, const gfloat *x)
{
  gdouble density = gmm->weights[gaussian];

  for (guint d = 0; d < gmm->dimensions; d++) {
    const gdouble mean = gmm->means[gaussian * gmm->dimensions + d],
                  variance = gmm->variances[gaussian * gmm->dimensions + d];

    density *= exp (-pow (x[d] - mean, 2) / (2 * variance)) /
        sqrt (2 * G_PI * variance);
  }
  return density;
}

gdouble
slow_likelihood (const SidGmm *gmm, const gfloat *x)
{
  gdouble sum = 0;

  for (guint g = 0; g < gmm->gaussians; g++)
    sum += slow_density (gmm, g, x);
  return sum;
}
