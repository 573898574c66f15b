/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/gstspeakerfeatures.h"
#include "support/check.h"
#include "support/streams.h"

#define FRAME_SIZE (91 * sizeof (gfloat))

static void
test_caps_describe_the_features (void)
{
  g_autoptr (GstHarness) h = harness_new (
      "ffbank features=plp bands=24 energy-deltas=true pre-emphasis=0.97");
  SidFeatureOptions options;

  gst_harness_set_src_caps_str (h, MONO_CAPS);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  g_autofree gchar *text = gst_caps_to_string (caps);
  g_autoptr (GstCaps) reparsed = gst_caps_from_string (text);

  g_assert_true (gst_speaker_features_from_caps (&options, reparsed, NULL));
  g_assert_cmpint (options.features, ==, SID_FEATURES_PLP);
  g_assert_cmpfloat (options.pre_emphasis, ==, 0.97);
  g_assert_cmpuint (sid_feature_dimensions (&options), ==, 47);
  g_assert_nonnull (strstr (text, "dimensions=(int)47"));
}

static void
test_frames_and_times (void)
{
  g_autoptr (GstHarness) h = harness_new ("ffbank");
  GstClockTime time = 3 * GST_SECOND;

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  push_voice (h, 0, 3, 2.505);
  gst_harness_push_event (h, gst_event_new_eos ());
  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (h));
       gst_buffer_unref (buffer)) {
    g_assert_cmpuint (GST_BUFFER_PTS (buffer), ==, time);
    g_assert_cmpuint (GST_BUFFER_DURATION (buffer), ==,
        gst_buffer_get_size (buffer) / FRAME_SIZE * 10 * GST_MSECOND);
    time += GST_BUFFER_DURATION (buffer);
  }
  g_assert_cmpuint (time, ==, 5480 * GST_MSECOND);
}

static GBytes *
features_of (const gchar *line)
{
  g_autoptr (GstHarness) h = harness_new (
      "audioconvert dithering=none ! audio/x-raw,format=S16LE ! %s", line);

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  push_voice (h, 1, 0, 0.5);
  return gst_harness_take_all_data_as_bytes (h);
}

static void
test_integers_equal_floats (void)
{
  g_autoptr (GBytes) integers = features_of ("ffbank");
  g_autoptr (GBytes) floats =
      features_of ("audioconvert ! audio/x-raw,format=F32LE ! ffbank");

  g_assert_cmpuint (g_bytes_get_size (floats), >, 40 * FRAME_SIZE);
  g_assert_true (g_bytes_equal (integers, floats));
}

static void
test_asks_for_its_rate (void)
{
  g_autoptr (GstHarness) h = harness_new ("audioresample ! ffbank rate=8000");
  gint rate = 0;

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  g_assert_cmpint (push_voice (h, 0, 0, 1), ==, GST_FLOW_OK);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);

  gst_structure_get_int (gst_caps_get_structure (caps, 0), "rate", &rate);
  g_assert_cmpint (rate, ==, 8000);
}

static void
test_impossible_bands (void)
{
  g_autoptr (GstHarness) h = harness_new ("ffbank bands=128 frame-length=0.01");

  gst_harness_set_src_caps_str (h, MONO_CAPS);
  g_assert_cmpint (push_voice (h, 0, 0, 1), ==, GST_FLOW_ERROR);
  assert_problem (h, GST_MESSAGE_ERROR, "128 bands are narrower");
}

int
main (int argc, char **argv)
{
  init_element_tests (&argc, &argv);
  g_test_add_func (
      "/ffbank/caps-describe-the-features", test_caps_describe_the_features);
  g_test_add_func ("/ffbank/frames-and-times", test_frames_and_times);
  g_test_add_func ("/ffbank/integers-equal-floats", test_integers_equal_floats);
  g_test_add_func ("/ffbank/asks-for-its-rate", test_asks_for_its_rate);
  g_test_add_func ("/ffbank/impossible-bands", test_impossible_bands);
  return g_test_run ();
}
