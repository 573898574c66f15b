/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/fft.h"
#include "base/memory.h"

G_LOCK_DEFINE_STATIC (plans);
static GHashTable *plans; /* by size, negative for the inverse */

static fftwf_plan
make_plan (gint signed_size)
{
  const gint size = ABS (signed_size);
  g_autoptr (SidFloats) samples = sid_floats_new (size);
  g_autoptr (SidFloats) bins = sid_floats_new (size + 2);

  /* FFTW_MEASURE would cost more than it saves on any clip. */
  if (signed_size > 0)
    return fftwf_plan_dft_r2c_1d (
        size, samples, (fftwf_complex *) bins, FFTW_ESTIMATE);
  return fftwf_plan_dft_c2r_1d (
      size, (fftwf_complex *) bins, samples, FFTW_ESTIMATE);
}

static fftwf_plan
shared_plan (gint signed_size)
{
  G_LOCK (plans);
  if (!plans) {
    /* Our lock cannot cover the host program's own planning. */
    fftwf_make_planner_thread_safe ();
    plans = g_hash_table_new (NULL, NULL);
  }

  fftwf_plan plan = g_hash_table_lookup (plans, GINT_TO_POINTER (signed_size));

  if (!plan) {
    plan = make_plan (signed_size);
    g_hash_table_insert (plans, GINT_TO_POINTER (signed_size), plan);
  }
  G_UNLOCK (plans);
  return plan;
}

fftwf_plan
sid_fft_forward (guint size)
{
  return shared_plan ((gint) size);
}

fftwf_plan
sid_fft_inverse (guint size)
{
  return shared_plan (-(gint) size);
}

guint
sid_fft_fast_size (gsize least)
{
  for (guint unit = 32;; unit *= 2) {
    for (guint factor = 4; factor <= 6; factor++) {
      if (factor * unit >= least)
        return factor * unit;
    }
  }
}
