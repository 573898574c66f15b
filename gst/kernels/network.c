/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/network.h"
#include "kernels/vector.h"

static void
rectify (gfloat *out, const gfloat *in, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, vec_max (vec_load (in + i), vec_splat (0)));
}

static void
gate (gfloat *out, const gfloat *in, const gfloat *open, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i,
        vec_select (vec_load (open + i) > 0, vec_load (in + i), vec_splat (0)));
}

static void
blend (
    gfloat *out, gfloat a, const gfloat *x, gfloat b, const gfloat *y, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, a * vec_load (x + i) + b * vec_load (y + i));
}

static gfloat
dot (const gfloat *x, const gfloat *y, gsize n)
{
  Vec sum = { 0 };

  for (gsize i = 0; i < n; i += WIDTH)
    sum += vec_load (x + i) * vec_load (y + i);
  return vec_sum (sum);
}

static gfloat
largest (const gfloat *x, gsize n)
{
  Vec most = vec_load (x);

  for (gsize i = WIDTH; i < n; i += WIDTH)
    most = vec_max (most, vec_load (x + i));
  return vec_largest (most);
}

const SidNetworkKernels SID_KERNEL_TABLE (
    sid_network_kernels) = { rectify, gate, blend, dot, largest };
