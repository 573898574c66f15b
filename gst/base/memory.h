/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory for vector kernels, FFTW and large models. */
#pragma once

#include <glib.h>

/* @n zeros on a cache line's boundary. Free with g_aligned_free(). */
gfloat *sid_floats_new (gsize n);

/* For g_autoptr (SidFloats). */
typedef gfloat SidFloats;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidFloats, g_aligned_free)

/* For a block that is about to be filled: faulting it in page by page costs
 * more than the filling. Returns @memory, which may be NULL. */
gpointer sid_prefer_huge_pages (gpointer memory, gsize size);
