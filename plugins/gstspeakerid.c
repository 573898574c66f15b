/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-speakerid
 *
 * Passes any raw audio on untouched, and says who is speaking in it. It builds
 * the graph that the roster's recipe names. docs/messages.md lists the
 * messages.
 *
 * |[
 * gst-launch-1.0 -m filesrc location=clip.wav ! decodebin ! \
 *     speakerid roster=team.roster ! fakesink
 * ]|
 */
#include "common/gstspeakercapture.h"
#include "common/gstspeakerproperties.h"
#include "common/gstspeakerstream.h"
#include "gstspeakerelements.h"

#include "base/error.h"
#include "decisions/windows.h"
#include "roster/roster.h"

GST_DEBUG_CATEGORY_STATIC (gst_speaker_id_debug);
#define GST_CAT_DEFAULT gst_speaker_id_debug

enum
{
  PROP_ROSTER = 1,
  PROP_CHANNELS,
  PROP_ARRAY,
  PROP_CANDIDATES,
  PROP_FIRST_OPTION,
};

G_DECLARE_FINAL_TYPE (GstSpeakerId, gst_speaker_id, GST, SPEAKER_ID, GstBin)

/* The audio goes from @sinkpad to @srcpad, and first through @feed into the
 * graph, whose scores end in @drain. Those two pads have no parent, so the bin
 * holds no sink: it never prerolls, and to a pipeline it is a plain filter. */
struct _GstSpeakerId
{
  GstBin parent;
  GstPad *sinkpad, *srcpad, *feed, *drain;

  /* Guards the settings and the elements that they are passed on to. It is
   * recursive because setting a child's property notifies the application. */
  GRecMutex settings_lock;
  GstStructure *settings; /* what has been set, which overrides the recipe */
  GPtrArray *scorers; /* the graph's gmmscores; the bin owns them */
  GstElement *decider; /* the one of them, or the votefuse */

  GMutex feed_lock; /* held for what is serialized through @feed */

  GMutex drain_lock;
  GCond drained;
  gboolean draining; /* @drain_lock: EOS is on its way through the graph */
  gboolean stalled; /* @drain_lock: it would never arrive */
};

G_DEFINE_TYPE (GstSpeakerId, gst_speaker_id, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DEFINE (
    speakerid, "speakerid", GST_RANK_NONE, gst_speaker_id_get_type ())

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("audio/x-raw"));

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("audio/x-raw"));

/* With the settings lock held. */
static gboolean
pass_on (GQuark field, const GValue *value, gpointer data)
{
  GstSpeakerId *self = data;
  const gchar *name = g_quark_to_string (field);

  if (self->decider && sid_options_find (sid_decision_options, name, NULL)) {
    g_object_set_property (G_OBJECT (self->decider), name, value);
    return TRUE;
  }
  for (guint i = 0; i < self->scorers->len; i++) {
    if (g_object_class_find_property (
            G_OBJECT_GET_CLASS (self->scorers->pdata[i]), name))
      g_object_set_property (self->scorers->pdata[i], name, value);
  }
  return TRUE;
}

static gboolean
add_scorers (GstSpeakerId *self, GstElement *capture, const SidRecipe *recipe,
    GError **error)
{
  if (recipe->microphones > 1) {
    self->decider = gst_speaker_add_element (GST_BIN (self), "votefuse", error);
    if (!self->decider ||
        !gst_speaker_apply_recipe (self->decider, recipe, error))
      return FALSE;
  }
  for (guint i = 0; i < recipe->microphones; i++) {
    GstElement *scorer =
        gst_speaker_add_element (GST_BIN (self), "gmmscore", error);

    if (!scorer || !gst_speaker_apply_recipe (scorer, recipe, error))
      return FALSE;
    g_ptr_array_add (self->scorers, scorer);
    gst_speaker_capture_link (capture, i, scorer);
    if (recipe->microphones == 1) {
      self->decider = scorer;
    } else {
      g_object_set (scorer, "microphone", i, "post-messages", FALSE, NULL);
      gst_element_link (scorer, self->decider);
    }
  }
  return TRUE;
}

static gboolean
build_graph (GstSpeakerId *self, const SidRoster *roster, GError **error)
{
  GstElement *capture = gst_speaker_capture_new (roster->recipe,
      gst_structure_get_string (self->settings, "channels"),
      gst_structure_get_string (self->settings, "array"), error);

  if (!capture || !gst_bin_add (GST_BIN (self), capture) ||
      !add_scorers (self, capture, roster->recipe, error))
    return FALSE;
  gst_structure_foreach (self->settings, pass_on, self);

  g_autoptr (GstPad) entry = gst_element_get_static_pad (capture, "sink");
  g_autoptr (GstPad) outlet = gst_element_get_static_pad (self->decider, "src");

  gst_pad_link_full (self->feed, entry, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full (outlet, self->drain, GST_PAD_LINK_CHECK_NOTHING);
  GST_INFO_OBJECT (self, "built recipe %s", roster->recipe->name);
  return gst_pad_set_active (self->drain, TRUE) &&
      gst_pad_set_active (self->feed, TRUE);
}

/* Returns the roster, which the scorers will share if it is held till then. */
static SidRoster *
start (GstSpeakerId *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      g_rec_mutex_locker_new (&self->settings_lock);
  const gchar *path = gst_structure_get_string (self->settings, "roster");

  if (!path) {
    g_set_error (error, SID_ERROR, SID_ERROR_SETTINGS,
        "No roster is set; give its path in the roster property");
    return NULL;
  }

  g_autoptr (SidRoster) roster = sid_roster_open (path, error);

  return roster && build_graph (self, roster, error) ? g_steal_pointer (&roster)
                                                     : NULL;
}

static void
remove_graph (GstSpeakerId *self)
{
  g_rec_mutex_lock (&self->settings_lock);
  g_ptr_array_set_size (self->scorers, 0);
  self->decider = NULL;
  g_rec_mutex_unlock (&self->settings_lock);

  gst_pad_set_active (self->feed, FALSE);
  gst_pad_set_active (self->drain, FALSE);
  while (GST_BIN_CHILDREN (self)) {
    GstElement *child = GST_BIN_CHILDREN (self)->data;

    gst_element_set_state (child, GST_STATE_NULL);
    gst_bin_remove (GST_BIN (self), child);
  }
}

static void
set_drain_state (GstSpeakerId *self, gboolean *flag, gboolean value)
{
  g_mutex_lock (&self->drain_lock);
  *flag = value;
  g_cond_broadcast (&self->drained);
  g_mutex_unlock (&self->drain_lock);
}

static GstStateChangeReturn
gst_speaker_id_change_state (GstElement *element, GstStateChange transition)
{
  GstSpeakerId *self = GST_SPEAKER_ID (element);
  const gboolean starting = transition == GST_STATE_CHANGE_READY_TO_PAUSED;
  const gboolean stopping = transition == GST_STATE_CHANGE_PAUSED_TO_READY;
  g_autoptr (GError) error = NULL;
  g_autoptr (SidRoster) roster = starting ? start (self, &error) : NULL;
  GstStateChangeReturn result = GST_STATE_CHANGE_FAILURE;

  if (starting || stopping)
    set_drain_state (self, &self->stalled, stopping);
  if (error)
    gst_speaker_post_error (self, error);
  else
    result = GST_ELEMENT_CLASS (gst_speaker_id_parent_class)
                 ->change_state (element, transition);
  if (stopping || (starting && result == GST_STATE_CHANGE_FAILURE))
    remove_graph (self);
  return result;
}

static void
gst_speaker_id_handle_message (GstBin *bin, GstMessage *message)
{
  const gboolean failed = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;

  GST_BIN_CLASS (gst_speaker_id_parent_class)->handle_message (bin, message);
  if (failed)
    set_drain_state (
        GST_SPEAKER_ID (bin), &GST_SPEAKER_ID (bin)->stalled, TRUE);
}

static GstFlowReturn
gst_speaker_id_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstSpeakerId *self = GST_SPEAKER_ID (parent);

  g_mutex_lock (&self->feed_lock);
  const GstFlowReturn flow = gst_pad_push (self->feed, gst_buffer_ref (buffer));
  g_mutex_unlock (&self->feed_lock);
  if (flow == GST_FLOW_OK)
    return gst_pad_push (self->srcpad, buffer);
  gst_buffer_unref (buffer);
  return flow;
}

static gboolean
feed_event (GstSpeakerId *self, GstEvent *event)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      GST_EVENT_IS_SERIALIZED (event) ? g_mutex_locker_new (&self->feed_lock)
                                      : NULL;

  return gst_pad_push_event (self->feed, event);
}

/* Holds EOS back until the last decision has been posted. */
static void
feed_eos (GstSpeakerId *self, GstEvent *event)
{
  set_drain_state (self, &self->draining, TRUE);
  if (!feed_event (self, event))
    return;
  g_mutex_lock (&self->drain_lock);
  while (self->draining && !self->stalled)
    g_cond_wait (&self->drained, &self->drain_lock);
  g_mutex_unlock (&self->drain_lock);
}

static gboolean
gst_speaker_id_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstSpeakerId *self = GST_SPEAKER_ID (parent);
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    set_drain_state (self, &self->stalled, type == GST_EVENT_FLUSH_START);
  if (type == GST_EVENT_EOS)
    feed_eos (self, gst_event_ref (event));
  else
    feed_event (self, gst_event_ref (event));
  return gst_pad_push_event (self->srcpad, event);
}

static void
gst_speaker_id_end_utterance (GstSpeakerId *self)
{
  feed_event (self, gst_speaker_event_new_end_utterance ());
}

/* The graph learns from upstream whether the stream is live, and no more. */
static gboolean
gst_speaker_id_feed_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstSpeakerId *self = gst_pad_get_element_private (pad);

  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return gst_pad_peer_query (self->sinkpad, query);
  return gst_pad_query_default (pad, parent, query);
}

static GstFlowReturn
gst_speaker_id_drain_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
gst_speaker_id_inner_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstSpeakerId *self = gst_pad_get_element_private (pad);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    set_drain_state (self, &self->draining, FALSE);
  gst_event_unref (event);
  return TRUE;
}

static void
gst_speaker_id_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstSpeakerId *self = GST_SPEAKER_ID (object);

  g_rec_mutex_lock (&self->settings_lock);
  gst_structure_set_value (self->settings, pspec->name, value);
  pass_on (g_param_spec_get_name_quark (pspec), value, self);
  g_rec_mutex_unlock (&self->settings_lock);
}

static void
gst_speaker_id_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstSpeakerId *self = GST_SPEAKER_ID (object);

  g_rec_mutex_lock (&self->settings_lock);
  const GValue *set = gst_structure_get_value (self->settings, pspec->name);
  g_value_copy (set ? set : g_param_spec_get_default_value (pspec), value);
  g_rec_mutex_unlock (&self->settings_lock);
}

static void
gst_speaker_id_finalize (GObject *object)
{
  GstSpeakerId *self = GST_SPEAKER_ID (object);

  gst_object_unref (self->feed);
  gst_object_unref (self->drain);
  gst_structure_free (self->settings);
  g_ptr_array_unref (self->scorers);
  g_rec_mutex_clear (&self->settings_lock);
  g_mutex_clear (&self->feed_lock);
  g_mutex_clear (&self->drain_lock);
  g_cond_clear (&self->drained);
  G_OBJECT_CLASS (gst_speaker_id_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  guint id = PROP_FIRST_OPTION;

  g_object_class_install_property (klass, PROP_ROSTER,
      g_param_spec_string ("roster", "Roster", "The path of the roster", NULL,
          GST_SPEAKER_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_CHANNELS,
      g_param_spec_string ("channels", "Channels",
          "The channels to use, counted from 0, such as 0,3,6 or 0-5 (empty = "
          "what the recipe takes)",
          NULL, GST_SPEAKER_PARAM_READY));
  g_object_class_install_property (klass, PROP_ARRAY,
      g_param_spec_string ("array", "Array",
          "The shape of the microphone array, as for gccphatbeam (empty = "
          "unknown)",
          NULL, GST_SPEAKER_PARAM_READY));
  g_object_class_install_property (
      klass, PROP_CANDIDATES, gst_speaker_candidates_spec ());
  id = gst_speaker_install_options (
      klass, sid_window_options, id, GST_SPEAKER_PARAM_PLAYING);
  gst_speaker_install_options (
      klass, sid_decision_options, id, GST_SPEAKER_PARAM_PLAYING);
}

static void
gst_speaker_id_class_init (GstSpeakerIdClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = gst_speaker_id_set_property;
  object_class->get_property = gst_speaker_id_get_property;
  object_class->finalize = gst_speaker_id_finalize;
  install_properties (object_class);

  /**
   * GstSpeakerId::end-utterance:
   *
   * Decides on all audio since the last such signal, and starts afresh. It may
   * be emitted from any thread, except from a handler of the bin's own
   * synchronous messages.
   */
  g_signal_new_class_handler ("end-utterance", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_speaker_id_end_utterance), NULL, NULL, NULL, G_TYPE_NONE,
      0);

  element_class->change_state = gst_speaker_id_change_state;
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  gst_element_class_set_static_metadata (element_class,
      "Speaker identification", "Filter/Analyzer/Audio",
      "Tells who is speaking", GST_SPEAKER_AUTHOR);

  GST_BIN_CLASS (klass)->handle_message = gst_speaker_id_handle_message;

  GST_DEBUG_CATEGORY_INIT (
      gst_speaker_id_debug, "speakerid", 0, "Speaker identification");
}

static GstPad *
add_audio_pad (GstSpeakerId *self, GstStaticPadTemplate *template)
{
  GstPad *pad =
      gst_pad_new_from_static_template (template, template->name_template);

  GST_PAD_SET_PROXY_CAPS (pad);
  GST_PAD_SET_PROXY_ALLOCATION (pad);
  gst_element_add_pad (GST_ELEMENT (self), pad);
  return pad;
}

static GstPad *
new_inner_pad (GstSpeakerId *self, const gchar *name, GstPadDirection direction)
{
  GstPad *pad = gst_object_ref_sink (gst_pad_new (name, direction));

  gst_pad_set_element_private (pad, self);
  gst_pad_set_event_function (pad, gst_speaker_id_inner_event);
  return pad;
}

static void
gst_speaker_id_init (GstSpeakerId *self)
{
  self->settings = gst_structure_new_empty ("settings");
  self->scorers = g_ptr_array_new ();
  g_rec_mutex_init (&self->settings_lock);
  g_mutex_init (&self->feed_lock);
  g_mutex_init (&self->drain_lock);
  g_cond_init (&self->drained);

  self->sinkpad = add_audio_pad (self, &sink_template);
  gst_pad_set_chain_function (self->sinkpad, gst_speaker_id_chain);
  gst_pad_set_event_function (self->sinkpad, gst_speaker_id_sink_event);
  self->srcpad = add_audio_pad (self, &src_template);
  self->feed = new_inner_pad (self, "feed", GST_PAD_SRC);
  gst_pad_set_query_function (self->feed, gst_speaker_id_feed_query);
  self->drain = new_inner_pad (self, "drain", GST_PAD_SINK);
  gst_pad_set_chain_function (self->drain, gst_speaker_id_drain_chain);
}
