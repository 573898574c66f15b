/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "network/graph-cache.h"
#include "kernels/isa.h"

#include <glib/gstdio.h>
#include <xxhash.h>

#define LEAST_BYTES (4 << 20)
#define MOST_COPIES 6

gchar *
sid_graph_cache_path (
    const SidFileStamp *stamp, const gchar *runtime, const gchar *form)
{
  if (stamp->size < LEAST_BYTES)
    return NULL;

  g_autofree gchar *name =
      g_strdup_printf ("%016" G_GINT64_MODIFIER "x-%s-%s-%s.onnx",
          (guint64) XXH3_64bits (stamp, sizeof *stamp), form, runtime,
          sid_isa_name (sid_isa_of_processor ()));

  return g_build_filename (
      g_get_user_cache_dir (), PACKAGE, "optimised", name, NULL);
}

gchar *
sid_graph_cache_begin (const gchar *path)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autofree gchar *written = g_strconcat (path, ".XXXXXX", NULL);
  const gint file =
      g_mkdir_with_parents (folder, 0700) == 0 ? g_mkstemp (written) : -1;

  return file >= 0 && g_close (file, NULL) ? g_steal_pointer (&written) : NULL;
}

static gint
newest_first (gconstpointer a, gconstpointer b)
{
  const gint64 x = sid_file_stamp (*(const gchar *const *) a).modified,
               y = sid_file_stamp (*(const gchar *const *) b).modified;

  return (x < y) - (x > y);
}

void
sid_graph_cache_end (const gchar *path, const gchar *written, gboolean is_whole)
{
  if (!is_whole || g_rename (written, path) != 0)
    g_unlink (written);

  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) copies = g_ptr_array_new_with_free_func (g_free);

  for (const gchar *name; entries && (name = g_dir_read_name (entries));)
    g_ptr_array_add (copies, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (copies, newest_first);
  for (guint i = MOST_COPIES; i < copies->len; i++)
    g_unlink (copies->pdata[i]);
}
