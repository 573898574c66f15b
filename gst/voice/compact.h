/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The right factor of many products, in 16 bits. A product with one row, as
 * each window of a live stream needs, takes as long as its matrix takes to
 * read. */
#pragma once

#include <glib.h>

typedef struct
{
  guint inner, columns; /* the latter a multiple of SID_LANES */
  gint16 *words; /* in panels of SID_PANEL columns */
  gfloat *scales; /* one for each column */
  guint *depths; /* for each panel, the row from which it holds only zeros */
} SidCompact;

/* All zeros. */
void sid_compact_init (SidCompact *compact, guint inner, guint columns);
void sid_compact_clear (SidCompact *compact);

/* Values are rounded to 1/32767 of the largest in their column. */
void sid_compact_set (SidCompact *compact, const gfloat *matrix);
void sid_compact_set_transposed (SidCompact *compact, const gfloat *matrix);
void sid_compact_get (const SidCompact *compact, gfloat *matrix);

/* Makes @rows the columns of the panel that begins at column @first. */
void sid_compact_set_columns (
    SidCompact *compact, gsize first, const gfloat *rows);

/* out = left * compact, plus @bias in every row unless it is NULL. */
void sid_compact_multiply (const SidCompact *compact, gfloat *out,
    const gfloat *left, guint rows, const gfloat *bias);
