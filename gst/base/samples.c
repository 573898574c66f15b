/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/samples.h"
#include "base/samples-orc.h"

/* The lazy start that orcc 0.4.33 can generate is not safe among threads. */
static void
compile_once (void)
{
  static gsize compiled;

  if (g_once_init_enter (&compiled)) {
    sid_orc_init ();
    g_once_init_leave (&compiled, TRUE);
  }
}

void
sid_floats_from_s16 (gfloat *out, const gint16 *in, gint n)
{
  compile_once ();
  sid_orc_floats_from_s16 (out, in, 0x1p-15f, n);
}

void
sid_floats_from_s32 (gfloat *out, const gint32 *in, gint n)
{
  compile_once ();
  sid_orc_floats_from_s32 (out, in, n);
}

void
sid_floats_from_f64 (gfloat *out, const gdouble *in, gint n)
{
  compile_once ();
  sid_orc_floats_from_f64 (out, in, n);
}
