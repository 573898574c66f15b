/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "labels/labels.h"
#include "base/error.h"
#include "base/table.h"
#include "roster/names.h"

#include <math.h>

enum
{
  RTTM_RECORDING = 1,
  RTTM_START = 3,
  RTTM_DURATION = 4,
  RTTM_SPEAKER = 7,
  RTTM_FIELDS = 10,
};

static void
clear_label (gpointer data)
{
  g_free (((SidLabel *) data)->recording);
  g_free (((SidLabel *) data)->speaker);
}

/* Audacity writes the decimal mark of its locale, and never groups digits. */
static gboolean
parse_seconds (const gchar *text, gdouble *seconds)
{
  g_autofree gchar *number = g_strdelimit (g_strdup (text), ",", '.');
  gchar *end;

  *seconds = g_ascii_strtod (number, &end);
  return end > number && !*end && isfinite (*seconds) && *seconds >= 0;
}

/* The fields of a row, by the first of the separators that gives at least
 * three. Empty ones are left out. */
static GPtrArray *
split_row (const gchar *line, const gchar *separators)
{
  GPtrArray *fields = g_ptr_array_new_with_free_func (g_free);

  for (; *separators && fields->len < 3; separators++) {
    g_auto (GStrv) all = sid_table_split (line, *separators);

    g_ptr_array_set_size (fields, 0);
    for (gchar **field = all; *field; field++) {
      if (**field)
        g_ptr_array_add (fields, g_strdup (*field));
    }
  }
  return fields;
}

static gboolean
parse_rttm (GArray *labels, const gchar *line, GError **error)
{
  g_autofree gchar *spaced = g_strdelimit (g_strdup (line), "\t", ' ');
  g_autoptr (GPtrArray) row = split_row (spaced, " ;,");
  gchar **fields = (gchar **) row->pdata;
  gdouble start, duration;

  if (row->len <= RTTM_SPEAKER || row->len > RTTM_FIELDS)
    return sid_fail (error, SID_ERROR_INPUT,
        "an RTTM row has 10 fields, and no space in a name; this one has %u",
        row->len);
  if (!parse_seconds (fields[RTTM_START], &start) ||
      !parse_seconds (fields[RTTM_DURATION], &duration))
    return sid_fail (error, SID_ERROR_INPUT,
        "\"%s\" and \"%s\" are not a start and a duration in seconds",
        fields[RTTM_START], fields[RTTM_DURATION]);
  g_array_append_vals (labels,
      &(SidLabel){ g_strdup (fields[RTTM_RECORDING]),
          sid_name_normalise (fields[RTTM_SPEAKER]), start, start + duration },
      1);
  return TRUE;
}

static gboolean
parse_audacity (GArray *labels, const gchar *line, GError **error)
{
  g_autoptr (GPtrArray) row =
      split_row (line, strchr (line, '\t') ? "\t" : "; ,");
  gdouble start, end;

  if (row->len < 3 || !parse_seconds (row->pdata[0], &start) ||
      !parse_seconds (row->pdata[1], &end) || end < start)
    return sid_fail (error, SID_ERROR_INPUT,
        "a label is a start, a later end (both in seconds) and a name");
  g_ptr_array_add (row, NULL);

  g_autofree gchar *name = g_strjoinv (" ", (gchar **) row->pdata + 2);

  g_array_append_vals (
      labels, &(SidLabel){ NULL, sid_name_normalise (name), start, end }, 1);
  return TRUE;
}

/* A label with a spoilt start must not pass for a title. */
static gboolean
has_an_end_time (const gchar *line)
{
  g_autoptr (GPtrArray) row = split_row (line, "\t;");
  gdouble end;

  return row->len >= 3 && parse_seconds (row->pdata[1], &end);
}

static gboolean
parse_line (GArray *labels, const gchar *line, GError **error)
{
  const gchar *text = line + strspn (line, " \t,\"");
  const gsize keyword = strlen ("SPEAKER");

  /* Comments, and the frequencies of Audacity's spectral labels. */
  if (!*text || strchr (";#\\", *text))
    return TRUE;
  if (g_ascii_strncasecmp (text, "SPEAKER", keyword) == 0 &&
      strchr (" \t;,\"", text[keyword]) && strpbrk (text, "0123456789"))
    return parse_rttm (labels, line, error);
  if (g_ascii_isdigit (*text) || *text == '.' || *text == '-' ||
      (!strstr (text, "<NA>") && has_an_end_time (line)))
    return parse_audacity (labels, line, error);
  /* A title, or one of RTTM's other kinds of row. */
  if (labels->len == 0 ||
      (g_array_index (labels, SidLabel, 0).recording && strstr (text, "<NA>")))
    return TRUE;
  return sid_fail (error, SID_ERROR_INPUT,
      "this is neither an RTTM row nor an Audacity label");
}

GArray *
sid_labels_parse (GStrv lines, const gchar *origin, GError **error)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (SidLabel));

  g_array_set_clear_func (labels, clear_label);
  for (guint i = 0; lines[i]; i++) {
    if (!parse_line (labels, lines[i], error)) {
      g_prefix_error (error, "%s, line %u: ", origin, i + 1);
      return NULL;
    }
  }
  if (labels->len > 0)
    return g_steal_pointer (&labels);
  g_set_error (error, SID_ERROR, SID_ERROR_INPUT,
      "%s holds neither RTTM rows nor Audacity labels", origin);
  return NULL;
}

typedef struct
{
  gdouble time;
  gchar *speaker;
  gint change; /* +1 or -1 */
} Edge;

static gint
compare_edges (gconstpointer a, gconstpointer b)
{
  const Edge *one = a, *other = b;

  return (one->time > other->time) - (one->time < other->time);
}

GArray *
sid_labels_alone (const GArray *labels, const gchar *recording)
{
  g_autoptr (GArray) edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  /* Each who is speaking, and in how many labels at once. */
  g_autoptr (GHashTable) speaking = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *alone = g_array_new (FALSE, FALSE, sizeof (SidLabel));

  for (guint i = 0; i < labels->len; i++) {
    const SidLabel *label = &g_array_index (labels, SidLabel, i);

    if (!recording || g_strcmp0 (label->recording, recording) == 0)
      g_array_append_vals (edges,
          (Edge[]){ { label->start, label->speaker, 1 },
              { label->end, label->speaker, -1 } },
          2);
  }
  g_array_sort (edges, compare_edges);
  for (guint i = 0; i + 1 < edges->len; i++) {
    const Edge *edge = &g_array_index (edges, Edge, i);
    const gint count =
        GPOINTER_TO_INT (g_hash_table_lookup (speaking, edge->speaker)) +
        edge->change;
    SidLabel stretch = { NULL, NULL, edge->time, edge[1].time };
    GHashTableIter only;

    if (count > 0)
      g_hash_table_insert (speaking, edge->speaker, GINT_TO_POINTER (count));
    else
      g_hash_table_remove (speaking, edge->speaker);
    g_hash_table_iter_init (&only, speaking);
    if (g_hash_table_size (speaking) == 1 && stretch.end > stretch.start &&
        g_hash_table_iter_next (&only, (gpointer *) &stretch.speaker, NULL))
      g_array_append_val (alone, stretch);
  }
  return alone;
}
