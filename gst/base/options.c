/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/options.h"
#include "base/error.h"

#include <math.h>

static const SidChoice truth_values[] = { { "false" }, { "true" }, { NULL } };

gdouble
sid_option_get (const SidOption *option, gconstpointer options)
{
  if (option->type == SID_OPTION_DOUBLE)
    return G_STRUCT_MEMBER (gdouble, options, option->offset);
  return G_STRUCT_MEMBER (guint, options, option->offset);
}

void
sid_option_set (const SidOption *option, gpointer options, gdouble value)
{
  if (option->type == SID_OPTION_DOUBLE)
    G_STRUCT_MEMBER (gdouble, options, option->offset) = value;
  else
    G_STRUCT_MEMBER (guint, options, option->offset) = (guint) value;
}

static const SidChoice *
choices_of (const SidOption *option)
{
  return option->type == SID_OPTION_BOOLEAN ? truth_values : option->choices;
}

gchar *
sid_option_format (const SidOption *option, gconstpointer options)
{
  const gdouble value = sid_option_get (option, options);
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  if (choices_of (option))
    return g_strdup (choices_of (option)[(guint) value].nick);
  return g_strdup (g_ascii_formatd (number, sizeof number, "%.12g", value));
}

void
sid_options_init (const SidOption *table, gpointer options)
{
  for (const SidOption *option = table; option->name; option++)
    sid_option_set (option, options, option->initial);
}

const SidOption *
sid_options_find (const SidOption *table, const gchar *name, GError **error)
{
  for (const SidOption *option = table; option->name; option++) {
    if (g_ascii_strcasecmp (option->name, name) == 0)
      return option;
  }

  g_autoptr (GString) known = g_string_new (table->name);

  for (const SidOption *option = table + 1; option->name; option++)
    g_string_append_printf (known, ", %s", option->name);
  g_set_error (error, SID_ERROR, SID_ERROR_SETTINGS,
      "There is no setting \"%s\"; there are %s", name, known->str);
  return NULL;
}

static gboolean
parse_choice (const SidOption *option, gpointer options, const gchar *text,
    GError **error)
{
  const SidChoice *choices = choices_of (option);

  for (guint i = 0; choices[i].nick; i++) {
    if (g_ascii_strcasecmp (choices[i].nick, text) == 0) {
      sid_option_set (option, options, i);
      return TRUE;
    }
  }

  g_autoptr (GString) known = g_string_new (choices[0].nick);

  for (guint i = 1; choices[i].nick; i++)
    g_string_append_printf (known, ", %s", choices[i].nick);
  return sid_fail (error, SID_ERROR_SETTINGS,
      "%s is \"%s\", but must be one of %s", option->name, text, known->str);
}

gboolean
sid_options_parse (const SidOption *table, gpointer options, const gchar *name,
    const gchar *text, GError **error)
{
  const SidOption *option = sid_options_find (table, name, error);

  if (!option)
    return FALSE;
  if (choices_of (option))
    return parse_choice (option, options, text, error);

  const gboolean whole = option->type == SID_OPTION_UINT;
  gchar *end;
  const gdouble value = g_ascii_strtod (text, &end);

  if (end == text || *end ||
      !(value >= option->minimum && value <= option->maximum) ||
      (whole && value != floor (value)))
    return sid_fail (error, SID_ERROR_SETTINGS,
        "%s is \"%s\", but must be a %s from %.12g to %.12g", option->name,
        text, whole ? "whole number" : "number (with a decimal point)",
        option->minimum, option->maximum);
  sid_option_set (option, options, value);
  return TRUE;
}

gchar *
sid_options_to_string (const SidOption *table, gconstpointer options)
{
  GString *text = g_string_new (NULL);

  for (const SidOption *option = table; option->name; option++) {
    g_autofree gchar *value = sid_option_format (option, options);

    g_string_append_printf (
        text, "%s%s=%s", text->len ? " " : "", option->name, value);
  }
  return g_string_free (text, FALSE);
}

gboolean
sid_options_from_string (
    const SidOption *table, gpointer options, const gchar *text, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  for (gchar **word = words; *word; word++) {
    gchar *value = strchr (*word, '=');

    if (!value)
      return sid_fail (error, SID_ERROR_SETTINGS,
          "\"%s\" is not of the form name=value", *word);
    *value++ = '\0';
    if (!sid_options_parse (table, options, *word, value, error))
      return FALSE;
  }
  return TRUE;
}

gchar *
sid_options_difference (
    const SidOption *table, gconstpointer given, gconstpointer wanted)
{
  GString *text = g_string_new (NULL);

  /* Values compare as text, the form in which they are stored. */
  for (const SidOption *option = table; option->name; option++) {
    g_autofree gchar *is = sid_option_format (option, given);
    g_autofree gchar *should_be = sid_option_format (option, wanted);

    if (!g_str_equal (is, should_be))
      g_string_append_printf (text, "%s%s=%s instead of %s",
          text->len ? ", " : "", option->name, is, should_be);
  }
  return g_string_free (text, text->len == 0);
}
