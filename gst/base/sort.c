/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/sort.h"

static gint
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const gchar *const *) a, *(const gchar *const *) b);
}

void
sid_sort_strings (GPtrArray *strings)
{
  g_ptr_array_sort (strings, compare_strings);
}
