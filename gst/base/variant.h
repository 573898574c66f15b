/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Floats in stored data. GVariant has no single precision, so an array of them
 * has the type "au" and holds their bits. */
#pragma once

#include <glib.h>

/* A floating reference to a copy of @values. */
GVariant *sid_variant_new_floats (const gfloat *values, gsize n);

/* The floats of child @index of the tuple @parent, valid as long as @parent.
 * NULL unless there are @n, all of them finite. */
const gfloat *sid_variant_get_floats (GVariant *parent, gsize index, gsize n);

/* How many floats child @index holds. */
gsize sid_variant_count_floats (GVariant *parent, gsize index);
