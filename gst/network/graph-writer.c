/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "network/graph-writer.h"

#define IR_VERSION 8
#define STANDARD_OPERATORS 17
#define CONTRIB_DOMAIN "com.microsoft"
#define MOST_INPUTS 12
#define MOST_ATTRIBUTES 6

/* ONNX's numbers for the types of attributes. */
enum
{
  ATTRIBUTE_INT = 2,
  ATTRIBUTE_STRING = 3,
  ATTRIBUTE_INTS = 7,
};

typedef struct
{
  SidOnnx__Node message;
  gchar *inputs[MOST_INPUTS], *output;
  SidOnnx__Attribute *attributes[MOST_ATTRIBUTES];
} Node;

struct _SidGraphWriter
{
  const SidOnnx__Model *original;
  GPtrArray *blocks; /* owns all that the messages point to */
  GPtrArray *nodes, *constants;
  Node *last;
};

SidGraphWriter *
sid_graph_writer_new (const SidOnnx__Model *original)
{
  const SidGraphWriter writer = { original,
    g_ptr_array_new_with_free_func (g_free), g_ptr_array_new (),
    g_ptr_array_new () };

  return g_memdup2 (&writer, sizeof writer);
}

void
sid_graph_writer_free (SidGraphWriter *self)
{
  g_ptr_array_unref (self->blocks);
  g_ptr_array_unref (self->nodes);
  g_ptr_array_unref (self->constants);
  g_free (self);
}

const gchar *
sid_graph_input (const SidGraphWriter *self)
{
  return self->original->graph->input[0]->name;
}

static gpointer
own (SidGraphWriter *self, gpointer block)
{
  g_ptr_array_add (self->blocks, block);
  return block;
}

static gchar *
new_name (SidGraphWriter *self)
{
  return own (self, g_strdup_printf ("#%u", self->blocks->len));
}

const gchar *
sid_graph_constant (SidGraphWriter *self, SidElementType type,
    gconstpointer values, const gint64 *shape, gsize rank)
{
  static const guint8 sizes[] = { [SID_ELEMENT_FLOAT] = 4,
    [SID_ELEMENT_UINT8] = 1,
    [SID_ELEMENT_INT8] = 1,
    [SID_ELEMENT_INT32] = 4,
    [SID_ELEMENT_INT64] = 8 };
  SidOnnx__Tensor *tensor = own (self, g_new (SidOnnx__Tensor, 1));
  gsize size = sizes[type];

  for (gsize i = 0; i < rank; i++)
    size *= shape[i];
  sid_onnx__tensor__init (tensor);
  tensor->name = new_name (self);
  tensor->n_dims = rank;
  tensor->dims = own (self, g_memdup2 (shape, rank * sizeof *shape));
  tensor->has_data_type = tensor->has_raw_data = TRUE;
  tensor->data_type = type;
  tensor->raw_data =
      (ProtobufCBinaryData){ size, own (self, g_memdup2 (values, size)) };
  g_ptr_array_add (self->constants, tensor);
  return tensor->name;
}

const gchar *
sid_graph_floats (
    SidGraphWriter *self, const gfloat *values, const gint64 *shape, gsize rank)
{
  return sid_graph_constant (self, SID_ELEMENT_FLOAT, values, shape, rank);
}

const gchar *
sid_graph_ints (SidGraphWriter *self, const gint64 *values, gsize n)
{
  return sid_graph_constant (self, SID_ELEMENT_INT64, values, SID_INTS (n));
}

const gchar *
sid_graph_add (
    SidGraphWriter *self, const gchar *op, const gchar *const *inputs)
{
  Node *node = self->last = own (self, g_new (Node, 1));
  SidOnnx__Node *message = &node->message;
  const gboolean is_contrib = g_str_has_prefix (op, SID_CONTRIB);

  sid_onnx__node__init (message);
  message->domain = is_contrib ? CONTRIB_DOMAIN : NULL;
  message->op_type =
      own (self, g_strdup (op + (is_contrib ? strlen (SID_CONTRIB) : 0)));
  message->attribute = node->attributes;
  message->input = node->inputs;
  for (; *inputs; inputs++) {
    g_assert (message->n_input < MOST_INPUTS);
    node->inputs[message->n_input++] = (gchar *) *inputs;
  }
  message->n_output = 1;
  message->output = &node->output;
  g_ptr_array_add (self->nodes, message);
  return node->output = new_name (self);
}

static SidOnnx__Attribute *
add_attribute (SidGraphWriter *self, const gchar *name, gint type)
{
  SidOnnx__Node *node = &self->last->message;
  SidOnnx__Attribute *attribute = own (self, g_new (SidOnnx__Attribute, 1));

  sid_onnx__attribute__init (attribute);
  attribute->name = own (self, g_strdup (name));
  attribute->has_type = TRUE;
  attribute->type = type;
  g_assert (node->n_attribute < MOST_ATTRIBUTES);
  return node->attribute[node->n_attribute++] = attribute;
}

void
sid_graph_set_int (SidGraphWriter *self, const gchar *name, gint64 value)
{
  SidOnnx__Attribute *attribute = add_attribute (self, name, ATTRIBUTE_INT);

  attribute->has_i = TRUE;
  attribute->i = value;
}

void
sid_graph_set_ints (
    SidGraphWriter *self, const gchar *name, const gint64 *values, gsize n)
{
  SidOnnx__Attribute *attribute = add_attribute (self, name, ATTRIBUTE_INTS);

  attribute->n_ints = n;
  attribute->ints = own (self, g_memdup2 (values, n * sizeof *values));
}

void
sid_graph_set_string (
    SidGraphWriter *self, const gchar *name, const gchar *value)
{
  add_attribute (self, name, ATTRIBUTE_STRING)->s =
      own (self, g_strdup (value));
}

const gchar *
sid_graph_transpose (
    SidGraphWriter *self, const gchar *input, const gint64 *order, gsize rank)
{
  const gchar *output = SID_NODE (self, "Transpose", input);

  sid_graph_set_ints (self, "perm", order, rank);
  return output;
}

const gchar *
sid_graph_reshape (
    SidGraphWriter *self, const gchar *input, const gint64 *shape, gsize rank)
{
  return SID_NODE (self, "Reshape", input, sid_graph_ints (self, shape, rank));
}

GBytes *
sid_graph_writer_finish (
    SidGraphWriter *self, const gchar *key, const gchar *value)
{
  const SidOnnx__Model *original = self->original;
  SidOnnx__OperatorSet standard = SID_ONNX__OPERATOR_SET__INIT, contrib;
  SidOnnx__OperatorSet *sets[] = { &standard, &contrib };
  SidOnnx__Property property = SID_ONNX__PROPERTY__INIT;
  SidOnnx__Graph graph = SID_ONNX__GRAPH__INIT;
  SidOnnx__Model model = SID_ONNX__MODEL__INIT;
  g_autoptr (GPtrArray) metadata = g_ptr_array_new ();

  standard.has_version = TRUE;
  standard.version = STANDARD_OPERATORS;
  contrib = standard;
  contrib.domain = CONTRIB_DOMAIN;
  contrib.version = 1;

  property.key = (gchar *) key;
  property.value = (gchar *) value;
  for (gsize i = 0; i < original->n_metadata_props; i++)
    g_ptr_array_add (metadata, original->metadata_props[i]);
  g_ptr_array_add (metadata, &property);

  self->last->output = original->graph->output[0]->name;
  graph.name = PACKAGE;
  graph.n_node = self->nodes->len;
  graph.node = (SidOnnx__Node **) self->nodes->pdata;
  graph.n_initializer = self->constants->len;
  graph.initializer = (SidOnnx__Tensor **) self->constants->pdata;
  graph.n_input = graph.n_output = 1;
  graph.input = original->graph->input;
  graph.output = original->graph->output;

  model.has_ir_version = TRUE;
  model.ir_version = IR_VERSION;
  model.graph = &graph;
  model.n_opset_import = G_N_ELEMENTS (sets);
  model.opset_import = sets;
  model.n_metadata_props = metadata->len;
  model.metadata_props = (SidOnnx__Property **) metadata->pdata;

  guint8 *bytes = g_malloc (sid_onnx__model__get_packed_size (&model));

  return g_bytes_new_take (bytes, sid_onnx__model__pack (&model, bytes));
}
