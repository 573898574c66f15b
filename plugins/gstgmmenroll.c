/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-gmmenroll
 *
 * Gathers one person's speech, and at EOS adds it to a roster, which it creates
 * if need be. Each request pad is one microphone of a recipe that has several.
 * A roster that exists keeps the training settings that it was made with.
 * `speaker-enroll` messages report progress; docs/messages.md lists the fields.
 *
 * |[
 * gst-launch-1.0 filesrc location=ann.wav ! wavparse ! audioresample ! \
 *     ffbank ! gmmenroll roster=team.roster speaker=Ann
 * ]|
 */
#include "gstgmmenroll.h"
#include "common/gstspeakerfeatures.h"
#include "common/gstspeakerproperties.h"
#include "common/gstspeakerstream.h"
#include "gstspeakerelements.h"

#include "base/error.h"
#include "roster/changes.h"
#include "roster/names.h"

#include <math.h>

GST_DEBUG_CATEGORY_STATIC (gst_gmm_enroll_debug);
#define GST_CAT_DEFAULT gst_gmm_enroll_debug

/* Seconds of speech between progress messages. */
#define PROGRESS_STEP 0.5

enum
{
  PROP_ROSTER = 1,
  PROP_SPEAKER,
  PROP_RECIPE,
  PROP_BACKGROUND,
  PROP_SPEECH,
  PROP_POST_MESSAGES,
  PROP_ASYNC,
  PROP_FIRST_OPTION,
};

#define N_STRINGS PROP_BACKGROUND
#define STRING(self, id) ((self)->strings[(id) -1])

G_DECLARE_FINAL_TYPE (
    GstGmmEnrollPad, gst_gmm_enroll_pad, GST, GMM_ENROLL_PAD, GstPad)

/* The element's lock guards all of it. */
struct _GstGmmEnrollPad
{
  GstPad parent;
  guint number;
  GstSegment segment;
  SidSpeech *speech; /* of this microphone alone; NULL before the caps */
  gsize n_speech; /* frames */
  GstClockTime start;
  gboolean done;
};

G_DEFINE_TYPE (GstGmmEnrollPad, gst_gmm_enroll_pad, GST_TYPE_PAD)

struct _GstGmmEnroll
{
  GstElement parent;
  GstGmmEnrollCollector collector;
  gpointer collector_data;

  /* Object lock */
  gchar *strings[N_STRINGS];
  gdouble wanted_speech;
  gboolean post_messages, async;
  SidTrainOptions training;
  guint32 set_options; /* a bit for each that overrides the recipe */
  SidFeatureOptions features;
  gboolean has_features, beamformed;
  gdouble reported; /* seconds */
  gboolean closed; /* takes no more speech */
  gboolean failed; /* after an error, here or upstream, nobody is enrolled */
  gboolean finished, playing; /* EOS is posted when both hold */
  guint32 eos_seqnum;

  gint awaits_data; /* atomic: the change to PAUSED is not complete */
};

G_DEFINE_TYPE (GstGmmEnroll, gst_gmm_enroll, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    gmmenroll, "gmmenroll", GST_RANK_NONE, GST_TYPE_GMM_ENROLL)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink_%u",
    GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (GST_SPEAKER_FEATURES_CAPS));

static void
restart_pad (GstGmmEnrollPad *pad)
{
  if (pad->speech)
    g_array_set_size (pad->speech->frames[0], 0);
  gst_segment_init (&pad->segment, GST_FORMAT_TIME);
  pad->start = GST_CLOCK_TIME_NONE;
  pad->n_speech = 0;
  pad->done = FALSE;
}

static void
gst_gmm_enroll_pad_finalize (GObject *object)
{
  g_clear_pointer (&GST_GMM_ENROLL_PAD (object)->speech, sid_speech_free);
  G_OBJECT_CLASS (gst_gmm_enroll_pad_parent_class)->finalize (object);
}

static void
gst_gmm_enroll_pad_class_init (GstGmmEnrollPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gmm_enroll_pad_finalize;
}

static void
gst_gmm_enroll_pad_init (GstGmmEnrollPad *pad)
{
  restart_pad (pad);
}

void
gst_gmm_enroll_set_collector (
    GstGmmEnroll *self, GstGmmEnrollCollector collector, gpointer data)
{
  g_object_set (self, "async", FALSE, NULL);
  self->collector = collector;
  self->collector_data = data;
}

static gchar *
copy_string (GstGmmEnroll *self, guint id)
{
  GST_OBJECT_LOCK (self);
  gchar *copy = g_strdup (STRING (self, id));
  GST_OBJECT_UNLOCK (self);
  return copy;
}

/* The named recipe, or a blank one, with what the stream and the properties say
 * in place of its own settings. */
static SidRecipe *
make_recipe (GstGmmEnroll *self, GError **error)
{
  g_autofree gchar *name = copy_string (self, PROP_RECIPE);

  GST_OBJECT_LOCK (self);
  const gchar *blank = self->beamformed ? "[gccphatbeam]\n" : "";
  GST_OBJECT_UNLOCK (self);

  SidRecipe *recipe = name ? sid_recipe_load (name, error)
                           : sid_recipe_parse ("custom", blank, error);

  if (!recipe)
    return NULL;
  GST_OBJECT_LOCK (self);
  recipe->features = self->features;
  for (guint i = 0; sid_train_options[i].name; i++) {
    if (self->set_options >> i & 1)
      sid_option_set (&sid_train_options[i], &recipe->training,
          sid_option_get (&sid_train_options[i], &self->training));
  }
  if (STRING (self, PROP_BACKGROUND)) {
    g_free (recipe->background);
    recipe->background = g_strdup (STRING (self, PROP_BACKGROUND));
  }
  GST_OBJECT_UNLOCK (self);
  return recipe;
}

static gboolean
commit (GstGmmEnroll *self, SidSpeech *speech, GError **error)
{
  g_autofree gchar *path = copy_string (self, PROP_ROSTER);
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) people = g_ptr_array_new ();
  g_autoptr (SidRecipe) recipe = make_recipe (self, error);

  if (!recipe)
    return FALSE;
  if (!path || !speech->name)
    return sid_fail (error, SID_ERROR_SETTINGS,
        "The roster or the speaker property has been unset");
  if (recipe->beamforming && speech->n_microphones > 1)
    return sid_fail (error, SID_ERROR_SETTINGS,
        "Recipe %s beamforms to one signal, but there are %u pads",
        recipe->name, speech->n_microphones);
  recipe->microphones = speech->n_microphones;
  g_ptr_array_add (people, speech);

  g_autoptr (SidRoster) roster =
      sid_roster_enroll (path, recipe, people, 0, warnings, error);

  for (guint i = 0; roster && i < warnings->len; i++)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("%s", (const gchar *) warnings->pdata[i]), (NULL));
  return roster != NULL;
}

/* With the lock held. Returns NULL if messages are off. */
static GstStructure *
describe_progress (
    GstGmmEnroll *self, const GstGmmEnrollPad *pad, gboolean done)
{
  const gdouble frame_seconds = pad->speech->frame_seconds;

  if (!self->post_messages)
    return NULL;

  GstStructure *structure = gst_speaker_structure_new_timed ("speaker-enroll",
      &pad->segment,
      GST_CLOCK_TIME_IS_VALID (pad->start) ? pad->start : pad->segment.start,
      llround (pad->speech->frames[0]->len * frame_seconds * GST_SECOND));

  gst_structure_set (structure, "speaker", G_TYPE_STRING,
      STRING (self, PROP_SPEAKER), "speech", G_TYPE_DOUBLE,
      pad->n_speech * frame_seconds, "done", G_TYPE_BOOLEAN, done, NULL);
  return structure;
}

/* With the lock held. Moves the pads' frames out, in the order of their
 * numbers. Returns NULL if one of them never had caps. */
static SidSpeech *
take_speech (GstGmmEnroll *self)
{
  GList *pads = GST_ELEMENT (self)->sinkpads;

  for (GList *link = pads; link; link = link->next) {
    if (!GST_GMM_ENROLL_PAD (link->data)->speech)
      return NULL;
  }

  SidSpeech *speech = sid_speech_new (STRING (self, PROP_SPEAKER),
      &self->features, GST_ELEMENT (self)->numsinkpads);

  for (GList *link = pads; link; link = link->next) {
    GstGmmEnrollPad *pad = link->data;
    GArray *frames = pad->speech->frames[0];
    guint microphone = 0;

    for (GList *other = pads; other; other = other->next)
      microphone += GST_GMM_ENROLL_PAD (other->data)->number < pad->number;
    pad->speech->frames[0] = speech->frames[microphone];
    speech->frames[microphone] = frames;
  }
  return speech;
}

static void
complete_state_change (GstElement *element, gpointer data)
{
  GST_STATE_LOCK (element);
  GST_OBJECT_LOCK (element);
  const gboolean pending = GST_STATE_RETURN (element) == GST_STATE_CHANGE_ASYNC;
  GST_OBJECT_UNLOCK (element);
  if (pending) {
    gst_element_continue_state (element, GST_STATE_CHANGE_SUCCESS);
    gst_element_post_message (element,
        gst_message_new_async_done (GST_OBJECT (element), GST_CLOCK_TIME_NONE));
  }
  GST_STATE_UNLOCK (element);
}

/* Like any sink, we reach PAUSED with the first data. A pipeline whose last
 * element to get there is not a sink can lose its EOS message. */
static void
preroll (GstGmmEnroll *self)
{
  if (g_atomic_int_exchange (&self->awaits_data, FALSE))
    gst_element_call_async (
        GST_ELEMENT (self), complete_state_change, NULL, NULL);
}

/* Sets one of the two conditions for EOS. */
static void
post_eos_when_due (GstGmmEnroll *self, gboolean *condition)
{
  GST_OBJECT_LOCK (self);
  *condition = TRUE;
  const gboolean due = self->finished && self->playing;
  const guint32 seqnum = self->eos_seqnum;
  GST_OBJECT_UNLOCK (self);
  if (!due)
    return;

  GstMessage *message = gst_message_new_eos (GST_OBJECT (self));

  if (seqnum != GST_SEQNUM_INVALID)
    gst_message_set_seqnum (message, seqnum);
  gst_element_post_message (GST_ELEMENT (self), message);
}

static void
enroll (GstGmmEnroll *self)
{
  g_autoptr (GstStructure) last_message = NULL;
  g_autoptr (SidSpeech) speech = NULL;
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (self);
  GList *pads = GST_ELEMENT (self)->sinkpads;
  if (pads && GST_GMM_ENROLL_PAD (pads->data)->speech) {
    last_message = describe_progress (self, pads->data, TRUE);
    speech = take_speech (self);
  }
  GST_OBJECT_UNLOCK (self);

  if (!speech)
    g_set_error (
        &error, SID_ERROR, SID_ERROR_INPUT, "No audio arrived to be enrolled");
  else if (self->collector)
    self->collector (g_steal_pointer (&speech), self->collector_data);
  else
    commit (self, speech, &error);
  if (error)
    gst_speaker_post_error (self, error);
  else if (last_message)
    gst_speaker_post (self, g_steal_pointer (&last_message));
}

static void
finish_when_all_done (GstGmmEnroll *self)
{
  GST_OBJECT_LOCK (self);
  gboolean due = GST_ELEMENT (self)->sinkpads && !self->closed;
  for (GList *link = GST_ELEMENT (self)->sinkpads; link; link = link->next)
    due &= GST_GMM_ENROLL_PAD (link->data)->done;
  const gboolean failed = self->failed;
  self->closed |= due;
  GST_OBJECT_UNLOCK (self);
  if (!due)
    return;
  if (!failed)
    enroll (self);
  GST_INFO_OBJECT (self, "finished");
  post_eos_when_due (self, &self->finished);
}

/* With the lock held. */
static gboolean
gather (
    GstGmmEnroll *self, GstGmmEnrollPad *pad, GstBuffer *buffer, GError **error)
{
  GArray *frames = pad->speech->frames[0];
  const gsize frame_size = g_array_get_element_size (frames),
              n_frames = gst_buffer_get_size (buffer) / frame_size;
  const gdouble frame_seconds = pad->speech->frame_seconds;
  gdouble first = frames->len;

  if (!GST_CLOCK_TIME_IS_VALID (pad->start))
    pad->start = GST_BUFFER_PTS (buffer);
  /* A collector may cut by time, so holes become frames without speech. */
  if (self->collector && GST_BUFFER_PTS_IS_VALID (buffer))
    first = MAX (first,
        round (GST_CLOCK_DIFF (pad->segment.start, GST_BUFFER_PTS (buffer)) /
            (frame_seconds * GST_SECOND)));
  if ((first + n_frames) * frame_seconds > SID_MAX_RECORDING_HOURS * 3600)
    return sid_fail (error, SID_ERROR_LIMIT,
        "A recording to enroll from lasts at most %d hours",
        SID_MAX_RECORDING_HOURS);
  g_array_set_size (frames, first + n_frames);

  gfloat *frame = (gfloat *) (frames->data + (gsize) first * frame_size);

  gst_buffer_extract (buffer, 0, frame, n_frames * frame_size);
  for (gsize f = 0; f < n_frames && !pad->done;
       f++, frame += SID_FRAME_FLOATS (pad->speech->dimensions)) {
    pad->n_speech += SID_FRAME_IS_SPEECH (frame, pad->speech->dimensions);
    pad->done = self->wanted_speech > 0 &&
        pad->n_speech * frame_seconds >= self->wanted_speech;
    if (pad->done)
      g_array_set_size (frames, first + f + 1);
  }
  return TRUE;
}

static GstFlowReturn
gst_gmm_enroll_chain (GstPad *base_pad, GstObject *parent, GstBuffer *buffer)
{
  GstGmmEnroll *self = GST_GMM_ENROLL (parent);
  GstGmmEnrollPad *pad = GST_GMM_ENROLL_PAD (base_pad);
  g_autoptr (GError) error = NULL;
  GstStructure *progress = NULL;
  GstFlowReturn flow = GST_FLOW_OK;

  GST_OBJECT_LOCK (self);
  if (pad->done || self->closed) {
    flow = GST_FLOW_EOS;
  } else if (self->failed) {
    flow = GST_FLOW_ERROR;
  } else if (!pad->speech) {
    flow = GST_FLOW_NOT_NEGOTIATED;
  } else if (!gather (self, pad, buffer, &error)) {
    self->failed = TRUE;
    flow = GST_FLOW_ERROR;
  } else if (pad->n_speech * pad->speech->frame_seconds >=
      self->reported + PROGRESS_STEP) {
    self->reported = pad->n_speech * pad->speech->frame_seconds;
    progress = describe_progress (self, pad, FALSE);
  }
  const gboolean done = pad->done;
  GST_OBJECT_UNLOCK (self);

  gst_buffer_unref (buffer);
  preroll (self);
  if (error)
    gst_speaker_post_error (self, error);
  if (progress)
    gst_speaker_post (self, progress);
  if (done)
    finish_when_all_done (self);
  return flow;
}

/* With the lock held. */
static gboolean
take_caps (
    GstGmmEnroll *self, GstGmmEnrollPad *pad, GstEvent *event, GError **error)
{
  SidFeatureOptions features;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (!gst_speaker_features_from_caps (&features, caps, error))
    return FALSE;

  g_autofree gchar *difference = self->has_features
      ? sid_options_difference (sid_feature_options, &features, &self->features)
      : NULL;

  if (difference)
    return sid_fail (error, SID_ERROR_MISMATCH,
        "All of an enrolment must have the same features, but %s has %s",
        GST_PAD_NAME (pad), difference);
  self->features = features;
  self->has_features = TRUE;
  if (!pad->speech)
    pad->speech = sid_speech_new (NULL, &features, 1);
  return TRUE;
}

static gboolean
gst_gmm_enroll_sink_event (GstPad *base_pad, GstObject *parent, GstEvent *event)
{
  GstGmmEnroll *self = GST_GMM_ENROLL (parent);
  GstGmmEnrollPad *pad = GST_GMM_ENROLL_PAD (base_pad);
  const GstEventType type = GST_EVENT_TYPE (event);
  g_autoptr (GError) error = NULL;
  GstClockTime start, duration;
  SidDirection direction;

  GST_OBJECT_LOCK (self);
  if (type == GST_EVENT_CAPS) {
    self->failed |= !take_caps (self, pad, event, &error);
  } else if (type == GST_EVENT_SEGMENT) {
    gst_event_copy_segment (event, &pad->segment);
  } else if (type == GST_EVENT_FLUSH_STOP) {
    restart_pad (pad);
    self->reported = 0;
    self->closed = self->failed = self->finished = FALSE;
  } else if (type == GST_EVENT_EOS) {
    pad->done = TRUE;
    self->eos_seqnum = gst_event_get_seqnum (event);
  } else if (gst_event_has_name (event, GST_SPEAKER_FAILED)) {
    self->failed = TRUE;
  } else if (gst_speaker_event_parse_direction (
                 event, &start, &duration, &direction)) {
    self->beamformed = GST_ELEMENT (self)->numsinkpads == 1;
  }
  GST_OBJECT_UNLOCK (self);

  gst_event_unref (event);
  if (error)
    gst_speaker_post_error (self, error);
  if (type == GST_EVENT_EOS || type == GST_EVENT_GAP)
    preroll (self);
  if (type == GST_EVENT_EOS)
    finish_when_all_done (self);
  return error == NULL;
}

static GstPad *
gst_gmm_enroll_request_new_pad (GstElement *element, GstPadTemplate *template,
    const gchar *name, const GstCaps *caps)
{
  guint number = 0;

  GST_OBJECT_LOCK (element);
  const gboolean full = element->numsinkpads >= SID_MAX_MICROPHONES;
  for (GList *link = element->sinkpads; link; link = link->next)
    number = MAX (number, GST_GMM_ENROLL_PAD (link->data)->number + 1);
  GST_OBJECT_UNLOCK (element);
  if (full)
    return NULL;
  if (name && !strchr (name, '%'))
    number = g_ascii_strtoull (name + strlen ("sink_"), NULL, 10);

  g_autofree gchar *pad_name = g_strdup_printf ("sink_%u", number);
  GstPad *pad = gst_pad_new_from_template (template, pad_name);

  GST_GMM_ENROLL_PAD (pad)->number = number;
  gst_pad_set_chain_function (pad, gst_gmm_enroll_chain);
  gst_pad_set_event_function (pad, gst_gmm_enroll_sink_event);
  return gst_element_add_pad (element, pad) ? pad : NULL;
}

static void
gst_gmm_enroll_release_pad (GstElement *element, GstPad *pad)
{
  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
  finish_when_all_done (GST_GMM_ENROLL (element));
}

/* Refuses what is sure to fail before anyone has spoken for half a minute. */
static gboolean
check_settings (GstGmmEnroll *self, GError **error)
{
  g_autofree gchar *path = copy_string (self, PROP_ROSTER);
  g_autofree gchar *speaker = copy_string (self, PROP_SPEAKER);

  if (!path || !speaker)
    return sid_fail (error, SID_ERROR_SETTINGS,
        "gmmenroll needs the properties roster and speaker");

  g_autofree gchar *name = sid_name_check (speaker, error);
  g_autoptr (SidRecipe) recipe = name ? make_recipe (self, error) : NULL;

  if (!recipe || !g_file_test (path, G_FILE_TEST_EXISTS))
    return recipe != NULL;

  g_autoptr (SidRoster) roster = sid_roster_open (path, error);

  return roster != NULL;
}

static void
forget_speech (GstGmmEnroll *self)
{
  GST_OBJECT_LOCK (self);
  for (GList *link = GST_ELEMENT (self)->sinkpads; link; link = link->next) {
    g_clear_pointer (&GST_GMM_ENROLL_PAD (link->data)->speech, sid_speech_free);
    restart_pad (link->data);
  }
  self->has_features = self->beamformed = self->closed = self->failed =
      self->finished = FALSE;
  self->reported = 0;
  self->eos_seqnum = GST_SEQNUM_INVALID;
  GST_OBJECT_UNLOCK (self);
}

static GstStateChangeReturn
gst_gmm_enroll_change_state (GstElement *element, GstStateChange transition)
{
  GstGmmEnroll *self = GST_GMM_ENROLL (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !self->collector &&
      !check_settings (self, &error)) {
    gst_speaker_post_error (self, error);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_gmm_enroll_parent_class)
          ->change_state (element, transition);

  gboolean async;

  g_object_get (self, "async", &async, NULL);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && async &&
      result == GST_STATE_CHANGE_SUCCESS) {
    g_atomic_int_set (&self->awaits_data, TRUE);
    gst_element_post_message (
        element, gst_message_new_async_start (GST_OBJECT (element)));
    return GST_STATE_CHANGE_ASYNC;
  }
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING) {
    post_eos_when_due (self, &self->playing);
  } else if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED) {
    GST_OBJECT_LOCK (self);
    self->playing = FALSE;
    GST_OBJECT_UNLOCK (self);
  } else if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    g_atomic_int_set (&self->awaits_data, FALSE);
    forget_speech (self);
  }
  return result;
}

static void
gst_gmm_enroll_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGmmEnroll *self = GST_GMM_ENROLL (object);

  GST_OBJECT_LOCK (self);
  if (id <= N_STRINGS)
    gst_speaker_set_string (&STRING (self, id), value);
  else if (id == PROP_SPEECH)
    self->wanted_speech = g_value_get_double (value);
  else if (id == PROP_POST_MESSAGES)
    self->post_messages = g_value_get_boolean (value);
  else if (id == PROP_ASYNC)
    self->async = g_value_get_boolean (value);
  else if (gst_speaker_set_option (
               sid_train_options, &self->training, value, pspec))
    self->set_options |= 1u << (id - PROP_FIRST_OPTION);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_gmm_enroll_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGmmEnroll *self = GST_GMM_ENROLL (object);

  GST_OBJECT_LOCK (self);
  if (id <= N_STRINGS)
    g_value_set_string (value, STRING (self, id));
  else if (id == PROP_SPEECH)
    g_value_set_double (value, self->wanted_speech);
  else if (id == PROP_POST_MESSAGES)
    g_value_set_boolean (value, self->post_messages);
  else if (id == PROP_ASYNC)
    g_value_set_boolean (value, self->async);
  else
    gst_speaker_get_option (sid_train_options, &self->training, value, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_gmm_enroll_finalize (GObject *object)
{
  for (guint i = 0; i < N_STRINGS; i++)
    g_free (GST_GMM_ENROLL (object)->strings[i]);
  G_OBJECT_CLASS (gst_gmm_enroll_parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  const GParamFlags flags = GST_SPEAKER_PARAM_READY;

  g_object_class_install_property (klass, PROP_ROSTER,
      g_param_spec_string ("roster", "Roster",
          "The path of the roster to create or add to", NULL, flags));
  g_object_class_install_property (klass, PROP_SPEAKER,
      g_param_spec_string ("speaker", "Speaker",
          "The name of the person who speaks", NULL, flags));
  g_object_class_install_property (klass, PROP_RECIPE,
      g_param_spec_string ("recipe", "Recipe",
          "The name or path of a new roster's recipe, which gives the training "
          "settings that are not set here",
          NULL, flags));
  g_object_class_install_property (klass, PROP_BACKGROUND,
      g_param_spec_string ("background", "Background",
          "The path of a new roster's background model; without one, map pools "
          "everyone's speech",
          NULL, flags));
  g_object_class_install_property (klass, PROP_SPEECH,
      g_param_spec_double ("speech", "Speech",
          "Finish after this many seconds of speech (0 = at EOS)", 0,
          SID_MAX_RECORDING_HOURS * 3600, 0, flags));
  g_object_class_install_property (klass, PROP_POST_MESSAGES,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post speaker-enroll messages", TRUE, GST_SPEAKER_PARAM_PLAYING));
  g_object_class_install_property (klass, PROP_ASYNC,
      g_param_spec_boolean ("async", "Async",
          "Reach PAUSED only when data arrives, as other sinks do", TRUE,
          flags));
  gst_speaker_install_options (
      klass, sid_train_options, PROP_FIRST_OPTION, flags);
}

static void
gst_gmm_enroll_class_init (GstGmmEnrollClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  object_class->set_property = gst_gmm_enroll_set_property;
  object_class->get_property = gst_gmm_enroll_get_property;
  object_class->finalize = gst_gmm_enroll_finalize;
  install_properties (object_class);

  element_class->request_new_pad = gst_gmm_enroll_request_new_pad;
  element_class->release_pad = gst_gmm_enroll_release_pad;
  element_class->change_state = gst_gmm_enroll_change_state;
  gst_element_class_add_static_pad_template_with_gtype (
      element_class, &sink_template, gst_gmm_enroll_pad_get_type ());
  gst_element_class_set_static_metadata (element_class, "Speaker enrolment",
      "Sink/Analyzer/Audio", "Adds a person's speech to a roster",
      GST_SPEAKER_AUTHOR);

  GST_DEBUG_CATEGORY_INIT (
      gst_gmm_enroll_debug, "gmmenroll", 0, "Speaker enrolment");
}

static void
gst_gmm_enroll_init (GstGmmEnroll *self)
{
  sid_options_init (sid_train_options, &self->training);
  self->post_messages = self->async = TRUE;
  GST_OBJECT_FLAG_SET (self, GST_ELEMENT_FLAG_SINK);
}
