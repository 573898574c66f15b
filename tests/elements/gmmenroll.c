/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "roster/roster.h"
#include "support/check.h"
#include "support/streams.h"

static GstHarness *
enroller_new (const gchar *path, const gchar *properties)
{
  GstHarness *h =
      harness_new ("ffbank ! gmmenroll roster=%s async=false gaussians=1 %s",
          path, properties);

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  return h;
}

static void
assert_person (
    const gchar *path, guint index, const gchar *name, gdouble speech)
{
  g_autoptr (SidRoster) roster = sid_roster_open (path, NULL);

  g_assert_nonnull (roster);
  g_assert_cmpstr (sid_roster_person (roster, index)->name, ==, name);
  assert_near (sid_roster_person (roster, index)->speech, speech, 1e-6);
}

static void
test_enrolls_at_eos (gconstpointer method)
{
  g_autofree gchar *path = scratch_path (method);

  for (guint person = 0; person < 2; person++) {
    g_autofree gchar *properties = g_strdup_printf (
        "method=%s speaker=%s", (const gchar *) method, people[person]);
    g_autoptr (GstHarness) h = enroller_new (path, properties);
    gboolean done = FALSE;
    guint n_messages = 0;

    push_voice (h, person, 0, 4);
    g_assert_cmpint (g_file_test (path, G_FILE_TEST_EXISTS), ==, person > 0);
    gst_harness_push_event (h, gst_event_new_eos ());
    for (GstStructure *message; (message = pop_message (h, "speaker-enroll"));
         gst_structure_free (message), n_messages++) {
      g_assert_false (done);
      gst_structure_get_boolean (message, "done", &done);
    }
    g_assert_true (done);
    g_assert_cmpuint (n_messages, >, 2);
    assert_person (path, person, people[person], 3.98);
  }

  g_autoptr (GstHarness) h = harness_new ("ffbank ! gmmscore roster=%s", path);

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  push_voice (h, 1, 0, 1);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_decision (h, "low", 0, 0.98);
}

static void
test_stops_after_enough_speech (void)
{
  g_autofree gchar *path = scratch_path ("enough");
  g_autoptr (GstHarness) h = enroller_new (path, "speaker=ann speech=3.5");

  push_voice (h, 0, 0, 4);
  g_assert_cmpint (push_voice (h, 0, 4, 1), ==, GST_FLOW_EOS);
  assert_person (path, 0, "ann", 3.5);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_person (path, 0, "ann", 3.5);
}

static void
test_a_flush_forgets (void)
{
  g_autofree gchar *path = scratch_path ("flushed");
  g_autoptr (GstHarness) h = enroller_new (path, "speaker=ann");
  GstSegment segment;

  push_voice (h, 0, 0, 5);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  push_voice (h, 0, 0, 2);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_problem (h, GST_MESSAGE_ERROR,
      "Found 1.98 s of speech for ann; enrolment needs 3 s");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_stopping_commits_nothing (void)
{
  g_autofree gchar *path = scratch_path ("stopped");
  GstHarness *h = enroller_new (path, "speaker=ann");

  push_voice (h, 0, 0, 5);
  harness_free (h);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
}

static void
test_an_error_upstream_commits_nothing (void)
{
  g_autofree gchar *path = scratch_path ("failed");
  g_autoptr (GstHarness) h = harness_new (
      "gccphatbeam ! ffbank ! gmmenroll async=false roster=%s speaker=ann",
      path);

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  push_voice (h, 0, 0, 5);
  gst_harness_set (h, "gccphatbeam", "channels", "3", NULL);
  g_assert_cmpint (push_voice (h, 0, 5, 1), ==, GST_FLOW_ERROR);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_problem (h, GST_MESSAGE_ERROR, "hannel 3");
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  g_autoptr (GstMessage) end = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (h->element), GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  g_assert_true (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS);
}

static void
test_microphones_must_match (void)
{
  g_autoptr (GstHarness) h = enroller_new (roster_of ("upc-df"), "speaker=ann");

  push_voice (h, 0, 0, 4);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_problem (h, GST_MESSAGE_ERROR,
      "has models for 3 microphones, but the speech comes from 1");
}

static void
test_a_released_pad_is_not_waited_for (void)
{
  g_autofree gchar *path = scratch_path ("released");
  g_autoptr (GstHarness) h = enroller_new (path, "speaker=ann");
  g_autoptr (GstElement) enroll = gst_harness_find_element (h, "gmmenroll");
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (enroll, "sink_%u");

  push_voice (h, 0, 0, 4);
  gst_harness_push_event (h, gst_event_new_eos ());
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));
  gst_element_release_request_pad (enroll, pad);
  assert_person (path, 0, "ann", 3.98);
}

int
main (int argc, char **argv)
{
  init_element_tests (&argc, &argv);
  g_test_add_data_func (
      "/gmmenroll/enrolls-at-eos/ml", "ml", test_enrolls_at_eos);
  g_test_add_data_func (
      "/gmmenroll/enrolls-at-eos/map", "map", test_enrolls_at_eos);
  g_test_add_func (
      "/gmmenroll/stops-after-enough-speech", test_stops_after_enough_speech);
  g_test_add_func ("/gmmenroll/a-flush-forgets", test_a_flush_forgets);
  g_test_add_func (
      "/gmmenroll/stopping-commits-nothing", test_stopping_commits_nothing);
  g_test_add_func (
      "/gmmenroll/microphones-must-match", test_microphones_must_match);
  g_test_add_func ("/gmmenroll/a-released-pad-is-not-waited-for",
      test_a_released_pad_is_not_waited_for);
  g_test_add_func ("/gmmenroll/an-error-upstream-commits-nothing",
      test_an_error_upstream_commits_nothing);
  return g_test_run ();
}
