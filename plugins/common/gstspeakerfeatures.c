/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/gstspeakerfeatures.h"

#include "base/error.h"

GstCaps *
gst_speaker_features_to_caps (const SidFeatureOptions *options)
{
  GstStructure *structure = gst_structure_new (GST_SPEAKER_FEATURES_CAPS,
      "dimensions", G_TYPE_INT, sid_feature_dimensions (options), NULL);

  for (const SidOption *option = sid_feature_options; option->name; option++) {
    const gdouble value = sid_option_get (option, options);

    if (option->type == SID_OPTION_CHOICE)
      gst_structure_set (structure, option->name, G_TYPE_STRING,
          option->choices[(guint) value].nick, NULL);
    else if (option->type == SID_OPTION_DOUBLE)
      gst_structure_set (structure, option->name, G_TYPE_DOUBLE, value, NULL);
    else
      gst_structure_set (structure, option->name,
          option->type == SID_OPTION_UINT ? G_TYPE_INT : G_TYPE_BOOLEAN,
          (gint) value, NULL);
  }
  return gst_caps_new_full (structure, NULL);
}

gboolean
gst_speaker_features_from_caps (
    SidFeatureOptions *options, const GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);

  for (const SidOption *option = sid_feature_options; option->name; option++) {
    const GValue *value = gst_structure_get_value (structure, option->name);
    g_autofree gchar *text = value ? gst_value_serialize (value) : NULL;

    if (!text)
      return sid_fail (error, SID_ERROR_INPUT,
          "The caps of the features lack the field \"%s\"", option->name);
    if (!sid_options_parse (
            sid_feature_options, options, option->name, text, error))
      return FALSE;
  }
  return sid_feature_options_check (options, error);
}
