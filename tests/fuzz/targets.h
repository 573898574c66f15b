/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each parser that we wrote, as a function of arbitrary bytes. */
#pragma once

#include <glib.h>

typedef struct
{
  const gchar *name; /* also that of its folder of seeds */
  /* Returns whether the input was accepted. A refusal must set @error. */
  gboolean (*parse) (const guint8 *data, gsize size, GError **error);
} FuzzTarget;

/* Ends with { NULL }. */
extern const FuzzTarget fuzz_targets[];

gboolean fuzz_one (const FuzzTarget *target, const guint8 *data, gsize size);
