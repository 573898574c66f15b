/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a neural network needs beside the matrix product. @n is a multiple of
 * SID_LANES, and @out may be one of the inputs. */
#pragma once

#include "kernels/isa.h"

typedef struct
{
  /* max (in, 0) */
  void (*rectify) (gfloat *out, const gfloat *in, gsize n);
  /* @in where @gate is positive, and else 0. */
  void (*gate) (gfloat *out, const gfloat *in, const gfloat *gate, gsize n);
  /* a x + b y */
  void (*blend) (gfloat *out, gfloat a, const gfloat *x, gfloat b,
      const gfloat *y, gsize n);
  gfloat (*dot) (const gfloat *x, const gfloat *y, gsize n);
  gfloat (*largest) (const gfloat *x, gsize n);
} SidNetworkKernels;

SID_DECLARE_KERNELS (SidNetworkKernels, sid_network_kernels)
