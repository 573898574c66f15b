/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/memory.h"
#include "kernels/isa.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((gsize) 2 << 20)

gfloat *
sid_floats_new (gsize n)
{
  return g_aligned_alloc0 (
      SID_PAD (MAX (n, 1)), sizeof (gfloat), SID_LANES * sizeof (gfloat));
}

gpointer
sid_prefer_huge_pages (gpointer memory, gsize size)
{
  const gsize skipped = -(guintptr) memory % HUGE_PAGE_BYTES;

  if (memory && size >= skipped + HUGE_PAGE_BYTES)
    madvise ((gchar *) memory + skipped,
        (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return memory;
}
