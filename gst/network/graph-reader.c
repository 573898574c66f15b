/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "network/graph-reader.h"

struct _SidGraphReader
{
  SidOnnx__Model *model;
  GHashTable *constants; /* the ProtobufCBinaryData of floats, by name */
  GPtrArray *untaken; /* nodes, in their order */
  const SidOnnx__Node *node; /* NULL if there was none to take */
  GPtrArray *zeros;
  gboolean found_all;
};

static void
index_graph (SidGraphReader *self, const SidOnnx__Graph *graph)
{
  for (gsize i = 0; i < graph->n_initializer; i++) {
    SidOnnx__Tensor *tensor = graph->initializer[i];

    if (tensor->data_type == SID_ELEMENT_FLOAT)
      g_hash_table_insert (self->constants, tensor->name, &tensor->raw_data);
  }
  for (gsize i = 0; i < graph->n_node; i++) {
    SidOnnx__Node *node = graph->node[i];
    SidOnnx__Literal *value =
        node->n_attribute == 1 ? node->attribute[0]->t : NULL;

    g_ptr_array_add (self->untaken, node);
    if (g_str_equal (node->op_type, "Constant") && node->n_output == 1 &&
        value && value->data_type == SID_ELEMENT_FLOAT)
      g_hash_table_insert (self->constants, node->output[0], &value->raw_data);
  }
}

SidGraphReader *
sid_graph_reader_open (const gchar *path)
{
  g_autofree gchar *bytes = NULL;
  gsize size;
  SidOnnx__Model *model = g_file_get_contents (path, &bytes, &size, NULL)
      ? sid_onnx__model__unpack (NULL, size, (const guint8 *) bytes)
      : NULL;

  if (!model || model->graph->n_input != 1 || model->graph->n_output != 1) {
    sid_onnx__model__free_unpacked (model, NULL);
    return NULL;
  }

  SidGraphReader *self = g_new (SidGraphReader, 1);

  *self = (SidGraphReader){ model, g_hash_table_new (g_str_hash, g_str_equal),
    g_ptr_array_new (), NULL, g_ptr_array_new_with_free_func (g_free), TRUE };
  index_graph (self, model->graph);
  return self;
}

void
sid_graph_reader_free (SidGraphReader *self)
{
  g_hash_table_unref (self->constants);
  g_ptr_array_unref (self->untaken);
  g_ptr_array_unref (self->zeros);
  sid_onnx__model__free_unpacked (self->model, NULL);
  g_free (self);
}

const SidOnnx__Model *
sid_graph_reader_model (const SidGraphReader *self)
{
  return self->model;
}

static gboolean
has_operator (gconstpointer node, gconstpointer op)
{
  return g_str_equal (((const SidOnnx__Node *) node)->op_type, op);
}

guint
sid_graph_reader_count (const SidGraphReader *self, const gchar *op)
{
  guint count = 0;

  for (guint i = 0; i < self->untaken->len; i++)
    count += has_operator (self->untaken->pdata[i], op);
  return count;
}

void
sid_graph_reader_take (SidGraphReader *self, const gchar *op)
{
  guint index;

  self->node =
      g_ptr_array_find_with_equal_func (self->untaken, op, has_operator, &index)
      ? g_ptr_array_remove_index (self->untaken, index)
      : NULL;
}

static const gfloat *
give_zeros (SidGraphReader *self, gsize n, gboolean are_meant)
{
  gfloat *zeros = g_new0 (gfloat, n);

  g_ptr_array_add (self->zeros, zeros);
  self->found_all &= are_meant;
  return zeros;
}

static const gfloat *
find_floats (const SidGraphReader *self, const gchar *name, gsize n)
{
  const ProtobufCBinaryData *raw = g_hash_table_lookup (self->constants, name);

  return raw && raw->len == n * sizeof (gfloat) ? (gconstpointer) raw->data
                                                : NULL;
}

const gfloat *
sid_graph_reader_input (SidGraphReader *self, guint index, gsize n)
{
  if (!self->node || index >= self->node->n_input)
    return give_zeros (self, n, self->node != NULL);

  const gfloat *floats = find_floats (self, self->node->input[index], n);

  return floats ? floats : give_zeros (self, n, FALSE);
}

const gfloat *
sid_graph_reader_find (SidGraphReader *self, gsize n)
{
  const SidOnnx__Graph *graph = self->model->graph;
  const gfloat *floats = NULL;

  for (gsize i = 0; i < graph->n_initializer && !floats; i++)
    floats = find_floats (self, graph->initializer[i]->name, n);
  return floats ? floats : give_zeros (self, n, FALSE);
}

gboolean
sid_graph_reader_found_all (const SidGraphReader *self)
{
  return self->found_all;
}
