/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libFuzzer's entry point. $FUZZ_TARGET names the parser. */
#include "targets.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const FuzzTarget *target;

  if (!target) {
    g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    for (target = fuzz_targets;
         g_strcmp0 (target->name, g_getenv ("FUZZ_TARGET")) != 0; target++)
      g_assert (target->name);
  }
  fuzz_one (target, data, size);
  return 0;
}
