/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/fft.h"
#include "base/memory.h"

G_LOCK_DEFINE_STATIC (plans);

typedef enum
{
  FORWARD,
  INVERSE,
  COMPLEX,
  N_KINDS,
} Kind;

static GHashTable *plans; /* by size * N_KINDS + kind */

/* FFTW_MEASURE would cost more than it saves on any clip. */
static fftwf_plan
make_plan (Kind kind, gint size)
{
  const gsize n_floats = kind == COMPLEX ? 2 * (gsize) size : size + 2u;
  g_autoptr (SidFloats) in = sid_floats_new (n_floats);
  g_autoptr (SidFloats) out = sid_floats_new (n_floats);

  switch (kind) {
    case FORWARD:
      return fftwf_plan_dft_r2c_1d (
          size, in, (fftwf_complex *) out, FFTW_ESTIMATE);
    case INVERSE:
      return fftwf_plan_dft_c2r_1d (
          size, (fftwf_complex *) in, out, FFTW_ESTIMATE);
    default:
      return fftwf_plan_dft_1d (size, (fftwf_complex *) in,
          (fftwf_complex *) out, FFTW_FORWARD, FFTW_ESTIMATE);
  }
}

static fftwf_plan
shared_plan (Kind kind, guint size)
{
  gpointer key = GSIZE_TO_POINTER ((gsize) size * N_KINDS + kind);

  G_LOCK (plans);
  if (!plans) {
    /* Our lock cannot cover the host program's own planning. */
    fftwf_make_planner_thread_safe ();
    plans = g_hash_table_new (NULL, NULL);
  }

  fftwf_plan plan = g_hash_table_lookup (plans, key);

  if (!plan) {
    plan = make_plan (kind, (gint) size);
    g_hash_table_insert (plans, key, plan);
  }
  G_UNLOCK (plans);
  return plan;
}

fftwf_plan
sid_fft_forward (guint size)
{
  return shared_plan (FORWARD, size);
}

fftwf_plan
sid_fft_inverse (guint size)
{
  return shared_plan (INVERSE, size);
}

fftwf_plan
sid_fft_complex (guint size)
{
  return shared_plan (COMPLEX, size);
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
