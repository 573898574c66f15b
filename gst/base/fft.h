/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transforms, planned once per size and shared by the whole process. */
#pragma once

#include <fftw3.h>
#include <glib.h>

/* Out-of-place plans for fftwf_execute_dft_r2c() and fftwf_execute_dft_c2r(),
 * on arrays aligned as sid_floats_new() aligns them. They are never freed. The
 * inverse is not scaled, and overwrites its input. */
fftwf_plan sid_fft_forward (guint size);
fftwf_plan sid_fft_inverse (guint size);

/* The same for a forward fftwf_execute_dft(). */
fftwf_plan sid_fft_complex (guint size);

/* The least size from @least that is four, five or six times a power of two,
 * and a multiple of 32. These are fast, and few enough to keep plans for. */
guint sid_fft_fast_size (gsize least);
