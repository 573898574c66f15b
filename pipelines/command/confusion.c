/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "confusion.h"

#include "base/table.h"

#include <math.h>
#include <stdio.h>

/* Pixels */
#define CELL 22
#define LETTER 7
#define MARGIN 34

typedef struct
{
  const gchar *speaker, *answer; /* the keys of @names */
  guint count;
} Cell;

typedef struct
{
  guint n_clips; /* that this speaker has */
  guint row, column; /* set while drawing */
} Name;

struct _Confusion
{
  GTree *names; /* text to Name */
  GTree *cells; /* Cell to itself */
};

static gint
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (a, b);
}

static gint
compare_cells (gconstpointer a, gconstpointer b, gpointer data)
{
  const Cell *one = a, *other = b;

  return one->speaker != other->speaker ? strcmp (one->speaker, other->speaker)
                                        : strcmp (one->answer, other->answer);
}

Confusion *
confusion_new (void)
{
  Confusion *self = g_new (Confusion, 1);

  *self = (Confusion){ g_tree_new_full (compare_names, NULL, g_free, g_free),
    g_tree_new_full (compare_cells, NULL, g_free, NULL) };
  return self;
}

void
confusion_free (Confusion *self)
{
  g_tree_unref (self->names);
  g_tree_unref (self->cells);
  g_free (self);
}

static GTreeNode *
intern (Confusion *self, const gchar *name)
{
  GTreeNode *node = g_tree_lookup_node (self->names, name);

  return node
      ? node
      : g_tree_insert_node (self->names, g_strdup (name), g_new0 (Name, 1));
}

void
confusion_add (Confusion *self, const gchar *speaker, const gchar *answer)
{
  GTreeNode *row = intern (self, speaker);
  const Cell wanted = { g_tree_node_key (row),
    g_tree_node_key (intern (self, answer)) };
  Cell *cell = g_tree_lookup (self->cells, &wanted);

  if (!cell) {
    cell = g_memdup2 (&wanted, sizeof wanted);
    g_tree_insert (self->cells, cell, cell);
  }
  cell->count++;
  ((Name *) g_tree_node_value (row))->n_clips++;
}

static gint
commonest_first (gconstpointer a, gconstpointer b)
{
  return (gint) (*(const Cell *const *) b)->count -
      (gint) (*(const Cell *const *) a)->count;
}

void
confusion_print (const Confusion *self, guint most)
{
  g_autoptr (GPtrArray) wrong = g_ptr_array_new ();

  for (GTreeNode *node = g_tree_node_first (self->cells); node;
       node = g_tree_node_next (node)) {
    Cell *cell = g_tree_node_value (node);

    if (cell->speaker != cell->answer)
      g_ptr_array_add (wrong, cell);
  }
  g_ptr_array_sort (wrong, commonest_first);
  if (wrong->len > 0)
    puts ("\nspeaker\ttaken-for\tclips");
  for (guint i = 0; i < MIN (wrong->len, most); i++) {
    const Cell *cell = wrong->pdata[i];
    g_autofree gchar *speaker = sid_table_quote (cell->speaker);
    g_autofree gchar *answer = sid_table_quote (cell->answer);

    printf ("%s\t%s\t%u\n", speaker, answer, cell->count);
  }
}

static void G_GNUC_PRINTF (2, 3)
    append_markup (GString *svg, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *markup = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  g_string_append (svg, markup);
}

/* Gives each name its row and column. Returns the room that the names need. */
static guint
lay_out (const Confusion *self, guint *n_rows, guint *n_columns)
{
  glong longest = 0;

  *n_rows = *n_columns = 0;
  for (GTreeNode *node = g_tree_node_first (self->names); node;
       node = g_tree_node_next (node)) {
    Name *name = g_tree_node_value (node);
    const glong length = g_utf8_strlen (g_tree_node_key (node), -1);

    name->column = (*n_columns)++;
    name->row = name->n_clips > 0 ? (*n_rows)++ : 0;
    longest = MAX (longest, length);
  }
  return MARGIN + LETTER * longest;
}

static void
draw_names (const Confusion *self, GString *svg)
{
  for (GTreeNode *node = g_tree_node_first (self->names); node;
       node = g_tree_node_next (node)) {
    const Name *name = g_tree_node_value (node);
    const gchar *text = g_tree_node_key (node);

    append_markup (svg,
        "<text transform=\"translate(%u,-5) rotate(-90)\">%s</text>\n",
        name->column * CELL + 15, text);
    if (name->n_clips > 0)
      append_markup (svg,
          "<text x=\"-5\" y=\"%u\" text-anchor=\"end\">%s</text>\n",
          name->row * CELL + 15, text);
  }
}

static void
draw_cell (const Confusion *self, const Cell *cell, GString *svg)
{
  const Name *speaker = g_tree_lookup (self->names, cell->speaker),
             *answer = g_tree_lookup (self->names, cell->answer);
  /* The root lets rare confusions show. */
  const gdouble shade = sqrt ((gdouble) cell->count / speaker->n_clips);
  const guint x = answer->column * CELL, y = speaker->row * CELL;

  append_markup (svg,
      "<rect x=\"%u\" y=\"%u\" width=\"%d\" height=\"%d\" fill=\"%s\" "
      "fill-opacity=\"%.2f\"><title>%s taken for %s: %u of %u</title></rect>\n",
      x, y, CELL, CELL, speaker == answer ? "#1f5f99" : "#c2331f", shade,
      cell->speaker, cell->answer, cell->count, speaker->n_clips);
  append_markup (svg,
      "<text x=\"%u\" y=\"%u\" font-size=\"9\" text-anchor=\"middle\" "
      "fill=\"%s\">%u</text>\n",
      x + CELL / 2, y + 14, shade > 0.6 ? "white" : "black", cell->count);
}

gboolean
confusion_draw (const Confusion *self, const gchar *path, GError **error)
{
  g_autoptr (GString) svg = g_string_new (NULL);
  guint n_rows, n_columns;
  const guint border = lay_out (self, &n_rows, &n_columns);
  const guint width = n_columns * CELL, height = n_rows * CELL;

  append_markup (svg,
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
      "font-family=\"sans-serif\" font-size=\"11\">\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
      "<text x=\"%u\" y=\"16\" text-anchor=\"middle\" "
      "font-weight=\"bold\">answer</text>\n"
      "<text transform=\"translate(16,%u) rotate(-90)\" text-anchor=\"middle\" "
      "font-weight=\"bold\">speaker</text>\n"
      "<g transform=\"translate(%u,%u)\">\n"
      "<rect width=\"%u\" height=\"%u\" fill=\"none\" stroke=\"#999\"/>\n",
      border + width + CELL, border + height + CELL, border + width / 2,
      border + height / 2, border, border, width, height);
  draw_names (self, svg);
  for (GTreeNode *node = g_tree_node_first (self->cells); node;
       node = g_tree_node_next (node))
    draw_cell (self, g_tree_node_value (node), svg);
  g_string_append (svg, "</g>\n</svg>\n");
  return g_file_set_contents (path, svg->str, svg->len, error);
}
