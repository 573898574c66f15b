/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arrays that vector kernels and FFTW work on. */
#pragma once

#include <glib.h>

/* @n zeros on a cache line's boundary. Free with g_aligned_free(). */
gfloat *sid_floats_new (gsize n);

/* For g_autoptr (SidFloats). */
typedef gfloat SidFloats;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidFloats, g_aligned_free)
