/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables that describe an engine's options struct. One table serves the
 * element's properties, the caps, the recipes and the roster. */
#pragma once

#include <glib.h>

typedef enum
{
  SID_OPTION_UINT, /* guint */
  SID_OPTION_DOUBLE, /* gdouble */
  SID_OPTION_BOOLEAN, /* gboolean */
  SID_OPTION_CHOICE, /* an enum, counting from 0 */
} SidOptionType;

typedef struct
{
  const gchar *nick, *description;
} SidChoice;

/* A table of options, and a list of choices, ends with { NULL }. */
typedef struct
{
  const gchar *name;
  const gchar *description; /* with the unit */
  SidOptionType type;
  gsize offset;
  gdouble initial, minimum, maximum;
  const SidChoice *choices;
} SidOption;

/* Rows of a table. The file defines SID_OPTIONS_STRUCT first. */
#define SID_UINT_OPTION(name, field, initial, minimum, maximum, description) \
  { \
    name, description, SID_OPTION_UINT, offsetof (SID_OPTIONS_STRUCT, field), \
        initial, minimum, maximum \
  }
#define SID_DOUBLE_OPTION(name, field, initial, minimum, maximum, description) \
  { \
    name, description, SID_OPTION_DOUBLE, \
        offsetof (SID_OPTIONS_STRUCT, field), initial, minimum, maximum \
  }
#define SID_BOOLEAN_OPTION(name, field, initial, description) \
  { \
    name, description, SID_OPTION_BOOLEAN, \
        offsetof (SID_OPTIONS_STRUCT, field), initial, 0, 1 \
  }
#define SID_CHOICE_OPTION(name, field, initial, choices, description) \
  { \
    name, description, SID_OPTION_CHOICE, \
        offsetof (SID_OPTIONS_STRUCT, field), initial, 0, \
        (guint) G_N_ELEMENTS (choices) - 2, choices \
  }

/* Every type fits a double. */
gdouble sid_option_get (const SidOption *option, gconstpointer options);
void sid_option_set (const SidOption *option, gpointer options, gdouble value);

/* The value as a user would type it. Free with g_free(). */
gchar *sid_option_format (const SidOption *option, gconstpointer options);

/* Gives every option its initial value. */
void sid_options_init (const SidOption *table, gpointer options);

const SidOption *sid_options_find (
    const SidOption *table, const gchar *name, GError **error);

gboolean sid_options_parse (const SidOption *table, gpointer options,
    const gchar *name, const gchar *text, GError **error);

/* To and from "name=value name=value". Options that the text leaves out keep
 * their values. */
gchar *sid_options_to_string (const SidOption *table, gconstpointer options);
gboolean sid_options_from_string (const SidOption *table, gpointer options,
    const gchar *text, GError **error);

/* "bands=24 instead of 30, ..." for all that differs, or NULL. */
gchar *sid_options_difference (
    const SidOption *table, gconstpointer given, gconstpointer wanted);
