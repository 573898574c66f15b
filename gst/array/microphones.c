/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/microphones.h"

#include "base/error.h"

static gboolean
parse_channel (gchar *text, guint64 *channel)
{
  return g_ascii_string_to_unsigned (
      g_strstrip (text), 10, 0, G_MAXINT, channel, NULL);
}

/* "3" or "0-5" */
static gboolean
parse_range (const gchar *text, guint64 *first, guint64 *last)
{
  g_auto (GStrv) ends = g_strsplit (text, "-", 2);

  return ends[0] && parse_channel (ends[0], first) &&
      parse_channel (ends[1] ? ends[1] : ends[0], last) && *first <= *last;
}

static gboolean
parse_list (SidMicrophones *microphones, guint n_channels, const gchar *list,
    GError **error)
{
  g_auto (GStrv) ranges = g_strsplit (list, ",", -1);
  gboolean taken[SID_MAX_CHANNELS] = { FALSE };

  for (gchar **range = ranges; *range; range++) {
    guint64 first, last;

    if (!parse_range (*range, &first, &last))
      return sid_fail (error, SID_ERROR_SETTINGS,
          "The channels \"%s\" should be a list such as 0,3,6 or 0-5", list);
    if (last >= n_channels)
      return sid_fail (error, SID_ERROR_NOT_FOUND,
          "There is no channel %u: the audio has %u, counted from 0",
          (guint) last, n_channels);
    for (guint channel = first; channel <= last; channel++) {
      if (taken[channel])
        return sid_fail (error, SID_ERROR_SETTINGS,
            "The channels \"%s\" name channel %u twice", list, channel);
      taken[channel] = TRUE;
      microphones->channels[microphones->count++] = channel;
    }
  }
  return TRUE;
}

/* The shape describes the input's channels or, failing that, the listed
 * ones. */
static gboolean
place (SidMicrophones *microphones, const SidShape *shape, GError **error)
{
  for (guint i = 0; i < microphones->count; i++) {
    const guint channel = microphones->channels[i];
    const guint index = channel - shape->first_channel;

    if (channel >= shape->first_channel && index < shape->count) {
      microphones->points[i] = shape->points[index];
    } else if (microphones->count == shape->count) {
      memcpy (microphones->points, shape->points, sizeof shape->points);
      break;
    } else {
      return sid_fail (error, SID_ERROR_NOT_FOUND,
          "Channel %u is not a microphone of the array, which has channels %u "
          "to %u",
          channel, shape->first_channel,
          shape->first_channel + shape->count - 1);
    }
  }
  microphones->has_shape = TRUE;
  return TRUE;
}

gboolean
sid_microphones_select (SidMicrophones *microphones, guint n_channels,
    const gchar *list, const SidShape *shape, GError **error)
{
  microphones->count = 0;
  microphones->has_shape = FALSE;
  if (n_channels > SID_MAX_CHANNELS)
    return sid_fail (error, SID_ERROR_LIMIT,
        "The audio has %u channels, and the limit is %d", n_channels,
        SID_MAX_CHANNELS);

  if (list && *list) {
    if (!parse_list (microphones, n_channels, list, error))
      return FALSE;
  } else {
    /* Mono audio cannot be the array's, so the shape says nothing of it. */
    const gboolean by_shape = shape && n_channels > 1;
    const guint first = by_shape ? shape->first_channel : 0;
    const guint count = by_shape ? shape->count : n_channels;

    if (first + count > n_channels)
      return sid_fail (error, SID_ERROR_NOT_FOUND,
          "The array's microphones are channels %u to %u, but the audio has "
          "only %u channels",
          first, first + count - 1, n_channels);
    for (guint i = 0; i < count; i++)
      microphones->channels[microphones->count++] = first + i;
  }
  return !shape || microphones->count == 1 || place (microphones, shape, error);
}

guint
sid_spread_index (guint i, guint count, guint total)
{
  return count > 1 ? (i * (total - 1) + (count - 1) / 2) / (count - 1) : 0;
}

void
sid_microphones_thin (SidMicrophones *microphones, guint count)
{
  if (count >= microphones->count)
    return;
  for (guint i = 0; i < count; i++) {
    const guint nearest = sid_spread_index (i, count, microphones->count);

    microphones->channels[i] = microphones->channels[nearest];
    microphones->points[i] = microphones->points[nearest];
  }
  microphones->count = count;
}
