/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "speakerid/gstspeakergraph.h"
#include "common/gstspeakercapture.h"

#include "decisions/windows.h"

/* The windows that turns are found in, in seconds. */
#define TRACK_WINDOW 0.3
#define TRACK_HOP 0.1

gboolean
gst_speaker_settings_get (
    const GstStructure *settings, const gchar *name, gboolean otherwise)
{
  gst_structure_get_boolean (settings, name, &otherwise);
  return otherwise;
}

/* Without a window from the user, the tracker's are scored in silence, and
 * speaker-id is posted for each utterance. */
static void
choose_windows (const GstSpeakerGraph *graph, const GstStructure *settings)
{
  SidWindowOptions windows = { 0, 0,
    gst_speaker_settings_get (settings, "utterances", FALSE) };

  gst_structure_get_double (settings, "window", &windows.window);
  gst_structure_get_double (settings, "hop", &windows.hop);
  g_object_set (graph->decider, "post-windows",
      windows.window > 0 &&
          gst_speaker_settings_get (settings, "post-windows", TRUE),
      NULL);
  if (windows.window == 0)
    windows = (SidWindowOptions){ TRACK_WINDOW, TRACK_HOP, TRUE };
  for (guint i = 0; i < graph->n_scorers; i++)
    g_object_set (graph->scorers[i], "window", windows.window, "hop",
        windows.hop, "utterances", windows.utterances, "batch",
        gst_speaker_settings_get (settings, "batch", FALSE), NULL);
}

static void
offer (GstElement *element, const gchar *name, const GValue *value)
{
  if (element &&
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name))
    g_object_set_property (G_OBJECT (element), name, value);
}

void
gst_speaker_graph_update (const GstSpeakerGraph *graph,
    const GstStructure *settings, const gchar *name)
{
  const GValue *value = gst_structure_get_value (settings, name);

  if (graph->tracker &&
      (sid_options_find (sid_window_options, name, NULL) ||
          g_str_equal (name, "post-windows"))) {
    choose_windows (graph, settings);
  } else if (sid_options_find (sid_decision_options, name, NULL)) {
    offer (graph->decider, name, value);
  } else {
    for (guint i = 0; i < graph->n_scorers; i++)
      offer (graph->scorers[i], name, value);
  }
  offer (graph->tracker, name, value);
}

static GstElement *
add_from_recipe (
    GstBin *bin, const gchar *factory, const SidRecipe *recipe, GError **error)
{
  GstElement *element = gst_speaker_add_element (bin, factory, error);

  return element && gst_speaker_apply_recipe (element, recipe, error) ? element
                                                                      : NULL;
}

static gboolean
add_scorers (GstSpeakerGraph *graph, GstBin *bin, const SidRecipe *recipe,
    GError **error)
{
  if (recipe->microphones > 1) {
    graph->decider = add_from_recipe (bin, "votefuse", recipe, error);
    if (!graph->decider)
      return FALSE;
  }
  for (guint i = 0; i < recipe->microphones; i++) {
    GstElement *scorer = add_from_recipe (bin, "gmmscore", recipe, error);

    if (!scorer)
      return FALSE;
    graph->scorers[graph->n_scorers++] = scorer;
    g_object_set (scorer, "recipe", SID_DEFAULT_RECIPE, NULL);
    gst_speaker_capture_link (graph->capture, i, scorer);
    if (recipe->microphones == 1) {
      graph->decider = scorer;
    } else {
      g_object_set (scorer, "microphone", i, "post-messages", FALSE, NULL);
      gst_element_link (scorer, graph->decider);
    }
  }
  graph->last = graph->decider;
  return TRUE;
}

static gboolean
add_tracker (GstSpeakerGraph *graph, GstBin *bin, const SidRecipe *recipe,
    const GstStructure *settings, GError **error)
{
  /* A beam that is steered once, at the end, would follow nobody. */
  gst_speaker_capture_set_beams (graph->capture, "estimate", "sliding");
  graph->last = graph->tracker =
      add_from_recipe (bin, "speakertrack", recipe, error);
  if (!graph->tracker)
    return FALSE;
  gst_element_link (graph->decider, graph->tracker);
  choose_windows (graph, settings);
  /* With no roster, "unknown" would be all that is ever said. */
  if (!gst_structure_get_string (settings, "roster"))
    g_object_set (graph->tracker, "guests", TRUE, NULL);
  return TRUE;
}

gboolean
gst_speaker_graph_build (GstSpeakerGraph *graph, GstBin *bin,
    const SidRecipe *recipe, const GstStructure *settings, GError **error)
{
  graph->capture = gst_speaker_capture_new (recipe,
      gst_structure_get_string (settings, "channels"),
      gst_structure_get_string (settings, "array"), error);
  if (!graph->capture || !gst_bin_add (bin, graph->capture) ||
      !add_scorers (graph, bin, recipe, error))
    return FALSE;
  if (gst_speaker_settings_get (settings, "batch", FALSE))
    gst_speaker_capture_set_beams (graph->capture, "batch", "true");
  if (gst_speaker_settings_get (settings, "threaded", FALSE) &&
      !gst_speaker_capture_add_threads (graph->capture, error))
    return FALSE;
  if (gst_speaker_settings_get (settings, "track", TRUE) &&
      !add_tracker (graph, bin, recipe, settings, error))
    return FALSE;
  for (gint i = 0; i < gst_structure_n_fields (settings); i++)
    gst_speaker_graph_update (
        graph, settings, gst_structure_nth_field_name (settings, i));
  return TRUE;
}
