/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions of each element of an array. @n is a multiple of SID_LANES, and
 * @out may be @in. */
#pragma once

#include "kernels/isa.h"

typedef struct
{
  /* ln (max (in, floor)), for a positive @floor. */
  void (*log) (gfloat *out, const gfloat *in, gfloat floor, gsize n);
  /* e^(scale * in), for exponents up to 88. */
  void (*exp) (gfloat *out, const gfloat *in, gfloat scale, gsize n);
} SidElementwiseKernels;

SID_DECLARE_KERNELS (SidElementwiseKernels, sid_elementwise_kernels)
