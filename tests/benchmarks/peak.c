/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints the GFLOP/s of one core on multiply-adds that never touch memory. */
#include "kernels/vector.h"

#include <stdio.h>

#define CHAINS (REGISTERS - 4)
#define ROUNDS 5000000
#define ATTEMPTS 10

int
main (int argc, char **argv)
{
  const Vec factor = vec_splat (0.5f / argc), term = vec_splat (argc);
  gdouble best = 0, total = 0;

  for (guint attempt = 0; attempt < ATTEMPTS; attempt++) {
    const gint64 start = g_get_monotonic_time ();
    Vec chains[CHAINS];

    for (guint c = 0; c < CHAINS; c++)
      chains[c] = vec_splat (c + attempt);
    for (guint round = 0; round < ROUNDS; round++) {
      _Pragma ("GCC unroll 32") for (guint c = 0; c < CHAINS; c++) chains[c] =
          chains[c] * factor + term;
    }
    for (guint c = 0; c < CHAINS; c++)
      total += vec_sum (chains[c]);
    best = fmax (best,
        2e-3 * WIDTH * CHAINS * ROUNDS / (g_get_monotonic_time () - start));
  }
  /* Using the sums keeps the loop. */
  printf ("%.1f\n", total > 0 ? best : 0);
  return 0;
}
