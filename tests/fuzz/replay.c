/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs the seeds, and a few thousand mutations of each, without libFuzzer. A
 * seed whose name starts with "bad" is to be refused. */
#include "targets.h"

#define MUTATIONS 2000

static void
test_seeds (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autofree gchar *folder = g_build_filename (SEEDS, target->name, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n_seeds = 0;

  for (const gchar *name; (name = g_dir_read_name (dir)); n_seeds++) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);
    g_autofree gchar *seed = NULL;
    gsize size;

    g_test_message ("%s", name);
    g_assert_true (g_file_get_contents (path, &seed, &size, NULL));
    g_assert_cmpint (fuzz_one (target, (const guint8 *) seed, size), ==,
        !g_str_has_prefix (name, "bad"));
    for (guint i = 0; i < MUTATIONS; i++) {
      g_autofree guint8 *mutant = g_memdup2 (seed, size);

      mutant[g_test_rand_int_range (0, size)] =
          i % 2 ? g_test_rand_int () : seed[i % size];
      fuzz_one (target, mutant,
          i % 4 ? size : (gsize) g_test_rand_int_range (0, size));
    }
  }
  g_assert_cmpuint (n_seeds, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
    g_autofree gchar *path = g_strconcat ("/fuzz/", target->name, NULL);

    g_test_add_data_func (path, target, test_seeds);
  }
  return g_test_run ();
}
