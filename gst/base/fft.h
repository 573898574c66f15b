/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transforms, planned once per size and shared by the whole process. They are
 * never freed, and work out of place on arrays from sid_floats_new(). */
#pragma once

#include <fftw3.h>
#include <glib.h>

typedef struct SidRealFft SidRealFft;

/* @size is a multiple of 32. */
const SidRealFft *sid_fft_real (guint size);

/* Writes bins 0 to size / 2 to @pairs, and leaves @samples as they are. */
void sid_fft_forward (const SidRealFft *fft, gfloat *pairs, gfloat *samples);

/* For fftwf_execute_dft_c2r(). It is not scaled, and overwrites its input. */
fftwf_plan sid_fft_inverse (guint size);

/* For a forward fftwf_execute_dft(). */
fftwf_plan sid_fft_complex (guint size);

/* The least size from @least that is four, five or six times a power of two,
 * and a multiple of 32. These are fast, and few enough to keep plans for. */
guint sid_fft_fast_size (gsize least);
