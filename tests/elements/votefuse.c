/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/check.h"
#include "support/streams.h"

#include <gst/base/gstaggregator.h>

#define SCORES_CAPS(names) \
  GST_SPEAKER_SCORES_CAPS ", speakers=(string)<" names ">"
#define INPUTS 3

typedef struct
{
  GstHarness *out, *in[INPUTS];
} Fixture;

static const SidScoreLayout layout = { 3 };

static void
add_input (Fixture *f, guint index, const gchar *caps, gboolean live)
{
  g_autofree gchar *name = g_strdup_printf ("sink_%u", index);

  f->in[index] = gst_harness_new_with_element (f->out->element, name, NULL);
  gst_harness_set_live (f->in[index], live);
  gst_harness_set_upstream_latency (f->in[index], GST_SECOND);
  gst_harness_set_src_caps_str (f->in[index], caps);
}

static void
set_up (Fixture *f, gconstpointer live)
{
  g_autoptr (GstBus) bus = gst_bus_new ();

  f->out = gst_harness_new_with_padnames ("votefuse", NULL, "src");
  gst_element_set_bus (f->out->element, bus);
  for (guint i = 0; i < INPUTS; i++)
    add_input (f, i, SCORES_CAPS ("a, b, c"), live != NULL);
  gst_harness_use_testclock (f->out);
}

static void
tear_down (Fixture *f, gconstpointer live)
{
  for (guint i = 0; i < INPUTS; i++)
    g_clear_pointer (&f->in[i], gst_harness_teardown);
  harness_free (f->out);
}

/* The window of second @second, in which @speaker leads by @margin. */
static void
vote (GstHarness *h, guint second, guint speaker, gfloat margin)
{
  SidScores *scores = g_malloc0 (SID_SCORES_SIZE (&layout));
  GstBuffer *buffer =
      gst_buffer_new_wrapped (scores, SID_SCORES_SIZE (&layout));

  scores->span = GST_BUFFER_DURATION (buffer) = GST_SECOND;
  scores->speech = 1;
  scores->values[speaker] = margin;
  GST_BUFFER_PTS (buffer) = second * GST_SECOND;
  g_assert_cmpint (gst_harness_push (h, buffer), ==, GST_FLOW_OK);
}

static void
vote_all (Fixture *f, guint second, const guint *speakers)
{
  for (guint i = 0; i < INPUTS; i++)
    vote (f->in[i], second, speakers[i], 1);
}

/* A NULL @speaker expects a gap. */
static void
expect (Fixture *f, guint second, const gchar *speaker)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (f->out);

  g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, second * GST_SECOND);
  g_assert_cmpuint (GST_BUFFER_DURATION (buffer), ==, GST_SECOND);
  g_assert_cmpint (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP), ==,
      speaker == NULL);
  if (speaker)
    assert_decision (f->out, speaker, second, second + 1);
}

static void
test_majority (Fixture *f, gconstpointer live)
{
  vote_all (f, 0, (guint[]){ 2, 1, 2 });
  expect (f, 0, "c");
  vote_all (f, 1, (guint[]){ 2, 1, 0 });
  expect (f, 1, "b");
  g_object_set (f->out->element, "central", 2, NULL);
  vote_all (f, 2, (guint[]){ 2, 1, 0 });
  expect (f, 2, "a");
}

static void
test_weighted_sum (Fixture *f, gconstpointer live)
{
  gst_util_set_object_arg (G_OBJECT (f->out->element), "rule", "sum");
  for (guint second = 0; second < 2; second++) {
    vote (f->in[0], second, 0, 3);
    vote (f->in[1], second, 1, 1);
    vote (f->in[2], second, 1, 1);
    expect (f, second, second ? "b" : "a");
    gst_child_proxy_set (
        GST_CHILD_PROXY (f->out->element), "sink_2::weight", 2.5, NULL);
  }
}

static void
test_a_gap_is_no_vote (Fixture *f, gconstpointer live)
{
  for (guint second = 0; second < 2; second++) {
    for (guint i = 0; i < INPUTS - second; i++)
      gst_harness_push_event (
          f->in[i], gst_event_new_gap (second * GST_SECOND, GST_SECOND));
    if (second)
      vote (f->in[2], second, 2, 1);
    expect (f, second, second ? "c" : NULL);
  }
}

static void
test_speakers_are_matched_by_name (Fixture *f, gconstpointer live)
{
  gst_harness_set_src_caps_str (f->in[0], SCORES_CAPS ("c, x, a"));
  gst_harness_set_src_caps_str (f->in[2], SCORES_CAPS ("y, c, a"));
  vote_all (f, 0, (guint[]){ 0, 0, 1 });
  expect (f, 0, "c");
}

static void
test_pads_come_and_go (Fixture *f, gconstpointer live)
{
  vote (f->in[0], 0, 0, 1);
  vote (f->in[1], 0, 0, 1);
  g_clear_pointer (&f->in[2], gst_harness_teardown);
  expect (f, 0, "a");
  add_input (f, 2, SCORES_CAPS ("a, b, c"), FALSE);
  vote_all (f, 1, (guint[]){ 2, 0, 2 });
  expect (f, 1, "c");

  gst_harness_push_event (f->in[0], gst_event_new_eos ());
  gst_harness_push_event (f->in[1], gst_event_new_eos ());
  vote (f->in[2], 2, 1, 1);
  expect (f, 2, "b");
  gst_harness_push_event (f->in[2], gst_event_new_eos ());
  for (GstEventType type = GST_EVENT_UNKNOWN; type != GST_EVENT_EOS;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (f->out);

    type = GST_EVENT_TYPE (event);
  }
}

/* A test clock only ends waits when told to, even those that are overdue. */
static void
crank_until_taken (GstTestClock *clock, GstHarness *input)
{
  g_autoptr (GstPad) pad = gst_pad_get_peer (input->srcpad);

  while (gst_aggregator_pad_has_buffer (GST_AGGREGATOR_PAD (pad))) {
    GstClockID id = gst_test_clock_process_next_clock_id (clock);

    g_clear_pointer (&id, gst_clock_id_unref);
    g_thread_yield ();
  }
}

static void
test_decides_on_time_without_a_stalled_branch (Fixture *f, gconstpointer live)
{
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (f->out);
  const GstClockTime latency = gst_harness_query_latency (f->out);

  g_assert_cmpuint (latency, ==, 1100 * GST_MSECOND);
  for (guint second = 0; second < 2; second++) {
    GstClockID deadline;

    vote (f->in[0], second, 2, 1);
    vote (f->in[2], second, 2, 1);
    gst_test_clock_wait_for_next_pending_id (clock, &deadline);
    g_assert_cmpuint (
        gst_clock_id_get_time (deadline), ==, second * GST_SECOND + latency);
    gst_clock_id_unref (deadline);
    gst_test_clock_set_time (clock, second * GST_SECOND + latency);
    crank_until_taken (clock, f->in[0]);
    expect (f, second, "c");
  }

  /* What the branch delivers late is dropped, and then it votes again. */
  for (guint second = 0; second < 2; second++) {
    vote (f->in[1], second, 0, 1);
    crank_until_taken (clock, f->in[1]);
  }
  vote_all (f, 2, (guint[]){ 0, 1, 2 });
  expect (f, 2, "b");
}

int
main (int argc, char **argv)
{
  init_element_tests (&argc, &argv);
  g_test_add (
      "/votefuse/majority", Fixture, NULL, set_up, test_majority, tear_down);
  g_test_add ("/votefuse/weighted-sum", Fixture, NULL, set_up,
      test_weighted_sum, tear_down);
  g_test_add ("/votefuse/a-gap-is-no-vote", Fixture, NULL, set_up,
      test_a_gap_is_no_vote, tear_down);
  g_test_add ("/votefuse/speakers-are-matched-by-name", Fixture, NULL, set_up,
      test_speakers_are_matched_by_name, tear_down);
  g_test_add ("/votefuse/pads-come-and-go", Fixture, NULL, set_up,
      test_pads_come_and_go, tear_down);
  g_test_add ("/votefuse/stalled-branch", Fixture, "live", set_up,
      test_decides_on_time_without_a_stalled_branch, tear_down);
  return g_test_run ();
}
