/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/elementwise.h"
#include "kernels/vector.h"

static void
floored_log (gfloat *out, const gfloat *in, gfloat floor, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (
        out + i, vec_log (vec_max (vec_load (in + i), vec_splat (floor))));
}

static void
scaled_exp (gfloat *out, const gfloat *in, gfloat scale, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, vec_exp (vec_load (in + i) * scale));
}

const SidElementwiseKernels SID_KERNEL_TABLE (
    sid_elementwise_kernels) = { floored_log, scaled_exp };
