/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts the samples that stand at full scale. */
#pragma once

#include <glib.h>

/* A recording with a greater share of them is audibly clipped. */
#define SID_CLIPPED_SHARE 0.001

gsize sid_count_clipped_integers (const gint32 *samples, gsize n);
gsize sid_count_clipped_doubles (const gdouble *samples, gsize n);
