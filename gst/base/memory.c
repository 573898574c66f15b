/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/memory.h"
#include "kernels/isa.h"

gfloat *
sid_floats_new (gsize n)
{
  return g_aligned_alloc0 (
      SID_PAD (MAX (n, 1)), sizeof (gfloat), SID_LANES * sizeof (gfloat));
}
