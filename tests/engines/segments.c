/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "segment/segments.h"

#include <string.h>

#define FRAMES_PER_DIGIT 5

/* Each digit of the two strings is the activity of 50 ms. */
static void
assert_smoothed (const gchar *heard, const gchar *expected)
{
  const gsize n_digits = strlen (heard);
  guint8 activity[SID_LONGEST_WINDOW];
  g_autofree gchar *found = g_strnfill (n_digits, '0');

  for (gsize f = 0; f < n_digits * FRAMES_PER_DIGIT; f++)
    activity[f] = heard[f / FRAMES_PER_DIGIT] - '0';

  g_autoptr (GArray) segments =
      sid_segments_find (activity, n_digits * FRAMES_PER_DIGIT);

  for (guint i = 0; i < segments->len; i++) {
    const SidSegment *segment = &g_array_index (segments, SidSegment, i);

    for (guint f = segment->from; f < segment->to; f += FRAMES_PER_DIGIT)
      found[f / FRAMES_PER_DIGIT] += 1 << segment->speaker;
  }
  g_assert_cmpstr (found, ==, expected);
}

static void
test_short_pause (void)
{
  assert_smoothed ("111000111", "111111111");
  assert_smoothed ("1110000111", "1110000111");
}

static void
test_blip (void)
{
  assert_smoothed ("000010000", "000000000");
  assert_smoothed ("111131111", "111111111");
}

static void
test_gap_in_an_overlap (void)
{
  assert_smoothed ("1133113311", "1133333311");
}

static void
test_change_is_no_overlap (void)
{
  assert_smoothed ("11112211122222", "11112211122222");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/segments/short-pause", test_short_pause);
  g_test_add_func ("/segments/blip", test_blip);
  g_test_add_func ("/segments/gap-in-an-overlap", test_gap_in_an_overlap);
  g_test_add_func ("/segments/change-is-no-overlap", test_change_is_no_overlap);
  return g_test_run ();
}
