/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/variant.h"

#define EXPONENT_BITS 0x7f800000u

GVariant *
sid_variant_new_floats (const gfloat *values, gsize n)
{
  return g_variant_new_fixed_array (
      G_VARIANT_TYPE_UINT32, values, n, sizeof (gfloat));
}

const gfloat *
sid_variant_get_floats (GVariant *parent, gsize index, gsize n)
{
  static const gfloat none;

  /* Serialising makes the children views of the parent's own memory. */
  g_variant_get_data (parent);

  g_autoptr (GVariant) child = g_variant_get_child_value (parent, index);
  gsize count;
  const guint32 *bits = g_variant_get_fixed_array (child, &count, sizeof *bits);
  guint32 not_finite = 0;

  for (gsize i = 0; i < count; i++)
    not_finite |= (bits[i] & EXPONENT_BITS) == EXPONENT_BITS;
  if (count != n || not_finite)
    return NULL;
  return n > 0 ? (const gfloat *) bits : &none;
}

gsize
sid_variant_count_floats (GVariant *parent, gsize index)
{
  g_autoptr (GVariant) child = g_variant_get_child_value (parent, index);

  return g_variant_n_children (child);
}
