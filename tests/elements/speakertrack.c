/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* speakertrack, and speakertext behind it. */
#include "support/check.h"
#include "support/meeting.h"
#include "support/streams.h"

#include "common/gstspeakerstream.h"
#include "common/gstspeakerturns.h"

static const Line script[] = { { 1, NOBODY }, { 3, ANN, 30 }, { 2, NOBODY },
  { 3, BOB, 120 }, { 0 } };

static GstHarness *
start (const gchar *line)
{
  GstHarness *h = harness_new ("%s", line);

  gst_harness_set_src_caps_str (h, MEETING_CAPS);
  return h;
}

static GstFlowReturn
push_record (GstHarness *h, const SidScores *scores, GstClockTime time)
{
  GstBuffer *buffer =
      gst_buffer_new_memdup (scores, SID_SCORES_SIZE (&meeting_layout));

  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = MEETING_HOP;
  return gst_harness_push (h, buffer);
}

/* Time without speech goes as GAP events. */
static void
play (GstHarness *h, const Line *lines, GstClockTime time)
{
  g_autoptr (GPtrArray) records = meeting_records (lines);

  for (guint i = 0; i < records->len; i++, time += MEETING_HOP) {
    const SidScores *scores = records->pdata[i];

    if (scores->speech > 0)
      g_assert_cmpint (push_record (h, scores, time), ==, GST_FLOW_OK);
    else
      gst_harness_push_event (h, gst_event_new_gap (time, MEETING_HOP));
  }
}

static void
assert_turn (GstHarness *h, const gchar *speaker, SidTurnStage stage,
    gdouble stream_time)
{
  g_autoptr (GstStructure) message = pop_message (h, "speaker-turn");
  SidTurn turn;

  g_assert_nonnull (message);
  g_assert_true (gst_speaker_turn_from_structure (&turn, message));
  g_assert_cmpstr (turn.speaker, ==, speaker);
  g_assert_cmpint (turn.stage, ==, stage);
  assert_near (turn.start / 1e9, stream_time, 0.11);
  assert_near (turn.azimuth, g_str_equal (speaker, "Ann") ? 30 : 120, 4);
}

static void
assert_script (GstHarness *h, gdouble offset)
{
  assert_turn (h, "Ann", SID_TURN_EARLY, offset + 1);
  assert_turn (h, "Ann", SID_TURN_FINAL, offset + 1);
  assert_turn (h, "Bob", SID_TURN_EARLY, offset + 6);
  assert_turn (h, "Bob", SID_TURN_FINAL, offset + 6);
  g_assert_null (pop_message (h, "speaker-turn"));
}

static void
test_seek_and_reuse (void)
{
  g_autoptr (GstHarness) h = start ("speakertrack latency=0.8");
  GstSegment segment;

  play (h, script, 0);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  assert_script (h, 0);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 5 * GST_SECOND;
  segment.time = 100 * GST_SECOND;
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  play (h, script, segment.start);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_script (h, 100);

  gst_element_set_state (h->element, GST_STATE_NULL);
  gst_harness_play (h);
  gst_harness_push_event (h, gst_event_new_stream_start ("again"));
  gst_harness_set_src_caps_str (h, MEETING_CAPS);
  gst_bus_set_flushing (GST_ELEMENT_BUS (h->element), FALSE);
  play (h, script, 0);
  gst_harness_push_event (h, gst_event_new_eos ());
  assert_script (h, 0);
}

static GstPadProbeReturn
follow_output (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstClockTime *covered = data;
  const GstClockTime before = *covered;

  if (GST_IS_BUFFER (info->data)) {
    g_assert_cmpuint (GST_BUFFER_PTS (info->data), ==, before);
    *covered = gst_speaker_buffer_end (info->data);
  } else if (GST_EVENT_TYPE (info->data) == GST_EVENT_GAP) {
    g_assert_cmpuint (gst_speaker_parse_gap (info->data, covered), ==, before);
  }
  return GST_PAD_PROBE_OK;
}

/* The output has no holes, and trails the input by what the query says. */
static void
test_latency (gconstpointer line)
{
  g_autoptr (GstHarness) h = start (line);
  g_autoptr (GPtrArray) records = meeting_records (script);
  GstClockTime covered = 0, longest = 0;

  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM,
      follow_output, &covered, NULL);
  for (guint i = 0; i < records->len; i++) {
    push_record (h, records->pdata[i], i * MEETING_HOP);
    longest = MAX (longest, (i + 1) * MEETING_HOP - covered);
  }
  g_assert_cmpuint (longest, ==, 1500 * GST_MSECOND);
  g_assert_cmpuint (gst_harness_query_latency (h), ==, longest);
  gst_harness_push_event (h, gst_event_new_eos ());
  g_assert_cmpuint (covered, ==, records->len * MEETING_HOP);
}

static void
test_first_gap_lies_in_the_segment (void)
{
  g_autoptr (GstHarness) h = start ("speakertrack ! speakertext");
  GstClockTime end = 0;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = GST_SECOND + 1;
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  gst_harness_push_event (h, gst_event_new_gap (GST_SECOND, MEETING_HOP));
  for (GstEvent *event; (event = gst_harness_try_pull_event (h));
       gst_event_unref (event)) {
    if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
      gst_speaker_parse_gap (event, &end);
  }
  g_assert_cmpuint (end, ==, segment.start);
}

static void
test_no_messages (void)
{
  g_autoptr (GstHarness) h = start ("speakertrack post-messages=false");

  play (h, script, 0);
  g_assert_cmpuint (gst_harness_buffers_in_queue (h), >, 0);
  g_assert_null (pop_message (h, "speaker-turn"));
}

static void
test_whole_utterances_are_refused (void)
{
  g_autoptr (GstHarness) h = start ("speakertrack");
  g_autoptr (GPtrArray) records = meeting_records (script + 1);
  SidScores *scores = records->pdata[0];

  scores->utterance = TRUE;
  g_assert_cmpint (push_record (h, scores, 0), ==, GST_FLOW_ERROR);
  assert_problem (h, GST_MESSAGE_ERROR, "window=");
}

static void
assert_text (const gchar *line, const Line *lines, const gchar *pattern)
{
  g_autoptr (GstHarness) h = start (line);
  g_autoptr (GString) text = g_string_new (NULL);

  play (h, lines, 3600 * GST_SECOND);
  gst_harness_push_event (h, gst_event_new_eos ());
  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (h));
       gst_buffer_unref (buffer)) {
    const gsize length = text->len, size = gst_buffer_get_size (buffer);

    gst_buffer_extract (
        buffer, 0, g_string_set_size (text, length + size)->str + length, size);
  }
  if (!g_pattern_match_simple (pattern, text->str))
    g_error ("%s gives\n%s", line, text->str);
}

static void
test_formats (void)
{
  assert_text ("speakertrack ! speakertext", script,
      "01:00:01.000 - 01:00:04.000  Ann  (*%, ??°)\n01:00:06.000 - "
      "01:00:09.000  Bob  (*%, 1??°)\n");
  assert_text ("speakertrack ! speakertext format=rttm recording=\"day one\"",
      script,
      "SPEAKER day_one 1 3601.000 3.000 <NA> <NA> Ann ?.??? <NA>\nSPEAKER "
      "day_one 1 3606.000 3.000 <NA> <NA> Bob ?.??? <NA>\n");
  assert_text ("speakertrack ! speakertext format=jsonl", script,
      "{\"start\":3601.000,\"end\":3604.000,\"speaker\":\"Ann\",\"status\":"
      "\"identified\",\"confidence\":?.???,\"azimuth\":??.?}\n{*}\n");
  assert_text ("speakertrack ! speakertext format=vtt", script,
      "WEBVTT\n\n01:00:01.000 --> 01:00:04.000\n<v Ann>Ann</v>\n\n01:00:06.000 "
      "--> 01:00:09.000\n<v Bob>Bob</v>\n\n");
  assert_text ("speakertrack ! speakertext format=srt", script,
      "1\n01:00:01,000 --> 01:00:04,000\nAnn\n\n2\n01:00:06,000 --> "
      "01:00:09,000\nBob\n\n");
  assert_text ("speakertrack ! speakertext format=name", script, "AnnBob");
  assert_text ("speakertrack ! speakertext format=vtt",
      (const Line[]){ { 2, NOBODY }, { 0 } }, "WEBVTT\n\n");
}

static void
test_text_of_scores (void)
{
  assert_text ("speakertext format=rttm closed-set=true",
      (const Line[]){ { 0.1, BOB }, { 1, NOBODY }, { 0.1, CLEO }, { 0 } },
      "SPEAKER stream 1 3600.000 0.100 <NA> <NA> Bob ?.??? <NA>\nSPEAKER "
      "stream 1 3601.100 0.100 <NA> <NA> Cleo ?.??? <NA>\n");
}

int
main (int argc, char **argv)
{
  init_element_tests (&argc, &argv);
  g_test_add_func ("/speakertrack/seek-and-reuse", test_seek_and_reuse);
  g_test_add_data_func (
      "/speakertrack/latency", "speakertrack latency=1.5", test_latency);
  g_test_add_func ("/speakertrack/preroll", test_first_gap_lies_in_the_segment);
  g_test_add_func ("/speakertrack/no-messages", test_no_messages);
  g_test_add_func (
      "/speakertrack/whole-utterances", test_whole_utterances_are_refused);
  g_test_add_data_func ("/speakertext/overlay-latency",
      "speakertrack latency=1.5 ! speakertext format=overlay", test_latency);
  g_test_add_func ("/speakertext/formats", test_formats);
  g_test_add_func ("/speakertext/scores", test_text_of_scores);
  return g_test_run ();
}
